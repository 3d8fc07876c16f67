//! Records what calls change: a snapshot before each that is not a read, and one after it.
//!
//! No failure here stops a call. One before the call makes the save incomplete, which the verdict then allows for.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use askfirst_effects::{Effect, PathGlob};
use askfirst_state::{log, resolved, session};
use askfirst_timeline::{Ended, Ending, Intent, Plan, Saved, Sight, Stakes, Store};

use crate::{Call, Gate, Level, Pass, Secrets};

const ID_LENGTH: usize = 10;
const PROMPT_LENGTH: usize = 200;

impl Gate {
    /// What calls have changed, to list, diff and undo.
    pub fn undo_store(&self) -> Store {
        Store::of(&self.environment)
    }

    /// Says that a session has begun in `directory`, and takes the first snapshot there, which no call then waits for.
    ///
    /// From here on, the end of each of its calls must be reported: by [`execute`](crate::execute),
    /// [`Permit::finish`](crate::Permit::finish) or [`call_ended`](Gate::call_ended).
    pub fn session_began(&self, session: &str, directory: &Path) {
        if let Ok((workspace, rules)) = self.in_force(&resolved(directory), Some(session)) {
            session::note_activity(&self.environment, session, workspace.as_deref(), self.surface());
            unfailing(|| self.undo_store().begin_session(workspace.as_deref(), session, &rules.disposable));
        }
    }

    /// Says that the user has given `prompt`, so that the steps which follow are listed and undone as one turn. It asks
    /// the same as [`session_began`](Gate::session_began). Gives the turn's id for `askfirst undo`.
    pub fn turn_began(&self, session: &str, directory: &Path, prompt: &str) -> Option<String> {
        let workspace = self.workspace(directory, Some(session));
        let secrets = Secrets::nearby(&self.environment.variables, workspace.as_deref(), directory);
        session::note_activity(&self.environment, session, workspace.as_deref(), self.surface());
        let prompt = secrets.excerpt(prompt.trim(), PROMPT_LENGTH);
        unfailing(|| self.undo_store().begin_turn(workspace.as_deref(), session, &prompt))
    }

    /// Says that the agent has stopped, which ends any call whose end was not reported.
    pub fn turn_ended(&self, session: &str, directory: &Path) -> Ended {
        self.end(self.workspace(directory, Some(session)).as_deref(), Ending::Turn(session), None)
    }

    /// Says that a call which this or another process permitted has ended. It is found by its session and its `id`, or
    /// else by its tool and arguments. If a wrapper has closed its step already, this gives what that found.
    pub fn call_ended(&self, call: &Call, status: Option<u8>) -> Ended {
        self.end(self.workspace(&call.cwd, call.session.as_deref()).as_deref(), Ending::Call(call), status)
    }

    /// Drops what was approved for `session`, which otherwise lapses after 12 idle hours, and ends its calls.
    pub fn end_session(&self, session: &str) -> io::Result<()> {
        if let Ok(Some(stored)) = session::read(&self.environment, session) {
            self.end(stored.workspace.as_deref(), Ending::Session(session), None);
        }
        self.unstored_sessions().remove(session);
        session::end(&self.environment, session)
    }

    /// Takes the snapshot before the call of `pass`. `None` for a read, which has no step.
    pub(crate) fn begin_step(&self, pass: &Pass, sight: Sight, disposable: &[PathGlob]) -> Option<Saved> {
        self.begin(pass, sight, self.executes(&pass.call), Some(disposable))
    }

    /// Takes it again, just before this process starts the command.
    pub(crate) fn begin_run(&self, pass: &Pass) {
        self.begin(pass, Sight::Run(std::process::id()), false, None);
    }

    /// Whether `call` will be run through [`execute`](crate::execute), here or in a wrapper.
    pub(crate) fn executes(&self, call: &Call) -> bool {
        self.options.sandbox.is_some() && call.command().is_some()
    }

    fn begin(&self, pass: &Pass, sight: Sight, begins_again: bool, disposable: Option<&[PathGlob]>) -> Option<Saved> {
        let (id, plan) = (step_id(pass)?, plan(pass));
        let (call, label, surface) =
            (&pass.call, &log::summary(&self.environment, pass.workspace.as_deref(), &pass.call), &pass.surface);
        let intent = Intent { id, call, label, surface, plan: &plan, sight, begins_again, disposable };
        Some(unfailing(|| self.undo_store().begin(&intent)).unwrap_or_else(|| Saved::failed(&plan)))
    }

    pub(crate) fn end_step(&self, pass: &Pass, status: Option<u8>, refused: &[String]) -> Ended {
        step_id(pass)
            .map(|id| self.end(pass.workspace.as_deref(), Ending::Step(id, refused), status))
            .unwrap_or_default()
    }

    /// For a call that does not run after all, or not yet.
    pub(crate) fn withdraw_step(&self, pass: &Pass) {
        step_id(pass).and_then(|id| unfailing(|| self.undo_store().withdraw(pass.workspace.as_deref(), id)));
    }

    pub(crate) fn stakes(&self, pass: &Pass, disposable: &[PathGlob]) -> Stakes {
        unfailing(|| self.undo_store().stakes(&plan(pass), disposable)).unwrap_or_else(|| {
            let mut stakes = Stakes::default().unsaved();
            stakes.remarks.push("What it would lose could not be worked out or saved".into());
            stakes
        })
    }

    fn end(&self, workspace: Option<&Path>, ending: Ending<'_>, status: Option<u8>) -> Ended {
        unfailing(|| self.undo_store().end(workspace, ending, status)).unwrap_or_default()
    }

    fn workspace(&self, directory: &Path, session: Option<&str>) -> Option<PathBuf> {
        self.in_force(&resolved(directory), session).ok()?.0
    }
}

/// The id of the step of `pass`. A read has none, and a command that nobody judged may be anything.
fn step_id(pass: &Pass) -> Option<&str> {
    pass.id.get(..ID_LENGTH).filter(|_| pass.grant.level() > Level::Read || !pass.grant.was_judged)
}

fn plan(pass: &Pass) -> Plan {
    // A work tree that the call makes holds nothing to lose, and its checkout is no change to show.
    let folders: Vec<_> = pass.grant.folders.iter().filter(|folder| folder.exists()).cloned().collect();
    Plan::of(&pass.grant.losses, pass.grant.approved_effects(), pass.workspace.as_deref(), is_file_tool(pass))
        .also_in(&folders)
}

fn is_file_tool(Pass { call, grant, .. }: &Pass) -> bool {
    matches!(&*call.tool, "write" | "edit") && grant.approved_effects().all(|it| matches!(it, Effect::File { .. }))
}

fn unfailing<T>(work: impl FnOnce() -> io::Result<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()?.ok()
}
