//! From a verdict to a permit: ask, check again, save, record.

use std::time::Instant;

use askfirst_policy::{Confinement, Policy, Rule, narrowest_grants};

use crate::ask::tickets;
use crate::examine::{Examined, unfailing};
use crate::undo::Stakes;
use crate::{Answer, Approver, Call, Decision, Gate, Permit, Refusal, Request, Verdict, saving};
use askfirst_rules as rules;
use askfirst_state::{files, log};

const SAVING_FAILED: &str = "Saving what it would lose has failed, as it does when the disk is full";

/// The outcome for a host that has a prompt of its own.
#[derive(Debug)]
pub enum Handover {
    /// It may run.
    Allow(Box<Permit>),
    /// What would be lost is saved already, since the host's answer is never heard.
    Ask(Box<Request>),
    /// It does not run.
    Refuse(Refusal),
}

/// A call with its verdict, and its checkpoint once there is one.
struct Judged {
    call: Call,
    examined: Examined,
    decision: Decision,
    checkpoint: Option<String>,
}

impl Gate {
    /// Decides `call`, and puts it to the first of `approvers` that has somebody to ask if it needs approval. Then
    /// saves what it would lose, and records the outcome. With no approver, the refusal carries an id to approve.
    pub fn authorize(&self, call: Call, approvers: &[&dyn Approver]) -> Result<Permit, Refusal> {
        let mut judged = self.judge(call)?;
        if judged.decision.verdict == Verdict::Allow {
            return Ok(self.permit(judged, None));
        }
        let mut request = self.request(&judged, saving::stakes(&judged.examined));
        let is_approved = tickets::redeem(&self.environment, &request);
        let (mut answer, mut by) = if is_approved { (Answer::Once, "approve") } else { put(&request, approvers) };
        while answer.is_yes() {
            let refuse = |refused| self.refuse(&judged.call, judged.examined.workspace.as_deref(), refused);
            if let Some(refused) = self.changed_while_waiting(&judged) {
                return Err(refuse(refused));
            }
            let saved = self.save(&judged.call, &judged.examined);
            let recovery = saved.recovery(request.stakes.recovery);
            if recovery == request.stakes.recovery {
                self.remember(&answer, &request);
                judged.checkpoint = saved.id.or(judged.checkpoint);
                return Ok(self.permit(judged, Some((&answer, by, &request.grants))));
            }
            // The yes was to a call that could be undone. Recovery only falls, so this ends.
            request.stakes.recovery = recovery;
            request.stakes.remarks.push(SAVING_FAILED.into());
            (answer, by) = put(&request, approvers);
            if answer == Answer::Nobody {
                return Err(refuse(Decision::error(SAVING_FAILED)));
            }
        }
        let id = (answer == Answer::Nobody).then(|| tickets::issue(&self.environment, &request).ok()).flatten();
        self.record(&judged, &request.grants, Some((&answer, by)));
        Err(Refusal { answer: Some(answer), id, ..judged.decision.into() })
    }

    /// As [`authorize`](Gate::authorize), where the caller's host asks and runs the call out of our sight.
    #[doc(hidden)]
    pub fn hand_over(&self, call: Call) -> Handover {
        let mut judged = match self.judge(call) {
            Ok(judged) if judged.decision.verdict == Verdict::Allow => {
                return Handover::Allow(Box::new(self.permit(judged, None)));
            }
            Ok(judged) => judged,
            Err(refusal) => return Handover::Refuse(refusal),
        };
        let (stakes, checkpoint) = self.count_and_save(&judged.call, &judged.examined);
        let request = self.request(&judged, stakes);
        judged.checkpoint = checkpoint;
        self.record(&judged, &request.grants, None);
        Handover::Ask(Box::new(request))
    }

    /// A verdict of allow, with the saving done, or of ask.
    fn judge(&self, call: Call) -> Result<Judged, Refusal> {
        let examined = unfailing(|| self.examine(&call).map(|examined| (examined.decision(), examined)));
        let (decision, examined) = examined.map_err(|failure| self.refuse(&call, None, Decision::error(failure)))?;
        if let Some(session) = &call.session {
            askfirst_state::session::note_activity(
                &self.environment,
                session,
                examined.workspace.as_deref(),
                self.surface(),
            );
        }
        let mut judged = Judged { call, examined, decision, checkpoint: None };
        if judged.decision.verdict == Verdict::Allow {
            let saved = self.save(&judged.call, &judged.examined);
            if !saved.complete {
                let policy = Policy { can_save: false, unsaved: &saved.missed, ..judged.examined.policy() };
                judged.decision = judged.examined.decision_under(&policy);
            }
            judged.checkpoint = saved.id;
        }
        match judged.decision.verdict {
            Verdict::Deny => Err(self.refuse(&judged.call, judged.examined.workspace.as_deref(), judged.decision)),
            Verdict::Allow | Verdict::Ask => Ok(judged),
        }
    }

    fn request(&self, Judged { call, examined, decision, .. }: &Judged, stakes: Stakes) -> Request {
        let grants: Vec<_> =
            narrowest_grants(&call.tool, &examined.analysis, &examined.policy()).iter().map(Rule::to_string).collect();
        let in_workspace = |folder: &std::path::PathBuf| {
            Some(format!("./{}", folder.strip_prefix(examined.workspace.as_ref()?).ok()?.to_str()?))
        };
        Request {
            call: call.clone(),
            decision: decision.clone(),
            surface: self.surface().to_owned(),
            workspace: examined.workspace.clone(),
            disposable: stakes
                .ignored_folders()
                .iter()
                .filter_map(in_workspace)
                .filter(|glob| !glob.contains(['*', '?', '[']))
                .collect(),
            grants: if grants.iter().any(|rule| askfirst_state::redact::holds_secret(rule)) {
                Vec::new()
            } else {
                grants
            },
            stakes,
            timeout: examined.rules.timeout,
            fingerprint: files::digest(
                format!("{:?}", (&call.tool, &call.args, &call.cwd, &examined.analysis)).as_bytes(),
            ),
        }
    }

    /// What runs must be what was shown, and a rule may have been added meanwhile.
    fn changed_while_waiting(&self, judged: &Judged) -> Option<Decision> {
        let again = unfailing(|| self.examine(&judged.call).map(|examined| (examined.decision(), examined)));
        match again {
            Err(failure) => Some(Decision::error(failure)),
            Ok((decision, _)) if decision.verdict == Verdict::Deny => Some(decision),
            Ok((_, examined)) => (examined.analysis != judged.examined.analysis).then(|| {
                Decision::error(
                    "a path or script of this call changed while it waited for approval; make the call again",
                )
            }),
        }
    }

    /// A grant that cannot be stored costs only another question later, so the yes stands.
    fn remember(&self, answer: &Answer, request: &Request) {
        let (environment, workspace) = (&self.environment, request.workspace.as_deref());
        let _ = match (answer, &request.call.session) {
            (Answer::Session, Some(session)) => rules::allow_in_session(environment, session, &request.grants),
            (Answer::Always, _) => rules::allow(environment, workspace, &request.grants),
            (Answer::Disposable, _) => rules::mark_disposable(environment, workspace, &request.disposable),
            _ => Ok(()),
        };
    }

    fn permit(&self, judged: Judged, approval: Option<(&Answer, &str, &[String])>) -> Permit {
        self.record(
            &judged,
            approval.map_or(&[], |(_, _, grants)| grants),
            approval.map(|(answer, by, _)| (answer, by)),
        );
        let Judged { call, examined, decision, checkpoint } = judged;
        let unconfined = Policy { confinement: Confinement::Incomplete, ..examined.policy() };
        let relies_on_sandbox = examined.confinement == Confinement::Offline
            && examined.decision_under(&unconfined).parts != decision.parts;
        Permit { call, decision, examined, gate: self.clone(), relies_on_sandbox, checkpoint }
    }

    fn record(&self, judged: &Judged, grants: &[String], answer: Option<(&Answer, &str)>) {
        let Judged { call, examined, decision, checkpoint } = judged;
        let (surface, workspace, checkpoint) = (self.surface(), examined.workspace.as_deref(), checkpoint.as_deref());
        let answer = answer.map(|(answer, by)| (answer.name(), by));
        log::append(&self.environment, &log::Event { surface, call, workspace, decision, answer, grants, checkpoint });
    }

    fn refuse(&self, call: &Call, workspace: Option<&std::path::Path>, decision: Decision) -> Refusal {
        let event = log::Event {
            surface: self.surface(),
            call,
            workspace,
            decision: &decision,
            answer: None,
            grants: &[],
            checkpoint: None,
        };
        log::append(&self.environment, &event);
        decision.into()
    }
}

/// The answer, and who gave it.
fn put<'a>(request: &Request, approvers: &[&'a dyn Approver]) -> (Answer, &'a str) {
    let ask = |approver: &&'a dyn Approver| {
        let asked = Instant::now();
        match approver.ask(request) {
            Answer::Nobody => None,
            answer if answer.is_yes() && asked.elapsed() > request.timeout => Some((Answer::Silence, approver.name())),
            answer => Some((answer, approver.name())),
        }
    };
    approvers.iter().find_map(ask).unwrap_or((Answer::Nobody, "nobody"))
}
