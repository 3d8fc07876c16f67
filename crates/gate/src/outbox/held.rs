//! A held call as it stands now, and running it for the user.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use askfirst_policy::Decided;
use askfirst_state::Pass;
use jiff::Timestamp;
use serde::Serialize;

use super::publishing::publishes;
use super::{NotTheUser, Outgoing, SentFile, Ticket, particulars};
use crate::ask::view::View;
use crate::examine::{Examined, unfailing};
use crate::execute::{self, Finished};
use crate::{Decision, Gate, GateBuilder, Permit, Refusal, Sandbox, Verdict, escaped};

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
    /// The files whose text it would send, such as the body of a pull request.
    pub files: Vec<SentFile>,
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
pub(super) struct Runnable {
    pub(super) gate: Gate,
    pub(super) pass: Pass,
    pub(super) examined: Examined,
    pub(super) decision: Decision,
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
            files: Vec::new(),
            warnings: Vec::new(),
            obstacle: None,
            seal: String::new(),
        };
        if !held.is_command {
            return (held, None);
        }
        let runnable = self.runnable(ticket).and_then(|it| particulars::add(&mut held, ticket, &it).map(|()| it));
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
