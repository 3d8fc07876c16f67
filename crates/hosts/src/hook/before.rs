//! Before a call: judge it, ask, and leave its pass for the wrapper.

use askfirst_gate::ask::Desk;
use askfirst_gate::{Answer, Approver, Call, Claim, Gate, Handover, Level, Pass, Request, Sandbox, Verdict};
use serde_json::Value;

use super::watchdog::{HookStage, Watchdog};
use super::{Confining, Hook, HookFailure, HookReply};
use crate::payload::{Envelope, ToolKind, ToolUse};
use crate::wrapper::{FirstLine, Wrapping};

impl Hook<'_> {
    pub(super) fn before_call(&self, payload: Value) -> Result<HookReply, HookFailure> {
        let (envelope, uses) = self.arrival.translate(payload)?;
        let wrapping = self.wrapping(&envelope)?;
        let mut replies = Vec::new();
        for tool_use in uses {
            match self.decide(&envelope, tool_use, wrapping)? {
                denial @ HookReply::Deny(_) => return Ok(denial),
                reply => replies.push(reply),
            }
        }
        Ok(replies.into_iter().max_by_key(HookReply::strictness).unwrap_or(HookReply::NoOpinion))
    }

    /// The second of two hooks. Where the first left no pass, as when it ran out of time, the command is still confined.
    pub(super) fn rewrite(&self, payload: Value) -> Result<HookReply, HookFailure> {
        let (envelope, mut uses) = self.arrival.translate(payload)?;
        let (Some(Wrapping::FirstLine(form)), Some(tool_use)) = (self.wrapping(&envelope)?, uses.pop()) else {
            return Ok(HookReply::NoOpinion);
        };
        let (call, _) = FirstLine::take_off(envelope.call(tool_use));
        let pass = match Pass::redeem(self.arrival.environment, Claim::Command(&call)) {
            Some(pass) => pass,
            None => self.gate(&envelope).build()?.default_pass(call)?,
        };
        self.put_first_line(form, &envelope, &pass)
    }

    /// The way by which this call will reach the wrapper, if it will.
    fn wrapping(&self, envelope: &Envelope) -> Result<Option<&'static Wrapping>, HookFailure> {
        let options = self.arrival.options;
        let is_own_shell = envelope.shell_input.is_some() && envelope.sender == options.host;
        match options.host.wrapping.as_ref().filter(|_| is_own_shell) {
            Some(Wrapping::FirstLine(_)) if !options.wants_wrapper() => Ok(None),
            Some(Wrapping::Setting(setting)) if !setting.is_in_force(self.arrival.environment) => {
                if options.sandbox == Some(Confining::On) { Err(HookFailure::WrapperCleared) } else { Ok(None) }
            }
            wrapping => Ok(wrapping),
        }
    }

    fn decide(
        &self,
        envelope: &Envelope,
        tool_use: ToolUse,
        wrapping: Option<&Wrapping>,
    ) -> Result<HookReply, HookFailure> {
        let is_bookkeeping = tool_use.kind == ToolKind::Bookkeeping;
        let (gate, call) = match (self.gate(envelope), envelope.call(tool_use), wrapping) {
            (gate, call, _) if is_bookkeeping => (gate.tool(&call.tool, Level::Read), call),
            (gate, call, Some(Wrapping::FirstLine(_))) => (gate.sandbox(Sandbox::On), FirstLine::take_off(call).0),
            (gate, call, Some(Wrapping::Setting(_))) => (gate.sandbox(Sandbox::On), call),
            (gate, call, None) => (gate, call),
        };
        let gate = gate.build()?;
        envelope.add_folders(&gate);
        if envelope.is_asked_elsewhere && gate.check(&call).verdict == Verdict::Ask {
            return Ok(HookReply::NoOpinion);
        }
        let outcome = self.put_to(&gate, envelope, call);
        let (pass, was_asked, reply) = match &outcome {
            Handover::Refuse(refusal) => return Ok(HookReply::Deny(refusal.to_string())),
            Handover::Ask(request, pass) => {
                let ticket = envelope.is_unattended.then(|| gate.issue_ticket(request).ok()).flatten();
                (&**pass, true, HookReply::question(request, ticket))
            }
            Handover::Allow(permit) => {
                let was_asked = permit.decision().verdict == Verdict::Ask;
                // The host's prompt for a plan or a question is the very purpose of a bookkeeping tool.
                let skips_prompt =
                    (self.arrival.options.approve || was_asked) && envelope.may_approve && !is_bookkeeping;
                (permit.pass(), was_asked, if skips_prompt { HookReply::Allow } else { HookReply::NoOpinion })
            }
        };
        let environment = self.arrival.environment;
        match wrapping {
            Some(Wrapping::FirstLine(form)) if !form.has_own_hook => return self.put_first_line(form, envelope, pass),
            Some(Wrapping::FirstLine(_)) => pass.store(environment, Claim::Command(&pass.call))?,
            Some(Wrapping::Setting(setting)) => pass.store(environment, (setting.claim)(&pass.call))?,
            // The call's end then tells of a yes. If its server is behind `askfirst mcp`, that need not ask again.
            None if was_asked && pass.call.id.is_some() => {
                _ = pass.store(environment, Claim::HostCall(&pass.call));
            }
            None => {}
        }
        Ok(reply)
    }

    /// A question goes to the host's own prompt if somebody may be there, and else to the desk.
    fn put_to(&self, gate: &Gate, envelope: &Envelope, call: Call) -> Handover {
        let desk = WatchedDesk { desk: Desk::of(gate), watchdog: self.watchdog };
        // A program that drives the host may still answer its prompt, so only an open desk takes the question from it.
        if envelope.sender.honours_ask && !(envelope.is_unattended && self.may_wait && desk.desk.is_running()) {
            return gate.hand_over(call);
        }
        let approvers: &[&dyn Approver] = if self.may_wait { &[&desk] } else { &[] };
        gate.authorize(call, approvers).map_or_else(Handover::Refuse, |permit| Handover::Allow(permit.into()))
    }

    /// A rewrite replaces the tool's whole input, so every other field goes back as it came.
    fn put_first_line(&self, form: &FirstLine, envelope: &Envelope, pass: &Pass) -> Result<HookReply, HookFailure> {
        pass.store(self.arrival.environment, Claim::Id(&pass.id))?;
        let mut input = envelope.shell_input.clone().unwrap_or_default();
        input.insert("command".into(), form.put_on(self.arrival.environment, pass).into());
        Ok(HookReply::Rewrite((form.reply)(input.into())))
    }
}

/// The desk, asked for no longer than the host will wait.
struct WatchedDesk<'a> {
    desk: Desk,
    watchdog: &'a Watchdog,
}

impl Approver for WatchedDesk<'_> {
    fn ask(&self, request: &Request) -> Answer {
        let mut request = request.clone();
        request.timeout = request.timeout.min(self.watchdog.time_to_ask());
        self.watchdog.enter(HookStage::Asking(request.timeout));
        let answer = self.desk.ask(&request);
        self.watchdog.enter(HookStage::Deciding);
        answer
    }

    fn name(&self) -> &str {
        self.desk.name()
    }
}
