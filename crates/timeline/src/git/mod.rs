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

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The nearest folder at or above `path` that has a `.git`.
pub fn enclosing_work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// The records of output that git wrote under `-z`.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The paths that git prints for `arguments`, run with a time limit at the top of the work tree that holds `folder`.
pub fn paths_listed_by_git(folder: &Path, arguments: &[&str]) -> io::Result<Vec<PathBuf>> {
    let top = enclosing_work_tree(folder).ok_or(io::ErrorKind::NotFound)?;
    let mut git = Git::with_work_tree(&GitFolder::of_work_tree(top).ok_or(io::ErrorKind::NotFound)?.own, top)?;
    git.patience = Git::bare(top).patience;
    // In a log, each commit's names follow a line break.
    Ok(records(&git.run(arguments)?).map(|name| top.join(OsStr::from_bytes(name.trim_ascii_start()))).collect())
}
