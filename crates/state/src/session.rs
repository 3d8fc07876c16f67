//! What is kept for a session: its workspace and its allow rules.
//!
//! An id is untrusted text, so a session's file is named by its digest. The file's modification time is the session's
//! last activity, which an ordinary call can record without a lock.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::{Environment, Lock, files, redact};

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
    /// The folders that the user added to its host.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<PathBuf>,
    /// Empty once they have lapsed.
    pub allow: Vec<String>,
    #[serde(skip)]
    pub idle: Duration,
    #[serde(skip)]
    path: PathBuf,
}

impl Session {
    pub fn new(environment: &Environment, id: &str, workspace: Option<&Path>, surface: &str) -> Session {
        Session {
            version: VERSION,
            id: redact::excerpt(id, MAX_SHOWN_ID),
            surface: surface.to_owned(),
            workspace: workspace.map(Path::to_owned),
            folders: Vec::new(),
            allow: Vec::new(),
            idle: Duration::ZERO,
            path: path_of(environment, id),
        }
    }

    /// Whether `rule` was new.
    pub fn add(&mut self, rule: String) -> bool {
        (!self.allow.contains(&rule)).then(|| self.allow.push(rule)).is_some()
    }

    /// Not synced, since losing it in a power cut loses only allow rules.
    pub fn save(&self, _: &Lock) -> io::Result<()> {
        let write = || {
            let folder = self.path.parent().ok_or(io::ErrorKind::InvalidInput)?;
            files::create_private_folder(folder)?;
            let mut staged = tempfile::NamedTempFile::new_in(folder)?;
            staged.write_all(&serde_json::to_vec(self)?)?;
            staged.as_file().set_modified(SystemTime::now() - self.idle)?;
            staged.persist(&self.path)?;
            io::Result::Ok(())
        };
        write().map_err(|why| files::error_in(&self.path, why))
    }

    /// The same session, active as of now.
    pub fn woken(self) -> Session {
        Session { idle: Duration::ZERO, ..self }
    }
}

pub fn read(environment: &Environment, id: &str) -> io::Result<Option<Session>> {
    let path = path_of(environment, id);
    read_file(&path)
        .map_err(|why| files::error_in(&path, format!("{why}; remove this file to start the session afresh")))
}

fn read_file(path: &Path) -> io::Result<Option<Session>> {
    let file = match open(path) {
        Err(error) if files::is_absence(&error) => return Ok(None),
        opened => opened?,
    };
    let metadata = file.metadata()?;
    files::require_private(&metadata)?;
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
pub fn note_activity(environment: &Environment, id: &str, workspace: Option<&Path>, surface: &str) {
    let is_live = |file: &File| file.metadata().is_ok_and(|it| it.len() > 0 && idle(&it) < IDLE);
    // Failing here costs at most the session's rules, so the call goes on.
    match open(&path_of(environment, id)).ok().filter(is_live) {
        Some(file) => drop(file.set_modified(SystemTime::now())),
        None => drop(begin(environment, id, workspace, surface)),
    }
}

/// Also takes up a lapsed session again, in its old workspace and without its old rules.
fn begin(environment: &Environment, id: &str, workspace: Option<&Path>, surface: &str) -> io::Result<()> {
    let lock = Lock::take(environment)?;
    let session = read(environment, id)?.unwrap_or_else(|| Session::new(environment, id, workspace, surface)).woken();
    session.save(&lock)?;
    // One first call in 256 clears up for all.
    if session.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"00")) {
        prune(environment, &lock);
    }
    Ok(())
}

/// Adds rules, given as they are stored.
pub fn allow(environment: &Environment, id: &str, rules: &[String]) -> io::Result<()> {
    let lock = Lock::take(environment)?;
    let mut session = read(environment, id)?.ok_or_else(|| io::Error::other("the session has made no call"))?.woken();
    for rule in rules {
        session.add(rule.clone());
    }
    session.save(&lock)
}

/// Adds to its folders. Where it has them all already, nothing is written.
pub fn add_folders(environment: &Environment, id: &str, folders: &[PathBuf]) -> io::Result<()> {
    let stored = || read(environment, id)?.ok_or_else(|| io::Error::other("the session has made no call"));
    if stored().is_ok_and(|session| folders.iter().all(|folder| session.folders.contains(folder))) {
        return Ok(());
    }
    let (lock, mut session) = (Lock::take(environment)?, stored()?);
    session.folders.retain(|folder| !folders.contains(folder));
    session.folders.extend_from_slice(folders);
    session.save(&lock)
}

/// Drops a session's rules and added folders. Its workspace stays pinned, in case it is resumed.
pub fn end(environment: &Environment, id: &str) -> io::Result<()> {
    if !path_of(environment, id).exists() {
        return Ok(());
    }
    let lock = Lock::take(environment)?;
    prune(environment, &lock);
    read(environment, id)?
        .map_or(Ok(()), |session| Session { allow: Vec::new(), folders: Vec::new(), idle: IDLE, ..session }.save(&lock))
}

/// The sessions that have neither ended nor lapsed, the last active first.
pub fn live(environment: &Environment) -> Vec<Session> {
    let recent = stored(environment).filter(|(_, idle)| *idle < IDLE);
    let mut sessions: Vec<_> = recent.filter_map(|(path, _)| read_file(&path).ok()?).collect();
    sessions.sort_by_key(|session| session.idle);
    sessions
}

/// The workspace of every session that is still kept.
pub fn workspaces(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    stored(environment).filter_map(|(path, _)| read_file(&path).ok()??.workspace)
}

fn prune(environment: &Environment, _: &Lock) {
    for (path, _) in stored(environment).filter(|(_, idle)| *idle > KEPT) {
        let _ = std::fs::remove_file(path);
    }
}

fn stored(environment: &Environment) -> impl Iterator<Item = (PathBuf, Duration)> {
    let entries = environment.state.join("sessions").read_dir().into_iter().flatten().flatten();
    let found = entries.filter_map(|entry| Some((entry.path(), idle(&entry.metadata().ok()?))));
    found.filter(|(path, _)| path.extension() == Some("json".as_ref()))
}

fn idle(metadata: &std::fs::Metadata) -> Duration {
    metadata.modified().map_or(IDLE, |time| time.elapsed().unwrap_or_default())
}

fn open(path: &Path) -> io::Result<File> {
    files::private_options().read(true).open(path)
}

fn path_of(environment: &Environment, id: &str) -> PathBuf {
    environment.state.join(format!("sessions/{:.32}.json", files::digest(id.as_bytes())))
}
