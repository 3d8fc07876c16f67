//! Works out, from a recorded commit, what the files that were not copied held.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::discard::scope;
use super::disk::{Kind, Node};
use super::git::Git;
use super::goal::{Goal, Keep};
use super::manifest::{Baseline, Blob, Covers, Name, Rights, Staged, State};
use super::repository::{Conversion, Status};

const LINK_MODE: u32 = 0o120_000;

impl Goal {
    /// Adds the files that have changed since `baseline`. Gives the index entries that go back with them.
    pub(super) fn add_baseline(&mut self, git: &Git, baseline: &Baseline, keep: Keep<'_>) -> io::Result<Vec<Staged>> {
        let scope = scope(&baseline.directory.0, &baseline.pathspecs);
        let commit = match &baseline.head {
            Some(head) => head.clone(),
            None => git.text(&["hash-object", "-t", "tree", "/dev/null"])?,
        };
        let status = git.status(&scope)?;
        let in_index = git.changed_since(&commit, &scope)?;
        let moved = baseline.head != status.head;
        if baseline.covers == Covers::Checkout && !checked_out(git, baseline, moved)? {
            return Ok(Vec::new());
        }
        let mut then = outside_index(git, baseline, &status)?;
        then.extend(in_index.iter().cloned());
        then.keys().for_each(|path| self.note_written(path));
        then.retain(|path, _| !self.accounts_for(path));
        self.add_blobs(git, then, baseline.covers, keep)?;
        if !moved {
            return Ok(in_index
                .into_iter()
                .map(|(path, blob)| Staged { path: Name(path), blob, content: None })
                .collect());
        }
        if let Some(head) = &baseline.head {
            self.notes.push(format!("Commits stay as they are. HEAD was at {head:.12} in {}.", git.top.display()));
        }
        Ok(Vec::new())
    }

    fn add_blobs(
        &mut self,
        git: &Git,
        then: BTreeMap<PathBuf, Option<Blob>>,
        covers: Covers,
        keep: Keep<'_>,
    ) -> io::Result<()> {
        let conversions = git.conversions(&then.keys().map(|path| git.relative(path)).collect::<Vec<_>>())?;
        let (mut links, mut files) = (Vec::new(), Vec::new());
        for (path, blob) in then {
            // A whole-workspace checkpoint copied such files, so the attribute is newer than it.
            let converted =
                covers != Covers::Everything && conversions.get(git.relative(&path)) == Some(&Conversion::OnCheckout);
            match blob {
                None => self.want(path, State::Absent),
                Some(blob) if blob.mode == LINK_MODE => links.push((path, blob)),
                Some(_) if converted => self.miss(&path, "git converts it on checkout, so use `git restore`"),
                Some(blob) => files.push((path, blob)),
            }
        }
        let targets = git.read_blobs(&ids(&links), |bytes| Ok(State::Link(Name(OsStr::from_bytes(bytes).into()))))?;
        let contents = git.read_blobs(&ids(&files), keep)?;
        let contents = files
            .iter()
            .zip(contents)
            .map(|((path, blob), content)| content.map(|content| State::File { content, rights: rights(path, blob) }));
        for ((path, _), state) in links.iter().chain(&files).zip(targets.into_iter().chain(contents)) {
            match state {
                Some(state) => self.want(path.clone(), state),
                None => self.miss(path, "git no longer has it"),
            }
        }
        Ok(())
    }
}

/// Whether the call may have replaced clean files with another commit's. If not, what differs now is later work.
fn checked_out(git: &Git, baseline: &Baseline, moved: bool) -> io::Result<bool> {
    if !baseline.pathspecs.is_empty() {
        return Ok(!moved);
    }
    let Some(head) = baseline.head.as_ref().filter(|_| moved) else { return Ok(false) };
    let moves = git.reflog("HEAD")?;
    let away = moves.iter().take_while(|entry| entry.id != *head).last();
    Ok(away.is_none_or(|entry| entry.name.starts_with("reset:") || entry.name.starts_with("checkout:")))
}

/// The covered files that differ from the index, each with what the index holds.
fn outside_index(git: &Git, baseline: &Baseline, status: &Status) -> io::Result<BTreeMap<PathBuf, Option<Blob>>> {
    let edited = status.dirty.iter().filter(|dirty| dirty.edited);
    let mut files: BTreeMap<_, _> = edited.map(|dirty| (dirty.path.clone(), dirty.index.clone())).collect();
    let untracked = status.untracked.iter().map(|path| (path.clone(), None));
    match baseline.covers {
        Covers::Everything => files.extend(untracked),
        Covers::Tracked => {}
        Covers::Checkout if baseline.pathspecs.is_empty() => files.clear(),
        // `git restore --source` leaves bytes that git knows, tracked or not. Any others are later work.
        Covers::Checkout => {
            files = untracked.chain(files).collect();
            let stored: HashSet<_> = git.stored(files.keys())?.into_iter().cloned().collect();
            files.retain(|path, blob| {
                stored.contains(path) || (blob.is_some() && !path.is_file() && !path.is_symlink())
            });
        }
    }
    Ok(files)
}

fn ids(blobs: &[(PathBuf, Blob)]) -> Vec<&[u8]> {
    blobs.iter().map(|(_, blob)| blob.id.as_bytes()).collect()
}

/// git keeps only whether a file is executable. The rest comes from the file that is there, or from its folder.
fn rights(path: &Path, blob: &Blob) -> Rights {
    let nearest =
        path.ancestors().find_map(|path| Node::at(path).ok().flatten().filter(|node| node.kind != Kind::Link));
    let Some(Node { rights, kind, .. }) = nearest else { return Rights { mode: blob.mode & 0o700, user: 0, group: 0 } };
    let plain = rights.mode & if kind == Kind::File { 0o666 } else { 0o644 };
    let mode = match (blob.mode & 0o100 != 0, kind == Kind::File && rights.mode & 0o100 != 0) {
        (true, true) => rights.mode & 0o777,
        (true, false) => plain | (plain & 0o444) >> 2,
        (false, _) => plain,
    };
    Rights { mode, ..rights }
}
