//! git's own files. A snapshot reads them directly; only prompts, notices, diffs and undo run git.

mod command;
mod ignores;
mod index;
mod pins;
mod state;

pub(crate) use command::Blobs;
pub use command::Git;
pub(crate) use ignores::Ignores;
pub(crate) use index::{GitIndex, INTENDED, SKIPPED};
pub(crate) use pins::Pins;
pub(crate) use state::{GitFolder, GitState, is_bookkeeping};

use std::path::Path;

/// The nearest folder at or above `path` that has a `.git`.
pub(crate) fn enclosing_work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// The records of output that git wrote under `-z`.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}
