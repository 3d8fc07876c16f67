//! Where a pass is carried out: its folders as they lie on the disk now.

use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Moves, Registry};
use askfirst_policy::Grant;
use askfirst_programs::BUILT_IN;
use askfirst_state::{Environment, Pass, Repository, resolved};

use crate::Gate;

pub(super) struct Site<'a> {
    pub(super) grant: &'a Grant,
    pub(super) environment: &'a Environment,
    pub(super) moves: Moves<'a>,
    pub(super) cwd: PathBuf,
    pub(super) workspace: Option<&'a Path>,
    pub(super) repository: Option<Repository>,
    /// The state folder, the binary and rule files.
    pub(super) own: &'a [String],
}

impl<'a> Site<'a> {
    pub(super) fn of(gate: &'a Gate, pass: &'a Pass) -> Site<'a> {
        let workspace = pass.workspace.as_deref();
        Site {
            grant: &pass.grant,
            environment: &gate.environment,
            moves: Moves::of(&BUILT_IN, &gate.environment.variables, &gate.environment.home),
            cwd: resolved(&pass.call.cwd),
            workspace,
            repository: workspace.and_then(Repository::of),
            own: &gate.own,
        }
    }

    pub(super) fn home(&self) -> &'a Path {
        &self.environment.home
    }

    /// Everywhere that the paths which programs list under `fact` may lie.
    pub(super) fn listed(&self, fact: Fact) -> impl Iterator<Item = PathBuf> {
        BUILT_IN.every(fact).flat_map(|spec| self.moves.all(spec)).chain(self.granted(fact))
    }

    /// Of those, the ones that only the grant names.
    pub(super) fn granted(&self, fact: Fact) -> impl Iterator<Item = PathBuf> {
        self.grant.listed.iter().filter(move |(kind, _)| *kind == fact).map(|(_, path)| path.clone())
    }

    /// The paths in a list such as `~/.gitconfig $TMPDIR /tmp`, less those whose variable is not set.
    pub(super) fn paths(&self, list: &'static str) -> impl Iterator<Item = PathBuf> {
        list.split_whitespace().filter_map(|spec| self.environment.variables.path(spec, self.home()))
    }
}
