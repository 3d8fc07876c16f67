//! How the files should be once a checkpoint is restored.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::disk::{self, Node};
use super::git::Git;
use super::manifest::{Body, Repository, State, When};
use super::repair::Repair;

/// The user is watching and can interrupt, so this only keeps a stuck git from holding the store for good.
const GIT_TIME: Duration = Duration::from_secs(60 * 60);

/// Gives a blob from git its name as an object, and may store it.
pub(super) type Keep<'a> = &'a dyn Fn(&[u8]) -> io::Result<String>;

/// How the files should be.
#[derive(Default)]
pub(super) struct Goal {
    pub(super) wanted: BTreeMap<PathBuf, State>,
    displaced: BTreeMap<PathBuf, State>,
    unsaved: BTreeSet<PathBuf>,
    pub(super) missed: Vec<String>,
    pub(super) notes: Vec<String>,
}

impl Goal {
    /// The files' goal, and what each repository needs besides.
    pub(super) fn of(body: &Body, keep: Keep<'_>) -> io::Result<(Goal, Vec<Repair>)> {
        let mut goal = Goal { unsaved: body.unsaved.iter().map(|name| name.0.clone()).collect(), ..Goal::default() };
        for entry in &body.entries {
            let (path, state) = (entry.path.0.clone(), entry.state.clone());
            match entry.when {
                When::Displaced => drop(goal.displaced.insert(path, state)),
                When::Missing if path.symlink_metadata().is_ok() => {}
                When::Missing | When::Always => goal.want(path, state),
            }
        }
        let mut repairs = Vec::new();
        for repository in body.repositories.iter().filter(|repository| !repository.is_empty()) {
            match goal.add_repository(repository, keep) {
                Ok(repair) => repairs.push(repair),
                Err(error) => goal.miss(&repository.top.0, error),
            }
        }
        if let Some(folder) = &body.listed {
            goal.add_new_files(&folder.0)?;
        }
        Ok((goal, repairs))
    }

    pub(super) fn want(&mut self, path: PathBuf, state: State) {
        self.wanted.insert(path, state);
    }

    pub(super) fn miss(&mut self, path: &Path, reason: impl std::fmt::Display) {
        self.missed.push(format!("{}: {reason}", path.display()));
    }

    /// git may have written `path`, over an untracked file that lay there, above it or in it.
    pub(super) fn note_written(&mut self, path: &Path) {
        let inside =
            self.displaced.range(path.to_owned()..).map(|(next, _)| next).take_while(|next| next.starts_with(path));
        let near: Vec<_> = path.ancestors().map(Path::to_owned).chain(inside.cloned()).collect();
        for (path, state) in near.iter().filter_map(|path| self.displaced.remove_entry(path)) {
            self.wanted.entry(path).or_insert(state);
        }
    }

    pub(super) fn wants(&self, path: &Path) -> bool {
        self.wanted.get(path).is_some_and(|state| *state != State::Absent)
    }

    /// Whether the checkpoint says how `path` was, or that it was there and was not saved.
    pub(super) fn accounts_for(&self, path: &Path) -> bool {
        let holds_unsaved = self.unsaved.range(path.to_owned()..).next().is_some_and(|next| next.starts_with(path));
        self.wanted.contains_key(path) || holds_unsaved || path.ancestors().any(|above| self.unsaved.contains(above))
    }

    /// Whether a folder must be at `path` to hold something that is wanted.
    pub(super) fn needs_folder(&self, path: &Path) -> bool {
        let mut below = self.wanted.range(path.to_owned()..).take_while(|(next, _)| next.starts_with(path));
        below.any(|(next, state)| next != path && *state != State::Absent)
    }

    /// Marks for removal all in `folder` that the checkpoint does not account for.
    fn add_new_files(&mut self, folder: &Path) -> io::Result<()> {
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            if self.unsaved.contains(&folder) || !Node::at(&folder)?.is_some_and(Node::is_folder) {
                continue;
            }
            for child in disk::children(&folder)? {
                if self.accounts_for(&child) { folders.push(child) } else { self.want(child, State::Absent) }
            }
        }
        Ok(())
    }

    fn add_repository(&mut self, saved: &Repository, keep: Keep<'_>) -> io::Result<Repair> {
        let git = Git::open(&saved.top.0, Instant::now() + GIT_TIME)?;
        if git.top != saved.top.0 {
            return Err(io::Error::other("it is no longer the same repository"));
        }
        let mut unstage = Vec::new();
        if let Some(baseline) = &saved.baseline {
            match self.add_baseline(&git, baseline, keep) {
                Ok(entries) => unstage = entries,
                Err(error) => self.miss(&git.top, format_args!("its committed files cannot be compared: {error}")),
            }
        }
        Repair::of(git, saved, unstage, &mut self.missed)
    }
}
