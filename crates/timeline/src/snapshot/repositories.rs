//! Follows the repositories that a snapshot meets: their refs, stashes and index, and the pins of their objects.
//!
//! One whose files have kept their stamps costs a few `stat` calls.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use askfirst_state::files::create_private_folder;
use serde::{Deserialize, Serialize};

use super::{Found, Index, Key, Surroundings};
use crate::delta::{Delta, GitItem, Id, Name, Standing};
use crate::disk::{self, Clock, Node, Stamp};
use crate::git::{GitFolder, GitIndex, GitState, Pins};

/// With none of these words in its settings and attributes, git stores a file's bytes as they are.
const CONVERTING_SETTINGS: [&str; 3] = ["autocrlf", "attributesfile", "[include"];
const CONVERTING_ATTRIBUTES: [&str; 6] = ["text", "eol", "crlf", "filter", "ident", "encoding"];

/// What the stat index holds about one work tree.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Known {
    top: Name,
    folder: GitFolder,
    watched: Vec<Name>,
    stamp: Stamp,
    index_stamp: Stamp,
    index_written: i64,
    /// The length of the ids in the copy of its index, which the repository cannot say once it is gone.
    id_length: usize,
    /// Every object that its index names is among the pins.
    is_pinned: bool,
}

/// The rest of it, which lies in a file of its own beside a copy of git's index, and is read only after a change.
#[derive(Default, Serialize, Deserialize)]
struct Seen {
    state: GitState,
    pinned: BTreeMap<String, Stamp>,
}

pub(super) struct Repositories<'a> {
    timeline: &'a Path,
    clock: Clock,
    earlier: Vec<Known>,
    /// By git folder. `None` for one that is gone.
    visited: Mutex<BTreeMap<Name, Option<Known>>>,
}

/// What git says about the files of one work tree.
pub(super) struct WorkTree {
    known: Known,
    copy: PathBuf,
    /// git's index has changed since the last snapshot.
    pub(super) is_revised: bool,
    index: OnceLock<GitIndex>,
    converts: OnceLock<bool>,
}

/// What git's index has for one file.
pub(super) struct Staged {
    /// Its blob, if the pins hold that.
    pub(super) blob: Option<Id>,
    /// git has seen the file as it is now.
    pub(super) is_untouched: bool,
}

impl<'a> Repositories<'a> {
    pub(super) fn load(timeline: &'a Path, index: &Index, clock: Clock) -> Repositories<'a> {
        let earlier = index.get(Key::Repositories).and_then(|json| serde_json::from_slice(json).ok());
        Repositories { timeline, clock, earlier: earlier.unwrap_or_default(), visited: Mutex::default() }
    }

    /// Looks at the repository of the work tree `top`. If `is_new`, one that is not known yet has just been made.
    pub(super) fn visit(&self, top: &Path, is_new: bool, has_moved: bool, found: &mut Found) -> Option<WorkTree> {
        let earlier = self.earlier.iter().find(|known| *known.top == *top).filter(|_| !has_moved);
        let folder = earlier.map(|known| known.folder.clone()).or_else(|| GitFolder::of_work_tree(top))?;
        self.refresh(top, folder, is_new, found)
    }

    /// Looks at those in `scanned` that the walk did not meet, since their `.git` may be gone. Keeps the others that
    /// lie in `kept`.
    pub(super) fn finish(self, scanned: &[&Path], kept: &[&Path], found: &mut Found) {
        let lies_in = |known: &Known, roots: &[&Path]| roots.iter().any(|root| known.top.starts_with(root));
        for known in self.earlier.iter().filter(|known| lies_in(known, scanned)) {
            self.refresh(&known.top, known.folder.clone(), false, found);
        }
        let mut all = self.visited.into_inner().unwrap_or_else(PoisonError::into_inner);
        for known in self.earlier.iter().filter(|known| lies_in(known, kept)) {
            all.entry(known.folder.own.clone()).or_insert_with(|| Some(known.clone()));
        }
        let all: Vec<_> = all.into_values().flatten().collect();
        if all != self.earlier {
            found.values.push((Key::Repositories.bytes().into(), serde_json::to_vec(&all).unwrap_or_default()));
        }
    }

    fn refresh(&self, top: &Path, folder: GitFolder, is_new: bool, found: &mut Found) -> Option<WorkTree> {
        let mut visited = self.visited.lock().unwrap_or_else(PoisonError::into_inner);
        if visited.contains_key(&folder.own) {
            return None;
        }
        let earlier = self.earlier.iter().find(|known| known.folder.own == folder.own);
        let copy = self.timeline.join("repositories").join(Name::key(&folder.own));
        let known = Known { top: top.into(), folder, ..earlier.cloned().unwrap_or_default() };
        let mut tree = WorkTree { known, copy, is_revised: false, index: OnceLock::new(), converts: OnceLock::new() };
        let index_file = tree.known.folder.own.join("index");
        let index_node = Node::at(&index_file).ok().flatten();
        let index_stamp = index_node.map_or(Stamp::ABSENT, |node| self.clock.stamp(&node));
        let stamp = tree.known.watched.iter().fold(index_stamp, |all, path| all.and(self.clock.stamp_at(path)));
        let mut exists = true;
        if !tree.known.stamp.vouches_for(stamp) {
            let mut deltas = Vec::new();
            if !tree.known.index_stamp.vouches_for(index_stamp) {
                (tree.known.index_stamp, tree.known.index_written) =
                    (index_stamp, index_node.map_or(0, |it| it.modified));
                deltas = tree.read_index(earlier.is_some(), earlier.is_some() || is_new, found);
            }
            // After the index, so that every object which it names is there to be pinned.
            exists = self.read_state(&mut tree, earlier.is_some(), &mut deltas, found);
            if earlier.is_some() || is_new {
                found.deltas.append(&mut deltas);
            }
        }
        tree.is_revised |= earlier.is_none_or(|known| *known.top != *top || known.is_pinned != tree.known.is_pinned);
        if !tree.known.is_pinned && exists {
            found.unpinned.push(tree.known.folder.common.join("objects"));
        }
        visited.insert(tree.known.folder.own.clone(), exists.then(|| tree.known.clone()));
        Some(tree)
    }

    /// Gives whether there is a repository at all.
    fn read_state(&self, tree: &mut WorkTree, is_known: bool, deltas: &mut Vec<Delta>, found: &mut Found) -> bool {
        let (known, file) = (&mut tree.known, tree.copy.with_extension("json"));
        let stored = disk::contents(&file);
        let mut seen: Seen = serde_json::from_slice(&stored).ok().filter(|_| is_known).unwrap_or_default();
        (known.watched, known.stamp) = (Vec::new(), known.index_stamp);
        let state = known.folder.state(&mut |path| {
            known.stamp = known.stamp.and(self.clock.stamp_at(path));
            known.watched.push(path.into());
        });
        let common = &known.folder.common;
        known.is_pinned = Pins::of(self.timeline).update(common, &mut seen.pinned, self.clock).is_ok()
            && !common.join("objects/info/alternates").exists();
        deltas.extend(known.folder.deltas(&known.top, &seen.state, &state));
        seen.state = state;
        found.files.extend(serde_json::to_vec(&seen).ok().filter(|json| *json != stored).map(|json| (file, json)));
        known.folder.own.is_dir()
    }
}

impl WorkTree {
    pub(super) fn staged(&self, path: &Path, node: &Node) -> Option<Staged> {
        let entry = self.index().find(self.relative(path))?;
        let blob = self.index().blob(entry).filter(|_| self.known.is_pinned);
        Some(Staged { blob, is_untouched: entry.vouches_for(node, self.known.index_written) })
    }

    pub(super) fn tracks(&self, path: &Path) -> bool {
        self.index().find(self.relative(path)).is_some()
    }

    /// The entries of `folder` that are tracked, or that hold something which is.
    pub(super) fn tracked_in(&self, folder: &Path) -> Vec<Vec<u8>> {
        let prefix = [self.relative(folder), b"/"].concat();
        let mut names: Vec<_> =
            self.index().below(&prefix).filter_map(|rest| rest.split(|byte| *byte == b'/').next()).collect();
        names.dedup();
        names.into_iter().map(<[u8]>::to_vec).collect()
    }

    /// Whether a filter or a change of line endings may make a blob differ from the file that it was made from. Each
    /// file must then be read and compared.
    pub(super) fn may_convert(&self, surroundings: &Surroundings) -> bool {
        *self.converts.get_or_init(|| {
            let Some((settings, attributes)) = &surroundings.git_files else { return true };
            let Known { top, folder, .. } = &self.known;
            let mentions = |file: &PathBuf, words: &[&str]| {
                let text = disk::text(file).to_lowercase();
                words.iter().any(|word| text.contains(word))
            };
            let own_settings = [folder.common.join("config"), folder.own.join("config.worktree")];
            let tracked = self.index().below(b"").filter(|name| name.ends_with(b"/.gitattributes"));
            let mut own_attributes = vec![top.join(".gitattributes"), folder.common.join("info/attributes")];
            own_attributes.extend(tracked.map(|name| top.join(disk::as_path(name))));
            settings.iter().chain(&own_settings).any(|file| mentions(file, &CONVERTING_SETTINGS))
                || attributes.iter().chain(&own_attributes).any(|file| mentions(file, &CONVERTING_ATTRIBUTES))
        })
    }

    /// Reads git's index. If `compares`, gives how it differs from the last one.
    fn read_index(&mut self, is_known: bool, compares: bool, found: &mut Found) -> Vec<Delta> {
        let Known { top, folder, .. } = &self.known;
        let old = if is_known { self.copied_index() } else { GitIndex::default() };
        // One that cannot be read lends nothing, and the last good copy stays to be compared with the next.
        let Some(new) = folder.index() else {
            (self.index, self.is_revised, self.known.index_stamp) = (GitIndex::default().into(), true, Stamp::UNSURE);
            return Vec::new();
        };
        let delta = |name: &[u8]| {
            let (values, name) = ([old.value(name), new.value(name)], disk::as_path(name));
            let item = GitItem::Staged(name.into());
            Delta::of_git(&top.join(name), &folder.own, item, values.each_ref().map(Option::as_deref))
        };
        let deltas = if compares { old.differences(&new).into_iter().map(delta).collect() } else { Vec::new() };
        if old.bytes != new.bytes || !is_known {
            found.files.push((self.copy.clone(), new.bytes.clone()));
            self.is_revised = true;
        }
        (self.known.id_length, self.index) = (folder.id_length(), new.into());
        deltas
    }

    fn index(&self) -> &GitIndex {
        self.index.get_or_init(|| self.copied_index())
    }

    fn copied_index(&self) -> GitIndex {
        GitIndex::parse(disk::contents(&self.copy), self.known.id_length).unwrap_or_default()
    }

    fn relative<'p>(&self, path: &'p Path) -> &'p [u8] {
        disk::as_bytes(path).get(disk::as_bytes(&self.known.top).len() + 1..).unwrap_or_default()
    }
}

impl Staged {
    pub(super) fn standing(staged: Option<&Staged>, id: Option<Id>) -> Standing {
        match staged {
            None => Standing::Untracked,
            Some(staged) if staged.is_untouched || (id.is_some() && staged.blob == id) => Standing::Clean,
            Some(_) => Standing::Edited,
        }
    }
}

/// Writes the files that a snapshot has left in [`Found::files`].
pub(super) fn store(files: &[(PathBuf, Vec<u8>)]) -> io::Result<()> {
    files.iter().try_for_each(|(path, bytes)| {
        path.parent().map_or(Ok(()), create_private_folder).and_then(|()| disk::replace(path, bytes))
    })
}
