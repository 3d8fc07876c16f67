//! What git's discarding commands, or a whole run, put at stake in a repository.

use std::io;
use std::path::{Path, PathBuf};

use askfirst_effects::GitLoss;

use super::disk::{self, Node};
use super::git::{Git, Scope, enclosing_work_tree};
use super::manifest::{Baseline, Covers, Name, Repository, Staged, When};
use super::plan::{Discard, Fate, Named, Reach};
use super::repository::{Conversion, Dirty, Index, Status};
use super::stakes::counted;
use super::survey::{Filter, Item, Risk, Standing, Survey};

impl Survey {
    /// `alone` says that no other discard of the same call can renumber the stash.
    pub(super) fn add_discard(&mut self, discard: &Discard, alone: bool) -> io::Result<()> {
        let Discard { directory, loss, follows_shift } = discard;
        let git = Git::open(directory, self.deadline)?;
        let mut repository = Repository::at(&git.top);
        if *follows_shift && matches!(loss, GitLoss::Changes { .. } | GitLoss::Stash(_)) {
            self.add_shifted(directory, known(loss.pathspecs().unwrap_or_default()))?;
        }
        match loss {
            GitLoss::Resolutions => return self.add_changes(git, directory, &[], Risk::possible(Fate::Overwritten)),
            GitLoss::Stash(_) if *follows_shift => {
                self.remarks.push("Drops a stash, perhaps one that it makes".into());
                return self.add_changes(git, directory, &[], Risk::possible(Fate::Overwritten));
            }
            GitLoss::Changes { pathspecs } => {
                let risk = Risk::certain(Fate::Overwritten);
                return self.add_changes(git, directory, known(pathspecs), risk);
            }
            GitLoss::Clean { pathspecs, untracked, ignored } => {
                self.add_clean(&git, &scope(directory, known(pathspecs)), *untracked, *ignored)?;
            }
            GitLoss::Stash(name) => {
                repository.stashes = git.stashes()?;
                if let Some(position) = name.as_deref().filter(|_| alone).and_then(stash_position) {
                    repository.stashes = repository.stashes.into_iter().skip(position).take(1).collect();
                }
                match repository.stashes.as_slice() {
                    [] => {}
                    [stash] => self.remarks.push(format!("Drops the stash \"{}\"", stash.name)),
                    stashes => self.remarks.push(format!("Puts {} stashes at stake", stashes.len())),
                }
            }
            GitLoss::Ref(name) => {
                repository.references = git.references(if is_known(name) { name } else { "refs" })?;
                self.remarks.extend(describe_references(&git, &repository));
            }
            GitLoss::WorkTree(path) => self.add_work_tree(&directory.join(path).canonicalize()?)?,
            GitLoss::History => {
                self.unsaveable = true;
                self.remarks.push("Erases history that git could otherwise recover".into());
            }
        }
        self.repositories.push((git, repository));
        Ok(())
    }

    /// All that git could not bring back in `workspace`, except ignored folders.
    pub(super) fn add_workspace(&mut self, workspace: &Path, covers: Covers) -> io::Result<()> {
        let risk = Risk::possible(Fate::Overwritten);
        if enclosing_work_tree(workspace) != Some(workspace) {
            self.add_tree(workspace, Standing::Untracked, risk, |_| true);
            return Ok(());
        }
        let git = Git::open(workspace, self.deadline)?;
        let everything = Scope::default();
        let (status, (index, converted)) = both(
            || git.status(&everything),
            || git.index(&everything).and_then(|index| converted_files(&git, &index).map(|found| (index, found))),
        )?;
        let mut repository = self.add_uncommitted(&git, &status, &index, risk);
        for (paths, standing) in [(&status.untracked, Standing::Untracked), (&converted, Standing::Committed)] {
            paths.iter().for_each(|path| self.add_tree(path, standing, risk, |_| true));
        }
        self.spare(&status.ignored, Standing::Ignored, When::Always);
        repository.baseline =
            Some(Baseline { head: status.head, directory: Name::default(), pathspecs: vec![], covers });
        if covers == Covers::Everything {
            (repository.references, repository.stashes) = (git.references("refs/heads")?, git.stashes()?);
        }
        let submodules = git.submodules(&index);
        self.repositories.push((git, repository));
        submodules.into_iter().try_for_each(|submodule| self.add_workspace(&submodule, covers))
    }

    /// What may be staged or stashed, or taken out of the stash, by the time that it is discarded.
    fn add_shifted(&mut self, directory: &Path, pathspecs: &[String]) -> io::Result<()> {
        let git = Git::open(directory, self.deadline)?;
        for path in git.status(&scope(directory, pathspecs))?.untracked {
            self.add_tree(&path, Standing::Untracked, Risk::possible(Fate::Removed), |_| true);
        }
        let stashes = Repository { stashes: git.stashes()?, ..Repository::at(&git.top) };
        self.repositories.push((git, stashes));
        Ok(())
    }

    fn add_changes(&mut self, git: Git, directory: &Path, pathspecs: &[String], risk: Risk) -> io::Result<()> {
        let scope = scope(directory, pathspecs);
        let (status, index) = both(|| git.status(&scope), || git.index(&scope))?;
        let mut repository = self.add_uncommitted(&git, &status, &index, risk);
        // Another commit may have files where these lie, and git then overwrites them.
        self.spare(&status.untracked, Standing::Untracked, When::Displaced);
        self.spare(&status.ignored, Standing::Ignored, When::Displaced);
        let (directory, pathspecs) = (Name(directory.to_owned()), pathspecs.to_vec());
        repository.baseline = Some(Baseline { head: status.head, directory, pathspecs, covers: Covers::Checkout });
        let submodules = git.submodules(&index);
        self.repositories.push((git, repository));
        // An option or a setting can send git into each of them.
        let risk = Risk { certain: false, ..risk };
        submodules.iter().try_for_each(|top| self.add_changes(Git::open(top, self.deadline)?, top, &[], risk))
    }

    fn add_uncommitted(&mut self, git: &Git, status: &Status, index: &Index, risk: Risk) -> Repository {
        for Dirty { path, .. } in &status.dirty {
            // A file that stands where a tracked folder was goes when git brings the folder back.
            let obstacle = disk::obstacle(path);
            if obstacle.is_some() {
                self.insert(path.clone(), Item { node: None, standing: Standing::Uncommitted, risk });
            }
            self.add_tree(obstacle.unwrap_or(path), Standing::Uncommitted, risk, |_| true);
        }
        for path in index.files().filter(|file| file.unwatched).map(|file| git.absolute(file.name)) {
            if path.is_file() {
                self.add_tree(&path, Standing::Uncommitted, Risk { certain: false, ..risk }, |_| true);
            }
        }
        let staged = status.dirty.iter().filter(|dirty| dirty.staged);
        let staged =
            staged.map(|dirty| Staged { path: Name(dirty.path.clone()), blob: dirty.index.clone(), content: None });
        Repository { staged: staged.collect(), ..Repository::at(&git.top) }
    }

    /// Takes the files among `paths` if there is room, and passes over the folders.
    fn spare(&mut self, paths: &[PathBuf], standing: Standing, when: When) {
        let risk = Risk { fate: Fate::Spared, when, certain: false };
        for path in paths {
            match Node::at(path) {
                Ok(Some(node)) if !node.is_folder() => {
                    self.insert(path.clone(), Item { node: Some(node), standing, risk })
                }
                _ => self.passed_over.push(path.clone()),
            }
        }
    }

    fn add_clean(&mut self, git: &Git, scope: &Scope, untracked: bool, ignored: bool) -> io::Result<()> {
        let (status, folders) = both(|| git.status(scope), || git.untracked_folders(scope))?;
        self.learn(&status);
        let filter: Filter = if ignored { |_| true } else { |standing| standing != Standing::Ignored };
        let loose = status.untracked.iter().chain(&folders).filter(|_| untracked);
        for path in loose.chain(status.ignored.iter().filter(|_| ignored)) {
            // git leaves a repository of its own alone, unless it is forced twice.
            let is_repository = path.join(".git").exists();
            let risk = if is_repository { Risk::possible(Fate::Removed) } else { Risk::certain(Fate::Removed) };
            self.add_tree(path, self.standing(path), risk, filter);
        }
        Ok(())
    }

    /// A linked work tree, and the folder in `.git` that holds its `HEAD` and index.
    fn add_work_tree(&mut self, path: &Path) -> io::Result<()> {
        if !path.join(".git").is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let records = Git::open(path, self.deadline)?.path(&["rev-parse", "--absolute-git-dir"])?;
        let trees = [path.to_owned(), records].map(|path| Named { path, fate: Fate::Removed, reach: Reach::Tree });
        self.learn_standings(trees.iter().take(1));
        trees.iter().try_for_each(|tree| self.add_named(tree))
    }
}

pub(super) fn scope(directory: &Path, pathspecs: &[String]) -> Scope {
    Scope { directory: directory.to_owned(), pathspecs: pathspecs.iter().map(Into::into).collect() }
}

/// Whether `word` is free of the noncharacters that stand for unknown text.
fn is_known(word: &str) -> bool {
    !word.contains(|character| ('\u{fdd0}'..='\u{fdef}').contains(&character))
}

/// One unknown pathspec may match anything.
fn known(pathspecs: &[String]) -> &[String] {
    if pathspecs.iter().all(|pathspec| is_known(pathspec)) { pathspecs } else { &[] }
}

fn stash_position(name: &str) -> Option<usize> {
    name.strip_prefix("stash@{").and_then(|rest| rest.strip_suffix('}')).unwrap_or(name).parse().ok()
}

fn describe_references(git: &Git, repository: &Repository) -> Option<String> {
    let reference = match repository.references.as_slice() {
        [] => return None,
        [reference] => reference,
        several => return Some(format!("Puts {} refs at stake", several.len())),
    };
    let exclude = format!("--exclude={}", reference.name);
    let alone = git.text(&["rev-list", "--count", &reference.id, "--not", &exclude, "--glob=refs/*"]);
    let name = reference.name.strip_prefix("refs/heads/").unwrap_or(&reference.name);
    Some(match alone.ok().and_then(|count| count.parse().ok()) {
        Some(0) => format!("Deletes {name}, whose commits are all on other refs"),
        Some(count) => format!("Deletes {name}, with {} on no other ref", counted(count, "commit")),
        None => format!("Deletes {name}"),
    })
}

/// The tracked files whose bytes a commit cannot stand for, because git converts them.
fn converted_files(git: &Git, index: &Index) -> io::Result<Vec<PathBuf>> {
    let conversions = git.conversions(&index.files().map(|file| file.name).collect::<Vec<_>>())?;
    if conversions.is_empty() {
        return Ok(Vec::new());
    }
    let files: Vec<_> = index.files().filter(|file| conversions.contains_key(file.name)).collect();
    let sizes = git.sizes(&files.iter().map(|file| file.id).collect::<Vec<_>>())?;
    let converted = files.iter().zip(sizes).filter_map(|(file, size)| {
        let path = git.absolute(file.name);
        let found = path.symlink_metadata().ok().filter(|found| found.is_file())?;
        (conversions.get(file.name) == Some(&Conversion::OnCheckout) || size != Some(found.len())).then_some(path)
    });
    Ok(converted.collect())
}

/// Runs two questions side by side.
fn both<A, B: Send>(
    first: impl FnOnce() -> io::Result<A>,
    second: impl FnOnce() -> io::Result<B> + Send,
) -> io::Result<(A, B)> {
    std::thread::scope(|threads| {
        let second = threads.spawn(second);
        Ok((first()?, second.join().map_err(|_| io::ErrorKind::Other)??))
    })
}
