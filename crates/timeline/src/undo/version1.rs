//! Reads the checkpoints of the first format, which lie in `undo` in the state folder and are never written again.
//!
//! Such a checkpoint says only how things were. So it becomes deltas from that state to the present one.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use askfirst_state::files::digest;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{goal, repair};
use crate::delta::{Delta, GitItem, Name, Rights, Version};
use crate::disk::{self, Node};
use crate::git::{Git, GitFolder, GitState, records};
use crate::history::Checkpoint;
use crate::objects::Contents;
use crate::store::Store;

#[derive(Deserialize)]
struct Header {
    version: u32,
    time: Timestamp,
    workspace: Option<Name>,
    label: String,
    files: usize,
    complete: bool,
}

#[derive(Deserialize)]
struct Body {
    entries: Vec<SavedPath>,
    repositories: Vec<SavedRepository>,
    /// What was there and was not saved.
    unsaved: Vec<Name>,
    /// A folder outside git that was listed whole, so that anything else in it is new.
    listed: Option<Name>,
}

#[derive(Deserialize)]
struct SavedPath {
    path: Name,
    state: SavedState,
    /// `always`, if `missing`, or if `displaced` by git.
    when: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SavedState {
    Absent,
    File { content: String, rights: Rights },
    Link(Name),
    Folder(Rights),
    Rights(Rights),
}

#[derive(Deserialize)]
struct SavedRepository {
    top: Name,
    baseline: Option<Baseline>,
    staged: Vec<SavedStage>,
    references: Vec<SavedReference>,
    /// Newest first.
    stashes: Vec<SavedReference>,
}

/// The commit that stands for the clean files, which were not copied.
#[derive(Deserialize)]
struct Baseline {
    head: Option<String>,
    directory: Name,
    pathspecs: Vec<String>,
    /// `checkout` for what git replaced, `tracked` for any change, and `everything` for new files too.
    covers: String,
}

#[derive(Deserialize)]
struct SavedStage {
    path: Name,
    blob: Option<SavedBlob>,
    content: Option<String>,
}

#[derive(Deserialize)]
struct SavedBlob {
    mode: u32,
    id: String,
}

#[derive(Deserialize)]
struct SavedReference {
    name: String,
    id: String,
}

/// What restoring one means now.
#[derive(Default)]
pub(super) struct Translation {
    pub(super) deltas: Vec<Delta>,
    pub(super) missed: Vec<String>,
    pub(super) notes: Vec<String>,
    objects: PathBuf,
    wanted: BTreeMap<PathBuf, Option<Version>>,
    /// The paths that git has written since, or may have.
    written: Vec<PathBuf>,
}

/// Each that can be read, with its manifest.
pub(crate) fn list(store: &Store) -> Vec<(Checkpoint, PathBuf)> {
    manifests(store).filter_map(|(id, path)| Some((checkpoint(id, &path)?, path))).collect()
}

pub(crate) fn find(store: &Store, wanted: &str) -> Option<(Checkpoint, PathBuf)> {
    let (id, path) = manifests(store).find(|(id, _)| id == wanted)?;
    Some((checkpoint(id, &path)?, path))
}

fn manifests(store: &Store) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let id = |path: &Path| Some(path.file_name()?.to_str()?.strip_suffix(".jsonl")?.split_once('-')?.1.to_owned());
    let paths = disk::children(&store.surroundings.state.join("undo/checkpoints")).unwrap_or_default();
    paths.into_iter().filter_map(move |path| Some((id(&path)?, path)))
}

fn checkpoint(id: String, manifest: &Path) -> Option<Checkpoint> {
    let Header { time, workspace, label, files, complete, .. } =
        line(manifest, 0).ok().filter(|it: &Header| it.version == 1)?;
    Some(Checkpoint { files, complete, ..Checkpoint::new(id, time, workspace.map(|name| name.0), label) })
}

fn line<T: DeserializeOwned>(manifest: &Path, number: usize) -> io::Result<T> {
    let line = BufReader::new(disk::open(manifest)?).lines().nth(number).ok_or(io::ErrorKind::UnexpectedEof)??;
    Ok(serde_json::from_str(&line)?)
}

pub(super) fn read(manifest: &Path, contents: &mut Contents) -> io::Result<Translation> {
    let body: Body = line(manifest, 1)?;
    let objects = manifest.ancestors().nth(2).unwrap_or(manifest).join("objects");
    let mut old = Translation { objects, ..Translation::default() };
    for repository in &body.repositories {
        if let Err(error) = old.add_repository(repository, contents) {
            old.missed.push(format!("{}: {error}", repository.top.display()));
        }
    }
    let mut folders = Vec::from_iter(body.listed.map(|name| name.0));
    let saved: BTreeMap<_, _> = body.entries.iter().map(|entry| (&*entry.path, entry)).collect();
    let is_unsaved = |path: &Path| body.unsaved.iter().any(|name| path.starts_with(&**name) || name.starts_with(path));
    while let Some(folder) = folders.pop() {
        for child in disk::children(&folder).unwrap_or_default().into_iter().filter(|_| !folder.is_symlink()) {
            old.wanted.insert(child.clone(), None);
            folders.extend((!body.unsaved.iter().any(|name| **name == child)).then_some(child));
        }
    }
    old.wanted.retain(|path, _| !is_unsaved(path) && !saved.contains_key(&**path));
    for (path, entry) in saved {
        let applies = match entry.when.as_str() {
            "missing" => path.symlink_metadata().is_err(),
            "displaced" => old.written.iter().any(|written| written.starts_with(path) || path.starts_with(written)),
            _ => true,
        };
        match applies.then(|| old.version(path, &entry.state, contents)) {
            Some(Ok(version)) => drop(old.wanted.insert(path.to_owned(), version)),
            Some(Err(error)) => old.missed.push(format!("{}: {error}", path.display())),
            None => {}
        }
    }
    // What has been put in a folder that must go is removed too, and saved first.
    let mut going: Vec<_> = old
        .wanted
        .iter()
        .filter(|(_, it)| !it.as_ref().is_some_and(Version::is_folder))
        .map(|(path, _)| path.clone())
        .collect();
    while let Some(folder) = going.pop() {
        for child in
            disk::children(&folder).unwrap_or_default().into_iter().filter(|it| !folder.is_symlink() && !is_unsaved(it))
        {
            going.extend(old.wanted.entry(child.clone()).or_insert(None).is_none().then_some(child));
        }
    }
    for (path, before) in std::mem::take(&mut old.wanted) {
        // No state is equal to the last one, so whatever is there now is saved before it is replaced.
        let after = Some(Version::Git(String::new()));
        old.deltas.push(Delta { path: Name(path), git: None, before, after, standing: Default::default() });
    }
    Ok(old)
}

impl Translation {
    fn version(&self, path: &Path, state: &SavedState, contents: &mut Contents) -> io::Result<Option<Version>> {
        Ok(match state {
            SavedState::Absent => None,
            SavedState::Link(target) => Some(Version::Link(target.clone())),
            SavedState::Folder(rights) => Some(Version::Folder(*rights)),
            SavedState::File { content, rights } => Some(file(self.object(content)?, *rights, contents)),
            SavedState::Rights(rights) => match goal::look(path)?.1 {
                Some(Version::File { id, size, .. }) => Some(Version::File { id, size, rights: *rights }),
                Some(Version::Folder(_)) => Some(Version::Folder(*rights)),
                other => other,
            },
        })
    }

    fn object(&self, name: &str) -> io::Result<Vec<u8>> {
        let bytes = Some(disk::contents(&self.objects.join(name))).filter(|bytes| digest(bytes) == name);
        bytes.ok_or_else(|| io::Error::other("its saved copy is damaged"))
    }

    fn add_repository(&mut self, saved: &SavedRepository, contents: &mut Contents) -> io::Result<()> {
        let top = &*saved.top;
        let folder = GitFolder::of_work_tree(top).ok_or_else(|| io::Error::other("it is no longer a repository"))?;
        let (state, index) = (folder.state(&mut |_| {}), folder.index().unwrap_or_default());
        let mut wanted = Vec::new();
        if let Some(baseline) = &saved.baseline {
            wanted = self.add_baseline(&Git::with_work_tree(&folder.own, top)?, top, baseline, &state, contents)?;
        }
        for SavedStage { path, blob, content } in &saved.staged {
            content.iter().flat_map(|name| self.object(name)).for_each(|bytes| _ = contents.add(bytes));
            let item = GitItem::Staged(path.strip_prefix(top).unwrap_or(path).into());
            wanted.retain(|(other, _)| *other != item);
            wanted.push((item, blob.as_ref().map(|blob| format!("{:o} {} 0", blob.mode, blob.id))));
        }
        for SavedReference { name, id } in &saved.references {
            match state.references.get(name) {
                None => wanted.push((GitItem::Reference(name.clone()), Some(id.clone()))),
                Some(now) if now == id || saved.baseline.is_some() => {}
                Some(_) => self.missed.push(format!("{name}: it exists again; it was at {id}")),
            }
        }
        let dropped = saved.stashes.iter().rev().filter(|stash| state.stash(&stash.id).is_none());
        wanted.extend(dropped.map(|stash| (GitItem::Stash(stash.id.clone()), Some(stash.name.clone()))));
        for (item, before) in wanted {
            let now = repair::value(&item, &state, &index);
            let (path, holder) = if let GitItem::Staged(name) = &item {
                (top.join(&**name), &folder.own)
            } else {
                (top.into(), &folder.common)
            };
            self.deltas.push(Delta::of_git(&path, holder, item, [before.as_deref(), now.as_deref()]));
        }
        Ok(())
    }

    /// Adds the files that were clean and have changed. Gives the index entries that go back with them.
    fn add_baseline(
        &mut self,
        git: &Git,
        top: &Path,
        baseline: &Baseline,
        state: &GitState,
        contents: &mut Contents,
    ) -> io::Result<Vec<(GitItem, Option<String>)>> {
        let Some(head) = baseline.head.as_deref() else { return Ok(Vec::new()) };
        let has_moved = state.head() != Some(head);
        if has_moved {
            self.notes.push(format!("Commits stay as they are. HEAD was at {head:.12} in {}.", top.display()));
        }
        let pathspecs = baseline
            .pathspecs
            .iter()
            .map(|it| if it.starts_with(':') { it.into() } else { baseline.directory.join(it) });
        let pathspecs: Vec<_> = pathspecs.map(|path: PathBuf| path.to_string_lossy().into_owned()).collect();
        let since = |cached: &[&str]| {
            let options = ["diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=all"].into_iter();
            let arguments =
                options.chain(cached.iter().copied()).chain([head, "--"]).chain(pathspecs.iter().map(String::as_str));
            git.run(&arguments.collect::<Vec<_>>()).map(|output| raw_changes(&output))
        };
        let in_index = since(&["--cached"])?;
        // After a discard, only what git has put in the index is the call's doing. The rest is later work.
        let in_files = if baseline.covers == "checkout" { in_index.clone() } else { since(&[])? };
        if baseline.covers == "everything" {
            let new = git.run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            self.wanted.extend(records(&new).map(|name| (top.join(disk::as_path(name)), None)));
        }
        let mut blobs = git.blobs()?;
        for (name, blob) in in_files {
            let path = top.join(name);
            self.written.push(path.clone());
            let version = match blob.map(|(mode, id)| blobs.read(&id).map(|bytes| (mode, bytes))).transpose()? {
                None => None,
                Some((_, None)) => return Err(io::Error::other("git no longer has the files that were clean")),
                Some((mode, Some(target))) if mode == "120000" => Some(Version::Link(disk::as_path(&target).into())),
                Some((mode, Some(bytes))) => Some(file(bytes, rights_beside(&path, mode == "100755"), contents)),
            };
            self.wanted.insert(path, version);
        }
        let entry =
            |(name, blob): RawChange| (GitItem::Staged(Name(name)), blob.map(|(mode, id)| format!("{mode} {id} 0")));
        Ok(in_index.into_iter().filter(|_| !has_moved).map(entry).collect())
    }
}

/// A path, with the mode and id that it had.
type RawChange = (PathBuf, Option<(String, String)>);

fn raw_changes(output: &[u8]) -> Vec<RawChange> {
    let change = |[about, name]: &[&[u8]; 2]| {
        let about = String::from_utf8_lossy(about);
        let words: Vec<_> = about.trim_start_matches(':').split(' ').collect();
        let blob = words.first().zip(words.get(2)).filter(|(mode, _)| **mode != "000000");
        (disk::as_path(name).to_owned(), blob.map(|(mode, id)| ((*mode).to_owned(), (*id).to_owned())))
    };
    records(output).collect::<Vec<_>>().as_chunks().0.iter().map(change).collect()
}

fn file(bytes: Vec<u8>, rights: Rights, contents: &mut Contents) -> Version {
    Version::File { size: bytes.len() as u64, id: Some(contents.add(bytes)), rights }
}

/// git keeps only whether a file is executable. The rest comes from the file that is there, or from its folder.
fn rights_beside(path: &Path, is_executable: bool) -> Rights {
    let nearest =
        path.ancestors().find_map(|path| Node::at(path).ok().flatten().filter(|node| node.kind != disk::Kind::Link));
    let rights = nearest.map(|node| node.rights).unwrap_or_default();
    let plain = rights.mode & if nearest.is_some_and(Node::is_folder) { 0o644 } else { 0o666 };
    Rights { mode: if is_executable { plain | (plain & 0o444) >> 2 } else { plain }, ..rights }
}
