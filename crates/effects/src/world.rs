//! What the analysis needs to know about the machine, passed in so that it does no I/O of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::{PathGlob, Registry, Variables};

pub trait Disk {
    /// What is at `path`, without following a final symlink.
    fn entry(&self, path: &Path) -> Option<FileKind>;
    /// Up to `limit` of the names in `folder`.
    fn list(&self, folder: &Path, limit: usize) -> Vec<OsString>;
    /// Up to `limit` bytes from the start of a regular file.
    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>>;
    /// Whether the user keeps this file's text from the model.
    fn withholds(&self, _path: &Path) -> bool {
        false
    }
    /// Whether `path` is, or lies in, output that a tool can make again. `folder/**/*.o` stands for each such path.
    fn is_rebuildable(&self, _path: &Path) -> bool {
        false
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link(PathBuf),
}

/// Every path is absolute, with symlinks resolved and no final slash.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub disk: &'a dyn Disk,
    pub programs: &'a dyn Registry,
    /// Of these, only those that move a program's folder or name its database are looked at.
    pub variables: &'a Variables,
    pub cwd: &'a str,
    pub home: &'a str,
    pub workspace: Option<&'a str>,
    /// The folders that are workspace too: its repository's other work trees, and those that the user added.
    pub folders: &'a [String],
    /// `$TMPDIR`, if it is set.
    pub temp: Option<&'a str>,
    /// The gate's state folder and binary.
    pub own: &'a [String],
    pub disposable: &'a [PathGlob],
}

/// What follows `folder/` in `path`; empty if they are the same.
pub(crate) fn within<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The same on a file system that ignores case, as macOS's does. Only for a test that tightens when it holds.
pub(crate) fn within_any_case<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let folder = folder.trim_end_matches('/');
    let (start, _) = path.split_at_checked(folder.len())?;
    within(path, start).filter(|_| start.eq_ignore_ascii_case(folder))
}
