//! Keeps the child from creating a read-only path that does not exist, while processes outside still can.
//!
//! A mount needs something to lie on, and a placeholder would be in the user's way. So each call that makes a name is
//! looked at first. The kernel then reads the path again: this stops any ordinary program, but not one written to swap
//! the path in between. Nothing else in the sandbox rests on such a look.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use libc::{c_int, c_long};

use super::request::Request;
use crate::linux::Layout;
use crate::linux::bpf::{Action, Program, Test};
use crate::linux::layout::Walker;

const WRITING: c_int = libc::O_CREAT | libc::O_WRONLY | libc::O_RDWR;

/// Which arguments of a call name a file.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    folder: Option<u32>,
    pub(super) path: u32,
}

pub(super) const fn at(folder: u32) -> Operand {
    Operand { folder: Some(folder), path: folder + 1 }
}

#[cfg(target_arch = "x86_64")]
pub(super) const fn plain(path: u32) -> Operand {
    Operand { folder: None, path }
}

#[derive(Clone, Copy)]
enum Making {
    /// With its flags in this argument.
    Open(u32),
    /// With its flags first in the structure that this argument points to.
    OpenAsDescribed(u32),
    #[cfg(target_arch = "x86_64")]
    Create,
    Empty,
    Symlink,
    HardLink(Operand),
    Rename(Operand),
}

const CALLS: &[(c_long, Operand, Making)] = &[
    (libc::SYS_openat, at(0), Making::Open(2)),
    (libc::SYS_openat2, at(0), Making::OpenAsDescribed(2)),
    (libc::SYS_mkdirat, at(0), Making::Empty),
    (libc::SYS_mknodat, at(0), Making::Empty),
    (libc::SYS_symlinkat, at(1), Making::Symlink),
    (libc::SYS_linkat, at(2), Making::HardLink(at(0))),
    (libc::SYS_renameat2, at(2), Making::Rename(at(0))),
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    (libc::SYS_renameat, at(2), Making::Rename(at(0))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, plain(0), Making::Open(1)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, plain(0), Making::Create),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, plain(0), Making::Empty),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mknod, plain(0), Making::Empty),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, plain(1), Making::Symlink),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, plain(1), Making::HardLink(plain(0))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, plain(1), Making::Rename(plain(0))),
];

pub(super) fn add_rules(program: &mut Program) {
    for (call, _, making) in CALLS {
        match making {
            Making::Open(flags) => program.add(*call, &[Test::has_any(*flags, WRITING)], Action::AskSupervisor),
            _ => program.add(*call, &[], Action::AskSupervisor),
        }
    }
}

/// Paths compare without case, as they do on some file systems.
pub(super) struct Reserved {
    paths: Vec<PathBuf>,
    /// In lower case. A path with none of these in it leads to a reserved one only as a symlink.
    names: BTreeSet<OsString>,
}

impl Reserved {
    pub(super) fn of(layout: &Layout) -> Option<Reserved> {
        // A file's mount falls away when a process outside renames another file over it, as editors and hosts do.
        let files = layout.zones.iter().filter(|(path, writable)| !**writable && !path.is_dir()).map(|(path, _)| path);
        let reserved: Vec<_> = layout.absent.iter().chain(files).collect();
        let is_loose = |step: &&Path| layout.is_writable(step) && !layout.zones.contains_key(*step);
        let ways = reserved.iter().flat_map(|path| path.ancestors().skip(1).take_while(is_loose).chain([&***path]));
        let names = ways.filter_map(Path::file_name).chain(["self", "thread-self"].map(AsRef::as_ref));
        (!reserved.is_empty()).then(|| Reserved {
            names: names.map(|name| name.to_ascii_lowercase()).collect(),
            paths: reserved.iter().map(|path| path.to_path_buf()).collect(),
        })
    }

    /// A path that cannot be followed from here is left to the kernel, which has the right error for it.
    pub(super) fn would_be_made_by(&self, request: &Request) -> bool {
        let found = CALLS.iter().find(|(call, ..)| *call == request.call());
        found.is_some_and(|(_, target, making)| self.is_made(request, *target, *making).unwrap_or(false))
    }

    fn is_made(&self, request: &Request, target: Operand, making: Making) -> io::Result<bool> {
        match making {
            Making::Open(flags) => {
                let flags = request.number(flags);
                Ok(flags & WRITING != 0 && self.is_opened(request, target, flags)?)
            }
            Making::OpenAsDescribed(how) => {
                let flags = request.bytes(how, size_of::<c_int>())?.try_into().map_or(0, c_int::from_ne_bytes);
                Ok(flags & WRITING != 0 && self.is_opened(request, target, flags)?)
            }
            #[cfg(target_arch = "x86_64")]
            Making::Create => self.is_opened(request, target, libc::O_CREAT),
            Making::Empty => Ok(self.free_entry(request, target)?.is_some_and(|entry| self.holds(&entry))),
            Making::Symlink => Ok(self
                .free_entry(request, target)?
                .is_some_and(|entry| self.holds(&entry) || self.below(&entry).next().is_some())),
            Making::HardLink(source) => self.is_brought(request, source, target),
            Making::Rename(source) => {
                let swaps = request.call() == libc::SYS_renameat2
                    && request.number(4).cast_unsigned() & libc::RENAME_EXCHANGE != 0;
                Ok(self.is_brought(request, source, target)? || swaps && self.is_brought(request, target, source)?)
            }
        }
    }

    fn is_opened(&self, request: &Request, target: Operand, flags: c_int) -> io::Result<bool> {
        let path = request.path(target.path)?;
        let is_near = self.is_near(&path);
        let path = target.folder_of(request).join(path);
        let follows = flags & (libc::O_EXCL | libc::O_NOFOLLOW) == 0;
        Ok((is_near || follows && path.is_symlink())
            && self.holds(&Walker::as_seen_by(request.thread()).end_of(&path)?))
    }

    /// Whether giving what lies at `source` the name `target` puts something at a reserved path.
    fn is_brought(&self, request: &Request, source: Operand, target: Operand) -> io::Result<bool> {
        let Some(entry) = self.near_entry(request, target)? else { return Ok(false) };
        if self.holds(&entry) {
            return Ok(true);
        }
        let source = entry_at(request, &source.folder_of(request).join(request.path(source.path)?))?;
        let brings = |rest: PathBuf| {
            source.join(&rest).exists()
                || rest.ancestors().any(|step| source.join(step).components().as_path().is_symlink())
        };
        Ok(self.below(&entry).any(brings))
    }

    /// `mkdir -p` counts on hearing that a folder exists, before any other error.
    fn free_entry(&self, request: &Request, target: Operand) -> io::Result<Option<PathBuf>> {
        Ok(self.near_entry(request, target)?.filter(|entry| entry.symlink_metadata().is_err()))
    }

    /// The real place of the entry that `target` names, unless it is plainly none of ours.
    fn near_entry(&self, request: &Request, target: Operand) -> io::Result<Option<PathBuf>> {
        let path = request.path(target.path)?;
        self.is_near(&path).then(|| entry_at(request, &target.folder_of(request).join(path))).transpose()
    }

    fn is_near(&self, path: &Path) -> bool {
        folded(path).iter().any(|name| self.names.contains(name))
    }

    fn holds(&self, real: &Path) -> bool {
        let real = folded(real);
        self.paths.iter().any(|reserved| real.starts_with(folded(reserved)))
    }

    /// The way from `real` to each reserved path below it.
    fn below(&self, real: &Path) -> impl Iterator<Item = PathBuf> {
        let real = folded(real);
        let depth = real.iter().count();
        let below = self.paths.iter().filter(move |reserved| folded(reserved).starts_with(&real));
        below.map(move |reserved| reserved.iter().skip(depth).collect())
    }
}

impl Operand {
    /// Where a relative path starts.
    pub(super) fn folder_of(self, request: &Request) -> PathBuf {
        match self.folder.map(|index| request.number(index)) {
            None | Some(libc::AT_FDCWD) => format!("/proc/{}/cwd", request.thread()).into(),
            Some(descriptor) => format!("/proc/{}/fd/{descriptor}", request.thread()).into(),
        }
    }
}

/// Resolves all of `path` but its last name.
fn entry_at(request: &Request, path: &Path) -> io::Result<PathBuf> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(Walker::as_seen_by(request.thread()).end_of(folder)?.join(name))
}

fn folded(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}
