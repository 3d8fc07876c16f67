//! The folder that holds checkpoints.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk;
use super::manifest::{Body, Header, Name, State, VERSION};
use super::objects::Objects;
use askfirst_state::files::{create_private_folder, private_options};

const LABEL_LENGTH: usize = 200;

/// The checkpoints of one user.
#[derive(Debug, Clone)]
pub struct Store {
    pub(super) folder: PathBuf,
}

/// What was saved before one call, run or undo.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// What `askfirst undo ID` takes.
    pub id: String,
    /// When it was saved.
    pub time: Timestamp,
    /// The workspace of the session that saved it.
    #[serde(serialize_with = "lossy_if_any")]
    pub workspace: Option<PathBuf>,
    /// What was about to happen. It comes from a model: escape it before showing it.
    pub label: String,
    /// How many files it records.
    pub files: usize,
    /// Whether it holds all that was at stake.
    pub complete: bool,
}

/// A checkpoint with all that it records.
pub(super) struct Manifest {
    pub(super) checkpoint: Checkpoint,
    pub(super) body: Body,
    /// By the file system's clock, which also dates the user's folders.
    pub(super) written: SystemTime,
}

/// A locked file.
pub(super) struct Lock(pub(super) File);

impl Drop for Lock {
    /// Closing is not enough while a child that another thread is starting has a copy of the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Store {
    /// The store in `state_folder`. Nothing is read or created yet.
    pub fn at(state_folder: &Path) -> Store {
        Store { folder: state_folder.join("undo") }
    }

    /// Every checkpoint that can be read, the latest first.
    pub fn list(&self) -> io::Result<Vec<Checkpoint>> {
        Ok(self.checkpoints()?.collect())
    }

    /// The latest checkpoint in `workspace`, or of the sessions that had none.
    pub fn latest(&self, workspace: Option<&Path>) -> io::Result<Option<Checkpoint>> {
        Ok(self.checkpoints()?.find(|checkpoint| checkpoint.workspace.as_deref() == workspace))
    }

    /// Makes `id` the latest, so that after a run a plain `askfirst undo` returns all of it and not its last call.
    pub fn make_latest(&self, id: &str) -> io::Result<()> {
        let _reading = self.share()?;
        std::fs::rename(self.find(id)?, self.new_place(id))
    }

    fn checkpoints(&self) -> io::Result<impl Iterator<Item = Checkpoint>> {
        Ok(self.manifests()?.into_iter().filter_map(|path| Some(open_manifest(&path).ok()?.0)))
    }

    /// The latest first.
    pub(super) fn manifests(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = match disk::children(&self.folder.join("checkpoints")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listed => listed?,
        };
        paths.retain(|path| id_of(path).is_some());
        paths.sort_unstable_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
        Ok(paths)
    }

    fn find(&self, id: &str) -> io::Result<PathBuf> {
        let found = self.manifests()?.into_iter().find(|path| id_of(path) == Some(id));
        found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("there is no checkpoint {id:?}")))
    }

    pub(super) fn load(&self, id: &str) -> io::Result<Manifest> {
        let manifest = read_manifest(&self.find(id)?);
        manifest.map_err(|error| io::Error::new(error.kind(), format!("checkpoint {id} cannot be read: {error}")))
    }

    fn new_place(&self, id: &str) -> PathBuf {
        self.folder.join(format!("checkpoints/{:017}-{id}.jsonl", Timestamp::now().as_microsecond()))
    }

    pub(super) fn objects(&self) -> Objects {
        Objects { folder: self.folder.join("objects"), durable: false }
    }

    pub(super) fn open_own(&self, name: &str) -> io::Result<File> {
        private_options().append(true).create(true).open(self.folder.join(name))
    }

    /// Creates the store if need be, and holds off pruning while the result lives.
    pub(super) fn share(&self) -> io::Result<Lock> {
        for part in ["objects", "checkpoints"] {
            create_private_folder(&self.folder.join(part))?;
        }
        let lock = self.open_own("lock")?;
        lock.lock_shared()?;
        Ok(Lock(lock))
    }

    /// Writes the manifest, which makes the checkpoint exist: its objects must be in place. Gives its id.
    pub(super) fn commit(&self, objects: &Objects, header: &Header, body: &Body) -> io::Result<String> {
        let id = format!("{:010x}", getrandom::u64().map_err(io::Error::other)? >> 24);
        let text = format!("{}\n{}\n", serde_json::to_string(header)?, serde_json::to_string(body)?);
        // Staged among the objects, where pruning clears what a crash leaves.
        let mut staged = tempfile::NamedTempFile::new_in(&objects.folder)?;
        staged.write_all(text.as_bytes())?;
        if objects.durable {
            staged.as_file().sync_all()?;
            File::open(&objects.folder)?.sync_all()?;
        }
        staged.persist(self.new_place(&id))?;
        if objects.durable {
            File::open(self.folder.join("checkpoints"))?.sync_all()?;
        }
        Ok(id)
    }
}

impl Header {
    pub(super) fn new(workspace: Option<&Path>, label: &str, body: &Body, complete: bool) -> Header {
        let mut characters = label.chars();
        let mut label: String = characters.by_ref().take(LABEL_LENGTH).collect();
        label.extend(characters.next().map(|_| '…'));
        let files = body.entries.iter().filter(|entry| !matches!(entry.state, State::Folder(_))).count();
        let workspace = workspace.map(|path| Name(path.to_owned()));
        Header { version: VERSION, time: Timestamp::now(), workspace, label, files, complete }
    }
}

fn id_of(manifest: &Path) -> Option<&str> {
    Some(manifest.file_name()?.to_str()?.strip_suffix(".jsonl")?.split_once('-')?.1)
}

pub(super) fn read_manifest(path: &Path) -> io::Result<Manifest> {
    let (checkpoint, mut rest) = open_manifest(path)?;
    Ok(Manifest { checkpoint, body: read_line(&mut rest)?, written: rest.get_ref().metadata()?.modified()? })
}

fn open_manifest(path: &Path) -> io::Result<(Checkpoint, BufReader<File>)> {
    let mut reader = BufReader::new(disk::open(path)?);
    let header: serde_json::Value = read_line(&mut reader)?;
    if header.get("version").and_then(serde_json::Value::as_u64).is_some_and(|version| version > VERSION.into()) {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "a newer askfirst wrote it"));
    }
    let Header { time, workspace, label, files, complete, .. } = serde_json::from_value(header)?;
    let id = id_of(path).unwrap_or_default().to_owned();
    Ok((Checkpoint { id, time, workspace: workspace.map(|name| name.0), label, files, complete }, reader))
}

fn read_line<T: DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}

fn lossy_if_any<S: serde::Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}
