//! Confines a child between `fork` and `exec`.
//!
//! The parent may have other threads, so the child may not allocate or lock. Each layer is therefore prepared in the
//! parent, and its `enter` makes only system calls.

mod filter;
mod layout;
mod mounts;
mod ruleset;
#[allow(unsafe_code, reason = "system calls that the standard library does not wrap")]
mod sys;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Profile, Support};
pub(crate) use filter::has_seccomp;
pub(crate) use layout::Layout;
use mounts::Mounts;
pub(crate) use sys::landlock_version;

/// The capabilities that builds and installers use as root: CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID
/// and NET_BIND_SERVICE. None of them reaches past a mount.
const EVERYDAY_POWERS: u64 = 1 << 0 | 1 << 1 | 1 << 3 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 10;
/// NET_ADMIN, NET_RAW, SYS_NICE, SYS_RESOURCE, SYS_TIME, AUDIT_WRITE and SETFCAP.
const ADMINISTRATIVE_POWERS: u64 = 1 << 12 | 1 << 13 | 1 << 23 | 1 << 24 | 1 << 25 | 1 << 29 | 1 << 31;

struct Layers {
    mounts: Option<Mounts>,
    powers: u64,
    ruleset: Option<ruleset::Ruleset>,
    filter: Option<filter::Filter>,
}

impl Layers {
    fn enter(&mut self) -> io::Result<()> {
        self.mounts.as_mut().map_or(Ok(()), Mounts::enter)?;
        // A descriptor from outside would still lead to the mounts outside.
        sys::close_extra_descriptors_on_exec();
        sys::keep_only_capabilities(self.powers)?;
        self.ruleset.as_ref().map_or(Ok(()), ruleset::Ruleset::enter)?;
        self.filter.as_ref().map_or(Ok(()), filter::Filter::enter)
    }
}

#[allow(unsafe_code, reason = "the hook that runs between fork and exec")]
pub(crate) fn spawn(command: &mut Command, profile: &Profile, layout: &Layout, support: Support) -> io::Result<Child> {
    let mut layers = Layers {
        mounts: support.namespaces.then(|| Mounts::new(layout, profile.network)).transpose()?,
        powers: EVERYDAY_POWERS | if profile.administers { ADMINISTRATIVE_POWERS } else { 0 },
        ruleset: support.uses_landlock().then(|| ruleset::Ruleset::new(profile, layout, support)).transpose()?,
        filter: support.seccomp.then(|| filter::Filter::new(profile.network, support)).transpose()?,
    };
    // A hook cannot be taken off a command, so it is switched off in case there is a second attempt.
    let spent = Arc::new(AtomicBool::new(false));
    let is_spent = Arc::clone(&spent);
    // SAFETY: the hook reads an atomic and makes system calls on memory that it already owns. It neither allocates nor
    // locks, and its errors are bare error numbers.
    unsafe { command.pre_exec(move || if is_spent.load(Ordering::Relaxed) { Ok(()) } else { layers.enter() }) };
    let child = command.spawn();
    spent.store(true, Ordering::Relaxed);
    child
}

/// Some systems grant a user namespace and then refuse every mount in it, so this goes all the way.
#[allow(unsafe_code, reason = "forks")]
pub(crate) fn has_namespaces() -> bool {
    let Ok(mut mounts) = Mounts::new(&Layout::default(), true) else { return false };
    // SAFETY: `enter` makes only system calls.
    unsafe { sys::succeeds_in_child(|| mounts.enter()) }
}
