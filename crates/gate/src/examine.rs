//! From a call to a verdict: gathers the world and the rules, and hands them to the pure crates.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use askfirst_effects::{Analysis, BadCall, Roots, World, analyze};
use askfirst_policy::{Confinement, Decided, Grant, Policy, Sweep, decide};
use askfirst_sandbox::{Protection, Support};

use crate::disk::RealDisk;
use crate::{Call, Decision, Gate, Mode, Reach, Sandbox};
use askfirst_rules::{self as rules, InForce};
use askfirst_state::{Environment, files, is_unambiguous, resolved, workspace_of};

/// The user's, the project's and a gate's own settings together.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The folder in which changes count as repairable, if there is one.
    pub workspace: Option<PathBuf>,
    /// How much runs without asking.
    pub mode: Mode,
    /// Whether calls may use the network.
    pub reach: Reach,
}

/// A call taken apart, with all that its verdict depends on.
#[derive(Debug)]
pub(crate) struct Examined {
    pub(crate) analysis: Analysis,
    pub(crate) workspace: Option<PathBuf>,
    /// The other folders that are workspace.
    folders: Vec<String>,
    pub(crate) rules: InForce,
    pub(crate) confinement: Confinement,
    sweeps: Vec<Sweep>,
    environment: Arc<Environment>,
    tool: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Call(#[from] BadCall),
    #[error(transparent)]
    Rules(#[from] rules::Error),
    #[error("the working directory must be an absolute path in UTF-8, not {0:?}")]
    Directory(PathBuf),
    #[error("the working directory {0:?} has `..` after a link or a missing folder; name it without `..`")]
    Detour(PathBuf),
    #[error(
        "it would write the marker of the secret {0} in place of the value, which you have not seen. Edit only the \
         lines around it, refer to the variable, or copy the line with a command"
    )]
    Marker(String),
    #[error("the gate failed while judging this call")]
    Panic,
}

impl Gate {
    /// What would happen to `call`. It asks nobody and stores nothing, and any failure is a deny.
    pub fn check(&self, call: &Call) -> Decision {
        unfailing(|| Ok(self.examine(call)?.decide().decision)).unwrap_or_else(Decision::error)
    }

    /// What holds for calls in `directory`. An error says why all of them are denied.
    pub fn settings(&self, directory: &Path, session: Option<&str>) -> std::io::Result<Settings> {
        let (workspace, rules) = self.in_force(&resolved(directory), session).map_err(std::io::Error::other)?;
        Ok(Settings { workspace, mode: rules.mode, reach: rules.reach })
    }

    /// The rules and settings that hold for a session that is in `directory`, with this gate's own options applied.
    pub fn in_force(
        &self,
        directory: &Path,
        session: Option<&str>,
    ) -> Result<(Option<PathBuf>, InForce), rules::Error> {
        let session = session
            .map(|id| askfirst_state::session::read(&self.environment, id).map(|saved| (id, saved)))
            .transpose()?;
        let begun = || workspace_of(self.options.begun_in.as_deref().unwrap_or(directory), &self.environment.home);
        let (workspace, saved) = match session {
            Some((id, Some(saved))) => {
                self.unstored_sessions().remove(id);
                (saved.workspace.clone(), Some(saved))
            }
            Some((id, None)) => (self.unstored_sessions().entry(id.to_owned()).or_insert_with(begun).clone(), None),
            None => (begun(), None),
        };
        let mut rules = rules::load(&self.environment, workspace.as_deref(), saved.as_ref(), &self.options.rule_files)?;
        rules.mode = self.options.mode.unwrap_or(rules.mode).min(rules.loosest_mode);
        if self.options.reach == Reach::Local {
            rules.reach = Reach::Local;
        }
        Ok((workspace, rules))
    }

    pub(crate) fn examine(&self, call: &Call) -> Result<Examined, Failure> {
        if call.cwd.is_absolute() && !is_unambiguous(&call.cwd) {
            return Err(Failure::Detour(call.cwd.clone()));
        }
        let directory = resolved(&call.cwd);
        let cwd = directory
            .to_str()
            .filter(|_| call.cwd.is_absolute())
            .ok_or_else(|| Failure::Directory(call.cwd.clone()))?;
        let (workspace, rules) = self.in_force(&directory, call.session.as_deref())?;
        let folders = self.folders(workspace.as_deref(), &rules.added_folders);
        let roots = Roots { folders: &folders, ..roots(&self.environment.home, workspace.as_deref()) };
        let world = World {
            disk: &RealDisk { rules: &rules.rules, roots },
            programs: &rules.programs,
            variables: &self.environment.variables,
            cwd,
            home: roots.home,
            workspace: roots.workspace,
            folders: roots.folders,
            temp: self.environment.temp.as_deref().and_then(Path::to_str),
            own: &self.own,
            disposable: &rules.disposable,
        };
        let analysis = analyze(call, self.options.tools.get(&call.tool).copied(), world)?;
        let confinement = self.confinement(call, &rules);
        let mut examined = Examined {
            sweeps: Vec::new(),
            analysis,
            workspace,
            folders,
            rules,
            confinement,
            environment: Arc::clone(&self.environment),
            tool: call.tool.clone(),
        };
        examined.sweeps = self.sweeps(call, &examined.analysis, &examined.policy());
        self.marker_written_by(call, &examined).map_or(Ok(examined), |name| Err(Failure::Marker(name)))
    }

    /// The workspace of a call that is not examined, and what it is granted.
    pub(crate) fn unjudged(&self, call: &Call) -> (Option<PathBuf>, Grant) {
        let directory = resolved(&call.cwd);
        match self.in_force(&directory, call.session.as_deref()) {
            Ok((workspace, rules)) => {
                let grant = Grant::unjudged(&policy(&rules, &self.environment, workspace.as_deref()));
                (workspace, grant)
            }
            Err(_) => (workspace_of(&directory, &self.environment.home), Grant::default()),
        }
    }

    fn confinement(&self, call: &Call, rules: &InForce) -> Confinement {
        // Probing starts a process, so it is done only where a verdict can depend on it.
        let matters = rules.mode == Mode::SkipApprovals || rules.reach == Reach::Local;
        let is_enforced = || RELIED_ON.into_iter().all(|protection| Support::probe().enforces(protection));
        match self.options.sandbox.filter(|_| call.command().is_some()) {
            None => Confinement::NotOurs,
            Some(Sandbox::On) if matters && is_enforced() => Confinement::Offline,
            Some(_) => Confinement::Incomplete,
        }
    }
}

/// What a verdict means by "sandboxed with no network".
pub(crate) const RELIED_ON: [Protection; 4] =
    [Protection::Writes, Protection::ReadOnly, Protection::Hidden, Protection::Network];

impl Examined {
    pub(crate) fn policy(&self) -> Policy<'_> {
        let policy = policy(&self.rules, &self.environment, self.workspace.as_deref());
        Policy {
            confinement: self.confinement,
            sweeps: &self.sweeps,
            roots: Roots { folders: &self.folders, ..policy.roots },
            ..policy
        }
    }

    pub(crate) fn decide(&self) -> Decided {
        self.decide_under(&self.policy())
    }

    pub(crate) fn decide_under(&self, policy: &Policy<'_>) -> Decided {
        decide(&self.tool, &self.analysis, policy)
    }

    /// A digest of `call`, of all that it was found to do and of the scripts that it runs.
    pub(crate) fn fingerprint(&self, call: &Call) -> String {
        let (parts, mut seen) = (&self.analysis.parts, HashSet::new());
        let scripts = parts.iter().filter_map(|part| part.script.as_ref()).flat_map(|script| &script.chain);
        let scripts: Vec<_> = scripts.filter(|it| seen.insert(Arc::as_ptr(it))).map(|it| &it.text).collect();
        let effects: Vec<_> = parts.iter().map(|part| &part.effects).collect();
        // Every path in these is UTF-8, or the call would not have been examined.
        files::digest(&serde_json::to_vec(&(&call.tool, &call.args, &call.cwd, effects, scripts)).unwrap_or_default())
    }
}

fn policy<'a>(rules: &'a InForce, environment: &'a Environment, workspace: Option<&'a Path>) -> Policy<'a> {
    Policy {
        mode: rules.mode,
        reach: rules.reach,
        git_push: rules.git_push,
        confinement: Confinement::NotOurs,
        can_save: true,
        unsaved: &[],
        sweeps: &[],
        rules: &rules.rules,
        connectors: &rules.connectors,
        roots: roots(&environment.home, workspace),
        programs: &rules.programs,
        variables: &environment.variables,
    }
}

/// Both are known to be UTF-8 by now.
pub(crate) fn roots<'a>(home: &'a Path, workspace: Option<&'a Path>) -> Roots<'a> {
    Roots { home: home.to_str().unwrap_or_default(), workspace: workspace.and_then(Path::to_str), folders: &[] }
}

/// Turns a panic into a failure like any other.
pub(crate) fn unfailing<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Failure::Panic))
}
