//! Resolves paths on this machine, and finds the workspace.

use std::path::{Component, Path, PathBuf};

/// `path` with symlinks resolved as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    if is_resolved(path) {
        return path.components().collect();
    }
    let existing =
        path.ancestors().find_map(|folder| Some((folder.canonicalize().ok()?, path.strip_prefix(folder).ok()?)));
    existing.map_or_else(|| path.to_owned(), |(real, rest)| real.components().chain(rest.components()).collect())
}

/// Whether `..` in `path` leads to one folder, whether it is followed on the disk or folded as text. Hosts do either.
pub fn is_unambiguous(path: &Path) -> bool {
    if !path.components().any(|name| name == Component::ParentDir) {
        return true;
    }
    let mut folded = PathBuf::new();
    path.components().for_each(|name| if name == Component::ParentDir { _ = folded.pop() } else { folded.push(name) });
    resolved(&folded) == resolved(path)
}

/// Linux can tell in one call what `realpath` needs one for each component to find out.
fn is_resolved(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
        let is_plain = path.is_absolute() && !path.components().any(|it| it == Component::ParentDir);
        is_plain && openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS).is_ok()
    }
    #[cfg(not(target_os = "linux"))]
    {
        path == Path::new("/")
    }
}

/// The workspace of a session that begins in `directory`, which has its symlinks resolved.
pub fn workspace_of(directory: &Path, home: &Path) -> Option<PathBuf> {
    // A repository of dotfiles does not make all of home a workspace.
    let mut candidates = directory.ancestors().take_while(|folder| !home.starts_with(folder)).peekable();
    let itself = *candidates.peek()?;
    Some(candidates.find(|folder| folder.join(".git").exists()).unwrap_or(itself).to_owned())
}
