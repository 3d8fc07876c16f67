//! A process outside the sandbox that answers the system calls which no fixed rule can decide.
//!
//! It lives as long as any process in the sandbox, so one left in the background keeps its rights and its limits. If it
//! is killed, those calls fail from then on.
//!
//! It is a fork of the caller and never calls `exec`, since the caller may be any program. Another of the caller's
//! threads may have held a lock at the fork. So this code allocates, which the C library keeps safe, and takes no lock
//! of the standard library's: it neither prints nor reads the environment.

mod creation;
mod request;

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use rustix::thread::{CapabilitySet, capabilities};

use super::bpf::{Action, Program, Test};
use super::{Layout, sys};
use creation::Reserved;
use request::{Answer, Listener};

pub(crate) fn can_inspect_children() -> bool {
    // Whoever makes a user namespace may look into its processes. Root makes none, and needs the capability.
    let has_power = capabilities(None).is_ok_and(|held| {
        !held.effective.contains(CapabilitySet::SYS_ADMIN) || held.effective.contains(CapabilitySet::SYS_PTRACE)
    });
    let is_forbidden = std::fs::read("/proc/sys/kernel/yama/ptrace_scope").is_ok_and(|scope| scope.starts_with(b"3"));
    has_power && !is_forbidden
}

#[derive(Default)]
pub(super) struct Duties {
    reserved: Option<Reserved>,
}

impl Duties {
    /// `None` if there is nothing to supervise.
    pub(super) fn of(layout: &Layout) -> Option<Duties> {
        Reserved::of(layout).map(|reserved| Duties { reserved: Some(reserved) })
    }

    pub(super) fn add_rules(&self, program: &mut Program) {
        // Once the supervisor is gone, the kernel would let the child appoint its own. Until then it gives this error.
        let appoints = [
            Test::is(0, libc::SECCOMP_SET_MODE_FILTER as _),
            Test::has_any(1, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as _),
        ];
        program.add(libc::SYS_seccomp, &appoints, Action::Fail(libc::EBUSY));
        if self.reserved.is_some() {
            creation::add_rules(program);
        }
    }

    /// Starts the supervisor for a child that has sent its descriptors down `channel`.
    #[allow(unsafe_code, reason = "forks")]
    pub(super) fn start(self, channel: UnixStream) -> io::Result<()> {
        let mut kept = [channel.as_raw_fd()];
        // SAFETY: `serve` keeps to what the top of this module says, and uses no descriptor but `channel`.
        let supervisor = unsafe { sys::fork_apart(&mut kept, || _ = self.serve(&channel)) }?;
        std::thread::Builder::new().spawn(move || sys::reap(supervisor)).map(drop)
    }

    fn serve(self, channel: &UnixStream) -> io::Result<()> {
        // The last to leave a mount namespace waits for the kernel to take it apart. This way that is not the command.
        let [listener, _mounts] = receive_descriptors(channel)?;
        let listener = Listener::new(listener);
        while let Some(request) = listener.next()? {
            let is_reserved = self.reserved.as_ref().is_some_and(|reserved| reserved.would_be_made_by(&request));
            request.answer(if is_reserved { Answer::Fail(libc::EROFS) } else { Answer::Proceed });
        }
        Ok(())
    }
}

/// Runs in the child, so it neither allocates nor locks.
pub(super) fn hand_over(listener: &OwnedFd, channel: &UnixStream) -> io::Result<()> {
    let mounts = sys::open(c"/proc/self/ns/mnt", libc::O_RDONLY)?;
    send_descriptors(channel, [listener.as_fd(), mounts.as_fd()])
}

fn send_descriptors(channel: &UnixStream, descriptors: [BorrowedFd<'_>; 2]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(channel, &[IoSlice::new(&[0])], &mut attached, SendFlags::NOSIGNAL)?;
    Ok(())
}

fn receive_descriptors(channel: &UnixStream) -> io::Result<[OwnedFd; 2]> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut attached, RecvFlags::CMSG_CLOEXEC)?;
    let received: Vec<_> = match attached.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    received.try_into().map_err(|_| io::ErrorKind::UnexpectedEof.into())
}
