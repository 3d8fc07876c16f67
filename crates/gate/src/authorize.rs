//! From a verdict to a permit: ask, check again, save, record.

use std::path::Path;
use std::time::Instant;

use askfirst_policy::{Decided, Grant, Policy, Rule, narrowest_grants};
use askfirst_rules as rules;
use askfirst_state::{Claim, Pass, log, redact, session};
use askfirst_timeline::{Saved, Sight};

use crate::examine::{Examined, Failure, unfailing};
use crate::{Answer, Approver, Call, Decision, Gate, Level, Permit, Refusal, Request, Secrets, Verdict};

const SAVING_FAILED: &str = "Saving what it would lose has failed, as it does when the disk is full";
const NOT_SAVED_MEANWHILE: &str = "Edits that you make before you answer are not saved";

/// The outcome for a host that has a prompt of its own.
#[derive(Debug)]
pub enum Handover {
    /// It may run.
    Allow(Box<Permit>),
    /// The host must ask, and the pass serves if it then runs the call. What would be lost is saved already.
    Ask(Box<Request>, Box<Pass>),
    /// It does not run.
    Refuse(Refusal),
}

/// A call with its verdict, and the id of its step once that has begun.
struct JudgedCall {
    pass: Pass,
    examined: Examined,
    decision: Decision,
    /// How its step begins once it is permitted.
    sight: Sight,
    checkpoint: Option<String>,
}

/// An answer, and who gave it.
type Answered<'a> = (Answer, &'a str);

impl Gate {
    /// Decides `call`, and puts it to the first of `approvers` that has somebody to ask if it needs approval. Then
    /// saves what it would lose, and records the outcome. With no approver, the refusal carries an id to approve.
    pub fn authorize(&self, call: Call, approvers: &[&dyn Approver]) -> Result<Permit, Refusal> {
        let sight = if self.executes(&call) { Sight::Run(std::process::id()) } else { Sight::Allowed };
        let judged = self.judge(call, sight)?;
        if judged.decision.verdict == Verdict::Allow {
            return Ok(self.permit(judged, None, None));
        }
        let request = self.request(&judged);
        let answered = self.answered_unasked(&request).unwrap_or_else(|| put(&request, approvers));
        self.conclude(judged, request, answered, approvers)
    }

    /// As [`authorize`](Gate::authorize), where the caller's host asks and runs the call out of our sight.
    pub fn hand_over(&self, call: Call) -> Handover {
        let mut judged = match self.judge(call, Sight::Allowed) {
            Ok(judged) if judged.decision.verdict == Verdict::Allow => {
                return Handover::Allow(Box::new(self.permit(judged, None, None)));
            }
            Ok(judged) => judged,
            Err(refusal) => return Handover::Refuse(refusal),
        };
        let mut request = self.request(&judged);
        if let Some(answered) = self.answered_unasked(&request) {
            let outcome = self.conclude(judged, request, answered, &[]);
            return outcome.map_or_else(Handover::Refuse, |permit| Handover::Allow(permit.into()));
        }
        self.void_ticket(&judged.pass, &request.fingerprint);
        if let Some(saved) = self.save(&mut judged, Sight::Asked) {
            request.stakes.recovery = saved.recovery(request.stakes.recovery);
        }
        if !self.executes(&judged.pass.call) && request.stakes.promises_undo() {
            request.stakes.remarks.push(NOT_SAVED_MEANWHILE.into());
        }
        judged.pass.host_asks = true;
        self.record(&judged, Some(&request), None);
        Handover::Ask(Box::new(request), Box::new(judged.pass))
    }

    /// `request`, with what its call would lose if it ran now. For an approver that keeps a question open.
    pub fn recounted(&self, request: &Request) -> Request {
        let Request { surface, workspace, call, grant, stakes, .. } = request;
        let recount = || {
            // A save that has failed says more than a count would.
            let grant = grant.clone().filter(|_| !stakes.remarks.iter().any(|remark| remark == SAVING_FAILED))?;
            let (_, rules) = self.in_force(workspace.as_ref().unwrap_or(&call.cwd), call.session.as_deref()).ok()?;
            Some(self.stakes(&Pass::new(surface, workspace.as_deref(), call.clone(), grant).ok()?, &rules.disposable))
        };
        Request { stakes: recount().unwrap_or_else(|| stakes.clone()), ..request.clone() }
    }

    /// Takes the pass that another process stored under `claim`, for a call that now runs or has run. If a host asked
    /// about that call, the user has therefore said yes.
    pub fn redeem(&self, claim: Claim<'_>) -> Option<Pass> {
        Pass::redeem(&self.environment, claim).inspect(|pass| {
            self.remember_yes(pass);
            log::note_approval(&self.environment, pass);
        })
    }

    /// The pass of a command that nobody judged. It grants what every command gets, and no network if the rules
    /// cannot be read.
    pub fn default_pass(&self, call: Call) -> std::io::Result<Pass> {
        let (workspace, grant) = self.unjudged(&call);
        Pass::new(self.surface(), workspace.as_deref(), call, grant)
    }

    /// A verdict of allow, with the saving done, or of ask.
    fn judge(&self, call: Call, sight: Sight) -> Result<JudgedCall, Refusal> {
        let refuse = |why: &dyn std::fmt::Display| self.refuse(&call, None, Decision::error(why));
        let (Decided { decision, grant }, examined) = self.decide(&call).map_err(|why| refuse(&why))?;
        let workspace = examined.workspace.as_deref();
        if let Some(session) = &call.session {
            session::note_activity(&self.environment, session, workspace, self.surface());
        }
        let pass = Pass::new(self.surface(), workspace, call.clone(), grant).map_err(|why| refuse(&why))?;
        let mut judged = JudgedCall { pass, examined, decision, sight, checkpoint: None };
        if judged.decision.verdict == Verdict::Allow
            && let Some(saved) = self.save(&mut judged, sight).filter(|saved| !saved.complete)
        {
            let policy = Policy { can_save: false, unsaved: &saved.missed, ..judged.examined.policy() };
            Decided { decision: judged.decision, grant: judged.pass.grant } = judged.examined.decide_under(&policy);
            if judged.decision.verdict != Verdict::Allow {
                self.unsave(&mut judged);
            }
        }
        match judged.decision.verdict {
            Verdict::Deny => {
                let refusal = self.refuse(&call, judged.pass.workspace.as_deref(), judged.decision);
                Err(self.hold(&call, &judged.examined, refusal))
            }
            Verdict::Allow | Verdict::Ask => Ok(judged),
        }
    }

    /// The permit for a held call that the user has just been shown, and has said to run.
    pub(crate) fn permit_for_user(
        &self,
        pass: Pass,
        examined: Examined,
        decision: Decision,
    ) -> Result<Permit, Refusal> {
        let mut judged =
            JudgedCall { pass, examined, decision, sight: Sight::Run(std::process::id()), checkpoint: None };
        let (request, sight) = (self.request(&judged), judged.sight);
        let promised = request.stakes.recovery;
        if self.save(&mut judged, sight).is_some_and(|saved| saved.recovery(promised) != promised) {
            self.unsave(&mut judged);
            return Err(self.refuse(
                &judged.pass.call,
                judged.pass.workspace.as_deref(),
                Decision::error(SAVING_FAILED),
            ));
        }
        Ok(self.permit(judged, None, Some(&(Answer::Once, "review"))))
    }

    /// Begins the call's step. A read has none.
    fn save(&self, judged: &mut JudgedCall, sight: Sight) -> Option<Saved> {
        let saved = self.begin_step(&judged.pass, sight, &judged.examined.rules.disposable)?;
        judged.checkpoint.clone_from(&saved.id);
        Some(saved)
    }

    /// What changes while a question is open is not the call's doing.
    fn unsave(&self, judged: &mut JudgedCall) {
        self.withdraw_step(&judged.pass);
        judged.checkpoint = None;
    }

    fn decide(&self, call: &Call) -> Result<(Decided, Examined), Failure> {
        unfailing(|| self.examine(call).map(|examined| (examined.decide(), examined)))
    }

    /// The user has approved the call already, or has said that they are away.
    fn answered_unasked(&self, request: &Request) -> Option<Answered<'static>> {
        let approved = self.redeem(Claim::Approval(&request.fingerprint)).map(|_| (Answer::Once, "approve"));
        approved.or_else(|| self.is_away().then_some((Answer::Nobody, "away")))
    }

    fn conclude<'a>(
        &self,
        mut judged: JudgedCall,
        mut request: Request,
        mut answered: Answered<'a>,
        approvers: &[&'a dyn Approver],
    ) -> Result<Permit, Refusal> {
        while answered.0.is_yes() {
            let refuse =
                |JudgedCall { pass, .. }: &JudgedCall, why| self.refuse(&pass.call, pass.workspace.as_deref(), why);
            if let Some(refused) = self.changed_while_waiting(&judged) {
                return Err(refuse(&judged, refused));
            }
            let (sight, promised) = (judged.sight, request.stakes.recovery);
            let recovery = self.save(&mut judged, sight).map_or(promised, |saved| saved.recovery(promised));
            if recovery == request.stakes.recovery {
                self.remember(&answered.0, &request);
                self.remember_yes(&judged.pass);
                return Ok(self.permit(judged, Some(&request), Some(&answered)));
            }
            // The user agreed to a loss that could be undone, so they are asked about the worse one. Recovery can
            // worsen only twice, from full to partial to impossible, which ends the loop.
            self.unsave(&mut judged);
            request.stakes.recovery = recovery;
            request.stakes.remarks.push(SAVING_FAILED.into());
            answered = put(&request, approvers);
            if answered.0 == Answer::Nobody {
                return Err(refuse(&judged, Decision::error(SAVING_FAILED)));
            }
        }
        self.record(&judged, Some(&request), Some(&answered));
        let mut refusal = Refusal::from(judged.decision);
        if let Answer::No(_) = answered.0 {
            self.void_ticket(&judged.pass, &request.fingerprint);
        } else {
            (refusal.id, refusal.remedy) = (self.issue_ticket(&request).ok(), request.remedy());
        }
        Err(Refusal { answer: Some(answered.0), ..refusal })
    }

    fn request(&self, JudgedCall { pass, examined, decision, .. }: &JudgedCall) -> Request {
        self.request_for(pass, examined, decision)
    }

    pub(crate) fn request_for(&self, pass: &Pass, examined: &Examined, decision: &Decision) -> Request {
        let stakes = self.stakes(pass, &examined.rules.disposable);
        let offered = narrowest_grants(&pass.call.tool, &examined.analysis, &examined.policy());
        let grants: Vec<_> = offered.iter().map(Rule::to_string).collect();
        let in_workspace = |folder: &std::path::PathBuf| {
            Some(format!("./{}", folder.strip_prefix(examined.workspace.as_ref()?).ok()?.to_str()?))
        };
        let secrets = Secrets::nearby(&self.environment.variables, pass.workspace.as_deref(), &pass.call.cwd);
        let holds_secret = |rule: &String| redact::holds_secret(rule) || secrets.mask(rule) != *rule;
        Request {
            call: pass.call.clone(),
            decision: decision.clone(),
            surface: pass.surface.clone(),
            workspace: pass.workspace.clone(),
            disposable: stakes
                .ignored_folders()
                .iter()
                .filter_map(in_workspace)
                .filter(|glob| !glob.contains(['*', '?', '[']))
                .collect(),
            grants: if grants.iter().any(holds_secret) { Vec::new() } else { grants },
            stakes,
            timeout: examined.rules.timeout,
            grant: Some(Grant::clone(&pass.grant)),
            services: crate::execute::services_asked_for(pass, &self.environment),
            fingerprint: examined.fingerprint(&pass.call),
        }
    }

    /// What runs must be what was shown, and a rule may have been added meanwhile.
    fn changed_while_waiting(&self, judged: &JudgedCall) -> Option<Decision> {
        const CHANGED: &str = "a path or script of this call changed while it waited for approval; make the call again";
        match self.decide(&judged.pass.call) {
            Err(failure) => Some(Decision::error(failure)),
            Ok((Decided { decision, .. }, _)) if decision.verdict == Verdict::Deny => Some(decision),
            Ok((_, examined)) => (examined.analysis != judged.examined.analysis).then(|| Decision::error(CHANGED)),
        }
    }

    /// A rule that cannot be stored costs only another question later, so the yes stands.
    pub(crate) fn remember(&self, answer: &Answer, request: &Request) {
        let (environment, workspace) = (&self.environment, request.workspace.as_deref());
        let _ = match (answer, &request.call.session) {
            (Answer::Session, Some(session)) => rules::allow_in_session(environment, session, &request.grants),
            (Answer::Always, _) => rules::allow(environment, workspace, &request.grants),
            (Answer::Disposable, _) if workspace.is_some() => {
                rules::disposable::add(environment, workspace, &request.disposable).map(drop)
            }
            _ => Ok(()),
        };
    }

    fn remember_yes(&self, pass: &Pass) {
        if let Some(session) = pass.call.session.as_ref().filter(|_| !pass.grant.lasts.is_empty()) {
            let _ = rules::allow_in_session(&self.environment, session, &pass.grant.lasts);
        }
    }

    fn permit(&self, judged: JudgedCall, request: Option<&Request>, answered: Option<&Answered<'_>>) -> Permit {
        self.record(&judged, request, answered);
        let JudgedCall { pass, examined, decision, checkpoint, .. } = judged;
        if let Some(request) = request {
            self.void_ticket(&pass, &request.fingerprint);
        } else if decision.level == Level::Destructive {
            self.void_ticket(&pass, &examined.fingerprint(&pass.call));
        }
        Permit { pass, decision, gate: self.clone(), checkpoint }
    }

    fn record(&self, judged: &JudgedCall, request: Option<&Request>, answered: Option<&Answered<'_>>) {
        let JudgedCall { pass: Pass { call, surface, workspace, .. }, decision, checkpoint, .. } = judged;
        let (workspace, checkpoint) = (workspace.as_deref(), checkpoint.as_deref());
        let answer = answered.map(|(answer, by)| (answer.name(), *by));
        let (grants, disposable) = request.map(|it| (&*it.grants, &*it.disposable)).unwrap_or_default();
        let question = log::question_of(&judged.pass);
        let event = log::Event { surface, call, workspace, decision, answer, grants, disposable, checkpoint, question };
        log::append(&self.environment, &event);
    }

    fn refuse(&self, call: &Call, workspace: Option<&Path>, decision: Decision) -> Refusal {
        let (surface, answer, grants, disposable, checkpoint) = (self.surface(), None, &[], &[], None);
        let event = log::Event {
            surface,
            call,
            workspace,
            decision: &decision,
            answer,
            grants,
            disposable,
            checkpoint,
            question: None,
        };
        log::append(&self.environment, &event);
        decision.into()
    }
}

fn put<'a>(request: &Request, approvers: &[&'a dyn Approver]) -> Answered<'a> {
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
