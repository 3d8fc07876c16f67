//! Everything on the user's side of a decision.

use askfirst_effects::{Connector, Level, Registry, Roots, Shape, Variables};
use serde::{Deserialize, Serialize};

use crate::{Mode, Rule, Verdict, is_like_the_nineteen};

#[derive(Debug, Clone, Copy)]
pub struct Policy<'a> {
    pub mode: Mode,
    pub reach: Reach,
    pub git_push: GitPush,
    pub confinement: Confinement,
    /// False once saving has failed, after which no removal can be repaired.
    pub can_save: bool,
    /// Of the files that the call overwrites, those that could not be saved.
    pub unsaved: &'a [std::path::PathBuf],
    pub sweeps: &'a [Sweep],
    /// From every layer, in any order.
    pub rules: &'a [SavedRule],
    pub connectors: &'a [ConnectorRuling],
    pub roots: Roots<'a>,
    pub programs: &'a dyn Registry,
    pub variables: &'a Variables,
}

/// A part would show a denied file among others, without naming it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sweep {
    /// Its place among the call's parts.
    pub part: usize,
    pub rule: Rule,
    /// The sandbox will keep the file from it.
    pub is_hidden: bool,
}

impl<'a> Policy<'a> {
    /// The `read:` deny rules, each with its glob.
    pub fn denied_reads(&self) -> impl Iterator<Item = (&'a Rule, &'a askfirst_effects::PathGlob)> + use<'a> {
        self.rules.iter().filter(|saved| saved.verdict == Verdict::Deny).filter_map(|saved| match &saved.rule {
            Rule::Read { glob, .. } => Some((&saved.rule, glob)),
            _ => None,
        })
    }
}

/// Whether calls may use the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reach {
    /// Nothing leaves this machine.
    Local,
    /// The network may be used. Code that can see a secret reaches only hosts that the user knows of.
    #[default]
    Network,
    /// Any code reaches any host that no rule denies.
    Open,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GitPush {
    #[default]
    Refuse,
    Ask,
    /// No setting: the user is about to run a held call, which may publish in any way but by plain force.
    #[serde(skip)]
    ByUser,
}

/// What will bound the call if it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Confinement {
    /// Someone else runs it, as with a hook, or nobody does, as with `check`.
    #[default]
    NotOurs,
    /// We run it, and cannot both confine it and cut it off from the network.
    Incomplete,
    /// We run it, and can.
    Offline,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SavedRule {
    pub verdict: Verdict,
    pub rule: Rule,
    pub layer: Layer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Managed,
    User,
    /// In the user's file, for one directory.
    Workspace,
    Project,
    Session,
    /// A file named with `--rules`.
    Run,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConnectorRuling {
    pub server: String,
    /// `None` for all of the server's tools.
    pub tool: Option<String>,
    pub ruling: Ruling,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling {
    Block,
    Ask,
    /// With the fingerprint of the definition that was trusted, if the proxy had seen one.
    Trust(Option<String>),
    /// As `Trust`, for a tool that may change things.
    Allow(Option<String>),
}

/// Where a connector tool stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ConnectorStanding {
    Blocked,
    BlockedByName,
    Changed,
    NeedsApproval,
    Allowed,
    Trusted,
}

impl Policy<'_> {
    /// A ruling on the tool comes before one on its server, and of two alike the stricter holds.
    pub(crate) fn standing(&self, connector: &Connector) -> ConnectorStanding {
        let on_server = || self.connectors.iter().filter(|it| is_same_name(&it.server, &connector.server));
        let on_tool = on_server().filter(|it| it.tool.as_ref().is_some_and(|tool| is_same_name(tool, &connector.tool)));
        let standing = |ruled: &ConnectorRuling| match &ruled.ruling {
            Ruling::Block => ConnectorStanding::Blocked,
            Ruling::Trust(_) if connector.shape == Shape::Write => ConnectorStanding::BlockedByName,
            Ruling::Allow(_) if connector.shape == Shape::Write && ruled.tool.is_none() => {
                ConnectorStanding::BlockedByName
            }
            Ruling::Trust(pinned) | Ruling::Allow(pinned)
                if connector.fingerprint.is_some() && *pinned != connector.fingerprint =>
            {
                ConnectorStanding::Changed
            }
            Ruling::Trust(_) if connector.level == Level::Read => ConnectorStanding::Trusted,
            _ if is_like_the_nineteen(connector) => ConnectorStanding::NeedsApproval,
            // A hook sees no definition. The pin stands for the one that claimed to read.
            Ruling::Trust(Some(_)) if connector.claims_to_read || connector.fingerprint.is_none() => {
                ConnectorStanding::Trusted
            }
            Ruling::Allow(_) => ConnectorStanding::Allowed,
            Ruling::Trust(_) | Ruling::Ask => ConnectorStanding::NeedsApproval,
        };
        let unruled = if connector.shape == Shape::Write {
            ConnectorStanding::BlockedByName
        } else {
            ConnectorStanding::NeedsApproval
        };
        let of_server = || on_server().filter(|it| it.tool.is_none()).map(standing).min();
        on_tool.map(standing).min().or_else(of_server).unwrap_or(unruled)
    }
}

/// Hosts rewrite the punctuation in MCP names, each in its own way.
pub fn plain_name(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| if byte.is_ascii_punctuation() || byte == b' ' { b'_' } else { byte.to_ascii_lowercase() })
}

pub fn is_same_name(one: &str, other: &str) -> bool {
    plain_name(one).eq(plain_name(other))
}

/// The ruling under which `connector` runs unasked, as the verb of `askfirst connectors`. `None` if there is none.
pub fn freeing_ruling(connector: &Connector) -> Option<&'static str> {
    match connector {
        Connector { level: Level::Read, .. } => Some("trust"),
        _ if is_like_the_nineteen(connector) => None,
        Connector { claims_to_read: true, .. } => Some("trust"),
        _ => Some("allow"),
    }
}
