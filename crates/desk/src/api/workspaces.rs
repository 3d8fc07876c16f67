//! The workspaces to choose from: those that are known, and the folders that complete a typed path.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_state::{resolved, session, workspace_of};
use axum::extract::{Query, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Attempt, Desk, Exact, Reply, Scope, on_disk};
use crate::Shared;

const MAX_OFFERED: usize = 50;

#[derive(Deserialize)]
pub(super) struct Typed {
    #[serde(default)]
    typed: String,
}

#[derive(Serialize)]
struct Offered {
    key: Exact<PathBuf>,
    name: String,
    /// When an agent last made a call there.
    last: Option<Timestamp>,
}

pub(super) async fn list(State(desk): Desk, Query(scope): Query<Scope>, Query(Typed { typed }): Query<Typed>) -> Reply {
    on_disk(desk, scope, move |desk, _| offered(desk, &desk.typed_path(typed.trim()))).await
}

/// The one in which the desk was started comes first, and then the last active.
fn offered(desk: &Shared, typed: &str) -> Attempt<Vec<Offered>> {
    let environment = desk.gate.environment();
    let workspace = |folder: &Path| workspace_of(&resolved(folder), &environment.home).filter(|it| it.is_dir());
    let log = desk.log()?;
    let active = log.origins().into_iter().filter_map(|(it, last)| Some((Path::new(it.workspace.as_ref()?), last)));
    let active: Vec<_> = active.collect();

    let known = (std::env::current_dir().ok().and_then(|here| workspace(&here)).into_iter())
        .chain(active.iter().map(|(folder, _)| folder.to_path_buf()))
        .chain(session::workspaces(environment))
        .chain(askfirst_rules::workspaces(environment))
        .filter(|folder| folder.to_string_lossy().to_lowercase().contains(&typed.to_lowercase()));
    let exact = Some(Path::new(typed)).filter(|path| path.is_absolute() && path.is_dir()).and_then(workspace);
    let completed = completions(typed).into_iter().filter_map(|folder| workspace(&folder));

    let mut seen = HashSet::new();
    let folders = exact.into_iter().chain(known).chain(completed).filter(|folder| seen.insert(folder.clone()));
    let offer = |folder: PathBuf| Offered {
        name: desk.name_of(&folder, None),
        last: active.iter().find(|(other, _)| *other == folder).map(|(_, last)| *last),
        key: Exact(folder),
    };
    Ok(folders.take(MAX_OFFERED).map(offer).collect())
}

fn completions(typed: &str) -> Vec<PathBuf> {
    let Some((parent, start)) = typed.rsplit_once('/').filter(|_| typed.starts_with('/')) else { return Vec::new() };
    let fits = |name: &str| name.starts_with(start) && name.starts_with('.') == start.starts_with('.');
    let entries = std::fs::read_dir(format!("{parent}/")).into_iter().flatten().flatten();
    let found = entries.filter(|entry| entry.file_name().to_str().is_some_and(fits)).map(|entry| entry.path());
    let mut folders: Vec<_> = found.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}
