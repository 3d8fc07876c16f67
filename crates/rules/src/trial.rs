//! Puts made-up calls through the real policy, so that nothing here keeps a second copy of what it decides.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use askfirst_effects::{Disk, FileKind, Roots, World, analyze};
use askfirst_policy::{Confinement, ConnectorRuling, GitPush, Policy, SavedRule, decide};
use askfirst_programs::{BUILT_IN, Programs};

use askfirst_effects::Call;
use askfirst_policy::{Decision, Mode, Reach};
use askfirst_state::Environment;

/// An empty workspace in `cautious` mode, where only a grant lets a change through.
pub(super) struct Trial<'a> {
    environment: &'a Environment,
    workspace: PathBuf,
    pub(super) rules: &'a [SavedRule],
    pub(super) connectors: &'a [ConnectorRuling],
    pub(super) programs: &'a Programs,
    pub(super) git_push: GitPush,
}

impl<'a> Trial<'a> {
    pub(super) fn new(environment: &'a Environment) -> Self {
        Trial {
            environment,
            workspace: environment.home.join("project"),
            rules: &[],
            connectors: &[],
            programs: &BUILT_IN,
            git_push: GitPush::Refuse,
        }
    }

    fn roots(&self) -> Roots<'_> {
        Roots {
            home: self.environment.home.to_str().unwrap_or_default(),
            workspace: self.workspace.to_str(),
            folders: &[],
        }
    }

    pub(super) fn call(&self, tool: &str, args: serde_json::Value) -> Call {
        Call::new(tool, args, &self.workspace)
    }

    pub(super) fn judge(&self, call: &Call) -> Decision {
        let roots @ Roots { home, workspace, folders } = self.roots();
        let own = [self.environment.state.to_string_lossy().into_owned()];
        let cwd = workspace.unwrap_or_default();
        let world = World {
            programs: self.programs,
            variables: &self.environment.variables,
            disk: &OnlyFolders(&self.workspace),
            cwd,
            home,
            workspace,
            folders,
            temp: None,
            own: &own,
            disposable: &[],
        };
        let policy = Policy {
            mode: Mode::Cautious,
            reach: Reach::Network,
            git_push: self.git_push,
            confinement: Confinement::NotOurs,
            can_save: true,
            unsaved: &[],
            sweeps: &[],
            rules: self.rules,
            connectors: self.connectors,
            roots,
            programs: self.programs,
            variables: &self.environment.variables,
        };
        analyze(call, None, world)
            .map_or_else(Decision::error, |analysis| decide(&call.tool, &analysis, &policy).decision)
    }
}

/// A disk that holds this folder and those above it. A rule outlives whatever a script says today.
struct OnlyFolders<'a>(&'a Path);

impl Disk for OnlyFolders<'_> {
    fn entry(&self, path: &Path) -> Option<FileKind> {
        self.0.starts_with(path).then_some(FileKind::Folder)
    }

    fn list(&self, _: &Path, _: usize) -> Vec<OsString> {
        Vec::new()
    }

    fn read(&self, _: &Path, _: usize) -> Option<Vec<u8>> {
        None
    }
}
