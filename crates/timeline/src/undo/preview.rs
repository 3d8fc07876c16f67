//! What an undo changes, for showing to the user.

use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::databases::Bystanders;
use super::goal::{Edit, Goal};
use super::repair::Repair;
use super::version1;
use crate::delta::lossy;
use crate::history::{Checkpoint, Chosen, Pick, Selection};
use crate::objects::Contents;
use crate::store::Store;

/// What an undo changes. Paths and texts come from the disk: escape them before showing them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The step that is undone, or several as one.
    pub checkpoint: Checkpoint,
    /// Empty if all is as it was.
    pub changes: Vec<Change>,
    /// What cannot be put back, each with the reason.
    pub missed: Vec<String>,
    /// The files among those that later changes stand in the way of. [`Selection::force`] settles that.
    pub conflicts: Vec<String>,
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
    /// What a ref or stash becomes: an id, `ref: NAME`, or nothing if it is dropped.
    pub to: Option<String>,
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
    /// Moves a branch or other ref back, brings it back or drops it.
    Reference,
    /// Brings a stash back, or drops it.
    Stash,
}

impl Store {
    /// What undoing the step or turn `id` would change.
    pub fn preview(&self, id: &str) -> io::Result<Preview> {
        self.choose(Selection { pick: Pick::Id(id.into()), ..Selection::default() })?.preview()
    }
}

impl Chosen<'_> {
    /// What undoing these steps would change. It changes no file of the user's.
    pub fn preview(&self) -> io::Result<Preview> {
        Ok(self.goal(&self.bystanders())?.preview(self.checkpoint.clone()))
    }

    /// The step, or several as one.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// The single steps, the latest first.
    pub fn steps(&self) -> &[Checkpoint] {
        &self.steps
    }

    pub(super) fn goal(&self, bystanders: &Bystanders) -> io::Result<Goal> {
        // Single files must not come back to a place from which the project has been moved.
        if let Some(gone) = self.checkpoint.workspace.as_deref().filter(|workspace| !workspace.exists())
            && self.deltas.iter().any(|delta| delta.path.starts_with(gone))
            && !self.deltas.iter().any(|delta| *delta.path == *gone && delta.git.is_none())
        {
            let why = format!("its workspace, {}, has been moved or removed; put that back first", gone.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, why));
        }
        let mut contents = Contents::of(&self.store.folder_of(self.checkpoint.workspace.as_deref()));
        let Some(manifest) = &self.manifest else {
            return Ok(Goal::of(&self.deltas, bystanders, contents, self.selection.force));
        };
        let mut old = version1::read(manifest, &mut contents)?;
        let paths = &self.selection.paths;
        old.deltas.retain(|delta| paths.is_empty() || paths.iter().any(|path| delta.path.starts_with(path)));
        let mut goal = Goal::of(&old.deltas, bystanders, contents, true);
        goal.missed.append(&mut old.missed);
        goal.notes.append(&mut old.notes);
        Ok(goal)
    }
}

impl Goal {
    pub(super) fn preview(&self, checkpoint: Checkpoint) -> Preview {
        let change = |(path, edit): (&PathBuf, &Edit)| Change {
            action: edit.action(),
            path: path.clone(),
            name: None,
            to: None,
        };
        let changes = self.edits.iter().map(change).chain(self.repairs.iter().flat_map(Repair::changes)).collect();
        let conflicts = self.conflicts.iter().map(|path| path.display().to_string()).collect();
        let notes = checkpoint.doubt.iter().map(ToString::to_string).chain(self.notes.iter().cloned()).collect();
        Preview { checkpoint, changes, missed: self.missed.clone(), conflicts, notes }
    }
}

impl Edit {
    fn action(&self) -> Action {
        match (&self.now, &self.wanted) {
            _ if self.sets_only_rights() => Action::SetMode,
            (_, None) => Action::Remove,
            (None, _) => Action::Recreate,
            _ => Action::Revert,
        }
    }
}
