//! A permit, read for what the sandbox needs to know.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use askfirst_effects::{Access, Act, Effect, Extent, Part, Place, Subject, Target};

use super::repository::Repository;
use crate::{Level, Permit};
use askfirst_state::resolved;

pub(super) struct Job<'p> {
    pub(super) cwd: PathBuf,
    pub(super) home: &'p Path,
    pub(super) state: &'p Path,
    pub(super) workspace: Option<&'p Path>,
    pub(super) repository: Option<Repository>,
    /// The state folder, the binary and rule files.
    pub(super) own: &'p [String],
    pub(super) parts: &'p [Part],
    /// The effects that the verdict covered. Most lines of a script are never judged, and so earn no access.
    pub(super) approved: Vec<(&'p Part, &'p Effect)>,
}

impl<'p> Job<'p> {
    pub(super) fn of(permit: &'p Permit) -> Job<'p> {
        let destructive = permit.decision.parts.iter().filter(|part| part.level == Level::Destructive);
        let judged: HashSet<_> = destructive.map(|part| (part.text.clone(), part.span.clone())).collect();
        let was_judged =
            |part: &&Part| part.script.is_none() || judged.contains(&(part.subject.to_string(), part.span.clone()));
        let parts = permit.examined.analysis.parts.as_slice();
        let effects = parts.iter().filter(was_judged).flat_map(|part| part.effects.iter().map(move |it| (part, it)));
        let workspace = permit.examined.workspace.as_deref();
        Job {
            cwd: resolved(&permit.call.cwd),
            home: &permit.gate.environment.home,
            state: &permit.gate.environment.state,
            workspace,
            repository: workspace.and_then(Repository::of),
            own: &permit.gate.own,
            parts,
            approved: effects.filter(|(part, effect)| part.script.is_none() || counts_in_script(effect)).collect(),
        }
    }

    pub(super) fn approved_effects(&self) -> impl Iterator<Item = &'p Effect> {
        self.approved.iter().map(|(_, effect)| *effect)
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = (Access, &'p Target)> {
        self.approved_effects().filter_map(|effect| match effect {
            Effect::File { access, target } if access.changes() => Some((*access, target)),
            _ => None,
        })
    }

    /// Whether any of `acts` was approved.
    pub(super) fn does(&self, acts: &[Act]) -> bool {
        self.approved_effects().any(|effect| matches!(effect, Effect::Act(act) if acts.contains(act)))
    }

    pub(super) fn administers(&self) -> bool {
        self.does(&[Act::ChangeSystem, Act::ControlService, Act::InstallGlobally])
    }

    pub(super) fn runs_code(&self) -> bool {
        self.parts.iter().any(runs_code)
    }

    /// The paths in a list such as `~/.npm $CARGO_HOME/git /tmp`, less those whose variable is not set.
    pub(super) fn paths(&self, list: &'static str) -> impl Iterator<Item = PathBuf> {
        list.split_whitespace().filter_map(|path| {
            let (first, rest) = path.split_once('/').unwrap_or((path, ""));
            let base = match first.strip_prefix('$') {
                Some(name @ "CARGO_HOME") => path_from(name).unwrap_or_else(|| self.home.join(".cargo")),
                Some(name @ "GOPATH") => path_from(name).unwrap_or_else(|| self.home.join("go")),
                Some(name @ "XDG_CACHE_HOME") => path_from(name).unwrap_or_else(|| self.home.join(".cache")),
                Some(name) => path_from(name)?,
                None if first == "~" => self.home.to_owned(),
                None => "/".into(),
            };
            Some(if rest.is_empty() { base } else { base.join(rest) })
        })
    }
}

/// The path that a variable begins with. A colon ends it in a list of paths, and a comma in `TMUX`.
fn path_from(variable: &str) -> Option<PathBuf> {
    let value = std::env::var(variable).ok()?;
    value.split([':', ',']).next().map(PathBuf::from).filter(|path| path.is_absolute())
}

/// In a script, only what is escalated or worse is put to anyone, and never what is merely unknown.
fn counts_in_script(effect: &Effect) -> bool {
    match effect {
        Effect::File { target, .. } | Effect::Discard { directory: target, .. } if target.extent == Extent::Unknown => {
            false
        }
        Effect::File { access, target } => {
            let sweeps = matches!(access, Access::RemoveTree | Access::SetModeTree)
                || *access == Access::Remove && target.extent == Extent::Many;
            sweeps || access.changes() && target.place >= Place::RunsLater
        }
        Effect::Act(act) => {
            !matches!(act, Act::RunUnnamed | Act::ChangeSystem | Act::ControlService | Act::InstallGlobally)
        }
        effect => !matches!(effect, Effect::Unparsed(_)),
    }
}

/// Whether `part` may run code that the gate has not read.
pub(super) fn runs_code(part: &Part) -> bool {
    use Act::*;
    let is_open_ended = |effect: &Effect| match effect {
        Effect::Act(act) => {
            matches!(act, Build | InstallLocally | InstallGlobally | RunUnknown)
                || matches!(act, MaybeRefused | OpenShell | RunUnguardedAgent | RunUnnamed | RunUnseenCode)
        }
        effect => matches!(effect, Effect::Unparsed(_)),
    };
    matches!(&part.subject, Subject::Command(command) if command.steered || command.local)
        || part.effects.iter().any(is_open_ended)
}

/// The program that `part` runs, unless it may be a look-alike or be steered into running another.
pub(super) fn program(part: &Part) -> Option<&str> {
    let Subject::Command(command) = &part.subject else { return None };
    let name = command.words.first().filter(|_| !command.steered)?.as_arg();
    if command.local { name.literal().filter(|name| name.contains('/')) } else { name.file_name().literal() }
}

pub(super) fn subcommand(part: &Part) -> Option<&str> {
    let Subject::Command(command) = &part.subject else { return None };
    command.usual_spelling.as_ref().unwrap_or(&command.words).get(1)?.as_arg().literal()
}
