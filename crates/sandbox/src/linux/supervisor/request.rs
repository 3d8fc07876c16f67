//! A system call that waits for the supervisor's answer.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use libc::{c_int, c_long};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::process;
use crate::linux::sys;

/// Most paths end within this, and copying less is faster.
const SHORT_PATH: usize = 256;

pub(super) struct Listener(Arc<OwnedFd>);

#[derive(Clone)]
pub(super) struct Request {
    listener: Arc<OwnedFd>,
    notice: libc::seccomp_notif,
}

pub(super) enum Answer {
    /// The kernel carries the call out, under the other layers. It reads the caller's memory anew.
    Proceed,
    Return(c_int),
    Fail(c_int),
}

impl From<io::Error> for Answer {
    fn from(error: io::Error) -> Answer {
        Answer::Fail(error.raw_os_error().unwrap_or(libc::EIO))
    }
}

impl From<Result<(), Errno>> for Answer {
    fn from(outcome: Result<(), Errno>) -> Answer {
        outcome.map_or_else(|error| Answer::Fail(error.raw_os_error()), |()| Answer::Return(0))
    }
}

impl Listener {
    pub(super) fn new(descriptor: OwnedFd) -> Listener {
        sys::prefer_waking_on_same_cpu(&descriptor);
        Listener(Arc::new(descriptor))
    }

    /// `None` once the sandbox is empty.
    pub(super) fn next(&self) -> io::Result<Option<Request>> {
        loop {
            let mut waiting = [PollFd::new(&self.0, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
            if waiting[0].revents().contains(PollFlags::HUP) {
                return Ok(None);
            }
            match sys::receive_notice(&self.0) {
                Ok(notice) => return Ok(Some(Request { listener: Arc::clone(&self.0), notice })),
                // A signal took the caller away.
                Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::NOENT | Errno::INTR)) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Request {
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

    /// While it waits, its thread's number has not passed to another.
    pub(super) fn is_waiting(&self) -> bool {
        sys::is_notice_valid(&self.listener, self.notice.id)
    }

    /// A copy of the descriptor that an argument names.
    pub(super) fn descriptor(&self, index: u32) -> io::Result<OwnedFd> {
        self.descriptor_numbered(self.number(index))
    }

    pub(super) fn descriptor_numbered(&self, number: RawFd) -> io::Result<OwnedFd> {
        let open = |id: Option<i32>, flags| pidfd_open(id.and_then(Pid::from_raw).ok_or(Errno::SRCH)?, flags);
        // Before Linux 6.9 only a process can be opened, and not one of its threads.
        let owner = open(Some(self.thread().cast_signed()), PidfdFlags::from_bits_retain(libc::PIDFD_THREAD))
            .or_else(|_| open(process::leader(self.thread()), PidfdFlags::empty()))?;
        if !self.is_waiting() {
            return Err(Errno::SRCH.into());
        }
        Ok(pidfd_getfd(owner, number, PidfdGetfdFlags::empty())?)
    }

    /// Gives the caller a copy of `descriptor`, under a free number or in place of the one with `number`.
    pub(super) fn give(&self, descriptor: &OwnedFd, number: Option<RawFd>, closes_on_exec: bool) -> io::Result<RawFd> {
        sys::add_descriptor(
            &self.listener,
            libc::seccomp_notif_addfd {
                id: self.notice.id,
                flags: if number.is_some() { libc::SECCOMP_ADDFD_FLAG_SETFD as u32 } else { 0 },
                srcfd: descriptor.as_raw_fd().cast_unsigned(),
                newfd: number.unwrap_or(0).cast_unsigned(),
                newfd_flags: if closes_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
            },
        )
    }

    pub(super) fn answer(&self, answer: Answer) {
        let (val, error, flags) = match answer {
            Answer::Proceed => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Return(value) => (value.into(), 0, 0),
            Answer::Fail(error) => (0, -error, 0),
        };
        // It fails only if the caller is gone.
        _ = sys::send_answer(&self.listener, libc::seccomp_notif_resp { id: self.notice.id, val, error, flags });
    }
}
