//! A SQLite database and the files beside it go back together or not at all: a newer `-wal` would be replayed over an
//! older database.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use rustix::process::{Flock, FlockType, fcntl_getlk};

use super::goal::{Goal, look};
use super::revert::Obstacle;
use crate::delta::{COMPANIONS, Version, database_of};
use crate::history::Chosen;
use crate::{disk, journal};

/// It holds no data, and merely reading changes it.
const SHARED_MEMORY: &str = "-shm";
const CHANGED_SINCE: &str = "it belongs with a file that has changed since";
const IN_USE: &str = "a program has this database open. Stop it, and undo this step again by its id";

/// How the files that belong with a step's databases stood when it ended, for those that changed only later.
pub(super) type Bystanders = BTreeMap<PathBuf, Option<Version>>;

impl Chosen<'_> {
    /// It may take a snapshot, so the timeline must not be locked.
    pub(super) fn bystanders(&self) -> Bystanders {
        let (workspace, ended) = (self.checkpoint.workspace.as_deref(), self.checkpoint.time);
        let own: BTreeSet<&Path> = self.deltas.iter().filter(|it| it.is_of_file()).map(|it| &*it.path).collect();
        let members = databases(own.iter().copied()).into_iter().flat_map(|it| members(&it));
        let mut wanted: BTreeSet<_> = members.filter(|it| !own.contains(&**it) && !is_shared_memory(it)).collect();
        let Some(workspace) = workspace.filter(|_| !wanted.is_empty()) else { return Bystanders::new() };
        self.store.catch_up(workspace);
        let records = journal::read(&self.store.folder_of(Some(workspace)), "").unwrap_or_default();
        let later = records.into_iter().filter(|record| record.time > ended).flat_map(|record| record.deltas);
        later
            .filter(|delta| delta.git.is_none() && wanted.remove(&*delta.path))
            .map(|it| (it.path.0, it.before))
            .collect()
    }
}

impl Goal {
    pub(super) fn keep_databases_whole(&mut self, bystanders: &Bystanders, force: bool) {
        for database in databases(self.edits.keys().chain(&self.conflicts).map(PathBuf::as_path)) {
            let members = members(&database);
            let is_in_use = members.iter().any(|member| is_shared_memory(member) && is_locked(member));
            let mut has_conflict = members.iter().any(|member| self.conflicts.contains(member));
            for (path, then) in members.iter().filter_map(|member| bystanders.get_key_value(member)) {
                has_conflict |= has_changed(path, then) && (!force || self.put_back(path, then.clone()).is_err());
            }
            for member in members.iter().filter(|_| is_in_use || has_conflict) {
                if self.edits.contains_key(member) {
                    let obstacle =
                        if is_in_use { io::Error::other(IN_USE).into() } else { Obstacle::Conflict(CHANGED_SINCE) };
                    self.leave(member, obstacle);
                }
            }
        }
    }
}

/// The databases that `paths` are, or belong to.
fn databases<'p>(paths: impl Iterator<Item = &'p Path>) -> BTreeSet<PathBuf> {
    let has_companion = |path: &&Path| members(path).iter().any(|member| member != path && member.exists());
    paths.filter_map(|path| database_of(path).or(Some(path).filter(has_companion))).map(Path::to_owned).collect()
}

fn members(database: &Path) -> Vec<PathBuf> {
    let named = |end: &&str| disk::as_path(&[disk::as_bytes(database), end.as_bytes()].concat()).to_owned();
    COMPANIONS.iter().chain(&[""]).map(named).collect()
}

fn is_shared_memory(path: &Path) -> bool {
    disk::as_bytes(path).ends_with(SHARED_MEMORY.as_bytes())
}

/// An empty file counts as none.
fn has_changed(path: &Path, then: &Option<Version>) -> bool {
    let contents = |version: &Option<Version>| match version {
        Some(Version::File { id, size: 1.., .. }) => Some(*id),
        _ => None,
    };
    look(path).is_ok_and(|(_, now)| contents(&now) != contents(then))
}

/// Every connection holds a lock on the shared memory for as long as it is open.
fn is_locked(path: &Path) -> bool {
    disk::open(path)
        .is_ok_and(|file| fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).is_ok_and(|it| it.is_some()))
}
