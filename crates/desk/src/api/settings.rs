//! Rules, connector rulings and the mode, through the same functions as the command line.

use std::path::PathBuf;

use askfirst_gate::Mode;
use askfirst_rules::connectors::{self, Choice};
use askfirst_rules::{self as rules, Tab};
use askfirst_state::workspace_of;
use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::json;

use super::{Desk, Reply, on_disk};
use crate::Shared;

#[derive(Deserialize)]
pub(super) struct Scope {
    workspace: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(super) struct RuleChange {
    workspace: Option<PathBuf>,
    tab: Tab,
    rule: String,
    session: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ConnectorChange {
    server: String,
    tool: Option<String>,
    /// `None` forgets the ruling.
    choice: Option<Choice>,
}

/// The workspace of `directory`, or else of the directory in which the desk was started.
fn workspace(desk: &Shared, directory: Option<PathBuf>) -> Option<PathBuf> {
    workspace_of(&directory.unwrap_or_else(|| ".".into()).canonicalize().ok()?, &desk.gate.environment().home)
}

pub(super) async fn rules(State(desk): Desk, Query(scope): Query<Scope>) -> Reply {
    on_disk(desk, |desk| rules::list(desk.gate.environment(), workspace(desk, scope.workspace).as_deref())).await
}

pub(super) async fn add_rule(State(desk): Desk, Json(change): Json<RuleChange>) -> Reply {
    on_disk(desk, move |desk| {
        rules::add(desk.gate.environment(), workspace(desk, change.workspace).as_deref(), change.tab, &change.rule)
    })
    .await
}

pub(super) async fn remove_rule(State(desk): Desk, Json(change): Json<RuleChange>) -> Reply {
    on_disk(desk, move |desk| {
        let is_meant = |listed: &rules::Listed| listed.tab == change.tab && listed.session == change.session;
        rules::remove(desk.gate.environment(), workspace(desk, change.workspace).as_deref(), &change.rule, is_meant)
    })
    .await
}

pub(super) async fn connectors(State(desk): Desk) -> Reply {
    on_disk(desk, |desk| connectors::list(desk.gate.environment())).await
}

pub(super) async fn rule_on_connector(State(desk): Desk, Json(change): Json<ConnectorChange>) -> Reply {
    on_disk(desk, move |desk| {
        let (environment, tool) = (desk.gate.environment(), change.tool.as_deref());
        match change.choice {
            Some(choice) => connectors::set(environment, &change.server, tool, choice).map(drop),
            // With no tool named, the rulings on the server's single tools would go too.
            None => connectors::forget(environment, &change.server, tool.or(Some("*"))).map(drop),
        }
    })
    .await
}

pub(super) async fn mode(State(desk): Desk) -> Reply {
    on_disk(desk, |desk| {
        rules::list(desk.gate.environment(), None).map(|it| json!({ "mode": it.mode, "all": Mode::ALL }))
    })
    .await
}

pub(super) async fn set_mode(State(desk): Desk, Json(mode): Json<Mode>) -> Reply {
    on_disk(desk, move |desk| rules::set_mode(desk.gate.environment(), mode)).await
}
