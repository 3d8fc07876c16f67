//! Works out what an undo does, by comparing its steps with the disk as it is now. It changes nothing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::databases::Bystanders;
use super::repair::Repair;
use super::revert::{self, Obstacle};
use crate::delta::{Delta, Id, Name, Standing, Version, chains};
use crate::disk::{self, Kind, Node};
use crate::objects::Contents;
use crate::snapshot::LARGEST_FILE;

/// The work of one undo.
pub(super) struct Goal {
    /// A folder comes before what it holds.
    pub(super) edits: BTreeMap<PathBuf, Edit>,
    pub(super) repairs: Vec<Repair>,
    pub(super) contents: Contents,
    pub(super) conflicts: Vec<PathBuf>,
    pub(super) missed: Vec<String>,
    pub(super) notes: Vec<String>,
}

/// What is to be done at one path.
pub(super) struct Edit {
    pub(super) found: Option<Node>,
    pub(super) now: Option<Version>,
    pub(super) wanted: Option<Version>,
    /// What is there is just what the undone step left, so the journal has it.
    pub(super) is_as_left: bool,
}

impl Goal {
    /// The goal of taking `deltas` back. With `force`, a conflict goes to the earlier version.
    pub(super) fn of(deltas: &[Delta], bystanders: &Bystanders, contents: Contents, force: bool) -> Goal {
        let (edits, repairs, conflicts, missed, notes) = Default::default();
        let mut goal = Goal { edits, repairs, contents, conflicts, missed, notes };
        let (in_git, files): (Vec<_>, Vec<_>) =
            chains(deltas.iter()).into_iter().partition(|chain| chain.iter().any(|delta| delta.git.is_some()));
        let stays = goal.add_repairs(&in_git, force);
        let (mut reached, misspelled) = (HashSet::new(), misspelled(&files));
        for chain in &files {
            let Some(Delta { path, standing, .. }) = chain.first() else { continue };
            // Without its refs and index, a git folder's other files make no sense.
            let is_held_back = standing.0 == Standing::Internal
                && stays.iter().any(|(folder, top)| path.starts_with(folder) || **path == top.join(".git"));
            let is_reachable = !path.ancestors().any(|above| misspelled.contains(above))
                && path.parent().is_some_and(|folder| {
                    reached.contains(folder) || (disk::obstacle(path).is_none() && reached.insert(folder))
                });
            if !is_held_back && let Err(obstacle) = goal.add(path, chain, force, is_reachable) {
                goal.leave(path, obstacle);
            }
        }
        goal.keep_databases_whole(bystanders, force);
        goal.settle_folders();
        goal
    }

    pub(super) fn miss(&mut self, path: &Path, reason: impl std::fmt::Display) {
        self.missed.push(format!("{}: {reason}", path.display()));
    }

    pub(super) fn leave(&mut self, path: &Path, obstacle: Obstacle) {
        self.edits.remove(path);
        match obstacle {
            Obstacle::Failure(error) => self.miss(path, error),
            Obstacle::Conflict(reason) => {
                self.conflicts.push(path.to_owned());
                self.miss(path, reason);
            }
        }
    }

    /// Unless `is_reachable`, whatever `stat` finds at `path` is something else.
    fn add(&mut self, path: &Path, chain: &[Delta], force: bool, is_reachable: bool) -> Result<(), Obstacle> {
        let (found, now) = match if is_reachable { look(path) } else { Ok((None, None)) } {
            // A folder above it lost its mode, and gets that back first.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Err(
                    io::Error::other("a folder above it cannot be entered; undo this step again, by its id").into()
                );
            }
            looked => looked?,
        };
        let is_as_left = chain.last().is_some_and(|last| last.after == now);
        if let Some(id) = now.as_ref().and_then(Version::id).filter(|_| !is_as_left) {
            self.contents.add_file(id, path);
        }
        let wanted = match revert::without(chain, now.clone(), &mut self.contents) {
            Err(Obstacle::Conflict(_)) if force => chain.first().and_then(|first| first.before.clone()),
            wanted => wanted?,
        };
        self.insert(path, Edit { found, now, wanted, is_as_left })
    }

    fn insert(&mut self, path: &Path, edit: Edit) -> Result<(), Obstacle> {
        if !edit.sets_only_rights() && edit.wanted != edit.now {
            if edit.wanted.as_ref().is_some_and(Version::is_unkept) {
                return Err(io::Error::other("it was too large to be saved, or could not be read").into());
            } else if edit.now.as_ref().is_some_and(Version::is_unkept) {
                return Err(io::Error::other("it is too large to be saved first, or cannot be read").into());
            }
        }
        if edit.wanted != edit.now {
            self.edits.insert(path.to_owned(), edit);
        }
        Ok(())
    }

    /// Puts `wanted` in place of whatever is at `path`.
    pub(super) fn put_back(&mut self, path: &Path, wanted: Option<Version>) -> Result<(), Obstacle> {
        let (found, now) = look(path)?;
        self.insert(path, Edit { found, now, wanted, is_as_left: false })
    }

    /// A folder goes only if all in it goes, and nothing is put below what is not a folder.
    fn settle_folders(&mut self) {
        let emptied: Vec<_> =
            self.edits.iter().rev().filter(|(_, it)| it.removes_folder()).map(|(path, _)| path.clone()).collect();
        for folder in emptied {
            let goes = |child: &PathBuf| {
                self.edits.get(child).is_some_and(|edit| edit.wanted.is_none())
                    || self.repairs.iter().any(|repair| repair.removes(child))
            };
            let below = self.edits.range(folder.clone()..).skip(1).take_while(|(path, _)| path.starts_with(&folder));
            let is_needed = below.clone().any(|(_, edit)| edit.wanted.is_some());
            if !is_needed && disk::children(&folder).is_ok_and(|children| children.iter().all(goes)) {
                continue;
            }
            if self.edits.remove(&folder).is_some_and(|edit| edit.wanted.is_some()) {
                self.miss(&folder, "it is now a folder that holds other files");
            }
        }
        let mut clear = HashSet::new();
        for path in
            self.edits.iter().filter(|(_, it)| it.found.is_none()).map(|(path, _)| path.clone()).collect::<Vec<_>>()
        {
            let Some(obstacle) =
                path.parent().filter(|folder| !clear.contains(*folder)).and_then(|_| disk::obstacle(&path))
            else {
                clear.extend(path.parent().map(Path::to_owned));
                continue;
            };
            if !self.edits.get(obstacle).is_some_and(|edit| edit.wanted.as_ref().is_none_or(Version::is_folder)) {
                self.leave(&path, io::Error::other(format!("{} is no longer a folder", obstacle.display())).into());
            }
        }
    }
}

/// Of paths that differ only in case, those that are not on the disk as they are spelled. Where case does not count,
/// they would be taken for the one that is, and undoing a rename would remove the file.
fn misspelled(chains: &[Vec<Delta>]) -> HashSet<&Path> {
    let mut alike: HashMap<String, Vec<&Path>> = HashMap::new();
    for delta in chains.iter().filter_map(|chain| chain.first()) {
        alike.entry(delta.path.to_string_lossy().to_lowercase()).or_default().push(&delta.path);
    }
    let is_listed = |path: &Path| {
        path.parent().and_then(|it| disk::children(it).ok()).is_some_and(|all| all.iter().any(|it| it == path))
    };
    alike.into_values().filter(|paths| paths.len() > 1).flatten().filter(|path| !is_listed(path)).collect()
}

/// What is at `path` now.
pub(super) fn look(path: &Path) -> io::Result<(Option<Node>, Option<Version>)> {
    let Some(node) = Node::at(path)? else { return Ok((None, None)) };
    let version = match node.kind {
        Kind::Folder => Version::Folder(node.rights),
        Kind::Link => Version::Link(Name(path.read_link()?)),
        Kind::Special => return Err(io::Error::other("a pipe, socket or device is there now")),
        Kind::File => {
            let id =
                (node.size <= LARGEST_FILE).then(|| Id::of_stream(disk::open(path)?, node.size)).and_then(Result::ok);
            Version::File { id, size: node.size, rights: node.rights }
        }
    };
    Ok((Some(node), Some(version)))
}

impl Edit {
    pub(super) fn sets_only_rights(&self) -> bool {
        match (&self.now, &self.wanted) {
            (Some(Version::File { id, size, .. }), Some(Version::File { id: wanted, size: length, .. })) => {
                (id, size) == (wanted, length)
            }
            (Some(Version::Folder(_)), Some(Version::Folder(_))) => true,
            _ => false,
        }
    }

    /// Whether what is there must go first. A file or link is replaced in one move instead.
    pub(super) fn removes(&self) -> bool {
        self.now
            .as_ref()
            .is_some_and(|now| self.wanted.as_ref().is_none_or(|wanted| wanted.is_folder() != now.is_folder()))
    }

    fn removes_folder(&self) -> bool {
        self.removes() && self.now.as_ref().is_some_and(Version::is_folder)
    }
}
