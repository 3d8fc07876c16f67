//! What every tab shows: the mode in force, and whether the rules can be read at all.

use std::path::Path;

use askfirst_gate::Mode;
use askfirst_rules as rules;
use axum::Json;
use axum::extract::{Query, State};
use serde::Serialize;

use super::{Attempt, Desk, Reply, Scope, on_disk};
use crate::{Shared, port};

#[derive(Serialize)]
struct Status {
    workspace: Option<String>,
    modes: Option<Modes>,
    damage: Option<Damage>,
    /// The desk announces calls itself, so the page need not.
    notifies: bool,
    is_away: bool,
    held: usize,
}

#[derive(Serialize)]
struct Modes {
    /// Strictest first.
    all: &'static [Mode],
    chosen: Mode,
    in_force: Mode,
    loosest: Mode,
    /// The file that sets `loosest`.
    capped_by: String,
    is_managed: bool,
}

#[derive(Serialize)]
struct Damage {
    /// Names the file, the line and the remedy.
    why: String,
    /// Otherwise it stops only the calls in the chosen workspace.
    is_everywhere: bool,
}

pub(super) async fn status(State(desk): Desk, Query(scope): Query<Scope>) -> Reply {
    on_disk(desk, scope, status_in).await
}

pub(super) async fn set_mode(State(desk): Desk, Query(scope): Query<Scope>, Json(mode): Json<Mode>) -> Reply {
    on_disk(desk, scope, move |desk, _| Ok(rules::set_mode(desk.gate.environment(), mode)?)).await
}

pub(super) async fn keep_port(State(desk): Desk, Query(scope): Query<Scope>) -> Reply {
    on_disk(desk, scope, |desk, _| Ok(port::keep(desk.gate.environment(), desk.port)?)).await
}

fn status_in(desk: &Shared, workspace: Option<&Path>) -> Attempt<Status> {
    let (modes, damage) = match modes_in(desk, workspace) {
        Ok(modes) => (Some(modes), None),
        Err(damage) => (None, Some(damage)),
    };
    let workspace = workspace.map(|folder| desk.name_of(folder, None));
    let (notifies, is_away, held) = (desk.notifier.works(), desk.gate.is_away(), desk.gate.tickets().len());
    Ok(Status { workspace, modes, damage, notifies, is_away, held })
}

fn modes_in(desk: &Shared, workspace: Option<&Path>) -> Result<Modes, Damage> {
    let environment = desk.gate.environment();
    let load = |workspace: Option<&Path>| {
        let damage = |why: rules::Error| Damage { why: why.to_string(), is_everywhere: workspace.is_none() };
        rules::load(environment, workspace, None, &[]).map_err(damage)
    };
    let (anywhere, here) = (load(None)?, load(workspace)?);
    let is_managed = anywhere.loosest_mode == here.loosest_mode;
    let project = workspace.filter(|_| !is_managed).map(|folder| folder.join(rules::PROJECT_FILE));
    Ok(Modes {
        all: Mode::ALL,
        chosen: here.mode,
        in_force: here.mode.min(here.loosest_mode),
        loosest: here.loosest_mode,
        capped_by: desk.name_of(project.as_ref().unwrap_or(&environment.managed), None),
        is_managed,
    })
}
