//! Reads and replaces the very file that was judged.
//!
//! The file tools run outside the sandbox, while a command may still be running inside it. The gate has resolved every
//! symlink in a path, so one that is there now was planted since, and none is followed.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use rustix::fs::{AtFlags, Mode, OFlags, mkdirat, openat, renameat, unlinkat};
use rustix::io::Errno;

const STRICT: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK);
/// Passing through a folder needs no right to list it.
#[cfg(target_os = "linux")]
const FOLDER: OFlags = STRICT.union(OFlags::DIRECTORY).union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const FOLDER: OFlags = STRICT.union(OFlags::DIRECTORY);

/// Opens a regular file. A pipe or a device could be read for ever.
pub(super) fn open(path: &Path) -> io::Result<File> {
    let (folder, name) = enter(path, false)?;
    open_in(&folder, name)
}

/// Puts `bytes` at `path` in one move, with the mode and owner of what was there.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (folder, name) = enter(path, true)?;
    let old = match open_in(&folder, name) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    if old.as_ref().is_some_and(|it| it.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "The file is read-only."));
    }
    let staged = format!(".askfirst-{:016x}", getrandom::u64().map_err(io::Error::other)?);
    let mode = Mode::from_raw_mode(if old.is_some() { 0o600 } else { 0o666 });
    let mut file = File::from(openat(&folder, &staged, STRICT | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, mode)?);
    let mut fill = || {
        file.write_all(bytes)?;
        if let Some(old) = &old {
            // Only root may give a file away.
            _ = fchown(&file, Some(old.uid()), Some(old.gid()));
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        Ok(renameat(&folder, &staged, &folder, name)?)
    };
    fill().inspect_err(|_| _ = unlinkat(&folder, &staged, AtFlags::empty()))
}

fn open_in(folder: &OwnedFd, name: &OsStr) -> io::Result<File> {
    let file = File::from(openat(folder, name, STRICT | OFlags::NOCTTY, Mode::empty())?);
    match file.metadata()?.file_type() {
        kind if kind.is_file() => Ok(file),
        kind if kind.is_dir() => Err(io::Error::other("It is a folder.")),
        _ => Err(io::Error::other("It is not a regular file.")),
    }
}

/// The folder that holds `path`, entered one step at a time, and the name in it.
fn enter(path: &Path, creates: bool) -> io::Result<(OwnedFd, &OsStr)> {
    let (above, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    let mut folder = rustix::fs::open("/", FOLDER, Mode::empty())?;
    for step in above.strip_prefix("/").map_err(io::Error::other)? {
        folder = match openat(&folder, step, FOLDER, Mode::empty()) {
            Err(Errno::NOENT) if creates => {
                mkdirat(&folder, step, Mode::from_raw_mode(0o777))?;
                openat(&folder, step, FOLDER, Mode::empty())?
            }
            opened => opened?,
        };
    }
    Ok((folder, name))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    #[test]
    fn follows_no_symlink() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        super::replace(&root.join("real/file"), b"kept").unwrap();
        symlink("real", root.join("folder")).unwrap();
        symlink("real/file", root.join("link")).unwrap();
        for planted in [root.join("folder/file"), root.join("link")] {
            assert!(super::open(&planted).is_err());
            assert!(super::replace(&planted, b"lost").is_err());
        }
        assert_eq!(std::fs::read(root.join("real/file")).unwrap(), b"kept");
    }
}
