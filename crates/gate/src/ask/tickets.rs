//! Calls that were refused with nobody to ask, which `askfirst approve` can let through once.
//!
//! A ticket, `ID.json`, holds the exact request. Approving it puts a pass in its place, which holds no argument and
//! is named for the whole fingerprint. Both lapse an hour after they were written, and are deleted when next seen.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Request;
use askfirst_state::{Environment, files};

const VERSION: u32 = 1;
const ID_LENGTH: usize = 10;
const PASS: &[u8] = b"{\"version\":1}\n";

/// An unattended loop may be refused without end. Only its latest tickets are kept.
const MAX_TICKETS: usize = 100;

pub const LIFETIME: Duration = Duration::from_secs(60 * 60);

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    version: u32,
    request: Cow<'a, Request>,
}

/// A refused call that waits for `askfirst approve`.
#[derive(Debug)]
pub struct Ticket {
    pub id: String,
    pub age: Duration,
    pub request: Request,
}

impl Ticket {
    /// The call in one short line, with secret-shaped values redacted.
    pub fn summary(&self) -> String {
        askfirst_state::log::summary(&self.request.call)
    }

    /// Lets the call that this ticket holds through once.
    pub fn approve(self, environment: &Environment) -> io::Result<()> {
        // Of two who approve one ticket, only the first gets past this.
        std::fs::remove_file(ticket_path(environment, &self.id))?;
        files::replace_privately(&pass_path(environment, &self.request), PASS)
    }
}

/// Keeps `request`, and gives its id. The same call gets the same id.
pub(crate) fn issue(environment: &Environment, request: &Request) -> io::Result<String> {
    let id: String = request.fingerprint.chars().take(ID_LENGTH).collect();
    let stored = serde_json::to_vec(&Stored { version: VERSION, request: Cow::Borrowed(request) })?;
    files::replace_privately(&ticket_path(environment, &id), &stored)?;
    sweep(environment);
    Ok(id)
}

/// Whether the user approved a request with this one's fingerprint. It is true once, however many ask.
pub(crate) fn redeem(environment: &Environment, request: &Request) -> bool {
    sweep(environment);
    let pass = pass_path(environment, request);
    let Ok(unique) = getrandom::u64() else { return false };
    // A rename has one winner on every file system, which cannot be said of a removal.
    let taken = pass.with_extension(format!("{unique:x}"));
    let is_valid = std::fs::rename(&pass, &taken).is_ok()
        && age(&taken).is_some()
        && files::read_regular(&taken, 1 << 10).is_ok_and(|text| text == PASS);
    let _ = std::fs::remove_file(&taken);
    is_valid
}

/// The tickets that wait, oldest first.
pub fn pending(environment: &Environment) -> Vec<Ticket> {
    sweep(environment).into_iter().filter_map(|(path, age)| read(&path, age)).collect()
}

pub fn find(environment: &Environment, id: &str) -> Option<Ticket> {
    let wanted = ticket_path(environment, &id.trim().to_ascii_lowercase());
    sweep(environment).into_iter().find(|(path, _)| *path == wanted).and_then(|(path, age)| read(&path, age))
}

fn read(path: &Path, age: Duration) -> Option<Ticket> {
    let bytes = files::read_regular(path, super::socket::MAX_QUESTION_BYTES).ok()?;
    let stored = serde_json::from_slice::<Stored<'_>>(&bytes).ok().filter(|stored| stored.version == VERSION)?;
    Some(Ticket { id: path.file_stem()?.to_str()?.to_owned(), age, request: stored.request.into_owned() })
}

/// Deletes what has lapsed, and gives the tickets that are left, oldest first.
fn sweep(environment: &Environment) -> Vec<(PathBuf, Duration)> {
    let mut tickets = Vec::new();
    for path in std::fs::read_dir(folder(environment)).into_iter().flatten().flatten().map(|entry| entry.path()) {
        match age(&path) {
            Some(age) if path.extension() == Some("json".as_ref()) => tickets.push((path, age)),
            Some(_) => {}
            None if path.exists() => drop(std::fs::remove_file(path)),
            None => {}
        }
    }
    tickets.sort_by_key(|(_, age)| Reverse(*age));
    for (path, _) in tickets.drain(..tickets.len().saturating_sub(MAX_TICKETS)) {
        let _ = std::fs::remove_file(path);
    }
    tickets
}

/// `None` once it has lapsed. A date far in the future counts as lapsed too.
fn age(path: &Path) -> Option<Duration> {
    let written = path.symlink_metadata().ok()?.modified().ok()?;
    Some(written.elapsed().unwrap_or_else(|ahead| ahead.duration())).filter(|age| *age < LIFETIME)
}

fn folder(environment: &Environment) -> PathBuf {
    environment.state.join("tickets")
}

fn ticket_path(environment: &Environment, id: &str) -> PathBuf {
    folder(environment).join(format!("{id}.json"))
}

fn pass_path(environment: &Environment, request: &Request) -> PathBuf {
    folder(environment).join(files::digest(request.fingerprint.as_bytes())).with_extension("pass")
}
