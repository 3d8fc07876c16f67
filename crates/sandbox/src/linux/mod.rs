//! Confines a child between `fork` and `exec`.
//!
//! The parent may have other threads, so the child may not allocate or lock. Each layer is therefore prepared in the
//! parent, and its `enter` makes only system calls.

mod bpf;
mod filter;
mod layout;
mod mounts;
mod powers;
mod ruleset;
mod supervisor;
#[allow(unsafe_code, reason = "system calls that the standard library does not wrap")]
mod sys;

use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Journal, Profile, Support};
use filter::Filter;
pub(crate) use filter::has_seccomp;
pub(crate) use layout::Layout;
use mounts::Mounts;
use supervisor::Duties;
pub(crate) use supervisor::can_inspect_children;
pub(crate) use sys::landlock_version;

struct Layers {
    mounts: Option<Mounts>,
    administers: bool,
    ruleset: Option<ruleset::Ruleset>,
    filter: Option<Filter>,
    to_supervisor: Option<UnixStream>,
}

impl Layers {
    fn enter(&mut self) -> io::Result<()> {
        self.mounts.as_mut().map_or(Ok(()), Mounts::enter)?;
        // A descriptor from outside would still lead to the mounts outside.
        sys::close_extra_descriptors_on_exec();
        powers::give_up(self.administers)?;
        self.ruleset.as_ref().map_or(Ok(()), ruleset::Ruleset::enter)?;
        // Once the filter is on, an open may wait for the supervisor, which has yet to be started.
        let mounts =
            self.to_supervisor.as_ref().map(|_| sys::open(c"/proc/self/ns/mnt", libc::O_RDONLY)).transpose()?;
        let listener = self.filter.as_ref().map_or(Ok(None), Filter::enter)?;
        match (listener, mounts, &self.to_supervisor) {
            (Some(listener), Some(mounts), Some(channel)) => supervisor::hand_over(&listener, &mounts, channel),
            _ => Ok(()),
        }
    }
}

#[allow(unsafe_code, reason = "the hook that runs between fork and exec")]
pub(crate) fn spawn(
    command: &mut Command,
    profile: &Profile,
    layout: &Layout,
    support: Support,
) -> io::Result<(Child, Journal)> {
    let duties = support
        .supervises()
        .then(|| Duties::of(layout, profile.watch_under(support), profile.unreadable.as_ref()))
        .flatten();
    let (from_child, to_supervisor) = duties.is_some().then(UnixStream::pair).transpose()?.unzip();
    let mut layers = Layers {
        mounts: support.namespaces.then(|| Mounts::new(layout, profile.network)).transpose()?,
        administers: profile.administers,
        ruleset: support.uses_landlock().then(|| ruleset::Ruleset::new(profile, layout, support)).transpose()?,
        filter: support.seccomp.then(|| Filter::new(profile.network, support, duties.as_ref())),
        to_supervisor,
    };
    // A hook cannot be taken off a command, so it is switched off in case there is a second attempt.
    let spent = Arc::new(AtomicBool::new(false));
    let is_spent = Arc::clone(&spent);
    // SAFETY: the hook reads an atomic and makes system calls on memory that it already owns. It neither allocates nor
    // locks, and its errors are bare error numbers.
    unsafe { command.pre_exec(move || if is_spent.load(Ordering::Relaxed) { Ok(()) } else { layers.enter() }) };
    let child = command.spawn();
    spent.store(true, Ordering::Relaxed);
    let mut child = child?;
    // The supervisor starts while the program loads. A call that comes before it is ready waits.
    let journal =
        duties.zip(from_child).map(|(duties, channel)| duties.start(channel)).transpose().inspect_err(|_| {
            _ = child.kill();
            _ = child.wait();
        })?;
    Ok((child, journal.unwrap_or_default()))
}

/// Some systems grant a user namespace and then refuse some mount in it, so this goes all the way.
#[allow(unsafe_code, reason = "forks")]
pub(crate) fn has_namespaces() -> bool {
    let Ok(mut mounts) = Layout::of(&Profile::default()).and_then(|layout| Mounts::new(&layout, false)) else {
        return false;
    };
    // SAFETY: `enter` makes only system calls.
    unsafe { sys::succeeds_in_child(|| mounts.enter()) }
}

/// A process can have only one supervisor, and WSL or an outer sandbox may have given it one.
#[allow(unsafe_code, reason = "forks")]
pub(crate) fn has_room_for_supervisor() -> bool {
    let Ok((_from_child, channel)) = UnixStream::pair() else { return false };
    let filter = Some(Filter::new(true, Support::default(), Some(&Duties::default())));
    let mut layers = Layers { mounts: None, administers: false, ruleset: None, filter, to_supervisor: Some(channel) };
    // SAFETY: `enter` makes only system calls.
    unsafe { sys::succeeds_in_child(|| layers.enter()) }
}
