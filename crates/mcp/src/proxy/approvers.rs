//! Who can say yes to a held request, in order. This runs on a thread of its own, since approvers block.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use askfirst_effects::Connector;
use askfirst_gate::ask::Desk;
use askfirst_gate::ask::view::View;
use askfirst_gate::{Answer, Approver, Call, Claim, Decision, Gate, Permit, Refusal, Request, Verdict};
use askfirst_rules::catalog;
use tokio::sync::mpsc;

use super::elicitation;
use super::ledger::Withdrawn;
use super::waiting::WaitEvent;

/// How soon a withdrawn question is noticed.
const TICK: Duration = Duration::from_millis(25);

pub(super) struct Approvers {
    pub(super) gate: Gate,
    /// The call was approved, and comes again with input that the server asked for.
    pub(super) is_resumed: bool,
    /// The host's id for the call, by which its hook may have had it approved.
    pub(super) call_id: Option<String>,
    pub(super) may_prompt: bool,
    pub(super) client_has_forms: bool,
    pub(super) withdrawn: Withdrawn,
    pub(super) events: mpsc::UnboundedSender<WaitEvent>,
}

/// An approver, and its name in the log.
struct NamedApprover<F>(&'static str, F);

impl<F: Fn(&Request) -> Answer> Approver for NamedApprover<F> {
    fn ask(&self, request: &Request) -> Answer {
        self.1(request)
    }

    fn name(&self) -> &str {
        self.0
    }
}

impl Approvers {
    pub(super) fn authorize(&self, mut call: Call) -> Result<Permit, Refusal> {
        call.id.clone_from(&self.call_id);
        let earlier = NamedApprover("earlier answer", |_: &Request| once_if(self.is_resumed));
        let hook = NamedApprover("hook", |request: &Request| {
            once_if(request.call.id.is_some() && self.gate.redeem(Claim::HostCall(&request.call)).is_some())
        });
        let desk = NamedApprover("desk", |request: &Request| {
            _ = self.events.send(WaitEvent::Asking);
            Desk::of(&self.gate).withdrawn_by(Arc::clone(&self.withdrawn)).ask(&self.explained(request))
        });
        let client = NamedApprover("client", |request: &Request| self.ask_client(&self.explained(request)));
        let approvers: &[&dyn Approver] =
            if self.may_prompt { &[&earlier, &hook, &desk, &client] } else { &[&earlier, &hook] };
        let tool = call.tool.clone();
        self.gate.authorize(call, approvers).map_err(|mut refusal| {
            self.say_what_changed(&tool, &mut refusal.decision);
            refusal
        })
    }

    fn explained(&self, request: &Request) -> Request {
        let mut explained = request.clone();
        self.say_what_changed(&request.call.tool, &mut explained.decision);
        explained
    }

    /// The verdict knows only that a fingerprint differs. The catalog knows in what.
    fn say_what_changed(&self, tool: &str, decision: &mut Decision) {
        let connector = Connector::named(tool, None).filter(|_| decision.verdict == Verdict::Ask);
        if let Some(change) =
            connector.and_then(|it| catalog::what_changed(self.gate.environment(), &it.server, &it.tool))
        {
            decision.reason = format!("{}: {change}", decision.reason.trim_end_matches('.'));
            for part in decision.parts.iter_mut().filter(|part| decision.reason.contains(&part.reason)) {
                part.reason += &format!(": {change}");
            }
        }
    }

    fn ask_client(&self, request: &Request) -> Answer {
        if !self.client_has_forms {
            return Answer::Nobody;
        }
        let (asked, (answerer, answers)) = (Instant::now(), channel());
        _ = self.events.send(WaitEvent::Elicit(elicitation::form(&View::of(request, &self.gate)), answerer));
        while !self.withdrawn.load(Ordering::SeqCst) && asked.elapsed() < request.timeout {
            match answers.recv_timeout(TICK) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Answer::Silence
    }
}

fn once_if(was_approved: bool) -> Answer {
    if was_approved { Answer::Once } else { Answer::Nobody }
}
