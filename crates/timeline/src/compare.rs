//! Compares a checkpoint with the disk, to find what restoring it would change.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::disk::{self, Kind, Node};
use super::goal::{Goal, Keep};
use super::manifest::{Body, State};
use super::objects;
use super::preview::{Action, Change, Preview};
use super::repair::Repair;
use super::store::Checkpoint;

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

impl Difference {
    pub(super) fn of(body: &Body, keep: Keep<'_>) -> io::Result<Difference> {
        let (goal, repairs) = Goal::of(body, keep)?;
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
