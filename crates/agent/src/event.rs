//! What a run reports as it goes. As JSON, these are the lines of `--json`.

pub use askfirst_gate::undo::How;
use askfirst_gate::{Level, Mode};
use serde::Serialize;
use serde_json::Value as Json;

/// Its text comes from a model, a server or the disk: escape it before showing it.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum RunEvent {
    Start {
        model: String,
        mode: Mode,
        session: String,
    },
    /// A piece of the model's reply.
    Text {
        text: String,
    },
    /// The reply so far is void, and is asked for again.
    Retry {
        reason: String,
        seconds: f64,
    },
    /// A call as the gate judged it. One that never reached the gate has no level.
    Call {
        id: String,
        tool: String,
        args: Json,
        level: Option<Level>,
    },
    /// What the model is told about a call.
    Result {
        id: String,
        outcome: CallOutcome,
        text: String,
    },
    Notice {
        text: String,
    },
    End(Summary),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallOutcome {
    Ok,
    /// It was permitted, and went wrong.
    Failed,
    Refused,
    /// An unknown tool, or arguments that do not fit.
    Invalid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Finished,
    MaxTurns,
    MaxTime,
    Interrupted,
    Error,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub ending: Ending,
    pub error: Option<String>,
    pub turns: u32,
    pub tokens: Tokens,
    /// `None` if the run has no workspace, or could not be recorded.
    pub changed: Option<Vec<Changed>>,
    pub refused: Vec<Refused>,
    /// The id with which `askfirst undo` takes the run back.
    pub checkpoint: Option<String>,
    /// Empty, since `checkpoint` covers all that is recorded. It is a documented field of the `end` event.
    pub other_checkpoints: Vec<String>,
}

/// As the provider counted them.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    /// From the workspace.
    pub path: String,
    pub how: How,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Refused {
    pub tool: String,
    pub args: Json,
    pub reason: String,
    /// What `askfirst approve` takes, if nobody could be asked.
    pub approve: Option<String>,
}
