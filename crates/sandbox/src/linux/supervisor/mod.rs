//! A process outside the sandbox that answers the system calls which no fixed rule can decide.
//!
//! It lives as long as any process in the sandbox, so one left in the background keeps its rights and its limits. If it
//! is killed, those calls fail from then on.
//!
//! It is a fork of the caller and never calls `exec`, since the caller may be any program. Another of the caller's
//! threads may have held a lock at the fork. So this code allocates, which the C library keeps safe, and takes no lock
//! of the standard library's: it neither prints nor reads the environment.

mod creation;
mod descriptors;
mod network;
mod process;
mod reading;
mod request;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, capabilities};

use super::bpf::{Action, Program, Test};
use super::{Layout, sys};
use crate::{Journal, Unreadable, Watch};
use creation::Reserved;
use network::Connections;
use reading::Withheld;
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
    watch: Option<Watch>,
    withheld: Option<Withheld>,
}

impl Duties {
    /// `None` if there is nothing to supervise.
    pub(super) fn of(layout: &Layout, watch: Option<&Watch>, unreadable: Option<&Unreadable>) -> Option<Duties> {
        let withheld = unreadable.map(|files| Withheld::of(files, layout));
        let duties = Duties { reserved: Reserved::of(layout), watch: watch.cloned(), withheld };
        (duties.reserved.is_some() || duties.watch.is_some() || duties.withheld.is_some()).then_some(duties)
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
        if self.withheld.is_some() {
            reading::add_rules(program);
        }
        if let Some(watch) = &self.watch {
            network::add_rules(program, watch);
        }
    }

    /// Starts the supervisor for a child that has sent its descriptors down `channel`.
    #[allow(unsafe_code, reason = "forks")]
    pub(super) fn start(self, channel: UnixStream) -> io::Result<Journal> {
        let journal = self.watch.as_ref().map(|_| memfd_create(c"contacts", MemfdFlags::CLOEXEC)).transpose()?;
        let journal = journal.map(File::from);
        let mut kept: Vec<_> = journal.iter().map(File::as_raw_fd).chain([channel.as_raw_fd()]).collect();
        // SAFETY: `serve` keeps to what the top of this module says, and uses no descriptor but these two.
        let supervisor = unsafe { sys::fork_apart(&mut kept, || _ = self.serve(&channel, journal.as_ref())) }?;
        std::thread::Builder::new().spawn(move || sys::reap(supervisor))?;
        Ok(Journal(journal))
    }

    fn serve(self, channel: &UnixStream, journal: Option<&File>) -> io::Result<()> {
        // The last to leave a mount namespace waits for the kernel to take it apart. This way that is not the command.
        let [listener, _mounts] = descriptors::receive(channel)?;
        let listener = Listener::new(listener);
        // It holds descriptors for all of the sandbox's processes.
        let most = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
        let journal = journal.map(File::try_clone).transpose()?;
        let mut connections = self.watch.zip(journal).map(|(watch, journal)| Connections::new(watch, journal));
        while let Some(request) = listener.next()? {
            match (&mut connections, &self.reserved) {
                (Some(connections), _) if Connections::CALLS.contains(&request.call()) => connections.answer(request),
                _ if self.withheld.as_ref().is_some_and(|it| it.would_be_read_by(&request)) => {
                    request.answer(Answer::Fail(libc::EACCES))
                }
                (_, Some(reserved)) if reserved.would_be_made_by(&request) => request.answer(Answer::Fail(libc::EROFS)),
                _ => request.answer(Answer::Proceed),
            }
        }
        Ok(())
    }
}

/// Runs in the child, so it neither allocates nor locks.
pub(super) fn hand_over(listener: &OwnedFd, mounts: &OwnedFd, channel: &UnixStream) -> io::Result<()> {
    descriptors::send(channel, [listener.as_fd(), mounts.as_fd()])
}
