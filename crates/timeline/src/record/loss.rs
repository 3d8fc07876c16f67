//! Tells whether a step has thrown away uncommitted work that its call did not name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_state::escaped;
use serde::{Deserialize, Serialize};

use super::OpenCall;
use super::plan::{Fate, Span, naming};
use crate::delta::{Delta, GitItem, Id, Standing, Version, chains, database_of};
use crate::git::{GitFolder, Ignores, Pins, enclosing_work_tree};
use crate::journal::{self, Author, Doubt, Record};
use crate::snapshot::LARGEST_FILE;
use crate::store::Timeline;

const NAMED_FILES: usize = 5;

/// What came of ending a call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ended {
    /// The id of its step, if it changed something.
    pub step: Option<String>,
    /// The uncommitted work that it threw away without naming it.
    pub losses: Vec<Loss>,
    /// Files that are too large to be recorded. Each is given once.
    pub too_large: Vec<String>,
}

/// What one step threw away.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loss {
    /// The id that `askfirst undo` takes.
    pub step: String,
    /// The files that come back, relative to the workspace.
    pub files: Vec<String>,
    /// Those that were not recorded, and do not.
    pub unrecorded: Vec<String>,
}

impl Loss {
    /// As a list of steps gives it, safe to print.
    pub(super) fn sentence(&self) -> String {
        let kinds = [("uncommitted work that it did not name", &self.files), ("with no copy kept", &self.unrecorded)];
        let said = kinds.iter().filter(|(_, files)| !files.is_empty());
        said.map(|(kind, files)| format!("Removed or emptied {kind}: {}.", names(files))).collect::<Vec<_>>().join(" ")
    }
}

impl Ended {
    /// What to tell the model and the user about a loss, safe to print.
    pub fn notice(&self) -> Option<String> {
        let mut sentences = Vec::new();
        for Loss { step, files, unrecorded } in &self.losses {
            if !files.is_empty() {
                sentences.push(format!(
                    "This call removed or emptied uncommitted work that it did not name: {}. If that was not meant, \
                     `askfirst undo {step}` brings it back.",
                    names(files)
                ));
            }
            if !unrecorded.is_empty() {
                sentences
                    .push(format!("This call removed or emptied {}, of which there is no copy.", names(unrecorded)));
            }
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// What to tell the user about files that undo does not cover, safe to print.
    pub fn warning(&self) -> Option<String> {
        (!self.too_large.is_empty()).then(|| {
            let limits = format!("over {} MiB, or past the workspace's room", LARGEST_FILE >> 20);
            format!("Undo does not cover what is too large ({limits}): {}.", names(&self.too_large))
        })
    }
}

fn names(paths: &[String]) -> String {
    let named: Vec<_> = paths.iter().take(NAMED_FILES).map(String::as_str).collect();
    let rest = paths.len() - named.len();
    escaped(&if rest > 0 { format!("{} and {rest} more", named.join(", ")) } else { named.join(", ") }).into_owned()
}

impl Timeline<'_> {
    pub(super) fn ended(&mut self, calls: Vec<&OpenCall>) -> Ended {
        let too_large =
            std::mem::take(&mut self.head.untold).iter().map(|path| self.shown(path).display().to_string()).collect();
        let changing = || calls.iter().filter(|call| call.has_changes);
        let losses = changing().filter_map(|call| self.loss(call)).collect();
        Ended { step: changing().next_back().map(|call| call.about.id.clone()), losses, too_large }
    }

    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        let inside = self.head.workspace.as_ref().and_then(|top| path.strip_prefix(&**top).ok());
        inside.filter(|inside| !inside.as_os_str().is_empty()).unwrap_or(path).to_owned()
    }

    fn loss(&self, call: &OpenCall) -> Option<Loss> {
        let id = &call.about.id;
        let earlier = if call.has_earlier_parts { journal::read(&self.folder, id).ok()? } else { Vec::new() };
        let parts = earlier.iter().chain(&self.unwritten.records).filter(|record| record.about.id == *id);
        let deltas: Vec<_> = chains(parts.flat_map(|record| &record.deltas)).into_iter().flatten().collect();
        let is_named = |delta: &Delta| {
            naming(&call.named, &delta.path)
                .any(|it| it.is_spoken && it.span != Span::Within && it.fate != Fate::Created)
        };
        let mut lost: Vec<_> =
            deltas.iter().filter(|delta| (delta.wipes_file() || takes_history(delta)) && !is_named(delta)).collect();
        if lost.is_empty() {
            return None;
        }
        // A file that has been moved keeps its contents, or at least its name.
        let arrivals: HashSet<_> = deltas.iter().filter_map(|delta| delta.after.as_ref()?.id()).collect();
        let created = deltas.iter().filter(|delta| delta.before.is_none() && delta.git.is_none());
        let new_names: HashSet<_> = created.filter_map(|delta| delta.path.file_name()).collect();
        let restaged: HashSet<_> = deltas.iter().filter(|it| staged_blob(it).is_some()).map(|it| &it.path).collect();
        let mut ignores = Ignores::default();
        lost.retain(|delta| {
            let is_moved = before(delta).is_some_and(|id| arrivals.contains(&id))
                || (delta.after.is_none() && delta.path.file_name().is_some_and(|name| new_names.contains(name)));
            // A checkout replaces an ignored file without a word.
            let is_edited_and_staged = matches!(delta.after, Some(Version::File { size: 1.., .. }))
                && restaged.contains(&delta.path)
                && !(delta.standing.0 == Standing::Untracked && ignores.has(&delta.path, false));
            let is_in_index = delta.standing.0 == Standing::Clean && !restaged.contains(&delta.path);
            // SQLite folds these into the database when it closes.
            let is_folded = database_of(&delta.path).is_some_and(Path::exists);
            !is_moved && !is_folded && !marks_a_process(&delta.path) && !is_edited_and_staged && !is_in_index
        });
        self.drop_committed(&mut lost, &deltas);
        self.drop_generated(&mut lost);
        let paths = |is_kept: bool| {
            lost.iter()
                .filter(|delta| delta.before.as_ref().is_some_and(Version::is_unkept) != is_kept)
                .map(|delta| self.shown(&delta.path).display().to_string())
                .collect()
        };
        (!lost.is_empty()).then(|| Loss { step: id.clone(), files: paths(true), unrecorded: paths(false) })
    }

    /// Drops what a commit or stash holds that the step left or made, as after a switch of branches.
    fn drop_committed(&self, lost: &mut Vec<&Delta>, deltas: &[Delta]) {
        if lost.is_empty() || deltas.iter().all(|delta| delta.git.is_none()) {
            return;
        }
        let in_git = || deltas.iter().filter_map(|delta| Some((delta, delta.git.as_ref()?)));
        let tops: HashSet<_> = lost.iter().filter_map(|delta| enclosing_work_tree(&delta.path)).collect();
        let states: Vec<_> =
            tops.into_iter().filter_map(GitFolder::of_work_tree).map(|it| it.state(&mut |_| {})).collect();
        let mut commits: Vec<&str> = states.iter().filter_map(|state| state.head()).collect();
        // With the repository gone, its commits hold nothing for the user.
        for (delta, git) in in_git().filter(|(_, git)| git.folder.is_dir()) {
            match &git.item {
                GitItem::Stash(id) if delta.after.is_some() => commits.push(id),
                GitItem::Reference(_) => {
                    for value in delta.before.iter().chain(&delta.after).filter_map(Version::text) {
                        let branch = |name| states.iter().find_map(|state| state.references.get(name));
                        commits.extend(
                            value.strip_prefix("ref: ").map_or(Some(value), |name| branch(name).map(String::as_str)),
                        );
                    }
                }
                _ => {}
            }
        }
        let held = Pins::of(&self.folder).held_by(commits.into_iter());
        // Where git converts a file, its blob has another id.
        let held_paths: HashSet<_> = deltas
            .iter()
            .filter(|it| staged_blob(it).flatten().is_some_and(|id| held.contains(&id)))
            .map(|it| &it.path)
            .collect();
        lost.retain(|delta| {
            !(before(delta).is_some_and(|id| held.contains(&id))
                || delta.standing.0 == Standing::Clean && held_paths.contains(&delta.path))
        });
    }

    /// Drops ignored files that an earlier call's program wrote, such as the output of the last test run.
    fn drop_generated(&self, lost: &mut Vec<&Delta>) {
        let mut ignores = Ignores::default();
        let mut is_ignored = |delta: &Delta| delta.standing.0 == Standing::Untracked && ignores.has(&delta.path, false);
        if lost.iter().any(|delta| is_ignored(delta)) {
            let records = journal::read(&self.folder, "").unwrap_or_default();
            let by_programs =
                |record: &&Record| record.about.author == Author::Call && record.doubt <= Some(Doubt::Lasted);
            let deltas = records.iter().filter(by_programs).flat_map(|record| &record.deltas);
            let generated: HashSet<_> = deltas
                .filter(|it| it.before.is_none())
                .map(|it| (&it.path, it.after.as_ref().and_then(Version::id)))
                .collect();
            lost.retain(|delta| !(generated.contains(&(&delta.path, before(delta))) && is_ignored(delta)));
        }
    }
}

/// A server removes these when it stops. A lock file that is not hidden, such as `Cargo.lock`, is work.
fn marks_a_process(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(b".pid") || name.starts_with(b".") && name.ends_with(b".lock")
}

fn takes_history(delta: &Delta) -> bool {
    delta.path.ends_with(".git") && delta.before.as_ref().is_some_and(Version::is_folder) && delta.after.is_none()
}

fn before(delta: &Delta) -> Option<Id> {
    delta.before.as_ref()?.id()
}

/// For a change of git's index, the blob that it held before.
fn staged_blob(delta: &Delta) -> Option<Option<Id>> {
    let blob = || Id::parse(delta.before.as_ref()?.text()?.split(' ').nth(1)?);
    matches!(delta.git.as_ref()?.item, GitItem::Staged(_)).then(blob)
}
