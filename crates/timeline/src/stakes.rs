//! What a call would lose, in the words of a prompt.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::{Fate, Plan};
use super::survey::{Item, Limits, Standing, Survey};
use askfirst_state::escaped;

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
    /// How much of it a checkpoint would hold.
    pub recovery: Recovery,
    ignored_folders: Vec<PathBuf>,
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

impl Plan {
    /// Looks at the disk and asks git, for a bounded time.
    pub fn stakes(&self) -> Stakes {
        self.stakes_within(Limits::CALL)
    }

    pub(super) fn stakes_within(&self, limits: Limits) -> Stakes {
        if self.is_empty() { Stakes::default() } else { self.stakes_in(&Survey::of(self, limits, |_| true), limits) }
    }

    pub(super) fn stakes_in(&self, survey: &Survey, limits: Limits) -> Stakes {
        let mut stakes = Stakes { partial: survey.cut_short, recovery: recovery(survey, limits), ..Stakes::default() };
        for (path, item) in &survey.items {
            let shown = self.workspace.as_ref().and_then(|workspace| path.strip_prefix(workspace).ok());
            stakes.count(shown.unwrap_or(path), item);
        }
        stakes.remarks.extend_from_slice(&survey.remarks);
        if self.unknown {
            stakes.remarks.push("What it touches is not fully known, so more may be lost".into());
        }
        // JSON cannot carry another path, and neither can a `disposable` glob.
        stakes.ignored_folders =
            survey.ignored_folders.iter().filter(|path| path.to_str().is_some()).cloned().collect();
        stakes
    }
}

fn recovery(survey: &Survey, limits: Limits) -> Recovery {
    let mut saves = survey.repositories.iter().any(|(_, found)| !found.is_empty());
    let mut loses = survey.cut_short || survey.unsaveable;
    for (path, item, fits) in survey.ranked(limits).into_iter().filter(|(_, item, _)| item.risk.fate > Fate::Created) {
        let readable = || !item.has_content() || rustix::fs::access(path, rustix::fs::Access::READ_OK).is_ok();
        if fits && readable() { saves |= !item.node.is_some_and(|node| node.is_folder()) } else { loses = true }
    }
    match (loses, saves) {
        (false, _) => Recovery::Full,
        (true, true) => Recovery::Partial,
        (true, false) => Recovery::Impossible,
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
        parts.push(match self.recovery {
            Recovery::Full if parts.is_empty() => return None,
            Recovery::Full => "Saved first: askfirst undo".into(),
            Recovery::Partial => "Only part can be saved first: askfirst undo".into(),
            Recovery::Impossible => "This cannot be undone".into(),
        });
        Some(escaped(&parts.join(". ")).into_owned())
    }

    /// The removed folders that git ignores whole, as absolute paths.
    pub fn ignored_folders(&self) -> &[PathBuf] {
        &self.ignored_folders
    }

    fn count(&mut self, path: &Path, item: &Item) {
        let by_fate = match item.risk.fate {
            Fate::Removed => &mut self.removed,
            Fate::Overwritten => &mut self.overwritten,
            Fate::Spared | Fate::Created | Fate::ModeChanged | Fate::Moved => return,
        };
        if item.node.is_some_and(|node| node.is_folder()) {
            if path.ends_with(".git") && self.remarks.len() < EXAMPLES {
                let verb = if item.risk.certain { "Takes" } else { "May take" };
                self.remarks.push(format!("{verb} the history in {}", path.display()));
            }
            return;
        }
        by_fate.add(path, item);
        self.at_most |= !item.risk.certain;
        match item.standing {
            Standing::Uncommitted => self.uncommitted.add(path, item),
            Standing::Untracked => self.untracked.add(path, item),
            Standing::Ignored => self.ignored.add(path, item),
            Standing::History | Standing::Committed => {}
        }
    }
}

impl Tally {
    fn add(&mut self, path: &Path, item: &Item) {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(item.size());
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
