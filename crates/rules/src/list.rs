//! The saved rules as a person sees them: in tabs, each with its layer.

use std::path::{Path, PathBuf};

use askfirst_policy::{Layer, SavedRule};
use serde::{Deserialize, Serialize};

use super::disposable::{self, ListedGlob};
use super::{Error, load, portable, session, store};
use askfirst_policy::{Mode, Verdict};
use askfirst_state::Environment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    /// With the rules of live sessions.
    Allow,
    Ask,
    Deny,
    /// Allow rules for this workspace only.
    Workspace,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Listed {
    pub tab: Tab,
    pub rule: String,
    pub layer: Layer,
    /// The id of the session that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    /// The user's mode, or a stricter one that the project or an administrator sets.
    pub mode: Mode,
    pub workspace: Option<PathBuf>,
    pub rules: Vec<Listed>,
    pub disposable: Vec<ListedGlob>,
    /// What files say that has no effect, since it would loosen.
    pub ignored: Vec<String>,
}

/// The rules that hold in `workspace`, and those of every live session.
pub fn list(environment: &Environment, workspace: Option<&Path>) -> Result<Listing, Error> {
    let in_force = load(environment, workspace, None, &[])?;
    let listed = |SavedRule { verdict, rule, layer }: &SavedRule| {
        let tab = match verdict {
            Verdict::Allow if *layer == Layer::Workspace => Tab::Workspace,
            Verdict::Allow => Tab::Allow,
            Verdict::Ask => Tab::Ask,
            Verdict::Deny => Tab::Deny,
        };
        Listed { tab, rule: portable::text(rule, &environment.home), layer: *layer, session: None }
    };
    let mut rules: Vec<_> = in_force.rules.iter().map(listed).collect();
    for session in session::live(environment) {
        let listed = |rule| Listed { tab: Tab::Allow, rule, layer: Layer::Session, session: Some(session.id.clone()) };
        rules.extend(session.allow.iter().cloned().map(listed));
    }
    rules.sort_by_key(|it| (it.tab, it.layer));
    let mode = in_force.mode.min(in_force.loosest_mode);
    let disposable = disposable::list(environment, workspace)?;
    Ok(Listing { mode, workspace: workspace.map(Path::to_owned), rules, disposable, ignored: in_force.ignored })
}

/// The folders that have a table of their own in the user's file.
pub fn workspaces(environment: &Environment) -> Vec<PathBuf> {
    store::read_user(environment).into_iter().flat_map(|file| file.workspaces).map(|it| it.folder).collect()
}
