//! A system call that waits for the supervisor's answer.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libc::{c_int, c_long};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use crate::linux::sys;

/// Most paths end within this, and copying less is faster.
const SHORT_PATH: usize = 256;

pub(super) struct Listener(OwnedFd);

pub(super) struct Request<'l> {
    listener: &'l Listener,
    notice: libc::seccomp_notif,
}

pub(super) enum Answer {
    /// The kernel carries the call out, under the other layers. It reads the caller's memory anew.
    Proceed,
    Fail(c_int),
}

impl Listener {
    pub(super) fn new(descriptor: OwnedFd) -> Listener {
        sys::prefer_waking_on_same_cpu(&descriptor);
        Listener(descriptor)
    }

    /// `None` once the sandbox is empty.
    pub(super) fn next(&self) -> io::Result<Option<Request<'_>>> {
        loop {
            let mut waiting = [PollFd::new(&self.0, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
            if waiting[0].revents().contains(PollFlags::HUP) {
                return Ok(None);
            }
            match sys::receive_notice(&self.0) {
                Ok(notice) => return Ok(Some(Request { listener: self, notice })),
                // A signal took the caller away.
                Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::NOENT | Errno::INTR)) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Request<'_> {
    pub(super) fn call(&self) -> c_long {
        self.notice.data.nr.into()
    }

    pub(super) fn thread(&self) -> u32 {
        self.notice.pid
    }

    fn argument(&self, index: u32) -> u64 {
        self.notice.data.args.get(index as usize).copied().unwrap_or_default()
    }

    pub(super) fn number(&self, index: u32) -> c_int {
        self.argument(index) as c_int
    }

    /// A copy of the memory that an argument points to. It is shorter than `length` where that memory ends.
    pub(super) fn bytes(&self, index: u32, length: usize) -> io::Result<Vec<u8>> {
        sys::read_memory(self.thread(), self.argument(index), length)
    }

    pub(super) fn path(&self, index: u32) -> io::Result<PathBuf> {
        for length in [SHORT_PATH, libc::PATH_MAX as usize] {
            if let Ok(text) = CStr::from_bytes_until_nul(&self.bytes(index, length)?) {
                return Ok(OsStr::from_bytes(text.to_bytes()).into());
            }
        }
        Err(Errno::NAMETOOLONG.into())
    }

    pub(super) fn answer(self, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Fail(error) => (-error, 0),
        };
        // It fails only if the caller is gone.
        _ = sys::send_answer(&self.listener.0, libc::seccomp_notif_resp { id: self.notice.id, val: 0, error, flags });
    }
}
