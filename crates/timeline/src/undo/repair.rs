//! Puts git's own state back: objects, refs, `HEAD`, stashes and the index.
//!
//! A ref moves back only if nothing has moved it since. If one has moved, the whole of that repository's state is
//! left alone, since an index that fits another commit would stage a revert.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::goal::Goal;
use super::preview::{Action, Change};
use crate::delta::{Delta, GitItem, Id, Version};
use crate::disk::{self, Clock};
use crate::git::{Git, GitFolder, GitIndex, GitState, INTENDED, Pins, SKIPPED, is_bookkeeping};
use crate::objects::Contents;

/// What one git folder needs.
pub(super) struct Repair {
    folder: PathBuf,
    pub(super) top: PathBuf,
    /// Each with its path, and its value as it is and as it should be.
    items: Vec<(GitItem, PathBuf, Option<String>, Option<String>)>,
    /// The undone step made this repository, and nothing has been added to it since.
    is_removed: bool,
}

impl Goal {
    /// Gives the git folders that are left alone, each with its work tree.
    pub(super) fn add_repairs(&mut self, chains: &[Vec<Delta>], force: bool) -> Vec<(PathBuf, PathBuf)> {
        let mut by_folder: BTreeMap<&Path, Vec<&[Delta]>> = BTreeMap::new();
        for chain in chains {
            chain
                .first()
                .and_then(|it| it.git.as_ref())
                .inspect(|git| by_folder.entry(&git.folder).or_default().push(chain));
        }
        let mut stays = Vec::new();
        for (folder, chains) in by_folder {
            match Repair::of(folder, &chains, force, self) {
                Ok(repair) => self.repairs.extend((!repair.items.is_empty()).then_some(repair)),
                Err(top) => stays.push((folder.to_owned(), top)),
            }
        }
        // A linked work tree's index goes with the branch that it shares.
        self.repairs.retain(|repair| stays.iter().all(|(_, top)| *top != repair.top));
        stays
    }
}

impl Repair {
    /// An error is the work tree of a repository that is left alone.
    fn of(folder: &Path, chains: &[&[Delta]], force: bool, goal: &mut Goal) -> Result<Repair, PathBuf> {
        let git = GitFolder::at(folder);
        let (state, index) = (git.state(&mut |_| {}), git.index().unwrap_or_default());
        let mut repair =
            Repair { folder: folder.to_owned(), top: PathBuf::new(), items: Vec::new(), is_removed: false };
        let (mut has_moved, mut restaged) = (false, Vec::new());
        for (first, chain) in chains.iter().filter_map(|chain| Some((chain.first()?, chain))) {
            let Some(item) = first.git.as_ref().map(|git| &git.item) else { continue };
            let depth = if let GitItem::Staged(name) = item { name.iter().count() } else { 0 };
            repair.top = first.path.ancestors().nth(depth).unwrap_or(&first.path).to_owned();
            let (now, earliest) = (value(item, &state, &index), first.before.as_ref().and_then(Version::text));
            let wanted = chain.iter().rev().try_fold(now.as_deref(), |now, delta| {
                let [before, after] = [&delta.before, &delta.after].map(|side| side.as_ref().and_then(Version::text));
                (now == before || now == after).then_some(before)
            });
            match (wanted.or((force || now.as_deref() == earliest).then_some(earliest)), item) {
                (Some(wanted), _) if wanted == now.as_deref() => {}
                (Some(wanted), _) => {
                    let wanted = wanted.map(str::to_owned);
                    repair.items.push((item.clone(), first.path.to_path_buf(), now, wanted));
                }
                (None, GitItem::Reference(name)) => {
                    let was = earliest.map_or("did not exist".into(), |value| format!("was at {value}"));
                    goal.missed.push(format!("{name}: it has moved since, so git's state stays as it is. It {was}"));
                    has_moved = true;
                }
                (None, _) => restaged.push(&first.path),
            }
        }
        let drops =
            |name: &str| repair.items.iter().any(|it| it.0 == GitItem::Reference(name.into()) && it.3.is_none());
        if drops("HEAD") {
            let is_linked = git.own != git.common;
            let drops_stash =
                |id: &String| repair.items.iter().any(|it| it.0 == GitItem::Stash(id.clone()) && it.3.is_none());
            let is_unused = is_linked
                || (state.references.keys().all(|name| drops(name))
                    && state.stashes.iter().all(|(id, _)| drops_stash(id)));
            if !is_unused || !restaged.is_empty() || ["annex", "lfs"].iter().any(|it| folder.join(it).exists()) {
                goal.notes
                    .push(format!("The repository in {} stays, since it has been used since.", repair.top.display()));
                return Err(repair.top);
            }
            repair.is_removed = true;
        }
        if has_moved {
            return Err(repair.top);
        }
        goal.notes.extend(repair.on_other_branch(&state));
        goal.notes.extend(
            restaged.iter().map(|path| format!("{} has been staged again since, and stays so.", path.display())),
        );
        Ok(repair)
    }

    /// A note, if the index goes back with a branch that has been left since.
    fn on_other_branch(&self, state: &GitState) -> Option<String> {
        let current = state.references.get("HEAD")?.strip_prefix("ref: ")?;
        let mut moved = self.items.iter().filter_map(|(item, _, now, wanted)| match item {
            GitItem::Reference(name) if now.is_some() && wanted.is_some() => Some(name.as_str()),
            _ => None,
        });
        let is_staged = self.items.iter().any(|(item, ..)| matches!(item, GitItem::Staged(_)));
        let is_left = is_staged && moved.clone().all(|name| name != "HEAD" && name != current);
        let left = moved.find_map(|name| name.strip_prefix("refs/heads/")).filter(|_| is_left)?;
        let current = current.trim_start_matches("refs/heads/");
        Some(format!("{left} is no longer checked out, so its files come back as staged changes on {current}."))
    }

    /// Whether `path` goes with the repository.
    pub(super) fn removes(&self, path: &Path) -> bool {
        self.is_removed
            && path.parent() == Some(&self.folder)
            && path.file_name().is_some_and(|name| is_bookkeeping(name.as_encoded_bytes()))
    }

    pub(super) fn is_removal(&self) -> bool {
        self.is_removed
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = Change> {
        self.items.iter().map(|(item, path, now, wanted)| {
            let (action, name) = match item {
                GitItem::Staged(_) => (Action::Stage, None),
                GitItem::Stash(_) => (Action::Stash, wanted.clone().or_else(|| now.clone())),
                GitItem::Reference(name) | GitItem::Objects(name) => (Action::Reference, Some(name.clone())),
            };
            let to = match item {
                GitItem::Reference(_) => Some(wanted.clone().unwrap_or_default()),
                GitItem::Stash(id) => Some(wanted.as_ref().map_or_else(String::new, |_| id.clone())),
                GitItem::Staged(_) | GitItem::Objects(_) => None,
            };
            Change { action, path: path.clone(), name, to }
        })
    }

    pub(super) fn apply(&self, pins: &Pins, contents: &mut Contents) -> io::Result<()> {
        if self.is_removed {
            // Only what the pins hold can come back.
            pins.update(&GitFolder::at(&self.folder).common, &mut BTreeMap::new(), Clock::now())?;
            let remove = |path: &PathBuf| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            return disk::children(&self.folder)?.iter().filter(|path| self.removes(path)).try_for_each(remove);
        }
        let folder = GitFolder::at(&self.folder);
        if self.items.iter().any(|(.., wanted)| wanted.is_some()) {
            ["objects", "refs"].iter().try_for_each(|name| fs::create_dir_all(folder.common.join(name)))?;
        }
        // Without a `HEAD`, git does not take the folder for a repository.
        let head = self.items.iter().find(|(item, ..)| *item == GitItem::Reference("HEAD".into()));
        if let Some((_, _, None, Some(wanted))) = head {
            fs::create_dir_all(&self.folder)?;
            fs::write(self.folder.join("HEAD"), format!("{wanted}\n"))?;
        }
        let git = Git::with_work_tree(&self.folder, &self.top)?;
        if self.lacks_objects(&git) {
            pins.give_back(&folder.common)?;
        }
        self.move_references(&git)?;
        self.restack(&git, &folder)?;
        self.stage(&git, contents)
    }

    fn lacks_objects(&self, git: &Git) -> bool {
        let mut ids = String::new();
        for (item, .., wanted) in self.items.iter().filter(|(.., wanted)| wanted.is_some()) {
            let words = wanted.iter().flat_map(|value| value.split_ascii_whitespace());
            match item {
                GitItem::Objects(_) => return true,
                GitItem::Stash(id) => ids.extend([id, "\n"]),
                _ => ids.extend(words.filter(|word| word.len() >= 40 && !word.contains('/')).flat_map(|id| [id, "\n"])),
            }
        }
        let found = git.feed(&["cat-file", "--buffer", "--batch-check"], ids.into());
        found.is_ok_and(|lines| lines.windows(8).any(|word| word == b"missing\n"))
    }

    fn move_references(&self, git: &Git) -> io::Result<()> {
        let (mut commands, mut last) = (String::new(), Vec::new());
        for (item, _, now, wanted) in &self.items {
            let GitItem::Reference(name) = item else { continue };
            let old =
                now.as_deref().filter(|now| !now.starts_with("ref: ")).map(|id| format!(" {id}")).unwrap_or_default();
            match wanted.as_deref().map(|value| (value, value.strip_prefix("ref: "))) {
                Some((_, Some(target))) => last.push(["symbolic-ref", "-m", "askfirst undo", name, target].to_vec()),
                // git refuses to change `HEAD` and the branch that it names in one transaction.
                Some((id, None)) if name == "HEAD" => {
                    last.push(["update-ref", "-m", "askfirst undo", "--no-deref", name, id].to_vec())
                }
                Some((id, None)) if now.is_none() => commands += &format!("create {name} {id}\n"),
                Some((id, None)) => commands += &format!("update {name} {id}{old}\n"),
                None => commands += &format!("delete {name}{old}\n"),
            }
        }
        if !commands.is_empty() {
            git.feed(&["update-ref", "-m", "askfirst undo", "--no-deref", "--stdin"], commands.into())?;
        }
        last.iter().try_for_each(|arguments| git.run(arguments).map(drop))
    }

    /// A stash that comes back goes on top.
    fn restack(&self, git: &Git, folder: &GitFolder) -> io::Result<()> {
        for (item, .., wanted) in &self.items {
            let GitItem::Stash(id) = item else { continue };
            let stashes = folder.state(&mut |_| {}).stashes;
            if stashes.is_empty() {
                // An expired reflog leaves the ref, and git logs no update to the id that it has already.
                git.run(&["update-ref", "-d", "refs/stash"])?;
            }
            match (wanted, stashes.iter().rev().position(|(stash, _)| stash == id)) {
                (Some(message), _) => {
                    git.run(&["update-ref", "--create-reflog", "-m", message, "--", "refs/stash", id])?
                }
                (None, None) => continue,
                (None, Some(_)) if stashes.len() == 1 => git.run(&["update-ref", "-d", "refs/stash"])?,
                (None, Some(at)) => {
                    git.run(&["reflog", "delete", "--updateref", "--rewrite", &format!("refs/stash@{{{at}}}")])?
                }
            };
        }
        Ok(())
    }

    fn stage(&self, git: &Git, contents: &mut Contents) -> io::Result<()> {
        let (mut removals, mut entries, mut intended, mut skipped) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (item, path, now, wanted) in &self.items {
            let GitItem::Staged(name) = item else { continue };
            let name = [disk::as_bytes(name), b"\0"].concat();
            // Mode 0 removes the entry in all its stages.
            let id = now.as_deref().and_then(|now| now.split(' ').nth(1));
            removals.extend(id.iter().flat_map(|id| [format!("0 {id}\t").as_bytes(), &name].concat()));
            let lines = || wanted.iter().flat_map(|value| value.lines());
            if lines().any(|line| line == INTENDED) && path.symlink_metadata().is_ok() {
                intended.extend([b":(literal)", &name[..]].concat());
                continue;
            }
            for line in lines().filter(|line| line.contains(' ')) {
                entries.extend([line.as_bytes(), b"\t", &name].concat());
                // A checkpoint of the first format has its own copy, since git may have pruned the blob.
                if let Some(bytes) = line.split(' ').nth(1).and_then(Id::parse).and_then(|id| contents.made(id)) {
                    git.feed(&["hash-object", "-w", "--no-filters", "--stdin"], bytes)?;
                }
            }
            if lines().any(|line| line == SKIPPED) {
                skipped.extend(name);
            }
        }
        removals.append(&mut entries);
        for (arguments, input) in [
            (&["update-index", "-z", "--add", "--replace", "--index-info"][..], removals),
            (&["update-index", "-z", "--skip-worktree", "--stdin"], skipped),
            (&["add", "--force", "--intent-to-add", "--pathspec-file-nul", "--pathspec-from-file=-"], intended),
        ] {
            if !input.is_empty() {
                git.feed(arguments, input)?;
            }
        }
        Ok(())
    }
}

/// What `item` is now.
pub(super) fn value(item: &GitItem, state: &GitState, index: &GitIndex) -> Option<String> {
    match item {
        GitItem::Reference(name) => state.references.get(name).cloned(),
        GitItem::Stash(id) => state.stash(id).map(str::to_owned),
        GitItem::Staged(name) => index.value(disk::as_bytes(name)),
        GitItem::Objects(name) => state.objects.contains(name).then(String::new),
    }
}
