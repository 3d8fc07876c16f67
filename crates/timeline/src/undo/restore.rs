//! Carries an undo out, as a step of its own.
//!
//! Whatever it replaces is saved before the first change, and each file is replaced in one move. So an undo that is
//! killed loses nothing, and can be run again or undone.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::goal::{Edit, Goal};
use super::preview::Preview;
use crate::delta::{Name, Rights, Version};
use crate::disk::{self, Node, Spot};
use crate::git::Pins;
use crate::history::{Chosen, Pick, Selection};
use crate::journal::{About, Author, Record, Reverts};
use crate::objects::{Contents, Objects};
use crate::record::{Occasion, OpenCall};
use crate::snapshot::Root;
use crate::store::Store;

/// How far a restore has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Parts of the work that are finished.
    pub done: usize,
    /// Parts in all.
    pub total: usize,
}

/// What a restore did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Restored {
    /// What it changed, and what it could not.
    #[serde(flatten)]
    pub done: Preview,
    /// Its own step, unless it had nothing to do or could not be recorded.
    pub undo_id: Option<String>,
}

impl Store {
    /// Undoes the step or turn `id`. See [`Chosen::restore`].
    pub fn restore(&self, id: &str, progress: impl FnMut(Progress)) -> io::Result<Restored> {
        self.choose(Selection { pick: Pick::Id(id.into()), ..Selection::default() })?.restore(progress)
    }
}

impl Chosen<'_> {
    /// Undoes these steps, after saving whatever that replaces.
    ///
    /// After an error nothing has been changed. What could not be put back is in [`Preview::missed`].
    pub fn restore(&self, mut progress: impl FnMut(Progress)) -> io::Result<Restored> {
        let bystanders = self.bystanders();
        let mut timeline = self.store.open(self.checkpoint.workspace.as_deref())?;
        let mut goal = self.goal(&bystanders)?;
        let foreseen = goal.missed.len();
        let mut state = Progress { done: 0, total: goal.edits.len() * 2 };
        let mut advance = || {
            state.done += 1;
            progress(state);
        };
        let (author, verb) =
            if self.checkpoint.author == Author::Undo { (Author::Redo, "redo") } else { (Author::Undo, "undo") };
        let about = About::new(author, &format!("askfirst {verb} of {}", self.checkpoint.id));
        let id = about.id.clone();
        let roots = goal.roots(timeline.whole());
        timeline.advance(Occasion { begins: Some(OpenCall::new(about, roots)), ..Occasion::default() });
        // On a full disk it goes on with what replaces nothing unsaved.
        _ = timeline.commit();

        goal.save_replaced(&Objects::of(&timeline.folder), &mut advance);
        goal.apply(&Pins::of(&timeline.folder), &mut advance);
        let mut done = goal.preview(self.checkpoint.clone());
        // After a failure, such as a full disk, the steps are still there to be undone.
        let reverts = (done.missed.len() == foreseen).then(|| self.reverts());
        timeline.advance(Occasion { ends: Some(&id), reverts, ..Occasion::default() });
        let recorded = timeline.conclude();
        done.notes
            .extend(recorded.as_ref().err().map(|error| format!("This could not be recorded for a redo: {error}.")));
        Ok(Restored { undo_id: (recorded.is_ok() && !done.changes.is_empty()).then_some(id), done })
    }

    /// Counts these steps as undone, and changes nothing. It is for those with nothing left that an undo could do.
    pub fn pass_over(&self) -> io::Result<()> {
        let mut timeline = self.store.open(self.checkpoint.workspace.as_deref())?;
        let record = Record::new(About::new(Author::Undo, "askfirst undo"), Vec::new());
        timeline.unwritten.records.push(Record { reverts: Some(self.reverts()), ..record });
        timeline.commit()
    }

    fn reverts(&self) -> Reverts {
        let steps = self.steps.iter().map(|step| step.id.clone()).collect();
        Reverts { steps, paths: self.selection.paths.iter().cloned().map(Name).collect() }
    }
}

impl Goal {
    /// Where to look to record the undo: at `whole`, and at what it changes elsewhere.
    fn roots(&self, mut whole: Vec<Root>) -> Vec<Root> {
        let is_deep = |edit: &Edit| !edit.sets_only_rights();
        let edited = self.edits.iter().map(|(path, edit)| Root { path: path.as_path().into(), is_deep: is_deep(edit) });
        let repaired = self.repairs.iter().map(|repair| Root { path: repair.top.as_path().into(), is_deep: true });
        whole.extend(edited.chain(repaired));
        Root::sorted(whole)
    }

    /// What cannot be saved is not replaced.
    fn save_replaced(&mut self, objects: &Objects, advance: &mut impl FnMut()) {
        let mut failed = Vec::new();
        for (path, edit) in &self.edits {
            advance();
            if let Some(Version::File { size, .. }) =
                edit.now.as_ref().filter(|_| !edit.is_as_left && !edit.sets_only_rights())
                && let Err(error) = disk::open(path).and_then(|file| objects.put_durably(&file, *size))
            {
                failed.push((path.clone(), io::Error::new(error.kind(), format!("it cannot be saved first: {error}"))));
            }
        }
        failed.into_iter().for_each(|(path, error)| self.leave(&path, error.into()));
    }

    /// One failure does not keep the rest from coming back.
    fn apply(&mut self, pins: &Pins, advance: &mut impl FnMut()) {
        self.repair(pins, true);
        let mut failed = BTreeMap::new();
        let mut attempt = |path: &Path, change: &mut dyn FnMut(&Spot<'_>) -> io::Result<()>| {
            if !failed.contains_key(path)
                && let Err(error) = Spot::reach(path).and_then(|spot| change(&spot))
            {
                failed.insert(path.to_owned(), error);
            }
        };
        for (path, edit) in self.edits.iter().rev().filter(|(_, edit)| edit.removes()) {
            attempt(path, &mut |spot| {
                edit.found.map_or(Ok(()), |node| unchanged(path, edit.found).and_then(|()| spot.remove(node.kind)))
            });
        }
        for (path, edit) in &self.edits {
            if edit.wanted.is_some() {
                attempt(path, &mut |spot| put(spot, path, edit, &mut self.contents));
            }
            advance();
        }
        // Last and from the bottom up, since a folder's own mode may shut us out of it.
        for (path, edit) in self.edits.iter().rev() {
            if let Some(Version::Folder(rights)) = edit.wanted {
                attempt(path, &mut |spot| spot.set_rights(rights));
            }
        }
        failed.into_iter().for_each(|(path, error): (PathBuf, _)| self.leave(&path, error.into()));
        self.repair(pins, false);
    }

    /// A repository goes before its files do, and comes back after them. So does a linked work tree after its main one.
    fn repair(&mut self, pins: &Pins, removals: bool) {
        self.repairs.retain(|repair| {
            let outcome = if repair.is_removal() == removals { repair.apply(pins, &mut self.contents) } else { Ok(()) };
            outcome
                .map_err(|error| self.missed.push(format!("git's state in {}: {error}", repair.top.display())))
                .is_ok()
        });
    }
}

fn put(spot: &Spot<'_>, path: &Path, edit: &Edit, contents: &mut Contents) -> io::Result<()> {
    let expected = edit.found.filter(|_| !edit.removes());
    match &edit.wanted {
        Some(Version::Folder(rights)) if edit.sets_only_rights() => {
            spot.set_rights(Rights { mode: rights.mode | 0o700, ..*rights })
        }
        Some(Version::Folder(_)) => spot.put_folder(),
        Some(Version::Link(target)) => unchanged(path, expected).and_then(|()| spot.put_link(target)),
        Some(Version::File { rights, .. }) if edit.sets_only_rights() => spot.set_rights(*rights),
        Some(Version::File { id: Some(id), rights, .. }) => {
            let bytes = contents.read(*id)?;
            spot.put_file(*rights, |file| file.write_all(&bytes).and_then(|()| unchanged(path, expected)))
        }
        Some(Version::File { id: None, .. } | Version::Git(_)) | None => Ok(()),
    }
}

/// Fails if `path` was edited after it was looked at, since that edit would be lost.
fn unchanged(path: &Path, expected: Option<Node>) -> io::Result<()> {
    // Removing one hard link changes the others' inode, and nothing in them.
    let facts = |node: Node| (node.kind, (!node.is_folder()).then_some((node.inode, node.size, node.modified)));
    if Node::at(path)?.map(facts) == expected.map(facts) {
        Ok(())
    } else {
        Err(io::Error::other("it changed during the undo"))
    }
}
