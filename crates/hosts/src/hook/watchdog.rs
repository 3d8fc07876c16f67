//! Sees to it that exactly one answer is given, and before the host stops waiting.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::HookOptions;
use super::reply::HookReply;

/// How long before the host's timeout the last deadline falls. The host's clock starts before this process does.
const MARGIN: Duration = Duration::from_secs(5);
const READING: Duration = Duration::from_secs(5);
const DECIDING: Duration = Duration::from_secs(25);
/// The longest that the watchdog sleeps, since a deadline can also come nearer.
const TICK: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy)]
pub(super) enum HookStage {
    Reading,
    /// With the saving of what the call would lose.
    Deciding,
    Asking(Duration),
}

pub(super) struct Watchdog {
    options: HookOptions,
    last_deadline: Instant,
    deadline: Mutex<(HookStage, Instant)>,
}

impl Watchdog {
    /// Gives the host what `work` returns, or a denial if it panics or overruns, and ends the process.
    pub(super) fn guard(options: HookOptions, work: impl FnOnce(&Watchdog) -> HookReply) -> ! {
        let watchdog = Watchdog::new(options, Duration::from_secs(options.patience().into()));
        thread::scope(|scope| {
            let reply = match thread::Builder::new().stack_size(128 << 10).spawn_scoped(scope, || watchdog.watch()) {
                Ok(_) => watchdog.outcome_of(work),
                Err(error) => HookReply::failure(format_args!("the gate cannot keep to its deadline: {error}")),
            };
            watchdog.finish(&reply)
        })
    }

    fn new(options: HookOptions, patience: Duration) -> Watchdog {
        let now = Instant::now();
        let last_deadline = now + patience.saturating_sub(MARGIN).max(patience / 2);
        Watchdog {
            options,
            last_deadline,
            deadline: Mutex::new((HookStage::Reading, last_deadline.min(now + READING))),
        }
    }

    pub(super) fn enter(&self, stage: HookStage) {
        let allowance = match stage {
            HookStage::Reading => READING,
            HookStage::Deciding => DECIDING,
            HookStage::Asking(wait) => wait + MARGIN,
        };
        *self.deadline() = (stage, self.last_deadline.min(Instant::now() + allowance));
    }

    /// The longest wait for a person that leaves time to save afterwards.
    pub(super) fn time_to_ask(&self) -> Duration {
        let left = self.last_deadline.saturating_duration_since(Instant::now());
        left.saturating_sub(DECIDING).max(left / 2)
    }

    fn deadline(&self) -> MutexGuard<'_, (HookStage, Instant)> {
        self.deadline.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn outcome_of(&self, work: impl FnOnce(&Watchdog) -> HookReply) -> HookReply {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| HookReply::failure("the gate crashed"))
    }

    fn watch(&self) {
        self.finish(&self.overrun())
    }

    /// Returns once a deadline has passed.
    fn overrun(&self) -> HookReply {
        loop {
            let (stage, deadline) = *self.deadline();
            match (deadline.checked_duration_since(Instant::now()), stage) {
                (Some(left), _) => thread::sleep(left.min(TICK)),
                (None, HookStage::Reading) => {
                    return HookReply::failure("the hook's input did not end before the deadline");
                }
                (None, HookStage::Deciding) => return HookReply::failure("deciding and saving went past the deadline"),
                (None, HookStage::Asking(_)) => {
                    return HookReply::failure("no answer came from the desk before the deadline");
                }
            }
        }
    }

    /// The lock on standard output is never released, so whichever thread comes second says nothing.
    fn finish(&self, reply: &HookReply) -> ! {
        let lines: String = reply.shaped_for(self.options).iter().map(|line| format!("{line}\n")).collect();
        let mut output = std::io::stdout().lock();
        let is_delivered = output.write_all(lines.as_bytes()).and_then(|()| output.flush()).is_ok();
        std::process::exit(if is_delivered || !self.options.moment.guards_a_call() { 0 } else { 2 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Host;

    #[test]
    fn a_panic_is_a_denial() {
        let reply = Watchdog::new(HookOptions::plain(Host::named("codex").unwrap()), DECIDING)
            .outcome_of(|_| panic!("on purpose"));
        assert_eq!(reply, HookReply::failure("the gate crashed"));
    }

    #[test]
    fn no_stage_outlasts_the_host() {
        for stage in [HookStage::Reading, HookStage::Deciding, HookStage::Asking(Duration::from_secs(3600))] {
            let patience = Duration::from_millis(20);
            let watchdog = Watchdog::new(HookOptions::plain(Host::named("gemini").unwrap()), patience);
            let host_gives_up = Instant::now() + patience;
            watchdog.enter(stage);
            assert!(watchdog.deadline().1 < host_gives_up);
            assert!(matches!(watchdog.overrun(), HookReply::Deny(reason) if reason.contains("deadline")));
        }
    }
}
