//! Looks at and changes the user's files without following a symlink.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::manifest::Rights;

/// One name for every file in the making, so that the next restore clears what a killed one left.
const UNFINISHED: &str = ".askfirst-unfinished";
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// What lies at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) size: u64,
    pub(super) rights: Rights,
    modified: (i64, i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    Link,
    Folder,
    /// A pipe, socket or device, which holds nothing to save.
    Special,
}

impl From<Metadata> for Node {
    fn from(metadata: Metadata) -> Node {
        let kind = match metadata.file_type() {
            kind if kind.is_file() => Kind::File,
            kind if kind.is_symlink() => Kind::Link,
            kind if kind.is_dir() => Kind::Folder,
            _ => Kind::Special,
        };
        let rights = Rights { mode: metadata.mode() & 0o7777, user: metadata.uid(), group: metadata.gid() };
        let size = if kind == Kind::File { metadata.len() } else { 0 };
        Node { kind, size, rights, modified: (metadata.mtime(), metadata.mtime_nsec()) }
    }
}

impl Node {
    pub(super) fn at(path: &Path) -> io::Result<Option<Node>> {
        match path.symlink_metadata() {
            Ok(metadata) => Ok(Some(metadata.into())),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn is_folder(self) -> bool {
        self.kind == Kind::Folder
    }
}

pub(super) fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}

/// The file or symlink that stands where one of the folders above `path` should be.
pub(super) fn obstacle(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).filter(|above| above.symlink_metadata().is_ok_and(|found| !found.is_dir())).last()
}

/// Opens a regular file.
pub(super) fn open(path: &Path) -> io::Result<File> {
    let file = askfirst_state::files::private_options().read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

/// A name in a folder that is held open, and was reached through no symlink.
pub(super) struct Spot<'a> {
    folder: OwnedFd,
    name: &'a OsStr,
}

impl Spot<'_> {
    /// Creates the folders above `path` that are missing.
    pub(super) fn reach(path: &Path) -> io::Result<Spot<'_>> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let flags = PASS_THROUGH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut folder = rustix::fs::open("/", flags, Mode::empty())?;
        for part in parent.strip_prefix("/").map_err(io::Error::other)?.components() {
            let Component::Normal(part) = part else { return Err(io::ErrorKind::InvalidInput.into()) };
            folder = match rustix::fs::openat(&folder, part, flags, Mode::empty()) {
                Err(Errno::NOENT) => {
                    rustix::fs::mkdirat(&folder, part, Mode::RWXU | Mode::RWXG | Mode::RWXO)?;
                    rustix::fs::openat(&folder, part, flags, Mode::empty())?
                }
                opened => opened?,
            };
        }
        Ok(Spot { folder, name })
    }

    /// A folder must be empty, so that nothing unsaved goes with it.
    pub(super) fn remove(&self, kind: Kind) -> io::Result<()> {
        let flags = if kind == Kind::Folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(rustix::fs::unlinkat(&self.folder, self.name, flags)?)
    }

    pub(super) fn put_folder(&self) -> io::Result<()> {
        Ok(rustix::fs::mkdirat(&self.folder, self.name, Mode::RWXU)?)
    }

    pub(super) fn put_link(&self, target: &Path) -> io::Result<()> {
        self.replace(|| Ok(rustix::fs::symlinkat(target, &self.folder, UNFINISHED)?))
    }

    pub(super) fn put_file(&self, rights: Rights, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        self.replace(|| {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(rustix::fs::openat(&self.folder, UNFINISHED, flags, Mode::RUSR | Mode::WUSR)?);
            fill(&mut file)?;
            grant(&file, rights)
        })
    }

    pub(super) fn set_rights(&self, rights: Rights) -> io::Result<()> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let open = || rustix::fs::openat(&self.folder, self.name, flags, Mode::empty());
        let opened = match open() {
            // Its own mode shuts us out. A symlink gives another error.
            Err(Errno::ACCESS) => {
                rustix::fs::chmodat(&self.folder, self.name, Mode::RUSR, AtFlags::empty()).and_then(|()| open())
            }
            opened => opened,
        };
        grant(&File::from(opened?), rights)
    }

    /// A reader, or a crash, sees the old file or the new one.
    fn replace(&self, make: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let clear = || rustix::fs::unlinkat(&self.folder, UNFINISHED, AtFlags::empty()).ok();
        clear();
        let replaced =
            make().and_then(|()| Ok(rustix::fs::renameat(&self.folder, UNFINISHED, &self.folder, self.name)?));
        if replaced.is_err() {
            clear();
        }
        replaced
    }
}

/// Only root can give a file away. One that stays ours must not gain a setuid bit meant for another owner.
fn grant(file: &File, rights: Rights) -> io::Result<()> {
    let owned = std::os::unix::fs::fchown(file, Some(rights.user), Some(rights.group)).is_ok();
    file.set_permissions(PermissionsExt::from_mode(if owned { rights.mode } else { rights.mode & 0o1777 }))
}
