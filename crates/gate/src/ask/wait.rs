//! How long an approver waits: until the time runs out or the question is withdrawn.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The longest that an approver blocks before it looks at the clock and the flag again.
pub(super) const TICK: Duration = Duration::from_millis(25);

pub(super) struct Wait {
    began: Instant,
    timeout: Duration,
    withdrawn: Arc<AtomicBool>,
}

impl Wait {
    pub(super) fn begin(timeout: Duration, withdrawn: &Arc<AtomicBool>) -> Wait {
        Wait { began: Instant::now(), timeout, withdrawn: Arc::clone(withdrawn) }
    }

    pub(super) fn is_withdrawn(&self) -> bool {
        self.withdrawn.load(Ordering::SeqCst)
    }

    /// Repeats `attempt` while it would block, and fails with `TimedOut` once the wait is over.
    pub(super) fn until<T>(&self, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
        while !self.is_withdrawn() && self.began.elapsed() < self.timeout {
            match attempt() {
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                outcome => return outcome,
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    /// As [`until`](Wait::until), for an `attempt` that returns at once.
    pub(super) fn polling<T>(&self, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
        self.until(|| attempt().inspect_err(|_| std::thread::sleep(TICK)))
    }
}
