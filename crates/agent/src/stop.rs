//! One flag that ends whatever a run is waiting for: a model, a command or a person.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::Ending;

const POLL: Duration = Duration::from_millis(25);

/// Set by Ctrl-C, by a signal to terminate, or by the clock.
#[derive(Debug)]
pub struct Stop {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    /// From here on the first Ctrl-C asks the run to stop, and only a second ends the process.
    pub fn on_signals_or_after(limit: Option<Duration>) -> io::Result<Stop> {
        let (flag, interrupted) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
        signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&interrupted))?;
        signal_hook::flag::register(SIGINT, interrupted)?;
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&flag))?;
        }
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        if let Some(limit) = limit {
            let flag = Arc::clone(&flag);
            std::thread::spawn(move || {
                std::thread::sleep(limit);
                flag.store(true, Ordering::SeqCst);
            });
        }
        Ok(Stop { flag, deadline })
    }

    /// For withdrawing an approver's question.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.flag)
    }

    pub(crate) fn is_set(&self) -> bool {
        self.flag.load(Ordering::SeqCst)
    }

    pub(crate) fn ending(&self) -> Ending {
        if self.deadline.is_some_and(|it| Instant::now() >= it) { Ending::MaxTime } else { Ending::Interrupted }
    }

    /// What `work` gives, unless the flag is set first.
    pub(crate) async fn unless_set<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let set = async {
            while !self.is_set() {
                tokio::time::sleep(POLL).await;
            }
        };
        tokio::select! {
            biased;
            () = set => None,
            done = work => Some(done),
        }
    }
}
