//! Turns, sessions and the timeline. Results are the objects that `undo --json` and `diff --json` print.

use std::path::PathBuf;

use askfirst_gate::undo::{Author, Pick, Selection};
use askfirst_state::{resolved, workspace_of};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::RpcServer;
use crate::message::{RpcError, result_of};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SessionParams {
    session: String,
    cwd: Option<PathBuf>,
    #[serde(default)]
    prompt: String,
}

/// A mistyped key must not undo more than was meant.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StepParams {
    /// Of a step or a turn. Without one, the latest step of `session`, or else of the workspace.
    id: Option<String>,
    session: Option<String>,
    cwd: Option<PathBuf>,
    paths: Vec<PathBuf>,
    force: bool,
    dry_run: bool,
}

impl RpcServer {
    pub(crate) fn begin_turn(&self, params: &SessionParams) -> Option<String> {
        self.gate.turn_began(&params.session, &self.defaults.directory(params.cwd.as_ref()), &params.prompt)
    }

    pub(crate) fn end_session(&self, params: &SessionParams) -> Result<Json, RpcError> {
        result_of(self.gate.end_session(&params.session)?)
    }

    pub(crate) fn steps(&self, params: StepParams) -> Result<Json, RpcError> {
        let mut steps = self.gate.undo_store().steps(Some(&self.selection(params)))?;
        steps.retain(|step| step.author != Author::Between);
        result_of(steps)
    }

    pub(crate) fn diff(&self, params: StepParams) -> Result<Json, RpcError> {
        let mut diff = self.gate.undo_store().choose(self.selection(params))?.diff()?;
        self.gate.hide_secrets(&mut diff);
        result_of(diff)
    }

    pub(crate) fn undo(&self, params: StepParams) -> Result<Json, RpcError> {
        let (store, is_dry_run) = (self.gate.undo_store(), params.dry_run);
        let chosen = store.choose(self.selection(params))?;
        if is_dry_run { result_of(chosen.preview()?) } else { result_of(chosen.restore(drop)?) }
    }

    fn selection(&self, StepParams { id, session, cwd, paths, force, .. }: StepParams) -> Selection {
        let directory = resolved(&self.defaults.directory(cwd.as_ref()));
        Selection {
            pick: id.map(Pick::Id).or(session.map(Pick::LastIn)).unwrap_or_default(),
            workspace: workspace_of(&directory, &self.gate.environment().home),
            paths: paths.iter().map(|path| directory.join(path).components().collect()).collect(),
            force,
        }
    }
}
