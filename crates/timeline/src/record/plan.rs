//! What a call's text says about the files that it changes. Inside the workspace this only words the prompt; outside
//! it, it also says what to record.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_effects::{Access, Effect, Extent, GitLoss, Place, Target};
use askfirst_state::resolved;
use serde::{Deserialize, Serialize};

use crate::delta::Name;
use crate::disk;
use crate::git::enclosing_work_tree;
use crate::snapshot::Root;

/// What a call is known to change.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub(crate) workspace: Option<PathBuf>,
    /// The other folders that are workspace for it.
    folders: Vec<PathBuf>,
    /// It changes nothing but the paths that it names, as a file tool does.
    pub(super) is_exhaustive: bool,
    pub(super) named: Vec<Named>,
    pub(super) discards: Vec<(PathBuf, GitLoss)>,
    /// It changes a path that could be anywhere.
    pub(super) unknown: bool,
    /// It changes something that cannot be copied: a device, a system tree, another machine's file.
    pub(super) out_of_reach: bool,
    pub(super) uses_scratch: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Named {
    pub(super) path: Name,
    pub(super) fate: Fate,
    pub(super) span: Span,
    /// It stands in the call itself, and not in a script that the call runs.
    pub(super) is_spoken: bool,
}

/// What happens to a path, mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fate {
    /// Or appended to.
    Created,
    /// git throws work away somewhere in this work tree.
    Discarded,
    ModeChanged,
    Moved,
    Overwritten,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Span {
    Itself,
    Tree,
    /// Some of what it holds, or perhaps none.
    Within,
}

impl Plan {
    /// `changes` are all that is known, and `spoken` those in the call's own text.
    pub fn of<'a>(
        changes: &[Effect],
        spoken: impl Iterator<Item = &'a Effect>,
        workspace: Option<&Path>,
        is_exhaustive: bool,
    ) -> Plan {
        let mut plan = Plan { workspace: workspace.map(Path::to_owned), is_exhaustive, ..Plan::default() };
        let spoken: HashSet<_> = spoken.filter_map(changed_target).map(|target| &target.path).collect();
        for effect in changes {
            let is_spoken = changed_target(effect).is_some_and(|target| spoken.contains(&target.path));
            match effect {
                Effect::File { access, target } => plan.add_file(*access, target, is_spoken),
                Effect::Discard { directory, loss } => plan.add_discard(directory, loss, is_spoken),
                _ => {}
            }
        }
        // What a git folder's files mean is recorded for its work tree as a whole.
        let top_of = |named: &Named| {
            Some((named.path.ancestors().skip(1).find(|it| it.ends_with(".git"))?.parent()?.into(), named.is_spoken))
        };
        let tops: Vec<_> = plan.named.iter().filter_map(top_of).collect();
        plan.is_exhaustive &= tops.is_empty();
        plan.named.extend(tops.into_iter().map(|(path, is_spoken)| Named {
            path,
            fate: Fate::Discarded,
            span: Span::Within,
            is_spoken,
        }));
        plan.named.sort_by(|a, b| a.path.cmp(&b.path));
        plan
    }

    /// Whether nothing is known to be lost. What the call only creates is no loss.
    pub fn loses_nothing(&self) -> bool {
        self.named.iter().all(|named| named.fate <= Fate::Discarded)
            && self.discards.is_empty()
            && !self.unknown
            && !self.out_of_reach
    }

    /// The same for a call that may also change anything in `folders`.
    #[must_use]
    pub fn also_in(self, folders: &[PathBuf]) -> Plan {
        Plan { folders: folders.to_vec(), ..self }
    }

    /// Where to look before and after the call.
    pub(super) fn roots(&self) -> Vec<Root> {
        let whole = self.workspace.iter().chain(&self.folders).map(PathBuf::as_path).filter(|_| !self.is_exhaustive);
        let named =
            self.named.iter().map(|named| Root { path: named.path.clone(), is_deep: named.span != Span::Itself });
        Root::sorted(named.chain(whole.map(|top| Root { path: top.into(), is_deep: true })).collect())
    }

    fn add_file(&mut self, access: Access, target: &Target, is_spoken: bool) {
        let (fate, span) = match access {
            Access::List | Access::Load | Access::Show | Access::ShowTree | Access::Fill => return,
            Access::Add => (Fate::Created, Span::Itself),
            Access::Overwrite => (Fate::Overwritten, Span::Tree),
            Access::Remove => (Fate::Removed, Span::Itself),
            Access::RemoveTree => (Fate::Removed, Span::Tree),
            Access::MoveAway => (Fate::Moved, Span::Tree),
            Access::SetMode => (Fate::ModeChanged, Span::Itself),
            Access::SetModeTree => (Fate::ModeChanged, Span::Tree),
        };
        self.uses_scratch |= target.place == Place::Scratch;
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
        let mut add = |path: PathBuf, fate, span| self.named.push(Named { path: Name(path), fate, span, is_spoken });
        match target.extent {
            Extent::Exact => add(path, fate, span),
            Extent::Unnamed => candidates(&path, &target.path).for_each(|path| add(path, fate, Span::Within)),
            Extent::Many | Extent::Unknown => add(path, fate, Span::Within),
        }
        // `sed -i` and its kin replace a symlink, and not what it leads to.
        let alias = target.alias.as_ref().filter(|alias| fate == Fate::Overwritten && alias.is_symlink());
        if let Some((folder, name)) = alias.and_then(|alias| alias.parent().zip(alias.file_name())) {
            add(resolved(folder).join(name), Fate::Created, Span::Itself);
        }
    }

    fn add_discard(&mut self, directory: &Target, loss: &GitLoss, is_spoken: bool) {
        let mut add =
            |path: &Path, fate| self.named.push(Named { path: path.into(), fate, span: Span::Tree, is_spoken });
        match (directory.exact(), loss) {
            // A work tree holds work wherever it lies, in scratch too.
            (Some(directory), GitLoss::WorkTree(path)) => {
                let tree = resolved(&directory.join(path));
                if tree.join(".git").is_file() { add(&tree, Fate::Removed) } else { self.unknown = true }
            }
            (Some(directory), GitLoss::IgnoredFiles) => add(directory, Fate::Removed),
            _ if is_disposable(directory) => {}
            (Some(directory), _) => {
                if let Some(top) = enclosing_work_tree(directory) {
                    add(top, Fate::Discarded);
                    self.discards.push((directory.to_owned(), loss.clone()));
                }
            }
            (None, _) if directory.place == Place::Foreign => self.out_of_reach = true,
            (None, _) => self.unknown = true,
        }
    }
}

/// Those of `named`, which is sorted, that are `path` or a folder above it.
pub(super) fn naming<'a>(named: &'a [Named], path: &'a Path) -> impl Iterator<Item = &'a Named> {
    path.ancestors().flat_map(move |above| {
        let from = named.partition_point(|named| *named.path < *above);
        let equal = named.iter().skip(from).take_while(move |named| *named.path == *above);
        equal.filter(move |named| above == path || named.span != Span::Itself)
    })
}

fn changed_target(effect: &Effect) -> Option<&Target> {
    match effect {
        Effect::File { access, target } => access.changes().then_some(target),
        Effect::Discard { directory, .. } => Some(directory),
        _ => None,
    }
}

fn is_disposable(target: &Target) -> bool {
    matches!(target.place, Place::Stream | Place::Scratch) && target.extent != Extent::Unknown
}

/// The entries of `folder` that fit the known ends of the next name in `path`. No placeholder is ASCII.
fn candidates(folder: &Path, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let name = path.iter().nth(folder.iter().count()).unwrap_or_default().to_string_lossy();
    let mut known = name.split(|character: char| !character.is_ascii()).map(str::to_owned);
    let (prefix, suffix) = (known.next().unwrap_or_default(), known.next_back().unwrap_or_default());
    disk::children(folder).unwrap_or_default().into_iter().filter(move |child| {
        let name = child.file_name().unwrap_or_default().as_encoded_bytes();
        name.starts_with(prefix.as_bytes()) && name.ends_with(suffix.as_bytes())
    })
}
