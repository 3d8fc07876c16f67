//! Adds, removes, exports and resets the user's rules.

use std::path::{Path, PathBuf};

use askfirst_policy::Layer;
use serde::Serialize;

use super::document::Document;
use super::vet::{self, Vetted};
use super::{Error, Listed, PROJECT_FILE, Tab, copy, list, load, portable, store};
use askfirst_policy::{Mode, Verdict};
use askfirst_state::Environment;
use askfirst_state::Lock;
use askfirst_state::session::{self, Session};

#[derive(Debug, Clone, Serialize)]
pub struct Added {
    /// As it is stored, which may differ from how it was typed.
    pub rule: String,
    pub is_new: bool,
    pub warnings: Vec<String>,
}

impl Tab {
    pub(super) fn verdict(self) -> Verdict {
        match self {
            Tab::Allow | Tab::Workspace => Verdict::Allow,
            Tab::Ask => Verdict::Ask,
            Tab::Deny => Verdict::Deny,
        }
    }
}

/// Saves a rule that the user typed while in `workspace`. An allow rule that could never take effect is an error.
pub fn add(environment: &Environment, workspace: Option<&Path>, tab: Tab, rule: &str) -> Result<Added, Error> {
    if tab == Tab::Workspace && workspace.is_none() {
        return Err(Error("there is no workspace here; change to the project's folder first".into()));
    }
    let Vetted { rule, warnings } = vet_beside_others(environment, workspace, tab.verdict(), rule)?;
    let section = workspace.filter(|_| tab == Tab::Workspace);
    let added = store::edit(environment, |document, _| document.add_rules(tab.verdict(), section, &[&rule]))?;
    Ok(Added { rule, is_new: added.contains(&true), warnings })
}

/// Allows a rule in the session `id`, or in the one last active in `workspace`, and gives that session.
pub fn add_to_session(
    environment: &Environment,
    workspace: Option<&Path>,
    id: Option<&str>,
    rule: &str,
) -> Result<(Added, Session), Error> {
    let Vetted { rule, mut warnings } = vet_beside_others(environment, workspace, Verdict::Allow, rule)?;
    let lock = Lock::take(environment)?;
    let session = match id.map(|id| session::read(environment, id)).transpose()?.flatten() {
        Some(session) => session,
        None => match (id, workspace) {
            (None, _) => last_active(environment, workspace)?,
            (Some(id), Some(folder)) => {
                warnings.push(format!("this session has made no call yet; its workspace is now {}", folder.display()));
                Session::new(environment, id, workspace, "approvals")
            }
            (Some(id), None) => return Err(Error(format!("the session `{id}` has made no call"))),
        },
    };
    let mut session = session.woken();
    let is_new = session.add(rule.clone());
    session.save(&lock)?;
    Ok((Added { rule, is_new, warnings }, session))
}

/// The MCP proxy's sessions are passed over, since no allow rule covers a connector tool.
fn last_active(environment: &Environment, workspace: Option<&Path>) -> Result<Session, Error> {
    let fits = |session: &Session| session.workspace.as_deref() == workspace && !session.surface.starts_with("mcp");
    session::live(environment).into_iter().find(fits).ok_or_else(|| {
        let remedy = "Name one with --session ID (`askfirst log` shows ids), or use `approvals allow --workspace`";
        Error(format!("no session is running in this workspace, so nothing was saved. {remedy}"))
    })
}

fn vet_beside_others(
    environment: &Environment,
    workspace: Option<&Path>,
    verdict: Verdict,
    rule: &str,
) -> Result<Vetted, Error> {
    let mut vetted = vet::vet(environment, verdict, rule)?;
    // A project's broken file is no reason to refuse a change to the user's own.
    if let (Verdict::Allow, Ok(in_force)) = (verdict, load(environment, workspace, None, &[])) {
        vetted.warnings.extend(vet::overruled(environment, &vetted.rule, &in_force.rules));
    }
    Ok(vetted)
}

/// Removes `rule` wherever [`list`] shows it and `is_meant` agrees, and gives what was removed.
pub fn remove(
    environment: &Environment,
    workspace: Option<&Path>,
    rule: &str,
    is_meant: impl Fn(&Listed) -> bool,
) -> Result<Vec<Listed>, Error> {
    let rule = portable::text(&portable::parse(rule, &environment.home)?, &environment.home);
    let found = list(environment, workspace)?.rules.into_iter().filter(|it| it.rule == rule && is_meant(it));
    let (fixed, own): (Vec<_>, Vec<_>) = found.partition(|it| matches!(it.layer, Layer::Managed | Layer::Project));
    if own.is_empty() {
        return Err(Error(match fixed.first().map(|it| it.layer) {
            None => format!("`{rule}` is not saved there; `askfirst approvals list` shows what is"),
            Some(Layer::Project) => format!("`{rule}` is the project's rule; edit {PROJECT_FILE} to remove it"),
            Some(_) => format!("`{rule}` is an administrator's rule, in {}", environment.managed.display()),
        }));
    }
    store::edit(environment, |document, lock| {
        for listed in own.iter().filter(|it| it.session.is_none()) {
            let section = workspace.filter(|_| listed.layer == Layer::Workspace);
            document.remove_rules(listed.tab.verdict(), section, |held| held == rule);
        }
        let holds_it = |session: &Session| own.iter().any(|it| it.session.as_ref() == Some(&session.id));
        session::live(environment).into_iter().filter(holds_it).try_for_each(|mut session| {
            session.allow.retain(|held| *held != rule);
            Ok(session.save(lock)?)
        })
    })?;
    Ok(own)
}

/// Sets the user's mode. A project's or an administrator's stricter mode still holds.
pub fn set_mode(environment: &Environment, mode: Mode) -> Result<(), Error> {
    store::edit(environment, |document, _| document.set(&[], "mode", mode.name()).map(drop))
}

/// The user's rules and settings as a file that another machine can import.
pub fn export(environment: &Environment) -> Result<String, Error> {
    let mut document = Document::blank(&environment.home)?;
    copy::copy(store::read_user(environment)?, &mut document, &environment.home)?;
    Ok(document.text())
}

/// Drops all of the user's rules and settings, and those of sessions. Gives the path of the backup, if there was a file.
pub fn reset(environment: &Environment) -> Result<Option<PathBuf>, Error> {
    let lock = Lock::take(environment)?;
    let backup = store::back_up(environment, &lock)?;
    store::write(environment, &Document::blank(&environment.home)?.text(), &lock)?;
    for mut session in session::live(environment) {
        session.allow.clear();
        session.save(&lock)?;
    }
    Ok(backup)
}

/// Stores allow rules for `workspace`, or for the user where there is none.
pub fn allow(environment: &Environment, workspace: Option<&Path>, rules: &[String]) -> Result<(), Error> {
    let rules = as_stored(environment, rules)?;
    store::edit(environment, |document, _| document.add_rules(Verdict::Allow, workspace, &rules).map(drop))
}

/// Stores allow rules until the session `id` ends.
pub fn allow_in_session(environment: &Environment, id: &str, rules: &[String]) -> Result<(), Error> {
    Ok(session::allow(environment, id, &as_stored(environment, rules)?)?)
}

fn as_stored(environment: &Environment, rules: &[String]) -> Result<Vec<String>, Error> {
    rules.iter().map(|rule| Ok(portable::text(&rule.parse()?, &environment.home))).collect()
}
