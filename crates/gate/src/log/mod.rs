//! The record of every decision: one JSON object a line, for its owner's eyes only.

mod entry;
mod reader;
mod redact;
mod suggest;

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use self::entry::{Entry, LoggedCall};
pub use self::reader::Reader;
pub(crate) use self::redact::{MARK, excerpt, holds_secret, redacted};
pub use self::suggest::{Suggestion, suggest};
use crate::{Answer, Call, Decision, Folders, files};

/// A log of this size becomes the older log, in place of the one before.
const ROTATES_AT: u64 = 8 << 20;

pub(crate) struct Event<'a> {
    pub(crate) surface: &'a str,
    pub(crate) call: &'a Call,
    pub(crate) workspace: Option<&'a Path>,
    pub(crate) decision: &'a Decision,
    /// The answer and who gave it. `None` for an ask means that the host's own prompt took it.
    pub(crate) answer: Option<(&'a Answer, &'a str)>,
    /// The narrowest rules that would have saved the prompt.
    pub(crate) grants: &'a [String],
    pub(crate) checkpoint: Option<&'a str>,
}

/// The file that is being written, which may not exist yet.
pub fn path(folders: &Folders) -> PathBuf {
    folders.state.join("log.jsonl")
}

fn older_path(folders: &Folders) -> PathBuf {
    folders.state.join("log.1.jsonl")
}

/// A failure to write changes no verdict.
pub(crate) fn append(folders: &Folders, event: &Event<'_>) {
    let _ = write(folders, &Entry::of(event));
}

/// The call in one short line, with secret-shaped values redacted.
pub(crate) fn summary(call: &Call) -> String {
    excerpt(&LoggedCall::of(call).to_string().replace(['\n', '\r'], " "), 200)
}

/// One write to a file opened for appending, so that lines from many processes do not mix.
fn write(folders: &Folders, entry: &Entry) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    let path = path(folders);
    let open = || files::private_options().create(true).append(true).open(&path);
    let mut file = open().or_else(|_| files::create_private_folder(&folders.state).and_then(|()| open()))?;
    file.write_all(&line)?;
    if file.metadata()?.len() >= ROTATES_AT { rotate(folders, &file) } else { Ok(()) }
}

/// Of all who find the log full, one moves it. A latecomer must not move the new log over it.
fn rotate(folders: &Folders, full: &File) -> io::Result<()> {
    full.try_lock()?;
    if is_same_file(full, &path(folders)) { std::fs::rename(path(folders), older_path(folders)) } else { Ok(()) }
}

fn is_same_file(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|open| path.metadata().is_ok_and(|named| named.ino() == open.ino()))
}
