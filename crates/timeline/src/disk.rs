//! Looks at and changes the user's files without following a symlink.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use crate::delta::Rights;

/// One name for every file in the making, so that the next restore clears what a killed one left.
pub(crate) const UNFINISHED: &str = ".askfirst-unfinished";
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// What lies at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) size: u64,
    pub(crate) rights: Rights,
    pub(crate) inode: u64,
    /// In nanoseconds.
    pub(crate) modified: i64,
    /// When its contents or its inode last changed. Unlike `modified`, no program can set it.
    pub(crate) changed: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Link,
    Folder,
    /// A pipe, socket or device, which holds nothing to save.
    Special,
}

pub(crate) const SECOND: i64 = 1_000_000_000;

impl From<Stat> for Node {
    #[allow(clippy::unnecessary_cast, reason = "the widths of these fields differ between systems")]
    fn from(stat: Stat) -> Node {
        let kind = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Kind::File,
            FileType::Symlink => Kind::Link,
            FileType::Directory => Kind::Folder,
            _ => Kind::Special,
        };
        let time = |seconds: i64, nanoseconds: i64| seconds.wrapping_mul(SECOND).wrapping_add(nanoseconds);
        Node {
            kind,
            size: if kind == Kind::File { stat.st_size as u64 } else { 0 },
            rights: Rights { mode: stat.st_mode as u32 & 0o7777, user: stat.st_uid, group: stat.st_gid },
            inode: stat.st_ino as u64,
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }
}

impl Node {
    pub(crate) fn at(path: &Path) -> io::Result<Option<Node>> {
        Node::within(rustix::fs::CWD, path)
    }

    pub(crate) fn within(folder: impl std::os::fd::AsFd, name: &Path) -> io::Result<Option<Node>> {
        match rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(stat) => Ok(Some(stat.into())),
            Err(Errno::NOENT | Errno::NOTDIR) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn is_folder(self) -> bool {
        self.kind == Kind::Folder
    }
}

/// A digest of what `stat` says. While it stays the same, so do the contents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Stamp(pub(crate) u64);

impl Stamp {
    /// Vouches for nothing.
    pub(crate) const UNSURE: Stamp = Stamp(0);
    pub(crate) const ABSENT: Stamp = Stamp(1);

    pub(crate) fn vouches_for(self, now: Stamp) -> bool {
        self == now && self != Stamp::UNSURE
    }

    pub(crate) fn and(self, other: Stamp) -> Stamp {
        if self == Stamp::UNSURE || other == Stamp::UNSURE { Stamp::UNSURE } else { self.mixed(other.0) }
    }

    fn mixed(self, value: u64) -> Stamp {
        let product = (self.0 ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Stamp((product ^ product >> 32).max(2))
    }
}

/// The moment at which a snapshot began, in nanoseconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock(i64);

impl Clock {
    pub(crate) fn now() -> Clock {
        Clock(jiff::Timestamp::now().as_nanosecond() as i64)
    }

    /// File times advance in ticks. What changed in the present tick can change again and keep its times, so it gets
    /// no stamp, and the next snapshot reads it again.
    pub(crate) fn stamp(self, node: &Node) -> Stamp {
        let tick = if node.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 50 };
        if node.changed >= self.0 - tick {
            return Stamp::UNSURE;
        }
        let facts = [node.inode, node.size, node.modified as u64, node.changed as u64, node.rights.mode.into()];
        facts.into_iter().fold(Stamp::ABSENT, Stamp::mixed)
    }

    pub(crate) fn stamp_at(self, path: &Path) -> Stamp {
        Node::at(path).map_or(Stamp::UNSURE, |node| node.map_or(Stamp::ABSENT, |node| self.stamp(&node)))
    }
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub(crate) fn as_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// A handle from which to reach what `folder` holds.
pub(crate) fn enter(folder: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(folder, PASS_THROUGH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?)
}

/// Replaces a file of the store in one move, without waiting for the disk.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut staged = tempfile::NamedTempFile::new_in(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    io::Write::write_all(&mut staged, bytes)?;
    Ok(staged.persist(path).map(drop)?)
}

/// The contents of a regular file. One that is missing or cannot be read is empty.
pub(crate) fn contents(path: &Path) -> Vec<u8> {
    askfirst_state::files::read_regular(path, 1 << 30).unwrap_or_default()
}

pub(crate) fn text(path: &Path) -> String {
    String::from_utf8_lossy(&contents(path)).into_owned()
}

pub(crate) fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}

/// The file or symlink that stands where one of the folders above `path` should be.
pub(crate) fn obstacle(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).filter(|above| above.symlink_metadata().is_ok_and(|found| !found.is_dir())).last()
}

/// Opens a regular file.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let file = askfirst_state::files::private_options().read(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

/// A name in a folder that is held open, and was reached through no symlink.
pub(crate) struct Spot<'a> {
    folder: OwnedFd,
    name: &'a OsStr,
}

impl Spot<'_> {
    /// Creates the folders above `path` that are missing.
    pub(crate) fn reach(path: &Path) -> io::Result<Spot<'_>> {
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
    pub(crate) fn remove(&self, kind: Kind) -> io::Result<()> {
        let flags = if kind == Kind::Folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(rustix::fs::unlinkat(&self.folder, self.name, flags)?)
    }

    pub(crate) fn put_folder(&self) -> io::Result<()> {
        Ok(rustix::fs::mkdirat(&self.folder, self.name, Mode::RWXU)?)
    }

    pub(crate) fn put_link(&self, target: &Path) -> io::Result<()> {
        self.replace(|| Ok(rustix::fs::symlinkat(target, &self.folder, UNFINISHED)?))
    }

    pub(crate) fn put_file(&self, rights: Rights, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        self.replace(|| {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(rustix::fs::openat(&self.folder, UNFINISHED, flags, Mode::RUSR | Mode::WUSR)?);
            fill(&mut file)?;
            grant(&file, rights)
        })
    }

    pub(crate) fn set_rights(&self, rights: Rights) -> io::Result<()> {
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
