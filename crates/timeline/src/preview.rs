//! What restoring a checkpoint changes, for showing to the user.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::compare::Difference;
use super::store::{Checkpoint, Store};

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

impl Store {
    /// What restoring checkpoint `id` would change, which is also what has changed since. It writes nothing.
    pub fn preview(&self, id: &str) -> io::Result<Preview> {
        let manifest = self.load(id)?;
        let difference = Difference::of(&manifest.body, &|bytes| Ok(askfirst_state::files::digest(bytes)))?;
        Ok(difference.preview(manifest.checkpoint))
    }
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
