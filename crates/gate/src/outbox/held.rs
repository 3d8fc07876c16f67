//! A held call as it stands now, and running it for the user.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use askfirst_effects::{Act, Effect};
use askfirst_policy::Decided;
use askfirst_state::{Pass, files};
use jiff::Timestamp;
use serde::Serialize;

use super::{NotTheUser, Outgoing, Ticket, push};
use crate::ask::view::View;
use crate::examine::{Examined, unfailing};
use crate::execute::{self, Finished};
use crate::{Decision, Gate, GateBuilder, Permit, Refusal, Sandbox, Secrets, Verdict, escaped};

const AS_TYPED: &str = "It runs outside the sandbox and with your logins, as if you had typed it";
const MAY_COMMIT: &str = "It does other work before it pushes, so it may send commits that do not exist yet";
const UNSEEN_PUSH: &str = "Which commits it would send cannot be told";
const HAS_CHANGED: &str = "A path or script of it has changed since it was held";

/// A held call, judged as of now. Its `view`, `warnings` and `obstacle` are escaped already.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Held {
    /// Its ticket's id.
    pub id: String,
    /// When it was first held.
    pub since: Timestamp,
    /// The workspace of its session.
    pub workspace: Option<PathBuf>,
    /// It was refused because it publishes. Otherwise it is a question that nobody answered.
    pub publishes: bool,
    /// Only a shell call can be run by the user. Any other is approved, for the next time that its agent makes it.
    pub is_command: bool,
    /// The exact call, why it was stopped, and what it would lose.
    pub view: View,
    /// What each `git push` in it would send.
    pub pushes: Vec<Outgoing>,
    /// What else to know before running it.
    pub warnings: Vec<String>,
    /// Why it cannot run now, such as a deny rule that was added since.
    pub obstacle: Option<String>,
    /// A digest of all the above. [`Gate::run_held`] takes it, so that what runs is what was shown.
    pub seal: String,
}

/// Why a held call was not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NotRun {
    /// An agent asked for it.
    #[error(transparent)]
    NotTheUser(#[from] NotTheUser),
    /// It has been run or discarded, or has lapsed.
    #[error("this call is no longer held")]
    Gone,
    /// It would not do what was shown. It stays held.
    #[error("what this call would do has changed since it was shown, so it did not run; look at it again")]
    Changed,
    /// See [`Held::obstacle`].
    #[error("it cannot run: {0}")]
    Obstacle(String),
    /// The last check before the run refused it.
    #[error("it did not run: {}", .0.decision.reason)]
    Refused(#[from] Refusal),
    /// It could not be started.
    #[error(transparent)]
    Execute(#[from] execute::Error),
}

/// A held call that can run, with what its [`Held`] was made from.
struct Runnable {
    gate: Gate,
    pass: Pass,
    examined: Examined,
    decision: Decision,
}

impl Gate {
    /// What the call of `ticket` would do now. It runs git for a push, and changes nothing of the user's.
    pub fn held(&self, ticket: &Ticket) -> Held {
        self.assess(ticket).0
    }

    /// Checks the held command `id` again and, if it still fits `seal`, gives its permit to `run`, which is
    /// [`execute::captured`] or [`execute::attached`]. Only a person's yes may lead here. A call that fails stays held.
    pub fn run_held(
        &self,
        id: &str,
        seal: &str,
        run: impl FnOnce(Permit) -> Result<Finished, execute::Error>,
    ) -> Result<Finished, NotRun> {
        self.require_user()?;
        let ticket = self.ticket(id).ok_or(NotRun::Gone)?;
        let Runnable { gate, pass, examined, decision } = match self.assess(&ticket) {
            (Held { obstacle: Some(obstacle), .. }, _) => return Err(NotRun::Obstacle(obstacle)),
            (Held { is_command: false, .. }, _) => return Err(execute::Error::NotShell.into()),
            (held, Some(runnable)) if held.seal == seal => runnable,
            _ => return Err(NotRun::Changed),
        };
        ticket.take().map_err(|_| NotRun::Gone)?;
        let outcome = gate.permit_for_user(pass, examined, decision).map_err(NotRun::from).and_then(|it| Ok(run(it)?));
        if !outcome.as_ref().is_ok_and(|finished| finished.code == 0) {
            _ = self.reissue(ticket);
        }
        outcome
    }

    fn assess(&self, ticket: &Ticket) -> (Held, Option<Runnable>) {
        let mut held = Held {
            id: ticket.id().to_owned(),
            since: ticket.since,
            workspace: ticket.request.workspace.clone(),
            publishes: ticket.publishes(),
            is_command: ticket.request.call.command().is_some(),
            view: View::of(&ticket.request, self),
            pushes: Vec::new(),
            warnings: Vec::new(),
            obstacle: None,
            seal: String::new(),
        };
        if !held.is_command {
            return (held, None);
        }
        let runnable = self.runnable(ticket).and_then(|it| describe(&mut held, ticket, &it).map(|()| it));
        held.obstacle = runnable.as_ref().err().map(|why| escaped(&why.to_string()).into_owned());
        held.view.offers.clear();
        (held, runnable.ok())
    }

    fn runnable(&self, ticket: &Ticket) -> io::Result<Runnable> {
        let mut call = ticket.request.call.clone();
        // The step that it makes is the user's, and no part of the agent's session.
        (call.session, call.id) = (None, None);
        let options = GateBuilder::clone(&self.options).surface("review");
        let options = options.begun_in(ticket.request.workspace.as_ref().unwrap_or(&call.cwd));
        let sandbox = options.sandbox.unwrap_or(Sandbox::On);
        let gate = self.with_options(options.sandbox(sandbox));
        let examined = unfailing(|| gate.examine(&call)).map_err(io::Error::other)?;
        let Decided { decision, mut grant } = examined.decide_for_user();
        if decision.verdict == Verdict::Deny {
            return Err(io::Error::other(decision.reason));
        }
        // Publishing is the user's own act, and takes keychains and agents that no sandbox lends. Code of the
        // agent's that runs beside it stays confined.
        grant.unconfined |= grant.approved_effects().any(publishes) && !grant.runs_unread_code;
        grant.lasts.clear();
        let pass = Pass::new(gate.surface(), examined.workspace.as_deref(), call, grant)?;
        Ok(Runnable { gate, pass, examined, decision })
    }

    fn with_options(&self, options: GateBuilder) -> Gate {
        let mut gate = self.clone();
        gate.options = Arc::new(options);
        gate
    }
}

fn publishes(effect: &Effect) -> bool {
    matches!(effect, Effect::Act(Act::Push | Act::LeasedPush | Act::UnclearPush | Act::Publish))
}

fn describe(
    held: &mut Held,
    ticket: &Ticket,
    Runnable { gate, pass, examined, decision }: &Runnable,
) -> io::Result<()> {
    let mut request = gate.request_for(pass, examined, decision);
    request.surface.clone_from(&ticket.request.surface);
    held.view = View::of(&request, gate);
    for refs in push::pushes(&pass.grant) {
        let secrets = Secrets::in_sight(&gate.environment.variables, pass.workspace.as_deref(), &refs.directory);
        match Outgoing::of(refs, &secrets) {
            Ok(outgoing) => held.pushes.push(outgoing),
            // The branch or tag may be one that the call itself makes.
            Err(_) if examined.works_before_pushing(decision) => {}
            Err(error) => return Err(error),
        }
    }
    let leaks = held.pushes.iter().flat_map(|it| &it.secrets).map(|name| format!("Its commits hold the secret {name}"));
    let moved = ticket.branch.as_ref().filter(|then| push::current_branch(&pass.grant).as_ref() != Some(then));
    let is_push = |effect: &Effect| publishes(effect) && *effect != Effect::Act(Act::Publish);
    let remarks = [
        (examined.works_before_pushing(decision), MAY_COMMIT),
        (pass.grant.approved_effects().filter(|it| is_push(it)).count() > held.pushes.len(), UNSEEN_PUSH),
        (request.fingerprint != ticket.request.fingerprint, HAS_CHANGED),
        (pass.grant.unconfined, AS_TYPED),
    ];
    let warnings = leaks
        .chain(moved.map(|branch| format!("It was held on the branch {branch}, which is no longer checked out")))
        .chain(remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark.to_owned()));
    held.warnings = warnings.map(|warning| escaped(&warning).into_owned()).collect();
    let digests: Vec<_> = held.pushes.iter().map(|outgoing| &outgoing.digest).collect();
    held.seal = files::digest(&serde_json::to_vec(&(&request.fingerprint, digests, &held.view, &held.warnings))?);
    Ok(())
}
