//! Puts a checkpoint back.
//!
//! All that will be replaced reaches the disk as a checkpoint of its own before the first change, and each file is
//! replaced in one move. So a restore that is killed loses nothing, and can be run again or undone.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use super::compare::{Difference, Step};
use super::disk::{Kind, Node, Spot};
use super::manifest::{Body, Entry, Header, Name, Rights, State, When};
use super::objects::Objects;
use super::preview::Preview;
use super::save::capture;
use super::store::Store;

/// How far a restore has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Steps finished.
    pub done: usize,
    /// Steps in all.
    pub total: usize,
}

/// What a restore did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Restored {
    /// What it changed, and what it could not.
    #[serde(flatten)]
    pub done: Preview,
    /// The checkpoint of what it replaced, unless it had nothing to do.
    pub undo_id: Option<String>,
}

impl Store {
    /// Restores checkpoint `id`, after saving whatever that replaces.
    ///
    /// After an error nothing has been changed. What could not be put back is in [`Preview::missed`].
    pub fn restore(&self, id: &str, mut progress: impl FnMut(Progress)) -> io::Result<Restored> {
        let lock = self.share()?;
        let alone = self.open_own("restoring")?;
        alone.lock()?;
        let manifest = self.load(id)?;
        let objects = self.objects();
        let mut difference = Difference::of(&manifest.body, &|bytes| objects.put(bytes))?;
        let mut state = Progress { done: 0, total: difference.steps.len() * 2 };
        let mut advance = || {
            state.done += 1;
            progress(state);
        };

        let durable = Objects { durable: true, ..self.objects() };
        let replaced = difference.save_replaced(&durable, &mut advance)?;
        let header =
            Header::new(manifest.checkpoint.workspace.as_deref(), &format!("askfirst undo {id}"), &replaced, true);
        let undo_id = (!replaced.is_empty()).then(|| self.commit(&durable, &header, &replaced)).transpose()?;

        let bytes = difference.steps.values().filter_map(|step| step.found).map(|node| node.size).sum();
        for (path, error) in difference.apply(&objects, &mut advance) {
            difference.steps.remove(&path);
            difference.goal.miss(&path, error);
        }
        difference.remove_new_folders(manifest.written);
        let missed = &mut difference.goal.missed;
        difference.repairs.retain(|repair| {
            repair.apply(&objects).map_err(|error| missed.push(format!("git's index, refs or stash: {error}"))).is_ok()
        });
        // Housekeeping cannot change the outcome.
        let _ = self.note_growth(lock, bytes);
        Ok(Restored { done: difference.preview(manifest.checkpoint), undo_id })
    }
}

impl Difference {
    /// No cap applies here: what cannot be saved is not replaced.
    fn save_replaced(&self, objects: &Objects, advance: &mut impl FnMut()) -> io::Result<Body> {
        let mut body = Body::default();
        for (path, step) in &self.steps {
            advance();
            let state = match (step.found, &step.wanted) {
                (None, State::Rights(_)) => continue,
                (Some(node), State::Rights(_)) => State::Rights(node.rights),
                (Some(node), _) if node.kind != Kind::Special => {
                    capture(objects, path, node).flatten().map_err(|error| {
                        io::Error::new(error.kind(), format!("{} cannot be saved first: {error}", path.display()))
                    })?
                }
                _ => State::Absent,
            };
            body.entries.push(Entry { path: Name(path.clone()), state, when: When::Always });
        }
        for repair in &self.repairs {
            body.repositories.push(repair.save_replaced(objects)?);
        }
        Ok(body)
    }

    /// Gives the paths that failed. One failure does not keep the rest from coming back.
    fn apply(&self, objects: &Objects, advance: &mut impl FnMut()) -> Vec<(PathBuf, io::Error)> {
        let mut failed = BTreeMap::new();
        let mut attempt = |path: &Path, change: &dyn Fn(&Spot<'_>) -> io::Result<()>| {
            if !failed.contains_key(path)
                && let Err(error) = Spot::reach(path).and_then(|spot| change(&spot))
            {
                failed.insert(path.to_owned(), error);
            }
        };
        for (path, step) in self.steps.iter().rev().filter(|(_, step)| step.removes()) {
            attempt(path, &|spot| {
                step.found.map_or(Ok(()), |node| unchanged(path, step.found).and_then(|()| spot.remove(node.kind)))
            });
        }
        for (path, step) in &self.steps {
            if step.wanted != State::Absent {
                attempt(path, &|spot| put(spot, path, step, objects));
            }
            advance();
        }
        // Last and from the bottom up, since a folder's own mode may shut us out of it.
        for (path, step) in self.steps.iter().rev() {
            if let State::Folder(rights) | State::Rights(rights) = step.wanted {
                attempt(path, &|spot| spot.set_rights(rights));
            }
        }
        failed.into_iter().collect()
    }

    /// Removes the folders that were made after `checkpoint` and held only what has just been removed.
    fn remove_new_folders(&self, checkpoint: SystemTime) {
        let is_new = |folder: &Path| {
            folder.symlink_metadata().and_then(|found| found.created()).is_ok_and(|made| made >= checkpoint)
        };
        for (path, _) in self.steps.iter().rev().filter(|(_, step)| step.wanted == State::Absent) {
            for folder in path.ancestors().skip(1).take_while(|folder| !self.goal.wants(folder) && is_new(folder)) {
                if Spot::reach(folder).and_then(|spot| spot.remove(Kind::Folder)).is_err() {
                    break;
                }
            }
        }
    }
}

fn put(spot: &Spot<'_>, path: &Path, step: &Step, objects: &Objects) -> io::Result<()> {
    let expected = step.found.filter(|_| !step.removes());
    match &step.wanted {
        State::Folder(_) => spot.put_folder(),
        State::Link(target) => unchanged(path, expected).and_then(|()| spot.put_link(&target.0)),
        State::File { content, rights } => {
            spot.put_file(*rights, |file| objects.get(content, file).and_then(|()| unchanged(path, expected)))
        }
        State::Rights(rights) if path.is_dir() => spot.set_rights(Rights { mode: rights.mode | 0o700, ..*rights }),
        State::Rights(_) | State::Absent => Ok(()),
    }
}

/// Fails if `path` was edited after it was saved, since that edit would be lost.
fn unchanged(path: &Path, expected: Option<Node>) -> io::Result<()> {
    let now = Node::at(path)?;
    let same = now == expected || now.zip(expected).is_some_and(|(now, then)| now.is_folder() && then.is_folder());
    if same { Ok(()) } else { Err(io::Error::other("it changed during the undo")) }
}
