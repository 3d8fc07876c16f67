//! Puts back what git lost: staged content, refs and stashes. It adds refs and stashes, and never moves or drops one.

use std::collections::{BTreeMap, HashMap};
use std::io;

use super::git::{Git, Scope};
use super::manifest::{Blob, Reference, Repository, Staged};
use super::objects::Objects;
use super::preview::{Action, Change};
use super::save::copy_staged;

/// What one repository needs.
pub(super) struct Repair {
    git: Git,
    /// Each entry as it should be, and as it is.
    index: Vec<(Staged, Option<Blob>)>,
    references: Vec<Reference>,
    stashes: Vec<Reference>,
}

impl Repair {
    /// `unstage` holds entries that were as in `HEAD`. What cannot come back is added to `missed`.
    pub(super) fn of(
        git: Git,
        saved: &Repository,
        unstage: Vec<Staged>,
        missed: &mut Vec<String>,
    ) -> io::Result<Repair> {
        let mut repair = Repair { git, index: Vec::new(), references: Vec::new(), stashes: Vec::new() };
        repair.compare_index(unstage.iter().chain(&saved.staged))?;
        let references = if saved.references.is_empty() { Vec::new() } else { repair.git.references("refs")? };
        let now: HashMap<_, _> = references.iter().map(|found| (&found.name, &found.id)).collect();
        let whole_run = saved.baseline.is_some();
        for reference @ Reference { name, id } in &saved.references {
            match now.get(name) {
                Some(now) if *now == id || whole_run => {}
                Some(_) => missed.push(format!("{name}: it exists again; it was at {id}")),
                None if repair.git.has(id) => repair.references.push(reference.clone()),
                None => missed.push(format!("{name}: git has pruned {id}")),
            }
        }
        let stashes = if saved.stashes.is_empty() { Vec::new() } else { repair.git.stashes()? };
        for stash in saved.stashes.iter().rev().filter(|stash| stashes.iter().all(|now| now.id != stash.id)) {
            if repair.git.has(&stash.id) {
                repair.stashes.push(stash.clone());
            } else {
                missed.push(format!("the stash \"{}\": git has pruned {}", stash.name, stash.id));
            }
        }
        Ok(repair)
    }

    fn compare_index<'a>(&mut self, wanted: impl Iterator<Item = &'a Staged>) -> io::Result<()> {
        let wanted: BTreeMap<_, _> = wanted.map(|staged| (&staged.path.0, staged)).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let index = self.git.index(&Scope::default())?;
        let now: HashMap<_, _> = index.files().map(|file| (file.name, file)).collect();
        for (path, staged) in wanted {
            let found = now.get(self.git.relative(path)).and_then(|file| file.blob());
            if found != staged.blob {
                self.index.push((staged.clone(), found));
            }
        }
        Ok(())
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = Change> {
        let change = |action, path: &std::path::Path, name| Change { action, path: path.to_owned(), name };
        let index = self.index.iter().map(move |(staged, _)| change(Action::Stage, &staged.path.0, None));
        let named = [(Action::Reference, &self.references), (Action::Stash, &self.stashes)];
        index.chain(named.into_iter().flat_map(move |(action, references)| {
            references.iter().map(move |reference| change(action, &self.git.top, Some(reference.name.clone())))
        }))
    }

    /// Saves the index entries that [`Repair::apply`] replaces.
    pub(super) fn save_replaced(&self, objects: &Objects) -> io::Result<Repository> {
        let replaced = self.index.iter().map(|(staged, now)| Staged {
            path: staged.path.clone(),
            blob: now.clone(),
            content: None,
        });
        let mut repository = Repository { staged: replaced.collect(), ..Repository::at(&self.git.top) };
        copy_staged(objects, &self.git, &mut repository.staged, u64::MAX)?;
        Ok(repository)
    }

    pub(super) fn apply(&self, objects: &Objects) -> io::Result<()> {
        for Reference { name, id } in &self.references {
            // The empty old value makes git refuse if the ref has appeared meanwhile.
            self.git.run(&["update-ref", "-m", "askfirst undo", "--", name, id, ""])?;
        }
        for Reference { name, id } in &self.stashes {
            self.git.run(&["update-ref", "--create-reflog", "-m", name, "--", "refs/stash", id])?;
        }
        if self.index.is_empty() { Ok(()) } else { self.stage(objects) }
    }

    fn stage(&self, objects: &Objects) -> io::Result<()> {
        let blobs: Vec<_> =
            self.index.iter().filter_map(|(staged, _)| Some((staged.blob.as_ref()?, &staged.content))).collect();
        let sizes = self.git.sizes(&blobs.iter().map(|(blob, _)| blob.id.as_bytes()).collect::<Vec<_>>())?;
        for ((_, content), _) in blobs.iter().zip(sizes).filter(|(_, size)| size.is_none()) {
            let mut bytes = Vec::new();
            objects.get(
                content.as_deref().ok_or_else(|| io::Error::other("git has pruned staged content"))?,
                &mut bytes,
            )?;
            self.git.feed(&["hash-object", "-w", "--no-filters", "--stdin"], bytes)?;
        }
        let mut input = Vec::new();
        for (staged, now) in &self.index {
            // Mode 0 removes the entry.
            let removal = now.as_ref().map(|blob| (0, &blob.id));
            let Some((mode, id)) = staged.blob.as_ref().map(|blob| (blob.mode, &blob.id)).or(removal) else { continue };
            input.extend([format!("{mode:o} {id}\t").as_bytes(), self.git.relative(&staged.path.0), b"\0"].concat());
        }
        self.git.feed(&["update-index", "-z", "--add", "--replace", "--index-info"], input).map(drop)
    }
}
