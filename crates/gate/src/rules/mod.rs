//! Saved rules and settings, from every layer.

pub mod session;

use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_effects::PathGlob;
use askfirst_policy::{ConnectorRuling, GitPush, SavedRule};

use crate::{Folders, Mode, Reach};

/// All layers merged, for one workspace and session.
#[derive(Debug, Clone)]
pub struct InForce {
    pub mode: Mode,
    /// The cap that the managed and project layers set.
    pub loosest_mode: Mode,
    pub reach: Reach,
    pub git_push: GitPush,
    pub timeout: Duration,
    pub disposable: Vec<PathGlob>,
    pub rules: Vec<SavedRule>,
    pub connectors: Vec<ConnectorRuling>,
    /// The built-in agent's defaults, from the user's own file only.
    pub agent: AgentSettings,
}

/// The `[agent]` table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AgentSettings {
    pub model: Option<String>,
    pub base_url: Option<String>,
}

/// Names the file, the line and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub(crate) fn load(
    _folders: &Folders,
    _workspace: Option<&Path>,
    _session: Option<&session::Session>,
    _run_files: &[PathBuf],
) -> Result<InForce, Error> {
    Ok(InForce {
        mode: Mode::Auto,
        loosest_mode: Mode::Yolo,
        reach: Reach::Network,
        git_push: GitPush::Refuse,
        timeout: Duration::from_secs(120),
        disposable: Vec::new(),
        rules: Vec::new(),
        connectors: Vec::new(),
        agent: AgentSettings::default(),
    })
}

/// Stores allow rules for `workspace`, or for the user where there is none.
pub(crate) fn allow(_folders: &Folders, _workspace: Option<&Path>, _rules: &[String]) -> Result<(), Error> {
    Err(Error("rules cannot be stored yet".into()))
}

/// Adds `globs`, which are relative to `workspace`, to what counts as scratch there.
pub(crate) fn mark_disposable(_folders: &Folders, _workspace: Option<&Path>, _globs: &[String]) -> Result<(), Error> {
    Err(Error("rules cannot be stored yet".into()))
}
