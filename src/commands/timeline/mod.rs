//! `askfirst undo`, `redo`, `diff` and `review`: what they share in picking steps and in showing them.

pub(crate) mod diff;
mod list;
pub(crate) mod review;
pub(crate) mod undo;

use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use askfirst_gate::escaped;
use askfirst_gate::undo::{Checkpoint, Pick, Selection};
use askfirst_state::{Environment, resolved, workspace_of};

use crate::terminal::{BOLD, DIM, YELLOW};

#[derive(clap::Args, Default)]
struct Which {
    /// A step or a turn, from `askfirst undo --list` [default: the latest step in this workspace]
    #[arg(conflicts_with_all = ["turn", "session"])]
    id: Option<String>,
    /// Every step of the latest turn: all that the agent did for one prompt
    #[arg(long, conflicts_with = "session")]
    turn: bool,
    /// Every step of the latest session
    #[arg(long)]
    session: bool,
    /// Only these files and folders
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Which {
    fn selection(&self, environment: &Environment) -> anyhow::Result<Selection> {
        let pick = match &self.id {
            Some(id) => Pick::Id(id.trim().to_ascii_lowercase()),
            None if self.turn => Pick::Turn,
            None if self.session => Pick::Session,
            None => Pick::Last,
        };
        // With an id it must work even from a folder that the call removed.
        if self.id.is_some() && self.paths.is_empty() {
            return Ok(Selection { pick, ..Selection::default() });
        }
        let here = std::env::current_dir().context("the current folder is gone; try `askfirst undo --list --all`")?;
        let paths = self.paths.iter().map(|path| absolute(&here, path)).collect();
        Ok(Selection { pick, workspace: workspace_of(&here, &environment.home), paths, force: false })
    }
}

/// Symlinks are followed up to the last name, which may itself be the link that is meant.
fn absolute(here: &Path, path: &Path) -> PathBuf {
    let mut whole = here.to_owned();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        whole = resolved(&whole);
        if part == Component::ParentDir { _ = whole.pop() } else { whole.push(part) }
    }
    whole
}

/// One line that says which step this is, and whose.
fn heading(step: &Checkpoint) -> String {
    let Checkpoint { id, label, complete, .. } = step;
    let partial = if *complete { String::new() } else { format!("  {YELLOW}(partial){YELLOW:#}") };
    format!("{BOLD}{}{BOLD:#}  {}  {}{partial}", escaped(id), time(step), escaped(label))
}

/// The agent, session and prompt behind a step, as far as they are known.
fn origin(step: &Checkpoint) -> Option<String> {
    let session = step.session.as_deref().map(|session| format!(", session {:.8}", session)).unwrap_or_default();
    let prompt = step.turn.as_ref().map(|turn| format!(": \"{}\"", first_line(&turn.prompt))).unwrap_or_default();
    Some(format!("{DIM}by {}{DIM:#}", escaped(&format!("{}{session}{prompt}", step.surface.as_deref()?))))
}

fn first_line(prompt: &str) -> String {
    const LENGTH: usize = 72;
    let line = prompt.lines().next().unwrap_or_default();
    if line.chars().count() > LENGTH || line.len() < prompt.len() { format!("{line:.LENGTH$}…") } else { line.into() }
}

fn time(step: &Checkpoint) -> impl std::fmt::Display + use<> {
    jiff::tz::TimeZone::system().to_datetime(step.time).strftime("%F %T").to_string()
}

/// `path` from the workspace, where it lies in it. It is safe to print.
fn shown(path: &Path, workspace: Option<&Path>) -> String {
    let inside = workspace.and_then(|workspace| path.strip_prefix(workspace).ok());
    escaped(&inside.filter(|path| !path.as_os_str().is_empty()).unwrap_or(path).to_string_lossy()).into_owned()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
