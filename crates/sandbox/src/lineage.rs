//! A mark that a process hands on to all that it starts, and that none of them can take off.
//!
//! It is the hard limit on file locks. Linux has not enforced that limit since 2.4 and leaves it infinite. It survives
//! a new session, a double fork and an emptied environment, and only root can raise it. Other systems get no mark.

use std::process::Command;

/// Marks the process that `command` starts.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the standard library has no way to set a child's limits")]
pub fn mark_with_descendants(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    let limit = libc::rlimit { rlim_cur: MARK, rlim_max: MARK };
    // SAFETY: `setrlimit` reads only `limit`, and neither allocates nor locks. It fails only under a lower limit,
    // which is a mark already.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_LOCKS, &limit);
            Ok(())
        })
    };
}

/// Whether this process descends from a marked one. Lowering the limit further leaves it marked.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the standard library has no way to read a limit")]
pub fn is_marked() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `getrlimit` writes only to `limit`. If it fails, the zeros count as a mark.
    unsafe { libc::getrlimit(libc::RLIMIT_LOCKS, &mut limit) };
    limit.rlim_max <= MARK
}

#[cfg(target_os = "linux")]
const MARK: libc::rlim_t = 1 << 30;

/// Does nothing on this system.
#[cfg(not(target_os = "linux"))]
pub fn mark_with_descendants(_: &mut Command) {}

/// No process is marked on this system.
#[cfg(not(target_os = "linux"))]
pub fn is_marked() -> bool {
    false
}
