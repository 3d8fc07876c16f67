//! Internal to askfirst: the built-in coding agent.
//!
//! It uses only the documented part of `askfirst-gate`, so it also shows how to embed that. Begin with `keeper.rs`,
//! where a call gets its permit, and `tools/`, where each executor spends one.

mod conversation;
mod event;
mod instructions;
mod keeper;
mod model;
mod stop;
mod text;
mod tools;
mod transcript;
mod turns;

use std::path::{Path, PathBuf};

use askfirst_gate::{Approver, Gate, Mode, Reach};

pub use event::{CallOutcome, Changed, Ending, How, Refused, RunEvent, Summary, Tokens};
pub use model::Model;
pub use stop::Stop;
pub use turns::run;

/// Everything that one run needs.
pub struct Run<'a> {
    /// With `resume`, it may be empty.
    pub task: &'a str,
    /// Go on from the last conversation in this workspace.
    pub resume: bool,
    pub gate: &'a Gate,
    pub approvers: &'a [&'a dyn Approver],
    pub session: &'a str,
    pub cwd: &'a Path,
    pub workspace: Option<&'a Path>,
    /// What the gate will apply. These two only shape what the model is told and offered.
    pub mode: Mode,
    pub reach: Reach,
    pub model: &'a Model,
    /// The size of the model's context, in tokens.
    pub context: u32,
    pub max_turns: u32,
    /// Files that list MCP servers. A later one replaces an earlier one's server of the same name.
    pub server_lists: &'a [PathBuf],
    /// Where conversations are kept.
    pub transcripts: &'a Path,
    pub stop: &'a Stop,
    pub report: &'a dyn Fn(RunEvent),
}

impl Run<'_> {
    fn is_read_only(&self) -> bool {
        self.mode <= Mode::Plan
    }

    fn notice(&self, text: impl Into<String>) {
        (self.report)(RunEvent::Notice { text: text.into() });
    }
}

/// Why a run cannot begin. What goes wrong later is in its [`Summary`].
#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("{0}")]
    Model(String),
    #[error("there is no earlier run in {0} to continue")]
    NothingToResume(PathBuf),
    #[error("{path}: {why}")]
    File { path: PathBuf, why: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// An id for a new run's session.
pub fn new_session() -> std::io::Result<String> {
    Ok(format!("agent-{:016x}", getrandom::u64().map_err(std::io::Error::other)?))
}
