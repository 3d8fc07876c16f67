//! One hook call: read the host's payload, put it to the gate, and answer in the host's shape.
//!
//! Hosts run the call when a hook dies, hangs or says something unexpected, so every way out of here is an answer.

mod after;
mod before;
mod options;
mod reply;
mod watchdog;

use std::io::Read;
use std::path::Path;

use askfirst_gate::{Environment, Gate, GateBuilder, MAX_CALL_BYTES, NoHome};
use serde_json::Value;

pub use crate::payload::Arrival;
use crate::payload::{BadPayload, Envelope};
pub use options::{Confining, HookOptions, Moment, named};
use reply::HookReply;
pub(crate) use reply::Remark;
use watchdog::{HookStage, Watchdog};

#[derive(Debug, thiserror::Error)]
enum HookFailure {
    #[error("the hook's input cannot be read: {0}")]
    Input(std::io::Error),
    #[error("the hook's input is empty")]
    Empty,
    #[error("the call is larger than the limit of {} MiB", MAX_CALL_BYTES >> 20)]
    TooLarge,
    #[error("the hook's input is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Payload(#[from] BadPayload),
    #[error(transparent)]
    Home(#[from] NoHome),
    #[error("the state folder cannot be written: {0}")]
    State(#[from] std::io::Error),
    #[error(
        "the command would not be confined, since the host's shell setting no longer names askfirst. A project's \
         settings may have changed it, or the host was started before `askfirst install`. The user can run `askfirst \
         doctor` here"
    )]
    WrapperCleared,
}

/// Answers the payload on standard input and ends the process. `may_wait` is false where nobody should be waited for.
pub fn serve(options: HookOptions, may_wait: bool, environment: Result<Environment, NoHome>, started_in: &Path) -> ! {
    Watchdog::guard(options, |watchdog| {
        let payload = read_payload();
        watchdog.enter(HookStage::Deciding);
        let reply = payload.and_then(|payload| {
            let hook =
                Hook { arrival: Arrival { options, environment: &environment?, started_in }, may_wait, watchdog };
            match options.moment {
                Moment::BeforeCall => hook.before_call(payload),
                Moment::Rewrite => hook.rewrite(payload),
                Moment::AfterCall => hook.after_call(payload),
                Moment::Prompt | Moment::TurnEnd | Moment::SessionStart | Moment::SessionEnd => {
                    hook.between_calls(payload)
                }
            }
        });
        reply.unwrap_or_else(HookReply::failure)
    })
}

fn read_payload() -> Result<Value, HookFailure> {
    let mut input = Vec::with_capacity(4096);
    std::io::stdin().lock().take(MAX_CALL_BYTES as u64 + 1).read_to_end(&mut input).map_err(HookFailure::Input)?;
    match input.trim_ascii() {
        _ if input.len() > MAX_CALL_BYTES => Err(HookFailure::TooLarge),
        [] => Err(HookFailure::Empty),
        json => Ok(serde_json::from_slice(json)?),
    }
}

struct Hook<'a> {
    arrival: Arrival<'a>,
    may_wait: bool,
    watchdog: &'a Watchdog,
}

impl Hook<'_> {
    fn gate(&self, envelope: &Envelope) -> GateBuilder {
        Gate::builder()
            .environment(self.arrival.environment.clone())
            .surface(envelope.sender.name)
            .begun_in(envelope.begun_in.as_ref().unwrap_or(&envelope.cwd))
    }
}
