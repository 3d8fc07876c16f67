//! Compares a checkpoint with the disk, to find what restoring it would change.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::disk::{self, Kind, Node};
use super::git::Git;
use super::manifest::{Body, Repository, State, When};
use super::objects;
use super::repair::Repair;
use super::store::{Checkpoint, Store};

/// The user is watching and can interrupt, so this only keeps a stuck git from holding the store for good.
const GIT_TIME: Duration = Duration::from_secs(60 * 60);

/// What restoring a checkpoint changes. Paths and texts come from the disk: escape them before showing them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The checkpoint.
    pub checkpoint: Checkpoint,
    /// Empty if all is as it was.
    pub changes: Vec<Change>,
    /// What cannot be put back, each with the reason.
    pub missed: Vec<String>,
    /// What else the user should know.
    pub notes: Vec<String>,
}

/// One thing that restoring does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it does.
    pub action: Action,
    /// The file or folder, or the work tree of a ref or stash.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// The name of a ref, or the message of a stash.
    pub name: Option<String>,
}

/// The kinds of [`Change`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// Brings back what has been removed since.
    Recreate,
    /// Puts the old contents in place of those that are there.
    Revert,
    /// Removes what has been created since.
    Remove,
    /// Puts back the mode and owner.
    SetMode,
    /// Puts back an entry of git's index.
    Stage,
    /// Brings back a deleted branch or other ref.
    Reference,
    /// Brings back a dropped stash.
    Stash,
}

/// Gives a blob from git its name as an object, and may store it.
pub(super) type Keep<'a> = &'a dyn Fn(&[u8]) -> io::Result<String>;

/// How the files should be.
#[derive(Default)]
pub(super) struct Goal {
    wanted: BTreeMap<PathBuf, State>,
    displaced: BTreeMap<PathBuf, State>,
    unsaved: BTreeSet<PathBuf>,
    pub(super) missed: Vec<String>,
    pub(super) notes: Vec<String>,
}

/// The work of one restore.
pub(super) struct Difference {
    /// A folder comes before what it holds.
    pub(super) steps: BTreeMap<PathBuf, Step>,
    pub(super) repairs: Vec<Repair>,
    pub(super) goal: Goal,
}

pub(super) struct Step {
    pub(super) found: Option<Node>,
    pub(super) wanted: State,
}

impl Store {
    /// What restoring checkpoint `id` would change, which is also what has changed since. It writes nothing.
    pub fn preview(&self, id: &str) -> io::Result<Preview> {
        let manifest = self.load(id)?;
        let difference = Difference::of(&manifest.body, &|bytes| Ok(crate::files::digest(bytes)))?;
        Ok(difference.preview(manifest.checkpoint))
    }
}

impl Goal {
    pub(super) fn want(&mut self, path: PathBuf, state: State) {
        self.wanted.insert(path, state);
    }

    pub(super) fn miss(&mut self, path: &Path, reason: impl std::fmt::Display) {
        self.missed.push(format!("{}: {reason}", path.display()));
    }

    /// git has begun to track `path`, and may have overwritten the untracked file that was there.
    pub(super) fn note_tracked(&mut self, path: &Path) {
        for above in path.ancestors() {
            if let Some(state) = self.displaced.remove(above) {
                self.wanted.entry(above.to_owned()).or_insert(state);
            }
        }
    }

    pub(super) fn wants(&self, path: &Path) -> bool {
        self.wanted.get(path).is_some_and(|state| *state != State::Absent)
    }

    /// Whether the checkpoint says how `path` was, or that it was there and was not saved.
    pub(super) fn accounts_for(&self, path: &Path) -> bool {
        let holds_unsaved = self.unsaved.range(path.to_owned()..).next().is_some_and(|next| next.starts_with(path));
        self.wanted.contains_key(path) || holds_unsaved || path.ancestors().any(|above| self.unsaved.contains(above))
    }

    /// Whether a folder must be at `path` to hold something that is wanted.
    fn needs_folder(&self, path: &Path) -> bool {
        let mut below = self.wanted.range(path.to_owned()..).take_while(|(next, _)| next.starts_with(path));
        below.any(|(next, state)| next != path && *state != State::Absent)
    }

    /// Marks for removal all in `folder` that the checkpoint does not account for.
    fn add_new_files(&mut self, folder: &Path) -> io::Result<()> {
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            if self.unsaved.contains(&folder) || !Node::at(&folder)?.is_some_and(Node::is_folder) {
                continue;
            }
            for child in disk::children(&folder)? {
                if self.accounts_for(&child) { folders.push(child) } else { self.want(child, State::Absent) }
            }
        }
        Ok(())
    }

    fn add_repository(&mut self, saved: &Repository, keep: Keep<'_>) -> io::Result<Repair> {
        let git = Git::open(&saved.top.0, Instant::now() + GIT_TIME)?;
        if git.top != saved.top.0 {
            return Err(io::Error::other("it is no longer the same repository"));
        }
        let mut unstage = Vec::new();
        if let Some(baseline) = &saved.baseline {
            match self.add_baseline(&git, baseline, keep) {
                Ok(entries) => unstage = entries,
                Err(error) => self.miss(&git.top, format_args!("its committed files cannot be compared: {error}")),
            }
        }
        Repair::of(git, saved, unstage, &mut self.missed)
    }
}

impl Difference {
    pub(super) fn of(body: &Body, keep: Keep<'_>) -> io::Result<Difference> {
        let mut goal = Goal { unsaved: body.unsaved.iter().map(|name| name.0.clone()).collect(), ..Goal::default() };
        for entry in &body.entries {
            let (path, state) = (entry.path.0.clone(), entry.state.clone());
            match entry.when {
                When::Displaced => drop(goal.displaced.insert(path, state)),
                When::Missing if path.symlink_metadata().is_ok() => {}
                When::Missing | When::Always => goal.want(path, state),
            }
        }
        let mut repairs = Vec::new();
        for repository in body.repositories.iter().filter(|repository| !repository.is_empty()) {
            match goal.add_repository(repository, keep) {
                Ok(repair) => repairs.push(repair),
                Err(error) => goal.miss(&repository.top.0, error),
            }
        }
        if let Some(folder) = &body.listed {
            goal.add_new_files(&folder.0)?;
        }
        let mut difference = Difference { steps: BTreeMap::new(), repairs, goal };
        for (path, wanted) in difference.goal.wanted.clone() {
            if let Err(error) = difference.compare(&path, wanted) {
                difference.goal.miss(&path, error);
            }
        }
        Ok(difference)
    }

    fn compare(&mut self, path: &Path, wanted: State) -> io::Result<()> {
        let found = match disk::obstacle(path) {
            None => Node::at(path),
            Some(obstacle) if wanted == State::Absent || self.steps.get(obstacle).is_some_and(Step::makes_way) => {
                Ok(None)
            }
            Some(obstacle) => Err(io::Error::other(format!("{} is no longer a folder", obstacle.display()))),
        };
        let wanted = match (found, wanted) {
            // A folder above it lost its mode, and gets that back first.
            (Err(error), wanted @ State::Rights(_)) if error.kind() == io::ErrorKind::PermissionDenied => {
                Some(Step { found: None, wanted })
            }
            (Ok(Some(node)), State::Absent) if node.is_folder() && self.goal.needs_folder(path) => None,
            (found, wanted) => Step::between(path, found?, wanted)?,
        };
        if let Some(step) = wanted {
            if step.removes() && step.found.is_some_and(Node::is_folder) {
                self.steps.extend(removals(path)?);
            }
            self.steps.entry(path.to_owned()).or_insert(step);
        }
        Ok(())
    }

    pub(super) fn preview(&self, checkpoint: Checkpoint) -> Preview {
        let files =
            self.steps.iter().map(|(path, step)| Change { action: step.action(), path: path.clone(), name: None });
        let changes = files.chain(self.repairs.iter().flat_map(Repair::changes)).collect();
        Preview { checkpoint, changes, missed: self.goal.missed.clone(), notes: self.goal.notes.clone() }
    }
}

/// A step for each thing in `folder`, so that each is shown and saved.
fn removals(folder: &Path) -> io::Result<Vec<(PathBuf, Step)>> {
    let (mut steps, mut waiting) = (Vec::new(), disk::children(folder)?);
    while let Some(path) = waiting.pop() {
        let Some(node) = Node::at(&path)? else { continue };
        if node.is_folder() {
            waiting.extend(disk::children(&path)?);
        }
        steps.push((path, Step { found: Some(node), wanted: State::Absent }));
    }
    Ok(steps)
}

impl Step {
    /// `None` if there is nothing to do.
    fn between(path: &Path, found: Option<Node>, wanted: State) -> io::Result<Option<Step>> {
        let Some(node) = found else {
            return Ok((!matches!(wanted, State::Absent | State::Rights(_))).then_some(Step { found, wanted }));
        };
        let rights = match (&wanted, node.kind) {
            (State::Link(target), Kind::Link) if path.read_link()? == target.0 => return Ok(None),
            (State::Rights(_), Kind::Link | Kind::Special) => return Err(io::Error::other("it is no longer a file")),
            (State::Rights(rights), _) | (State::Folder(rights), Kind::Folder) => *rights,
            (State::File { content, rights }, Kind::File)
                if objects::copy(disk::open(path)?, io::sink())? == *content =>
            {
                *rights
            }
            _ => return Ok(Some(Step { found, wanted })),
        };
        Ok((rights != node.rights).then_some(Step { found, wanted: State::Rights(rights) }))
    }

    /// Whether what is there must go first. A file or link is replaced in one move instead.
    pub(super) fn removes(&self) -> bool {
        self.found.is_some_and(|node| match self.wanted {
            State::Absent | State::Folder(_) => true,
            State::File { .. } | State::Link(_) => node.is_folder(),
            State::Rights(_) => false,
        })
    }

    fn makes_way(&self) -> bool {
        matches!(self.wanted, State::Absent | State::Folder(_))
    }

    fn action(&self) -> Action {
        match (&self.wanted, self.found) {
            (State::Absent, _) => Action::Remove,
            (State::Rights(_), _) => Action::SetMode,
            (_, None) => Action::Recreate,
            (_, Some(_)) => Action::Revert,
        }
    }
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
