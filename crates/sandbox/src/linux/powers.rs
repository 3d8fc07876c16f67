//! The capabilities that root keeps.

use std::io;

use rustix::thread::{CapabilitySet as Set, capabilities, set_capabilities, set_no_new_privs};

/// What builds and installers use. None of them reaches past a mount.
const EVERYDAY: [Set; 8] = [
    Set::CHOWN,
    Set::DAC_OVERRIDE,
    Set::FOWNER,
    Set::FSETID,
    Set::KILL,
    Set::SETGID,
    Set::SETUID,
    Set::NET_BIND_SERVICE,
];
const ADMINISTRATIVE: [Set; 7] =
    [Set::NET_ADMIN, Set::NET_RAW, Set::SYS_NICE, Set::SYS_RESOURCE, Set::SYS_TIME, Set::AUDIT_WRITE, Set::SETFCAP];

/// Drops the rest for good: not even root gets one back from `exec`.
pub(super) fn give_up(administers: bool) -> io::Result<()> {
    let kept: Set = EVERYDAY.into_iter().chain(ADMINISTRATIVE.into_iter().filter(|_| administers)).collect();
    let mut held = capabilities(None)?;
    for set in [&mut held.effective, &mut held.permitted, &mut held.inheritable] {
        *set &= kept;
    }
    set_capabilities(None, held)?;
    Ok(set_no_new_privs(true)?)
}
