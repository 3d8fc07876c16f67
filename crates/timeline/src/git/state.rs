//! Reads a repository's `HEAD`, refs and stashes from its files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use askfirst_state::resolved;
use serde::{Deserialize, Serialize};

use super::GitIndex;
use crate::delta::{Delta, GitItem, Name};
use crate::disk;

/// The entries of a git folder that are recorded by what they mean, or not at all. The rest are recorded as files.
const BOOKKEEPING: &str = "AUTO_MERGE COMMIT_EDITMSG FETCH_HEAD HEAD ORIG_HEAD annex gc.log gc.pid index lfs logs \
    objects packed-refs refs rr-cache";

pub(crate) fn is_bookkeeping(name: &[u8]) -> bool {
    BOOKKEEPING.split_ascii_whitespace().any(|listed| listed.as_bytes() == name)
        || ["fsmonitor--", "sharedindex."].iter().any(|start| name.starts_with(start.as_bytes()))
}

/// Where a work tree's state lies.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitFolder {
    /// Holds `HEAD` and the index.
    pub(crate) own: Name,
    /// Holds objects and refs. It is another folder in a linked work tree.
    pub(crate) common: Name,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GitState {
    /// With `HEAD`.
    pub(crate) references: BTreeMap<String, String>,
    /// Each id with its message, oldest first.
    pub(crate) stashes: Vec<(String, String)>,
    /// Those of the object folder and its packs that are there.
    pub(crate) objects: BTreeSet<String>,
}

impl GitFolder {
    /// The one that `.git` in `top` is or names.
    pub(crate) fn of_work_tree(top: &Path) -> Option<GitFolder> {
        let dot_git = top.join(".git");
        if dot_git.is_dir() {
            return Some(GitFolder::at(&resolved(&dot_git)));
        }
        Some(GitFolder::at(&resolved(&top.join(disk::text(&dot_git).strip_prefix("gitdir:")?.trim()))))
    }

    pub(crate) fn at(own: &Path) -> GitFolder {
        let common = match disk::text(&own.join("commondir")).trim() {
            "" => own.to_owned(),
            common => resolved(&own.join(common)),
        };
        GitFolder { own: own.into(), common: Name(common) }
    }

    /// The length of an object's id, in bytes.
    pub(crate) fn id_length(&self) -> usize {
        let config = disk::text(&self.common.join("config")).to_lowercase();
        if config.lines().any(|line| line.contains("objectformat") && line.contains("sha256")) { 32 } else { 20 }
    }

    pub(crate) fn index(&self) -> Option<GitIndex> {
        GitIndex::parse(disk::contents(&self.own.join("index")), self.id_length())
    }

    /// `watch` is given, just before it is read, each path that changes when the state does.
    pub(crate) fn state(&self, watch: &mut impl FnMut(&Path)) -> GitState {
        let mut state = GitState::default();
        let mut read = |path: PathBuf| {
            watch(&path);
            disk::text(&path)
        };
        let [head, packed, stashes] =
            [self.own.join("HEAD"), self.common.join("packed-refs"), self.common.join("logs/refs/stash")]
                .map(&mut read);
        let packed = packed.lines().filter_map(|line| line.split_once(' ')).filter(|(id, _)| is_id(id));
        state.references.extend(packed.map(|(id, name)| (name.to_owned(), id.to_owned())));
        state.add_reference("HEAD", &head);
        self.add_loose_references(&mut state, watch);
        state.references.remove("refs/stash");
        for (about, message) in stashes.lines().map(|line| line.split_once('\t').unwrap_or((line, ""))) {
            state.stashes.extend(about.split(' ').nth(1).filter(|id| is_id(id)).map(|id| (id.into(), message.into())));
        }
        for (name, extension) in [("objects", None), ("objects/pack", Some("pack"))] {
            watch(&self.common.join(name));
            let entries = disk::children(&self.common.join(name)).unwrap_or_default();
            if entries.iter().any(|entry| entry.extension() == extension.map(AsRef::as_ref)) {
                state.objects.insert(name.into());
            }
        }
        state
    }

    fn add_loose_references(&self, state: &mut GitState, watch: &mut impl FnMut(&Path)) {
        let mut folders = vec![self.common.join("refs")];
        while let Some(folder) = folders.pop() {
            watch(&folder);
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let path = entry.path();
                let name = path.strip_prefix(&*self.common).ok().and_then(Path::to_str).unwrap_or_default();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if !name.is_empty() && !name.ends_with(".lock") {
                    // git renames a ref into place, which its folder shows. Only branches are worth a look of their own.
                    if name.starts_with("refs/heads/") {
                        watch(&path);
                    }
                    state.add_reference(name, &disk::text(&path));
                }
            }
        }
    }

    /// The changes from `old` to `new` that are this work tree's.
    pub(crate) fn deltas(&self, top: &Path, old: &GitState, new: &GitState) -> Vec<Delta> {
        let mut deltas = Vec::new();
        let mut add = |folder: &Path, item, values| deltas.push(Delta::of_git(top, folder, item, values));
        // A linked work tree comes and goes without taking the refs that it shares.
        let shares =
            self.own != self.common && old.references.contains_key("HEAD") != new.references.contains_key("HEAD");
        let elsewhere = self.checked_out_elsewhere();
        for name in old.references.keys().chain(new.references.keys()).collect::<BTreeSet<_>>() {
            let values @ [before, after] = [old, new].map(|state| state.references.get(name).map(String::as_str));
            let is_fetched = name.starts_with("refs/remotes/") && after.is_some() && !old.references.is_empty();
            if name == "HEAD" && before != after {
                add(&self.own, GitItem::Reference(name.clone()), values);
            } else if !(before == after || shares || is_fetched || before.is_some() && elsewhere.contains(name)) {
                add(&self.common, GitItem::Reference(name.clone()), values);
            }
        }
        if shares {
            return deltas;
        }
        for (id, message) in old.stashes.iter().filter(|(id, _)| new.stash(id).is_none()) {
            add(&self.common, GitItem::Stash(id.clone()), [Some(message), None]);
        }
        for (id, message) in new.stashes.iter().filter(|(id, _)| old.stash(id).is_none()) {
            add(&self.common, GitItem::Stash(id.clone()), [None, Some(message)]);
        }
        for name in old.objects.difference(&new.objects) {
            add(&self.common, GitItem::Objects(name.clone()), [Some(""), None]);
        }
        deltas
    }

    /// Whoever works in another work tree moves its branch.
    fn checked_out_elsewhere(&self) -> Vec<String> {
        let mut others = disk::children(&self.common.join("worktrees")).unwrap_or_default();
        others.push(self.common.to_path_buf());
        let heads = others.iter().filter(|other| **other != *self.own).map(|other| disk::text(&other.join("HEAD")));
        heads.filter_map(|head| Some(head.trim().strip_prefix("ref: ")?.to_owned())).collect()
    }
}

impl GitState {
    /// The commit that is checked out.
    pub(crate) fn head(&self) -> Option<&str> {
        let head = self.references.get("HEAD")?;
        head.strip_prefix("ref: ").map_or(Some(head), |branch| self.references.get(branch)).map(String::as_str)
    }

    pub(crate) fn stash(&self, id: &str) -> Option<&str> {
        self.stashes.iter().find(|(stash, _)| stash == id).map(|(_, message)| message.as_str())
    }

    fn add_reference(&mut self, name: &str, text: &str) {
        let value = text.trim();
        if is_id(value) || value.starts_with("ref: refs/") {
            self.references.insert(name.to_owned(), value.to_owned());
        }
    }
}

fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
