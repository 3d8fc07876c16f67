//! The user's rulings on MCP tools.

use askfirst_effects::{Connector, Shape};
pub use askfirst_policy::is_same_name;
use askfirst_policy::{ConnectorRuling, Ruling, freeing_ruling, is_like_the_nineteen};
use serde::{Deserialize, Serialize};

use super::Error;
use super::catalog::{self, Server};
use super::file::ALL_TOOLS;
use super::store;
use super::trial::Trial;
use askfirst_effects::{Level, ToolDefinition};
use askfirst_policy::Verdict;
use askfirst_state::Environment;
use askfirst_state::Lock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    Block,
    Ask,
    /// For a whole server, every tool that only reads and that has no stricter ruling of its own.
    Trust,
    /// For a whole server, every such tool that neither has a write-shaped name nor runs code.
    Allow,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Listed {
    pub server: String,
    /// `None` for a ruling on the whole server.
    pub tool: Option<String>,
    pub level: Option<Level>,
    /// What happens to a call under the rulings. Ask and deny rules still apply.
    pub verdict: Verdict,
    /// `None` where the user never ruled.
    pub ruling: Option<Choice>,
    /// Why the trust no longer holds.
    pub changed: Option<String>,
    /// As the proxy last saw it.
    #[serde(skip)]
    pub definition: Option<ToolDefinition>,
}

/// Every tool that the proxy has seen or the user has ruled on, by server and name.
pub fn list(environment: &Environment) -> Result<Vec<Listed>, Error> {
    list_with(environment, [])
}

/// As [`list`], with tools that are known from elsewhere, each as its server and its name.
pub fn list_with<'a>(
    environment: &Environment,
    also: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<Vec<Listed>, Error> {
    let (rulings, servers) = (store::read_user(environment)?.connectors, catalog::all(environment)?);
    let seen = |name: &str| servers.iter().find(|server| is_same_name(&server.name, name));
    let mut trial = Trial::new(environment);
    trial.connectors = &rulings;
    let of_tool = |server: &str, tool: &str| {
        let mut call = trial.call(&format!("mcp__{server}__{tool}"), serde_json::json!({}));
        call.definition = definition_of(seen(server), tool).cloned();
        let (decision, ruling) = (trial.judge(&call), ruling_on(&rulings, server, tool));
        Listed {
            server: server.to_owned(),
            tool: Some(tool.to_owned()),
            level: Some(decision.level),
            verdict: decision.verdict,
            ruling: ruling.map(Choice::of),
            changed: seen(server).zip(ruling).and_then(|(server, ruling)| server.what_changed(tool, ruling)),
            definition: call.definition,
        }
    };
    let mut listed: Vec<_> =
        servers.iter().flat_map(|it| it.tools.keys().map(|tool| of_tool(&it.name, tool))).collect();
    for ConnectorRuling { server, tool, ruling } in &rulings {
        match tool {
            Some(tool) if definition_of(seen(server), tool).is_some() => {}
            Some(tool) => listed.push(of_tool(server, tool)),
            None => {
                let choice = Choice::of(ruling);
                let (server, verdict) = (server.clone(), choice.verdict());
                let (tool, level, changed, definition) = Default::default();
                listed.push(Listed { server, tool, level, verdict, ruling: Some(choice), changed, definition });
            }
        }
    }
    for (server, tool) in also {
        let known = listed.iter().filter(|it| is_same_name(&it.server, server));
        if !known.clone().flat_map(|it| &it.tool).any(|name| is_same_name(name, tool)) {
            // Hosts spell one server's name in several ways.
            listed.push(of_tool(known.map(|it| it.server.as_str()).next().unwrap_or(server), tool));
        }
    }
    listed.sort_by(|one, other| (&one.server, &one.tool).cmp(&(&other.server, &other.tool)));
    Ok(listed)
}

/// Rules on one tool, or on all of a server's, and gives the rulings that were stored.
pub fn set(
    environment: &Environment,
    server: &str,
    tool: Option<&str>,
    choice: Choice,
) -> Result<Vec<ConnectorRuling>, Error> {
    let tool = tool.filter(|tool| *tool != ALL_TOOLS);
    require_names(server, tool)?;
    store::edit(environment, |document, lock| {
        let held = store::read_user(environment)?.connectors;
        let rulings = match choice {
            Choice::Block | Choice::Ask => vec![ruled(server, tool, choice.ruling(None))],
            Choice::Trust | Choice::Allow => free(environment, server, tool, choice, &held, lock)?,
        };
        // A tool's own ruling comes first, so a looser one would outlive this.
        let is_looser = |it: &&ConnectorRuling| tool.is_none() && Choice::of(&it.ruling).verdict() < choice.verdict();
        on_server(&held, server).filter(is_looser).try_for_each(|it| document.remove_ruling(it))?;
        rulings.iter().try_for_each(|it| document.set_ruling(it).map(drop))?;
        Ok(rulings)
    })
}

/// Drops the ruling on one tool, or all rulings on a server, and gives how many there were.
pub fn forget(environment: &Environment, server: &str, tool: Option<&str>) -> Result<usize, Error> {
    store::edit(environment, |document, _| {
        let held = store::read_user(environment)?.connectors;
        let is_meant =
            |it: &&ConnectorRuling| tool.is_none_or(|tool| is_same_name(it.tool.as_deref().unwrap_or(ALL_TOOLS), tool));
        on_server(&held, server)
            .filter(is_meant)
            .try_fold(0, |count, it| document.remove_ruling(it).map(|()| count + 1))
    })
}

/// Trusts or allows, pinned to the definitions that the proxy has seen.
fn free(
    environment: &Environment,
    server: &str,
    tool: Option<&str>,
    choice: Choice,
    held: &[ConnectorRuling],
    lock: &Lock,
) -> Result<Vec<ConnectorRuling>, Error> {
    let seen = catalog::read(environment, server)?;
    if let Some(tool) = tool.filter(|tool| !choice.covers(seen.as_ref(), tool, true)) {
        return Err(Error(if Choice::Allow.covers(seen.as_ref(), tool, true) {
            format!(
                "`{tool}` cannot be trusted: its name or its annotations do not say that it only reads. \
                 `askfirst connectors ask` lets it ask each time, and `askfirst connectors allow` lets it run"
            )
        } else {
            format!(
                "`{tool}` runs code or is one of the nineteen, so no ruling frees it. `askfirst connectors ask` lets \
                 it ask each time"
            )
        }));
    }
    let Some(mut seen) = seen else { return Ok(vec![ruled(server, tool, choice.ruling(None))]) };
    let is_free =
        |tool: &str| own_ruling(held, server, tool).is_none_or(|it| Choice::of(it).verdict() == Verdict::Allow);
    let tools: Vec<String> = match tool {
        Some(tool) => vec![tool.to_owned()],
        None => seen.tools.keys().filter(|it| choice.covers(Some(&seen), it, false) && is_free(it)).cloned().collect(),
    };
    let rulings = tools.iter().map(|tool| ruled(server, Some(tool), choice.ruling(seen.pin(tool)))).collect();
    seen.save(environment, lock)?;
    Ok(rulings)
}

/// Pins those of `tools` that were trusted by name. Trust in a whole server reaches only its first listing.
pub(super) fn pin_at_first_sight<'t>(
    environment: &Environment,
    seen: &mut Server,
    tools: &[&'t str],
    is_first_listing: bool,
    lock: &Lock,
) -> Result<(), Error> {
    let (held, server) = (store::read_user(environment)?.connectors, seen.name.clone());
    let ruling =
        |tool| if is_first_listing { ruling_on(&held, &server, tool) } else { own_ruling(&held, &server, tool) };
    let unpinned = |tool: &'t str| {
        let ruling = ruling(tool).filter(|it| matches!(it, Ruling::Trust(None) | Ruling::Allow(None)))?;
        let (choice, is_named) = (Choice::of(ruling), own_ruling(&held, &server, tool).is_some());
        // Whoever trusted a whole server by name did so without seeing what it claims of itself.
        let is_known = choice == Choice::Allow || connector(Some(seen), tool)?.level == Level::Read;
        (is_known && choice.covers(Some(seen), tool, is_named)).then_some((tool, choice))
    };
    let unpinned: Vec<_> = tools.iter().copied().filter_map(unpinned).collect();
    if unpinned.is_empty() {
        return Ok(());
    }
    let mut document = store::open(environment)?;
    for (tool, choice) in unpinned {
        document.set_ruling(&ruled(&server, Some(tool), choice.ruling(seen.pin(tool))))?;
    }
    store::write(environment, &document.text(), lock)
}

impl Choice {
    pub(super) fn of(ruling: &Ruling) -> Choice {
        match ruling {
            Ruling::Block => Choice::Block,
            Ruling::Ask => Choice::Ask,
            Ruling::Trust(_) => Choice::Trust,
            Ruling::Allow(_) => Choice::Allow,
        }
    }

    fn ruling(self, pin: Option<String>) -> Ruling {
        match self {
            Choice::Block => Ruling::Block,
            Choice::Ask => Ruling::Ask,
            Choice::Trust => Ruling::Trust(pin),
            Choice::Allow => Ruling::Allow(pin),
        }
    }

    /// Whether it can hold for `tool`, which the user named or which is one of all the server's.
    fn covers(self, server: Option<&Server>, tool: &str, is_named: bool) -> bool {
        connector(server, tool).is_some_and(|it| match self {
            Choice::Block | Choice::Ask => true,
            Choice::Trust => freeing_ruling(&it) == Some("trust"),
            Choice::Allow => !is_like_the_nineteen(&it) && (is_named || it.shape != Shape::Write),
        })
    }

    pub(super) fn verdict(self) -> Verdict {
        match self {
            Choice::Block => Verdict::Deny,
            Choice::Ask => Verdict::Ask,
            Choice::Trust | Choice::Allow => Verdict::Allow,
        }
    }
}

impl std::fmt::Display for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

fn require_names(server: &str, tool: Option<&str>) -> Result<(), Error> {
    let is_name = |name: &str| !name.trim().is_empty() && !name.contains(|c: char| c == '*' || c.is_control());
    if is_name(server) && !server.contains("__") && tool.is_none_or(|it| is_name(it) && !it.starts_with("mcp__")) {
        return Ok(());
    }
    Err(Error(
        "give the server and the tool as two names with no wildcard: `github get_issue` for mcp__github__get_issue"
            .into(),
    ))
}

fn connector(server: Option<&Server>, tool: &str) -> Option<Connector> {
    Connector::named(&format!("mcp__server__{tool}"), definition_of(server, tool))
}

fn definition_of<'a>(server: Option<&'a Server>, tool: &str) -> Option<&'a ToolDefinition> {
    Some(&server?.find(tool)?.1.definition)
}

fn ruled(server: &str, tool: Option<&str>, ruling: Ruling) -> ConnectorRuling {
    ConnectorRuling { server: server.to_owned(), tool: tool.map(str::to_owned), ruling }
}

fn on_server<'a>(rulings: &'a [ConnectorRuling], server: &str) -> impl Iterator<Item = &'a ConnectorRuling> {
    rulings.iter().filter(move |it| is_same_name(&it.server, server))
}

fn own_ruling<'a>(rulings: &'a [ConnectorRuling], server: &str, tool: &str) -> Option<&'a Ruling> {
    let is_on_tool = |it: &&ConnectorRuling| it.tool.as_ref().is_some_and(|name| is_same_name(name, tool));
    on_server(rulings, server).find(is_on_tool).map(|it| &it.ruling)
}

/// The tool's own ruling, or else its server's.
pub(super) fn ruling_on<'a>(rulings: &'a [ConnectorRuling], server: &str, tool: &str) -> Option<&'a Ruling> {
    let of_server = || on_server(rulings, server).find(|it| it.tool.is_none()).map(|it| &it.ruling);
    own_ruling(rulings, server, tool).or_else(of_server)
}
