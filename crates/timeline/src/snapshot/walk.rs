//! Compares folders with their listings. A folder that has kept its stamp is not listed again, and a file that has
//! kept its stamp is not read again.

use std::borrow::Cow;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::repositories::WorkTree;
use super::{Coverage, Found, Holds, IndexEntry, Key, Listing, Root, Scan, rebuildable};
use crate::delta::{Delta, Name, Rights, Standing, Version};
use crate::disk::{self, Kind, Node, Stamp, UNFINISHED};
use crate::git::is_bookkeeping;

/// What holds for a folder and all below it.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub(super) tree: Option<Arc<WorkTree>>,
    /// What git tracks, or what is disposable, may have changed, so unchanged entries need a new look too.
    pub(super) revises: bool,
    /// It was not recorded before, so what is found in it is not new.
    pub(super) is_first_look: bool,
    pub(super) is_in_git: bool,
    is_rebuildable: bool,
    /// The call names it, so it is recorded even if it could be rebuilt.
    is_named: bool,
}

/// A folder that is still to be looked at.
pub(super) struct Task {
    path: PathBuf,
    stamp: Stamp,
    /// Set if no folder was here before, with what was.
    replaces: Option<(Option<Version>, Standing)>,
    rights: Rights,
    context: Context,
}

/// Where an entry lies.
#[derive(Clone, Copy)]
struct Parent<'p> {
    handle: BorrowedFd<'p>,
    path: &'p Path,
}

impl Scan<'_> {
    /// Looks at a path that no listing leads to.
    pub(super) fn look_at_root(&self, root: &Root, found: &mut Found) {
        let key = Key::Root(&root.path);
        let old = self.index.listing(key);
        let Some((folder, name)) = root.path.parent().zip(root.path.file_name()) else { return };
        let context =
            Context { is_first_look: old.is_none(), revises: self.revises, is_named: true, ..Context::default() };
        let (name, old_entry) = (name.as_encoded_bytes(), old.as_ref().and_then(|old| old.entries.first()));
        let waiting = found.tasks.len();
        let entry = self.look_in(folder, name, old_entry, &context, found);
        if !root.is_deep && old_entry.is_none_or(IndexEntry::is_folder) {
            // The folder alone is still a change if it is new.
            for task in found.tasks.split_off(waiting) {
                task.note_if_new(found);
            }
        }
        let new = Listing { entries: entry.into_iter().collect(), ..Listing::default() };
        if old.as_ref() != Some(&new) {
            found.values.push((key.bytes().into(), new.encode()));
        }
    }

    /// Looks at some entries of a folder that has a listing.
    pub(super) fn look_at_entries(&self, folder: &Path, names: &[&[u8]], found: &mut Found) {
        let Some(old) = self.index.listing(Key::Folder(folder)) else { return };
        let is_in_git = folder.iter().any(|part| part == ".git");
        let (mut new, context) = (old.clone(), Context { is_in_git, is_named: true, ..Context::default() });
        new.entries.retain(|entry| !names.contains(&&*entry.name));
        new.entries.extend(names.iter().filter_map(|name| self.look_in(folder, name, old.find(name), &context, found)));
        new.entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if new != old {
            found.values.push((Key::Folder(folder).bytes().into(), new.encode()));
        }
    }

    fn look_in<'e>(
        &self,
        folder: &Path,
        name: &[u8],
        old: Option<&IndexEntry<'e>>,
        context: &Context,
        found: &mut Found,
    ) -> Option<IndexEntry<'e>> {
        match disk::enter(folder) {
            Ok(handle) => {
                self.look_at(Parent { handle: handle.as_fd(), path: folder }, name.to_vec().into(), old, context, found)
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => old.cloned(),
            Err(_) => {
                old.inspect(|old| self.note_removal(&folder.join(disk::as_path(name)), old, true, found));
                None
            }
        }
    }

    /// Gives how many entries it looked at.
    pub(super) fn look_at_folder(&self, task: Task, found: &mut Found) -> usize {
        let old = self.index.listing(Key::Folder(&task.path));
        let mut context = Context { is_named: false, ..task.context.clone() };
        context.is_first_look |= old.is_none() && task.replaces.is_none();
        if old.as_ref().is_some_and(|old| old.coverage == Coverage::Nothing) && !context.revises {
            return 0;
        }
        let is_in_time = old.is_some() || self.has_time();
        let listed = self.names(&task, old.as_ref(), &mut context).ok().filter(|_| is_in_time);
        let Some(((coverage, names), handle)) = listed.zip(disk::enter(&task.path).ok()) else {
            // Its listing stays as it is, and without one the next look is a first look.
            found.unread.push(task.path.clone());
            task.note_if_new(found);
            return 0;
        };
        if coverage != Coverage::Nothing || matches!(task.replaces, Some((Some(_), _))) {
            task.note_if_new(found);
        }
        let was = old.as_ref().map(|old| old.coverage);
        let old_entries = old.as_ref().map_or(&[][..], |old| &old.entries);
        let is_relisted = names.is_some();
        let had_git = old.as_ref().is_some_and(|old| old.find(b".git").is_some());
        let has_git = names.as_ref().map_or(had_git, |names| names.iter().any(|name| name == b".git"));
        if has_git && !context.is_in_git {
            context.tree =
                self.repositories.visit(&task.path, !context.is_first_look, is_relisted, found).map(Arc::new);
        }
        context.revises |= had_git != has_git || (has_git && context.tree.as_ref().is_some_and(|tree| tree.is_revised));

        let parent = Parent { handle: handle.as_fd(), path: &task.path };
        let mut entries = Vec::with_capacity(old_entries.len());
        for entry in old_entries {
            let path = || task.path.join(disk::as_path(&entry.name));
            // The listing decides, since `stat` may find a file under a name that differs in case.
            if names.as_ref().is_some_and(|names| names.binary_search_by(|it| (**it).cmp(&entry.name)).is_err()) {
                let is_gone = coverage == Coverage::All || path().symlink_metadata().is_err();
                self.note_removal(&path(), entry, is_gone, found);
            } else {
                entries.extend(self.look_at(parent, entry.name.clone(), Some(entry), &context, found));
            }
        }
        if let Some(names) = names {
            // A file may have been there all along, and only now be tracked or covered.
            context.is_first_look |= was.is_some_and(|was| was != Coverage::All);
            let unknown = names.into_iter().filter(|name| old.as_ref().is_none_or(|old| old.find(name).is_none()));
            entries.extend(unknown.filter_map(|name| self.look_at(parent, name.into(), None, &context, found)));
            entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        }
        let new = Listing {
            stamp: if coverage == Coverage::Nothing { Stamp::UNSURE } else { task.stamp },
            coverage,
            entries,
        };
        if old.as_ref() != Some(&new) {
            found.values.push((Key::Folder(&task.path).bytes().into(), new.encode()));
        }
        new.entries.len()
    }

    /// What is to be recorded in a folder, sorted. No names if they are still those of the `old` listing.
    fn names(
        &self,
        task: &Task,
        old: Option<&Listing<'_>>,
        context: &mut Context,
    ) -> io::Result<(Coverage, Option<Vec<Vec<u8>>>)> {
        let path = &task.path;
        context.is_in_git |= path.ends_with(".git");
        if let Some(old) = old.filter(|old| old.stamp.vouches_for(task.stamp)) {
            let is_settled = if old.coverage == Coverage::All { !self.revises } else { !context.revises };
            if is_settled {
                context.is_rebuildable = old.coverage != Coverage::All;
                return Ok((old.coverage, None));
            }
        }
        let list = || path.read_dir()?.map(|entry| Ok(entry?.file_name().into_vec())).collect::<io::Result<Vec<_>>>();
        let mut names = if context.is_rebuildable { Vec::new() } else { list()? };
        let has = |name: &str| names.iter().any(|found| found == name.as_bytes());
        // A folder with recorded work in it stays recorded, so that no program can hide it by planting a marker.
        let holds_work = old.is_some_and(|old| old.coverage == Coverage::All && !old.entries.is_empty());
        let tracked = || context.tree.as_ref().map(|tree| tree.tracked_in(path)).unwrap_or_default();
        let may_be_left_out = !context.is_in_git && Some(&**path) != self.workspace && !has(".git");
        context.is_rebuildable |= may_be_left_out
            && (self.is_disposable(path)
                || (!holds_work && rebuildable::is_folder(path, &names, || !tracked().is_empty())));
        let mut coverage = Coverage::All;
        if context.is_rebuildable {
            names = tracked();
            coverage = if names.is_empty() { Coverage::Nothing } else { Coverage::Tracked };
        } else if context.is_in_git {
            let is_git_folder = path.ends_with(".git") || has("HEAD") || has("objects");
            names.retain(|name| !(name.ends_with(b".lock") || is_git_folder && is_bookkeeping(name)));
        }
        names.sort_unstable();
        names.dedup();
        Ok((coverage, Some(names)))
    }

    /// The entry as it is now. Any change goes to `found`, and so does a folder, to be looked into.
    fn look_at<'e>(
        &self,
        parent: Parent<'_>,
        name: Cow<'e, [u8]>,
        old: Option<&IndexEntry<'e>>,
        context: &Context,
        found: &mut Found,
    ) -> Option<IndexEntry<'e>> {
        let Ok(node) = Node::within(parent.handle, disk::as_path(&name)) else { return old.cloned() };
        let stamp = node.map_or(Stamp::ABSENT, |node| self.clock.stamp(&node));
        let unchanged = old.filter(|old| old.stamp.vouches_for(stamp) && old.holds != Holds::Pending);
        if unchanged.is_some() && !context.revises {
            return unchanged.cloned();
        }
        let path = parent.path.join(disk::as_path(&name));
        let node = node.filter(|node| node.kind != Kind::Special);
        let Some(node) = node.filter(|node| old.is_some() || !self.is_left_out(&path, node, context)) else {
            old.inspect(|old| self.note_removal(&path, old, true, found));
            return None;
        };
        let standing = if context.is_in_git || *name == *b".git" { Standing::Internal } else { Standing::Untracked };
        let mut entry =
            IndexEntry { name, holds: Holds::Folder, standing, rights: node.rights, size: node.size, stamp };
        let was_folder = old.is_some_and(IndexEntry::is_folder);
        match node.kind {
            Kind::Folder => {
                let replaces =
                    (!was_folder).then(|| (old.map(IndexEntry::version), old.map_or(standing, |it| it.standing)));
                let (rights, context) = (node.rights, context.clone());
                found.tasks.push(Task { path: path.clone(), stamp, replaces, rights, context });
                entry.stamp = Stamp::UNSURE;
                if !was_folder {
                    return Some(entry);
                }
            }
            Kind::Link => {
                let Ok(target) = path.read_link() else { return old.cloned() };
                entry.holds = Holds::Link(target.into_os_string().into_vec().into());
                if context.tree.as_ref().is_some_and(|tree| !context.is_in_git && tree.tracks(&path)) {
                    entry.standing = Standing::Clean;
                }
            }
            Kind::File | Kind::Special => self.capture(&path, &node, &mut entry, old, context, found),
        }
        if was_folder && !entry.is_folder() {
            self.note_contents_removed(&path, true, found);
        }
        let is_caught_up =
            old.is_some_and(|old| old.holds == Holds::Pending && (old.size, old.rights) == (entry.size, entry.rights));
        if !(is_caught_up || old.is_none() && context.is_first_look) {
            let (before, after) = (old.map(IndexEntry::version), Some(entry.version()));
            let standing = (old.map_or(entry.standing, |old| old.standing), entry.standing);
            found.deltas.extend((before != after).then_some(Delta {
                path: Name(path),
                git: None,
                before,
                after,
                standing,
            }));
        }
        Some(entry)
    }

    fn is_left_out(&self, path: &Path, node: &Node, context: &Context) -> bool {
        if node.is_folder() {
            // The workspace has a root of its own, also when a call names a folder above it.
            return path == self.surroundings.state || (Some(path) == self.workspace && !context.is_named);
        }
        let can_be_rebuilt = || rebuildable::is_file(path) || self.is_disposable(path);
        path.ends_with(UNFINISHED)
            || (!context.is_named && can_be_rebuilt() && !context.tree.as_ref().is_some_and(|tree| tree.tracks(path)))
    }

    /// Drops an entry with all below it. Unless `is_gone`, it is only no longer recorded.
    fn note_removal(&self, path: &Path, old: &IndexEntry<'_>, is_gone: bool, found: &mut Found) {
        let was_recorded = !old.is_folder() || self.note_contents_removed(path, is_gone, found);
        if is_gone && was_recorded {
            let (before, standing) = (Some(old.version()), (old.standing, old.standing));
            found.deltas.push(Delta { path: path.into(), git: None, before, after: None, standing });
        }
    }

    /// Gives false for a folder that was left out whole.
    fn note_contents_removed(&self, folder: &Path, is_gone: bool, found: &mut Found) -> bool {
        let Some(listing) = self.index.listing(Key::Folder(folder)) else { return true };
        found.values.push((Key::Folder(folder).bytes().into(), Vec::new()));
        for entry in &listing.entries {
            self.note_removal(&folder.join(disk::as_path(&entry.name)), entry, is_gone, found);
        }
        listing.coverage != Coverage::Nothing
    }
}

impl Task {
    fn note_if_new(&self, found: &mut Found) {
        if let Some((before, standing)) = self.replaces.clone().filter(|_| !self.context.is_first_look) {
            let (path, after) = (self.path.as_path().into(), Some(Version::Folder(self.rights)));
            found.deltas.push(Delta { path, git: None, before, after, standing: (standing, standing) });
        }
    }
}
