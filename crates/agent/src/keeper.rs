//! The only source of permits in a run.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use askfirst_gate::{Answer, Approver, Call, Level, Permit, Refusal, Request, Secrets, Verdict};
use serde_json::Value as Json;

use crate::{Refused, Run, RunEvent};

/// The clock that dates files runs up to a tick behind.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub(crate) struct Keeper<'a> {
    pub(crate) run: &'a Run<'a>,
    /// The model's id for the call in hand.
    id: String,
    is_reported: bool,
    /// From when to when nothing that could change a file was running, and since when that holds now.
    pauses: Vec<RangeInclusive<SystemTime>>,
    paused_since: Option<SystemTime>,
    /// What the user has turned down since anything last changed.
    declined: Vec<(Call, Answer)>,
    pub(crate) refused: Vec<Refused>,
    /// What to mask in the result of the latest call that got a permit.
    pub(crate) secrets: Secrets,
    /// Those whose secrets the user let the model see, which the transcript still must not hold.
    shown_files: Vec<PathBuf>,
    /// The calls that have been permitted for the one in hand, and may have changed something.
    running: Vec<Call>,
}

/// Gives the user's earlier answer again, so that the gate still decides and records a call that is repeated.
struct AsBefore(Answer);

impl Approver for AsBefore {
    fn ask(&self, _: &Request) -> Answer {
        self.0.clone()
    }

    fn name(&self) -> &str {
        "earlier answer"
    }
}

impl<'a> Keeper<'a> {
    pub(crate) fn new(run: &'a Run<'a>) -> Keeper<'a> {
        let (id, pauses, declined, refused, secrets, shown_files, running) = Default::default();
        let paused_since = Some(SystemTime::now());
        Keeper { run, id, is_reported: false, pauses, paused_since, declined, refused, secrets, shown_files, running }
    }

    pub(crate) fn call(&self, tool: &str, args: Json) -> Call {
        Call::new(tool, args, self.run.cwd).in_session(self.run.session)
    }

    /// Whether `path` may be shown to the model unasked. A secret may not, even in a mode that lets a read of it run.
    pub(crate) fn may_show(&self, path: &Path) -> bool {
        path.to_str().is_some_and(|path| {
            let decision = self.run.gate.check(&self.call("read", serde_json::json!({ "path": path })));
            decision.verdict == Verdict::Allow && decision.level == Level::Read
        })
    }

    /// Every secret that the conversation could hold.
    pub(crate) fn all_secrets(&self) -> Secrets {
        let mut secrets = Secrets::in_sight(&self.run.gate.environment().variables, self.run.workspace, self.run.cwd);
        self.shown_files.iter().for_each(|file| secrets.add_file(file));
        secrets
    }

    /// The permits that follow are for the model's call `id`.
    pub(crate) fn take_up(&mut self, id: &str) {
        (self.id, self.is_reported) = (id.to_owned(), false);
    }

    /// The call in hand is over. If it never reached the gate, it is reported now. Gives what to add to its result.
    pub(crate) fn put_down(&mut self, tool: &str, args: &Json) -> String {
        self.paused_since.get_or_insert_with(SystemTime::now);
        if !self.is_reported {
            self.report(tool, args, None);
        }
        let ended = self.running.drain(..).map(|call| self.run.gate.call_ended(&call, None));
        ended.flat_map(|ended| ended.notice().into_iter().chain(ended.warning())).map(|it| format!("\n{it}")).collect()
    }

    /// Whether `time` lies in this run, and outside all its calls that could change a file.
    pub(crate) fn was_paused_at(&self, time: SystemTime) -> bool {
        self.paused_since.is_some_and(|since| since < time) || self.pauses.iter().any(|pause| pause.contains(&time))
    }

    fn report(&mut self, tool: &str, args: &Json, level: Option<Level>) {
        self.is_reported = true;
        (self.run.report)(RunEvent::Call { id: self.id.clone(), tool: tool.to_owned(), args: args.clone(), level });
    }

    /// A permit for a call that the model made, which is reported.
    pub(crate) fn permit(&mut self, call: Call) -> Result<Permit, Refusal> {
        let (tool, args) = (call.tool.clone(), call.args.clone());
        let outcome = self.permit_quietly(call);
        let level = outcome.as_ref().map_or_else(|refusal| refusal.decision.level, |permit| permit.decision().level);
        self.report(&tool, &args, Some(level));
        if let Err(refusal) = &outcome
            && !self.refused.iter().any(|it| it.tool == tool && it.args == args)
        {
            self.refused.push(Refused {
                tool,
                args,
                reason: refusal.decision.reason.clone(),
                approve: refusal.id.clone(),
            });
        }
        outcome
    }

    /// A permit for the agent's own bookkeeping, which is judged and logged like any call.
    pub(crate) fn permit_quietly(&mut self, call: Call) -> Result<Permit, Refusal> {
        if let Some((_, answer)) = self.declined.iter().find(|(earlier, _)| is_repeat(earlier, &call)) {
            return self.run.gate.authorize(call, &[&AsBefore(answer.clone())]).inspect(|permit| self.note(permit));
        }
        let outcome = self.run.gate.authorize(call.clone(), self.run.approvers);
        match &outcome {
            Ok(permit) => self.note(permit),
            Err(Refusal { answer: Some(answer @ (Answer::No(_) | Answer::Silence)), .. }) => {
                self.declined.push((call, answer.clone()));
            }
            Err(_) => {}
        }
        outcome
    }

    fn note(&mut self, permit: &Permit) {
        let level = permit.decision().level;
        self.secrets = self.run.gate.secrets(permit.pass());
        self.shown_files.extend_from_slice(&permit.pass().grant.shown.files);
        self.running.extend(permit.checkpoint().map(|_| permit.call().clone()));
        if level > Level::Read {
            self.pauses.extend(self.paused_since.take().map(|since| since..=SystemTime::now() - CLOCK_TICK));
            // After "not until the tests pass", the same call is a new question.
            self.declined.clear();
        }
    }
}

/// Another time limit or other spacing does not make a command new.
fn is_repeat(earlier: &Call, call: &Call) -> bool {
    match earlier.command().zip(call.command()) {
        Some((earlier, command)) => earlier.split_whitespace().eq(command.split_whitespace()),
        None => earlier.tool == call.tool && earlier.args == call.args,
    }
}
