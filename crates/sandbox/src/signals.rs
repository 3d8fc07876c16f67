//! Passes this process's signals on to a child.
//!
//! The handlers do it themselves. Waking another thread takes a socket, on which some hosts' sandboxes refuse to send.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};

/// 0 while there is none.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came before the child did.
static EARLY: AtomicI32 = AtomicI32::new(0);

/// Signals no longer end this process, so this suits only one that runs a single child and then exits.
#[derive(Debug)]
pub struct Forwarding(());

impl Forwarding {
    /// Call it before the child is started, so that a request to stop is not lost meanwhile.
    pub fn begin() -> io::Result<Forwarding> {
        [SIGTERM, SIGUSR1, SIGUSR2].into_iter().try_for_each(forward).map(Forwarding)
    }

    pub fn until_exit(self, child: &mut Child) -> io::Result<ExitStatus> {
        CHILD.store(child.id().cast_signed(), SeqCst);
        send(EARLY.swap(0, SeqCst));
        // These come only now, so that the child still ignores them if `nohup` or `&` arranged that.
        [SIGHUP, SIGINT, SIGQUIT].into_iter().try_for_each(forward)?;
        let status = child.wait();
        CHILD.store(0, SeqCst);
        status
    }
}

#[allow(unsafe_code, reason = "installs a signal handler")]
fn forward(signal: c_int) -> io::Result<()> {
    let handler = move |info: &libc::siginfo_t| {
        // A key such as Ctrl-C has reached the whole process group already. Linux marks that with a positive code.
        let is_typed = matches!(signal, SIGINT | SIGQUIT) && cfg!(target_os = "linux") && info.si_code > 0;
        if !is_typed {
            send(signal);
        }
    };
    // SAFETY: the handler uses only atomics and `kill`, which are safe in one.
    unsafe { signal_hook_registry::register_sigaction(signal, handler) }.map(drop)
}

#[allow(unsafe_code, reason = "the standard library sends no signal but SIGKILL")]
fn send(signal: c_int) {
    match CHILD.load(SeqCst) {
        0 => EARLY.store(signal, SeqCst),
        // SAFETY: takes no pointer. Signal 0 sends nothing.
        child => _ = unsafe { libc::kill(child, signal) },
    }
}
