//! Rulings on MCP tools, beside what the gate would really do with a call.

use std::path::Path;

use askfirst_gate::{Call, Verdict};
use askfirst_rules::connectors::{self, Choice, Listed};
use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};

use super::{Attempt, Desk, Exact, Reply, Scope, on_disk};
use crate::Shared;

#[derive(Deserialize)]
pub(super) struct Ruling {
    #[serde(flatten)]
    subject: Subject,
    /// `None` forgets the ruling.
    choice: Option<Choice>,
}

#[derive(Serialize, Deserialize)]
struct Subject {
    server: Exact<String>,
    tool: Option<Exact<String>>,
}

#[derive(Serialize)]
struct ShownTool {
    key: Subject,
    #[serde(flatten)]
    listed: Listed,
    /// Under the rules and the mode too, which come before a ruling.
    outcome: Verdict,
    why: Option<String>,
}

#[derive(Serialize)]
struct Ruled {
    /// How many rulings were stored or dropped.
    changed: usize,
    /// The tools that the ruling is about, as they are now.
    tools: Vec<ShownTool>,
}

pub(super) async fn list(State(desk): Desk, Query(scope): Query<Scope>) -> Reply {
    on_disk(desk, scope, tools).await
}

pub(super) async fn rule(State(desk): Desk, Query(scope): Query<Scope>, Json(ruling): Json<Ruling>) -> Reply {
    on_disk(desk, scope, move |desk, workspace| {
        let Subject { server: Exact(server), tool } = ruling.subject;
        let (environment, tool) = (desk.gate.environment(), tool.as_ref().map(|Exact(tool)| tool.as_str()));
        let changed = match ruling.choice {
            Some(choice) => connectors::set(environment, &server, tool, choice)?.len(),
            // With no tool named, the rulings on the server's single tools would go too.
            None => connectors::forget(environment, &server, tool.or(Some("*")))?,
        };
        let is_meant = |name: &String| tool.is_none_or(|tool| connectors::is_same_name(name, tool));
        let mut tools = tools(desk, workspace)?;
        tools.retain(|it| connectors::is_same_name(&it.listed.server, &server));
        tools.retain(|it| it.listed.tool.as_ref().is_some_and(is_meant));
        Ok(Ruled { changed, tools })
    })
    .await
}

fn tools(desk: &Shared, workspace: Option<&Path>) -> Attempt<Vec<ShownTool>> {
    let environment = desk.gate.environment();
    let listed = connectors::list_with(environment, desk.log()?.connector_tools())?;
    let shown = |listed: Listed| {
        let decision = listed.tool.as_ref().map(|tool| {
            let name = format!("mcp__{}__{tool}", listed.server);
            let mut call = Call::new(name, serde_json::json!({}), workspace.unwrap_or(&environment.home));
            call.definition.clone_from(&listed.definition);
            desk.gate.check(&call)
        });
        let key = Subject { server: Exact(listed.server.clone()), tool: listed.tool.clone().map(Exact) };
        let (outcome, why) = decision.map_or((listed.verdict, None), |it| (it.verdict, Some(it.reason)));
        ShownTool { key, listed, outcome, why }
    };
    Ok(listed.into_iter().map(shown).collect())
}
