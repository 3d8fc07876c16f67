//! One hook call: read the host's payload, put its calls to the gate, and answer in the host's shape.
//!
//! Hosts run the call when a hook dies, hangs or says something unexpected, so every way out of here is an answer.

mod reply;
mod watchdog;

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use askfirst_gate::ask::Desk;
use askfirst_gate::{
    Answer, Approver, Call, Claim, Environment, Gate, Handover, Level, MAX_CALL_BYTES, NoHome, Request, Verdict,
};

use crate::Host;
pub use crate::payload::Arrival;
use crate::payload::{BadPayload, Occasion, ToolKind, ToolUse};
use reply::Reply;
use watchdog::{HookStage, Watchdog};

/// What the hook's command line says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HookOptions {
    pub host: &'static Host,
    /// Answer `allow`, where that is safe, in place of no opinion.
    pub approve: bool,
    /// The seconds that the host waits for us, if its settings state them.
    pub timeout: Option<u32>,
    /// Cursor's `beforeMCPExecution` is hooked too. Only that event names the server, so MCP calls are left to it.
    pub except_mcp: bool,
}

impl HookOptions {
    pub fn plain(host: &'static Host) -> HookOptions {
        HookOptions { host, approve: false, timeout: None, except_mcp: false }
    }

    /// The seconds that the hook counts on having.
    pub(crate) fn patience(&self) -> u32 {
        self.timeout.unwrap_or(self.host.default_timeout)
    }

    /// Reads the words after `hook`, if they are in the form that [`HookOptions::words`] gives.
    pub fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<HookOptions> {
        let mut words = words.into_iter();
        let mut options = HookOptions::plain(Host::named(words.next()?)?);
        while let Some(word) = words.next() {
            match word {
                "--approve" => options.approve = true,
                "--except-mcp" => options.except_mcp = true,
                "--timeout" => options.timeout = Some(words.next()?.parse().ok()?),
                _ => return None,
            }
        }
        Some(options)
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = vec![self.host.name.to_owned()];
        words.extend(self.approve.then(|| "--approve".into()));
        words.extend(self.except_mcp.then(|| "--except-mcp".into()));
        words.extend(self.timeout.into_iter().flat_map(|seconds| ["--timeout".into(), seconds.to_string()]));
        words
    }
}

#[derive(Debug, thiserror::Error)]
enum HookFailure {
    #[error("the hook's input cannot be read: {0}")]
    Input(#[from] std::io::Error),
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
}

/// Answers the call on standard input and ends the process. `may_wait` is false where nobody should be waited for.
pub fn serve(options: HookOptions, may_wait: bool, environment: Result<Environment, NoHome>, started_in: &Path) -> ! {
    let patience = Duration::from_secs(options.patience().into());
    Watchdog::guard(options.host, patience, |watchdog| {
        let payload = read_payload();
        watchdog.enter(HookStage::Deciding);
        let reply = payload.and_then(|payload| {
            let arrival = Arrival { options, environment: &environment?, started_in };
            Hook { arrival, may_wait, watchdog }.answer(payload)
        });
        reply.unwrap_or_else(Reply::failure)
    })
}

fn read_payload() -> Result<serde_json::Value, HookFailure> {
    let mut input = Vec::with_capacity(4096);
    std::io::stdin().lock().take(MAX_CALL_BYTES as u64 + 1).read_to_end(&mut input)?;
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
    fn answer(&self, payload: serde_json::Value) -> Result<Reply, HookFailure> {
        let (occasion, uses) = self.arrival.translate(payload)?;
        let mut replies = Vec::new();
        for tool_use in uses {
            let (gate, is_bookkeeping) =
                (gate_for(self.arrival.environment, &occasion, &tool_use)?, tool_use.kind == ToolKind::Bookkeeping);
            match self.decide(&gate, &occasion, occasion.call(tool_use)) {
                denial @ Reply::Deny(_) => return Ok(denial),
                // The host's prompt for a plan or a question is the very purpose of the tool.
                Reply::Allow if is_bookkeeping => {}
                reply => replies.push(reply),
            }
        }
        Ok(replies.into_iter().max().unwrap_or(Reply::NoOpinion))
    }

    fn decide(&self, gate: &Gate, occasion: &Occasion, mut call: Call) -> Reply {
        call.id.clone_from(&occasion.call_id);
        if occasion.is_asked_elsewhere && gate.check(&call).verdict == Verdict::Ask {
            return Reply::NoOpinion;
        }
        let outcome = if occasion.sender.honours_ask {
            gate.hand_over(call)
        } else {
            let desk = WatchedDesk { desk: Desk::of(gate), watchdog: self.watchdog };
            let approvers: &[&dyn Approver] = if self.may_wait { &[&desk] } else { &[] };
            gate.authorize(call, approvers).map_or_else(Handover::Refuse, |permit| Handover::Allow(permit.into()))
        };
        note_for_proxy(gate, &outcome);
        match outcome {
            Handover::Allow(_) if self.arrival.options.approve && occasion.may_approve => Reply::Allow,
            Handover::Allow(_) => Reply::NoOpinion,
            Handover::Ask(request, _) => Reply::question(&request),
            Handover::Refuse(refusal) => Reply::Deny(refusal.to_string()),
        }
    }
}

fn gate_for(environment: &Environment, occasion: &Occasion, tool_use: &ToolUse) -> Result<Gate, NoHome> {
    let builder = Gate::builder()
        .environment(environment.clone())
        .surface(occasion.sender.name)
        .begun_in(occasion.begun_in.as_ref().unwrap_or(&occasion.cwd));
    if tool_use.kind == ToolKind::Bookkeeping { builder.tool(&tool_use.tool, Level::Read) } else { builder }.build()
}

/// If the server turns out to be behind `askfirst mcp`, that need not ask again. A lost note costs one more question.
fn note_for_proxy(gate: &Gate, outcome: &Handover) {
    let asked_about = match outcome {
        Handover::Ask(_, pass) => pass,
        Handover::Allow(permit) if permit.decision().verdict == Verdict::Ask => permit.pass(),
        Handover::Allow(_) | Handover::Refuse(_) => return,
    };
    if asked_about.call.id.is_some() && asked_about.call.tool.starts_with("mcp__") {
        let _ = asked_about.store(gate.environment(), Claim::HostCall(&asked_about.call));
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
