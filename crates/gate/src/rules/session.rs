//! What is kept for a session: its workspace and its allow rules.
//!
//! An id is untrusted text, so a session's file is named by its digest. The file's modification time is the session's
//! last activity, which an ordinary call can record without a lock.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::store::{self, Lock};
use super::{Error, portable};
use crate::{Folders, files, log};

const VERSION: u32 = 1;
/// Rules lapse after this long without a call.
const IDLE: Duration = Duration::from_hours(12);
/// The workspace stays pinned for this long, in case the session is resumed.
const KEPT: Duration = Duration::from_hours(30 * 24);
const MAX_SHOWN_ID: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Session {
    version: u32,
    /// As the host gave it, unless it was very long.
    pub id: String,
    /// The agent or command that began it.
    pub surface: String,
    pub workspace: Option<PathBuf>,
    /// Empty once they have lapsed.
    pub allow: Vec<String>,
    #[serde(skip)]
    pub idle: Duration,
    #[serde(skip)]
    path: PathBuf,
}

impl Session {
    pub(super) fn new(folders: &Folders, id: &str, workspace: Option<&Path>, surface: &str) -> Session {
        Session {
            version: VERSION,
            id: log::excerpt(id, MAX_SHOWN_ID),
            surface: surface.to_owned(),
            workspace: workspace.map(Path::to_owned),
            allow: Vec::new(),
            idle: Duration::ZERO,
            path: path_of(folders, id),
        }
    }

    /// Whether `rule` was new.
    pub(super) fn add(&mut self, rule: String) -> bool {
        (!self.allow.contains(&rule)).then(|| self.allow.push(rule)).is_some()
    }

    /// Not synced, since losing it in a power cut loses only allow rules.
    pub(super) fn save(&self, _: &Lock) -> Result<(), Error> {
        let write = || {
            let folder = self.path.parent().ok_or(io::ErrorKind::InvalidInput)?;
            files::create_private_folder(folder)?;
            let mut staged = tempfile::NamedTempFile::new_in(folder)?;
            staged.write_all(&serde_json::to_vec(self)?)?;
            staged.as_file().set_modified(SystemTime::now() - self.idle)?;
            staged.persist(&self.path)?;
            io::Result::Ok(())
        };
        write().map_err(|why| Error::in_file(&self.path, why))
    }

    /// The same session, active as of now.
    pub(super) fn woken(self) -> Session {
        Session { idle: Duration::ZERO, ..self }
    }
}

pub(crate) fn read(folders: &Folders, id: &str) -> Result<Option<Session>, Error> {
    let path = path_of(folders, id);
    read_file(&path)
        .map_err(|why| Error::in_file(&path, format!("{why}; remove this file to start the session afresh")))
}

fn read_file(path: &Path) -> io::Result<Option<Session>> {
    let file = match open(path) {
        Err(error) if store::is_absence(&error) => return Ok(None),
        opened => opened?,
    };
    let metadata = file.metadata()?;
    store::require_private(&metadata)?;
    if metadata.len() == 0 {
        return Ok(None);
    }
    let mut session: Session = serde_json::from_reader(BufReader::new(file))?;
    if session.version != VERSION {
        return Err(io::Error::other(format!("it has version {}, and this askfirst reads {VERSION}", session.version)));
    }
    (session.idle, session.path) = (idle(&metadata), path.to_owned());
    if session.idle >= IDLE {
        session.allow.clear();
    }
    Ok(Some(session))
}

/// Fixes the workspace at a session's first call, and keeps its rules from lapsing.
pub(crate) fn note_activity(folders: &Folders, id: &str, workspace: Option<&Path>, surface: &str) {
    let is_live = |file: &File| file.metadata().is_ok_and(|it| it.len() > 0 && idle(&it) < IDLE);
    // Failing here costs at most the session's rules, so the call goes on.
    match open(&path_of(folders, id)).ok().filter(is_live) {
        Some(file) => drop(file.set_modified(SystemTime::now())),
        None => drop(begin(folders, id, workspace, surface)),
    }
}

/// Also takes up a lapsed session again, in its old workspace and without its old rules.
fn begin(folders: &Folders, id: &str, workspace: Option<&Path>, surface: &str) -> Result<(), Error> {
    let lock = store::lock(folders)?;
    let session = read(folders, id)?.unwrap_or_else(|| Session::new(folders, id, workspace, surface)).woken();
    session.save(&lock)?;
    // One first call in 256 clears up for all.
    if session.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"00")) {
        prune(folders, &lock);
    }
    Ok(())
}

pub(crate) fn allow(folders: &Folders, id: &str, rules: &[String]) -> Result<(), Error> {
    let lock = store::lock(folders)?;
    let mut session = read(folders, id)?.ok_or_else(|| Error("the session has made no call".into()))?.woken();
    for rule in rules {
        session.add(portable::text(&rule.parse()?, &folders.home));
    }
    session.save(&lock)
}

/// Drops a session's rules. Its workspace stays pinned, in case it is resumed.
pub fn end(folders: &Folders, id: &str) -> Result<(), Error> {
    if !path_of(folders, id).exists() {
        return Ok(());
    }
    let lock = store::lock(folders)?;
    prune(folders, &lock);
    read(folders, id)?.map_or(Ok(()), |session| Session { allow: Vec::new(), idle: IDLE, ..session }.save(&lock))
}

/// The sessions that have neither ended nor lapsed, the last active first.
pub fn live(folders: &Folders) -> Vec<Session> {
    let recent = stored(folders).filter(|(_, idle)| *idle < IDLE);
    let mut sessions: Vec<_> = recent.filter_map(|(path, _)| read_file(&path).ok()?).collect();
    sessions.sort_by_key(|session| session.idle);
    sessions
}

fn prune(folders: &Folders, _: &Lock) {
    for (path, _) in stored(folders).filter(|(_, idle)| *idle > KEPT) {
        let _ = std::fs::remove_file(path);
    }
}

fn stored(folders: &Folders) -> impl Iterator<Item = (PathBuf, Duration)> {
    let entries = folders.state.join("sessions").read_dir().into_iter().flatten().flatten();
    let found = entries.filter_map(|entry| Some((entry.path(), idle(&entry.metadata().ok()?))));
    found.filter(|(path, _)| path.extension() == Some("json".as_ref()))
}

fn idle(metadata: &std::fs::Metadata) -> Duration {
    metadata.modified().map_or(IDLE, |time| time.elapsed().unwrap_or_default())
}

fn open(path: &Path) -> io::Result<File> {
    files::private_options().read(true).open(path)
}

fn path_of(folders: &Folders, id: &str) -> PathBuf {
    folders.state.join(format!("sessions/{:.32}.json", files::digest(id.as_bytes())))
}
