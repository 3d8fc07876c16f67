//! Works out, from a recorded commit, what the files that were not copied held.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::compare::{Goal, Keep};
use super::discard::scope;
use super::disk::{Kind, Node};
use super::git::Git;
use super::manifest::{Baseline, Blob, Covers, Name, Rights, Staged, State};
use super::repository::Conversion;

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
        let mut then: BTreeMap<PathBuf, Option<Blob>> = BTreeMap::new();
        if baseline.covers == Covers::Everything {
            then.extend(status.untracked.iter().map(|path| (path.clone(), None)));
        }
        if baseline.covers >= Covers::Tracked {
            let edited = status.dirty.iter().filter(|dirty| dirty.edited);
            then.extend(edited.map(|dirty| (dirty.path.clone(), dirty.index.clone())));
        }
        then.extend(in_index.iter().cloned());
        in_index.iter().for_each(|(path, _)| self.note_tracked(path));
        then.retain(|path, _| !self.accounts_for(path));
        if baseline.covers != Covers::Everything && baseline.head == status.head && baseline.pathspecs.is_empty() {
            // `HEAD` stayed, so git checked out no other commit: what is staged now is newer work.
            then.retain(|path, blob| baseline.covers == Covers::Tracked && blob.is_some() && !path.exists());
        }
        let unstage =
            in_index.into_iter().filter(|(path, _)| then.contains_key(path) || baseline.covers == Covers::Everything);
        let unstage = unstage.map(|(path, blob)| Staged { path: Name(path), blob, content: None }).collect();
        self.add_blobs(git, then, baseline.covers, keep)?;
        if baseline.head == status.head {
            return Ok(unstage);
        }
        if let Some(head) = &baseline.head {
            self.notes.push(format!(
                "Commits stay as they are. HEAD was at {head:.12}; `git reset {head:.12}` moves it back."
            ));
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
