//! Keeps the child from reading files that must go on looking as they are.
//!
//! Under a blank mount a tracked file would look changed, and `git commit -a` would record that. So each call that
//! opens a file is looked at first. As with creation, this stops any ordinary program, but not one written to swap the
//! path in between.

use std::io;
use std::path::{Path, PathBuf};

use libc::{c_int, c_long};

use super::creation::{Operand, at};
use super::request::Request;
use crate::Unreadable;
use crate::linux::Layout;
use crate::linux::bpf::{Action, Program, Test};
use crate::linux::layout::Walker;

/// With any of these, what is opened cannot be read as a file.
const NOT_READING: c_int = libc::O_WRONLY | libc::O_DIRECTORY | libc::O_PATH;

/// Each call that opens a file. Its flags come right after the path.
const CALLS: &[(c_long, Operand)] = &[
    (libc::SYS_openat, at(0)),
    (libc::SYS_openat2, at(0)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, super::creation::plain(0)),
];

pub(super) fn add_rules(program: &mut Program) {
    for (call, file) in CALLS {
        // The flags of `openat2` lie in memory, where a filter cannot look.
        let reads = (*call != libc::SYS_openat2).then(|| Test::is(file.path + 1, 0).masked(NOT_READING));
        program.add(*call, reads.as_slice(), Action::AskSupervisor);
    }
}

pub(super) struct Withheld {
    files: Unreadable,
    writable: Vec<PathBuf>,
}

impl Withheld {
    pub(super) fn of(files: &Unreadable, layout: &Layout) -> Withheld {
        let writable = layout.writable().filter(|folder| folder.parent().is_some()).map(Path::to_owned).collect();
        Withheld { files: files.clone(), writable }
    }

    /// A path that cannot be followed from here is left to the kernel, which has the right error for it.
    pub(super) fn would_be_read_by(&self, request: &Request) -> bool {
        let found = CALLS.iter().find(|(call, _)| *call == request.call());
        found.is_some_and(|(_, file)| self.is_read(request, *file).unwrap_or(false)) && !self.is_by_git(request)
    }

    fn is_read(&self, request: &Request, file: Operand) -> io::Result<bool> {
        let flags = match request.call() {
            libc::SYS_openat2 => {
                request.bytes(file.path + 1, size_of::<c_int>())?.try_into().map_or(0, c_int::from_ne_bytes)
            }
            _ => request.number(file.path + 1),
        };
        if flags & NOT_READING != 0 {
            return Ok(false);
        }
        let path = file.folder_of(request).join(request.path(file.path)?);
        let real = Walker::as_seen_by(request.thread()).end_of(&path)?;
        Ok(self.files.holds(&real) && real.is_file())
    }

    /// git reads a file to learn that it has not changed. It has the text among its objects anyway.
    fn is_by_git(&self, request: &Request) -> bool {
        let is_installed = |program: &Path| !self.writable.iter().any(|folder| program.starts_with(folder));
        let program = std::fs::read_link(format!("/proc/{}/exe", request.thread()));
        program.is_ok_and(|program| program.ends_with("git") && is_installed(&program))
    }
}
