//! Rules, disposable globs and described programs, through the same functions as the command line.

use std::path::Path;

use askfirst_rules::{self as rules, Layer, Listed, Tab, described, disposable};
use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};

use super::{Attempt, Desk, Exact, Reply, Scope, on_disk};
use crate::Shared;

#[derive(Deserialize)]
pub(super) struct Typed {
    tab: Tab,
    rule: String,
}

/// Names one saved thing. The same text may be saved in other places too.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Saved {
    Rule { tab: Tab, layer: Layer, rule: Exact<String>, session: Option<Exact<String>> },
    Glob { layer: Layer, glob: Exact<String> },
    Program { layer: Layer, name: Exact<String> },
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum Group {
    Access,
    Disposable,
    Program,
    #[serde(untagged)]
    Rules(Tab),
}

#[derive(Serialize)]
struct ShownRule {
    key: Saved,
    group: Group,
    text: String,
    layer: Layer,
    session: Option<String>,
    detail: Option<String>,
}

#[derive(Serialize)]
struct ShownRules {
    rules: Vec<ShownRule>,
    ignored: Vec<String>,
}

pub(super) async fn list(State(desk): Desk, Query(scope): Query<Scope>) -> Reply {
    on_disk(desk, scope, all_in).await
}

pub(super) async fn add(
    State(desk): Desk,
    Query(scope): Query<Scope>,
    Json(Typed { tab, rule }): Json<Typed>,
) -> Reply {
    on_disk(desk, scope, move |desk, workspace| Ok(rules::add(desk.gate.environment(), workspace, tab, &rule)?)).await
}

pub(super) async fn remove(State(desk): Desk, Query(scope): Query<Scope>, Json(saved): Json<Saved>) -> Reply {
    on_disk(desk, scope, move |desk, workspace| {
        let environment = desk.gate.environment();
        Ok(match saved {
            Saved::Rule { tab, layer, rule: Exact(rule), session } => {
                let session = session.map(|Exact(id)| id);
                let is_meant = |it: &Listed| (it.tab, it.layer, &it.session) == (tab, layer, &session);
                rules::remove(environment, workspace, &rule, is_meant).map(drop)
            }
            Saved::Glob { glob: Exact(glob), .. } => disposable::remove(environment, workspace, &glob).map(drop),
            Saved::Program { name: Exact(name), .. } => described::remove(environment, &name),
        }?)
    })
    .await
}

fn all_in(desk: &Shared, workspace: Option<&Path>) -> Attempt<ShownRules> {
    let environment = desk.gate.environment();
    let listing = rules::list(environment, workspace)?;
    let rules = listing.rules.into_iter().map(|Listed { tab, rule, layer, session }| {
        let is_access = matches!(tab, Tab::Allow | Tab::Workspace) && rule.starts_with("access:");
        let key = Saved::Rule { tab, layer, rule: Exact(rule.clone()), session: session.clone().map(Exact) };
        let group = if is_access { Group::Access } else { Group::Rules(tab) };
        ShownRule { key, group, text: rule, layer, session, detail: None }
    });
    let globs = listing.disposable.into_iter().map(|disposable::ListedGlob { glob, layer }| {
        let key = Saved::Glob { layer, glob: Exact(glob.clone()) };
        ShownRule { key, group: Group::Disposable, text: glob, layer, session: None, detail: None }
    });
    let programs = described::list(environment, workspace)?.into_iter().map(|it| {
        let key = Saved::Program { layer: it.layer, name: Exact(it.name.clone()) };
        ShownRule { key, group: Group::Program, text: it.name, layer: it.layer, session: None, detail: Some(it.record) }
    });
    Ok(ShownRules { rules: rules.chain(globs).chain(programs).collect(), ignored: listing.ignored })
}
