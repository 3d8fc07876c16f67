//! What a call would lose, in the words of a prompt.

use std::path::{Path, PathBuf};

use askfirst_state::escaped;
use serde::{Deserialize, Serialize};

use super::plan::{Fate, Plan, Span};
use super::survey::{Item, Survey};
use crate::delta::Standing;
use crate::store::Timeline;

const EXAMPLES: usize = 3;

/// What is at stake on the disk now, if a call runs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stakes {
    /// Files that it removes.
    pub removed: Tally,
    /// Files that it overwrites.
    pub overwritten: Tally,
    /// Of both, the tracked files with changes that no commit holds.
    pub uncommitted: Tally,
    /// Of both, those that git neither tracks nor ignores, or that lie outside git.
    pub untracked: Tally,
    /// Of both, those that git ignores.
    pub ignored: Tally,
    /// Sentences about other losses, such as a branch or a stash.
    pub remarks: Vec<String>,
    /// The call may take only some of these files.
    pub at_most: bool,
    /// Counting stopped early, so there may be more.
    pub partial: bool,
    /// How much of it undo would bring back.
    pub recovery: Recovery,
    ignored_folders: Vec<PathBuf>,
    /// All that it takes can be rebuilt, so nothing is saved.
    #[serde(default)]
    saves_nothing: bool,
}

/// A number of files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many.
    pub files: usize,
    /// Their size together.
    pub bytes: u64,
    /// The first few, relative to the workspace.
    pub examples: Vec<String>,
}

/// How much of a call can be undone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Recovery {
    /// All that it is known to lose.
    #[default]
    Full,
    /// Some of it.
    Partial,
    /// None of it.
    Impossible,
}

/// What the snapshot before a call achieved.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The call's step, unless it could not be begun.
    pub id: Option<String>,
    /// Whether all that it is known to put at stake was saved.
    pub complete: bool,
    /// The files that it is known to put at stake, and that were not saved.
    pub missed: Vec<PathBuf>,
}

impl Saved {
    /// The outcome when the store itself fails.
    pub fn failed(plan: &Plan) -> Saved {
        let lost = plan.named.iter().filter(|named| plan.may_lose(named.fate) && named.path.exists());
        Saved { id: None, complete: plan.loses_nothing(), missed: lost.map(|named| named.path.to_path_buf()).collect() }
    }

    /// What is left of the recovery that was `promised`.
    pub fn recovery(&self, promised: Recovery) -> Recovery {
        match (self.complete, &self.id) {
            (true, _) => promised,
            (false, Some(_)) if promised != Recovery::Impossible => Recovery::Partial,
            (false, _) => Recovery::Impossible,
        }
    }
}

impl Plan {
    /// A move loses nothing, unless the call can then remove or overwrite what it moved.
    fn may_lose(&self, fate: Fate) -> bool {
        let is_risky = || {
            let mut moved = self.named.iter().filter(|named| named.fate == Fate::Moved);
            self.uses_scratch
                || self.named.array_windows().any(|[one, next]| one.path == next.path && next.fate == Fate::Overwritten)
                || moved.clone().count() > 1 && self.named.iter().any(|named| named.fate == Fate::Overwritten)
                || moved.any(|named| named.span == Span::Within)
                || self.named.iter().any(|named| named.fate == Fate::Removed)
        };
        fate > Fate::Moved || (fate == Fate::Moved && is_risky())
    }
}

impl Timeline<'_> {
    /// It runs no git, since every call that is known to lose something comes here.
    pub(super) fn saved(&mut self, id: &str, plan: &Plan) -> Saved {
        let survey = Survey::of_unkept(self, plan);
        let lost = survey.items.into_iter().filter(|(_, item)| plan.may_lose(item.fate));
        let missed: Vec<_> = lost.map(|(path, _)| path).chain(survey.unlisted).collect();
        Saved { id: Some(id.into()), complete: missed.is_empty() && !plan.unknown && !plan.out_of_reach, missed }
    }

    pub(super) fn stakes(&mut self, plan: &Plan) -> Stakes {
        let mut survey = Survey::of(self, plan);
        let mut stakes = Stakes { partial: !survey.unlisted.is_empty(), ..Stakes::default() };
        let mut saves = survey.saves_git_state || (plan.unknown && plan.workspace.is_some());
        let mut unkept = Vec::new();
        for (path, item) in &survey.items {
            saves |= item.is_kept;
            if !item.is_kept && plan.may_lose(item.fate) {
                unkept.push(self.shown(path));
            }
            if item.is_certain && item.standing != Standing::Internal {
                stakes.count(&self.shown(path), item, survey.ignores.has(path, false));
            }
        }
        stakes.remarks = std::mem::take(&mut survey.remarks);
        stakes.remarks.dedup();
        let list = |paths: &[PathBuf]| Tally::of(paths.iter().map(|path| self.shown(path))).names();
        if !survey.histories.is_empty() {
            stakes.remarks.push(format!("Takes the history in {}", list(&survey.histories)));
        }
        if !survey.searched.is_empty() {
            stakes
                .remarks
                .push(format!("Which files it takes in {} is known only once it runs", list(&survey.searched)));
        }
        if !survey.rebuildable.is_empty() {
            stakes.remarks.push(format!("Can be rebuilt, and is not saved: {}", list(&survey.rebuildable)));
        }
        if !unkept.is_empty() {
            stakes.remarks.push(format!("Cannot be saved: {}", list(&unkept)));
        }
        if plan.unknown {
            stakes.remarks.push("What it touches is not fully known, so more may be lost".into());
        }
        let loses = !unkept.is_empty() || stakes.partial || survey.loses_history || plan.unknown || plan.out_of_reach;
        (stakes.recovery, stakes.saves_nothing) = match (loses, saves) {
            (false, _) => (Recovery::Full, !saves),
            (true, true) => (Recovery::Partial, false),
            (true, false) => (Recovery::Impossible, false),
        };
        // JSON cannot carry another path, and neither can a `disposable` glob.
        let removed = plan.named.iter().filter(|named| named.fate == Fate::Removed && named.span == Span::Tree);
        let folders = removed.map(|named| &*named.path).filter(|path| path.to_str().is_some() && path.is_dir());
        stakes.ignored_folders = folders.filter(|path| survey.ignores.has(path, true)).map(Path::to_owned).collect();
        stakes
    }
}

impl Stakes {
    /// One line for a prompt, safe to print. `None` if nothing is at stake.
    pub fn sentence(&self) -> Option<String> {
        let mut parts = Vec::new();
        let bound = match (self.at_most, self.partial) {
            (false, false) => "",
            (false, true) => "at least ",
            (true, false) => "up to ",
            (true, true) => "some of at least ",
        };
        for (verb, tally) in [("Removes", &self.removed), ("Overwrites", &self.overwritten)] {
            parts.extend((tally.files > 0).then(|| format!("{verb} {bound}{}", tally.amount())));
        }
        for (heading, tally) in [("Uncommitted changes", &self.uncommitted), ("Not in git", &self.untracked)] {
            parts.extend((tally.files > 0).then(|| format!("{heading}: {}", tally.names())));
        }
        match self.ignored.files {
            0 => {}
            1..=EXAMPLES => parts.push(format!("Ignored by git: {}", self.ignored.names())),
            all if all == self.removed.files + self.overwritten.files => parts.push("All ignored by git".into()),
            _ => parts.push(format!("Ignored by git: {}", self.ignored.amount())),
        }
        parts.extend(self.remarks.iter().cloned());
        parts.extend(self.partial.then(|| "Not everything could be counted".into()));
        parts.extend(match self.recovery {
            Recovery::Full if parts.is_empty() => return None,
            Recovery::Full if self.saves_nothing => None,
            Recovery::Full => Some("Saved first: askfirst undo".into()),
            Recovery::Partial => Some("Only part can be saved first: askfirst undo".into()),
            Recovery::Impossible => Some("This cannot be undone".into()),
        });
        Some(escaped(&parts.join(". ")).into_owned())
    }

    /// The removed folders that git ignores whole, as absolute paths.
    pub fn ignored_folders(&self) -> &[PathBuf] {
        &self.ignored_folders
    }

    /// The same stakes, when the store has failed.
    #[must_use]
    pub fn unsaved(self) -> Stakes {
        Stakes { recovery: Recovery::Impossible, ..self }
    }

    /// Whether undo would bring anything back.
    pub fn promises_undo(&self) -> bool {
        self.sentence().is_some() && !self.saves_nothing && self.recovery != Recovery::Impossible
    }

    fn count(&mut self, path: &Path, item: &Item, is_ignored: bool) {
        match item.fate {
            Fate::Removed => self.removed.add(path, item.size),
            Fate::Overwritten => self.overwritten.add(path, item.size),
            Fate::Created | Fate::Discarded | Fate::ModeChanged | Fate::Moved => return,
        }
        self.at_most |= item.is_upper_bound;
        match item.standing {
            Standing::Edited => self.uncommitted.add(path, item.size),
            Standing::Untracked if is_ignored => self.ignored.add(path, item.size),
            Standing::Untracked => self.untracked.add(path, item.size),
            Standing::Clean | Standing::Internal => {}
        }
    }
}

impl Tally {
    fn of(paths: impl Iterator<Item = PathBuf>) -> Tally {
        let mut tally = Tally::default();
        paths.for_each(|path| tally.add(&path, 0));
        tally
    }

    fn add(&mut self, path: &Path, size: u64) {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        if self.examples.len() < EXAMPLES {
            self.examples.push(path.display().to_string());
        }
    }

    fn amount(&self) -> String {
        let files = counted(self.files, "file");
        let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
        match units.into_iter().find(|(size, _)| self.bytes >= *size) {
            Some((size, unit)) => format!("{files} ({:.1} {unit})", self.bytes as f64 / size as f64),
            None => files,
        }
    }

    fn names(&self) -> String {
        match self.files.saturating_sub(self.examples.len()) {
            0 => self.examples.join(", "),
            rest => format!("{} and {rest} more", self.examples.join(", ")),
        }
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
