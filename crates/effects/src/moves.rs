//! Folders that a variable has moved from their usual place, such as `~/.codex` under `CODEX_HOME`.

use std::path::{Path, PathBuf};

use crate::variables::USUAL_FOLDERS;
use crate::{Fact, Registry, Variables};

/// Expands the paths in programs' records.
#[derive(Debug, Clone)]
pub struct Moves<'a> {
    variables: &'a Variables,
    home: &'a Path,
    /// Each usual path with the one that takes its place, the deepest first.
    pub(crate) pairs: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Moves<'a> {
    pub fn of(programs: &dyn Registry, variables: &'a Variables, home: &'a Path) -> Self {
        let pair = |(usual, moved)| variables.path(moved, home).and_then(|it| Some((variables.path(usual, home)?, it)));
        let standard =
            USUAL_FOLDERS.iter().filter_map(|(name, usual)| Some((home.join(usual), variables.leading_path(name)?)));
        let mut pairs: Vec<_> =
            all_moves(programs).filter_map(pair).chain(standard).filter(|(usual, moved)| usual != moved).collect();
        pairs.sort_by(|one, other| other.cmp(one));
        Moves { variables, home, pairs }
    }

    /// Where programs look for `spec` now. `None` if it begins with a variable that is not set.
    pub fn current(&self, spec: &str) -> Option<PathBuf> {
        self.all(spec).into_iter().next()
    }

    /// Everywhere that `spec` may lie, the usual place last. A relative one is taken to lie in home.
    pub fn all(&self, spec: &str) -> Vec<PathBuf> {
        let is_relative = !spec.starts_with(['~', '/', '$']);
        let usual = if is_relative { Some(self.home.join(spec)) } else { self.variables.path(spec, self.home) };
        let Some(usual) = usual else { return Vec::new() };
        let moved =
            self.pairs.iter().filter_map(|(from, to)| Some(to.iter().chain(usual.strip_prefix(from).ok()?).collect()));
        moved.chain([usual.clone()]).collect()
    }
}

fn all_moves(programs: &dyn Registry) -> impl Iterator<Item = (&str, &str)> {
    programs.every(Fact::Moves).filter_map(|text| text.split_once('='))
}

/// The names of the variables that move something.
pub(crate) fn movers(programs: &dyn Registry) -> impl Iterator<Item = &str> {
    let own = all_moves(programs).filter_map(|(_, moved)| moved.strip_prefix('$')?.split('/').next());
    own.chain(USUAL_FOLDERS.map(|(name, _)| name))
}
