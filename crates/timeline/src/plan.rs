//! Which of a call's effects lose something. Nothing here touches the disk.

use std::path::{Path, PathBuf};

use askfirst_effects::{Access, Act, Effect, Extent, GitLoss, Place, Target};

/// What a call may lose, by name.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub(super) workspace: Option<PathBuf>,
    pub(super) named: Vec<Named>,
    /// Overwritten paths that may be symlinks, which `sed -i` and its kin replace.
    pub(super) aliases: Vec<PathBuf>,
    pub(super) discards: Vec<Discard>,
    /// It changes a path that could be anywhere.
    pub(super) unknown: bool,
    /// It changes something that cannot be copied: a device, a system tree, another machine's file.
    pub(super) out_of_reach: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Discard {
    pub(super) directory: PathBuf,
    pub(super) loss: GitLoss,
    /// The call stages or stashes work first, so git's present view does not show all that will be lost.
    pub(super) follows_shift: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Named {
    pub(super) path: PathBuf,
    pub(super) fate: Fate,
    pub(super) reach: Reach,
}

/// What happens to a path, mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Probably nothing. It is saved if there is room.
    Spared,
    Created,
    ModeChanged,
    Moved,
    Overwritten,
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Reach {
    Itself,
    Tree,
    /// Some of what the folder holds.
    Within,
    /// One of the folder's entries, of whose name only the ends are known.
    Entry {
        prefix: String,
        suffix: String,
    },
}

impl Plan {
    pub fn of(effects: &[&Effect], workspace: Option<&Path>) -> Plan {
        let mut plan = Plan { workspace: workspace.map(Path::to_owned), ..Plan::default() };
        let mut has_shifted = false;
        for effect in effects {
            match effect {
                Effect::File { access, target } => plan.add_file(*access, target),
                Effect::Discard { directory, loss } => plan.add_discard(directory, loss, has_shifted),
                Effect::Act(Act::ShiftWork) => has_shifted = true,
                _ => {}
            }
        }
        plan
    }

    /// Whether the call loses nothing. What it only creates is noted beside a loss, and is none itself.
    pub fn is_empty(&self) -> bool {
        let only_creates = self.named.iter().all(|named| named.fate == Fate::Created);
        only_creates && self.discards.is_empty() && !self.unknown && !self.out_of_reach
    }

    fn add_file(&mut self, access: Access, target: &Target) {
        let (fate, reach) = match access {
            Access::List | Access::Load | Access::Show | Access::ShowTree => return,
            Access::Add | Access::Fill => (Fate::Created, Reach::Itself),
            Access::Overwrite => (Fate::Overwritten, Reach::Tree),
            Access::Remove => (Fate::Removed, Reach::Itself),
            Access::RemoveTree => (Fate::Removed, Reach::Tree),
            Access::MoveAway => (Fate::Moved, Reach::Tree),
            Access::SetMode => (Fate::ModeChanged, Reach::Itself),
            Access::SetModeTree => (Fate::ModeChanged, Reach::Tree),
        };
        if is_disposable(target) || (fate == Fate::Created && target.exact().is_none()) {
            return;
        }
        if matches!(target.place, Place::Foreign | Place::Vital | Place::Device) && target.extent != Extent::Unknown {
            self.out_of_reach |= fate != Fate::Created;
            return;
        }
        let Some(path) = target.bound() else {
            self.unknown = true;
            return;
        };
        let reach = match target.extent {
            Extent::Exact => reach,
            Extent::Unnamed => entry_of(&path, &target.path),
            Extent::Many | Extent::Unknown => Reach::Within,
        };
        if let Some(alias) = target.alias.as_ref().filter(|_| fate == Fate::Overwritten && target.exact().is_some()) {
            self.aliases.push(alias.clone());
        }
        self.named.push(Named { path, fate, reach });
    }

    fn add_discard(&mut self, directory: &Target, loss: &GitLoss, follows_shift: bool) {
        match directory.exact() {
            _ if is_disposable(directory) => {}
            Some(path) => self.discards.push(Discard { directory: path.to_owned(), loss: loss.clone(), follows_shift }),
            None if directory.place == Place::Foreign => self.out_of_reach = true,
            None => self.unknown = true,
        }
    }
}

fn is_disposable(target: &Target) -> bool {
    matches!(target.place, Place::Stream | Place::Scratch) && target.extent != Extent::Unknown
}

/// The ends of the name that follows `folder` in `path`. No placeholder is ASCII.
fn entry_of(folder: &Path, path: &Path) -> Reach {
    let name = path.iter().nth(folder.iter().count()).unwrap_or_default().to_string_lossy();
    let mut known = name.split(|character: char| !character.is_ascii()).map(str::to_owned);
    Reach::Entry { prefix: known.next().unwrap_or_default(), suffix: known.next_back().unwrap_or_default() }
}
