//! After a call, and between calls. Nothing here can block the host.

use std::path::Path;

use askfirst_gate::undo::Ended;
use askfirst_gate::{Call, Claim, Gate};
use serde_json::Value;

use super::{Confining, Hook, HookFailure, HookReply, Moment, Remark};
use crate::command_line;
use crate::payload::Envelope;
use crate::wrapper::{FirstLine, Wrapping};

const RAN_UNCONFINED: &str = "This command ran outside the sandbox, since the hook before it gave no answer in time.";

impl Hook<'_> {
    pub(super) fn after_call(&self, mut payload: Value) -> Result<HookReply, HookFailure> {
        let result = self.arrival.options.host.result_at.and_then(|it| payload.pointer_mut(it)).map(Value::take);
        let event = payload.get("hook_event_name").and_then(Value::as_str).map(str::to_owned);
        let (envelope, uses) = self.arrival.translate(payload)?;
        let (gate, mut notices) = (self.gate(&envelope).build()?, Vec::new());
        let calls = uses.into_iter().map(|it| self.as_judged(&gate, &envelope, envelope.call(it), &mut notices));
        let calls: Vec<_> = calls.collect();
        calls.iter().filter(|call| call.id.is_some()).for_each(|call| drop(gate.redeem(Claim::HostCall(call))));
        // The end of a run in the background is seen by the wrapper, or at the end of the turn.
        let ends: Vec<_> = calls.iter().filter(|_| !envelope.runs_on).map(|call| gate.call_ended(call, None)).collect();
        notices.extend(ends.iter().filter_map(Ended::notice));
        let to_user = spoken(notices.iter().cloned().chain(ends.iter().filter_map(Ended::warning)));
        let result = result.and_then(|result| replaced(&gate, &calls, result));
        Ok(HookReply::Remark(Remark { event, to_model: spoken(notices), to_user, result }))
    }

    pub(super) fn between_calls(&self, payload: Value) -> Result<HookReply, HookFailure> {
        let mut envelope = self.arrival.envelope_of(payload)?;
        let Some(session) = &envelope.session else { return Ok(HookReply::NoOpinion) };
        let (gate, directory) = (self.gate(&envelope).build()?, &envelope.cwd);
        let mut remark = Remark::default();
        match (self.arrival.options.moment, &envelope.prompt) {
            (Moment::SessionStart, _) => {
                let started_in = envelope.begun_in.as_ref().unwrap_or(directory);
                envelope.folders.extend(command_line::added_folders(envelope.sender, started_in));
                envelope.add_folders(&gate);
                gate.session_began(session, directory);
            }
            (Moment::Prompt, Some(prompt)) => _ = gate.turn_began(session, directory, prompt),
            (Moment::TurnEnd, _) => remark.to_user = at_turn_end(&gate, session, directory),
            (Moment::SessionEnd, _) => gate.end_session(session)?,
            _ => {}
        }
        Ok(HookReply::Remark(remark))
    }

    /// The call as it was before any rewrite. A wrapper inside the host's own sandbox cannot use up its pass, so that
    /// is done here.
    fn as_judged(&self, gate: &Gate, envelope: &Envelope, call: Call, notices: &mut Vec<String>) -> Call {
        let options = self.arrival.options;
        let (call, id) = match options.host.wrapping.as_ref().filter(|_| envelope.shell_input.is_some()) {
            Some(Wrapping::FirstLine(_)) => FirstLine::take_off(call),
            Some(Wrapping::Setting(setting)) if !envelope.runs_on => {
                gate.redeem((setting.claim)(&call));
                return call;
            }
            _ => return call,
        };
        match id {
            Some(id) if !envelope.runs_on => drop(gate.redeem(Claim::Id(&id))),
            None if options.sandbox == Some(Confining::On) => notices.push(RAN_UNCONFINED.into()),
            _ => {}
        }
        call
    }
}

/// What the model gets in place of a tool's `result`, if that must not reach it as it is.
fn replaced(gate: &Gate, calls: &[Call], mut result: Value) -> Option<Value> {
    let mut is_changed = false;
    for call in calls {
        is_changed |= gate.secrets_of(call).mask_json(&mut result);
    }
    is_changed.then_some(result)
}

/// Ends the turn, and gives what the host then shows the user.
fn at_turn_end(gate: &Gate, session: &str, directory: &Path) -> Option<String> {
    let ended = gate.turn_ended(session, directory);
    spoken([ended.notice(), ended.warning(), gate.waiting_line(directory, Some(session))].into_iter().flatten())
}

fn spoken(notices: impl IntoIterator<Item = String>) -> Option<String> {
    notices.into_iter().map(|notice| format!("askfirst: {notice}")).reduce(|all, next| all + "\n" + &next)
}
