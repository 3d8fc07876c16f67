//! The record of every decision: one JSON object a line, for its owner's eyes only.

mod approvals;
mod entry;
mod reader;

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use self::approvals::{approved_questions, note_approval, question_of};
pub use self::entry::{ContactedHosts, Entry, LoggedCall, short_path};
pub use self::reader::Reader;
use crate::redact::excerpt;
use crate::{Environment, Pass, files};
use askfirst_effects::Call;
use askfirst_policy::Decision;
use askfirst_secrets::Secrets;

/// A log of this size becomes the older log, in place of the one before. It holds well over 100,000 usual entries.
const ROTATES_AT: u64 = 64 << 20;

pub struct Event<'a> {
    pub surface: &'a str,
    pub call: &'a Call,
    pub workspace: Option<&'a Path>,
    pub decision: &'a Decision,
    /// The answer and who gave it. `None` for an ask means that the host's own prompt took it.
    pub answer: Option<(&'a str, &'a str)>,
    /// The narrowest rules that would have saved the prompt.
    pub grants: &'a [String],
    /// The disposable globs that would have.
    pub disposable: &'a [String],
    pub checkpoint: Option<&'a str>,
    /// See [`question_of`].
    pub question: Option<&'a str>,
}

/// The file that is being written, which may not exist yet.
pub fn path(environment: &Environment) -> PathBuf {
    environment.state.join("log.jsonl")
}

fn older_path(environment: &Environment) -> PathBuf {
    environment.state.join("log.1.jsonl")
}

/// A failure to write changes no verdict.
pub fn append(environment: &Environment, event: &Event<'_>) {
    let secrets = Secrets::nearby(&environment.variables, event.workspace, &event.call.cwd);
    let _ = write(environment, &Entry::of(event, &secrets));
}

/// Adds the hosts that the call of `pass` tried, once it has run.
pub fn append_hosts(environment: &Environment, pass: &Pass, hosts: &ContactedHosts) {
    let secrets = Secrets::nearby(&environment.variables, pass.workspace.as_deref(), &pass.call.cwd);
    let _ = write(environment, &Entry::of_hosts(pass, hosts, &secrets));
}

/// The call in one short line, with no secret in it.
pub fn summary(environment: &Environment, workspace: Option<&Path>, call: &Call) -> String {
    let secrets = Secrets::nearby(&environment.variables, workspace, &call.cwd);
    excerpt(&LoggedCall::of(call, &secrets).to_string().replace(['\n', '\r'], " "), 200)
}

/// One write to a file opened for appending, so that lines from many processes do not mix.
fn write(environment: &Environment, entry: &Entry) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    let path = path(environment);
    let open = || files::private_options().create(true).append(true).open(&path);
    let mut file = open().or_else(|_| files::create_private_folder(&environment.state).and_then(|()| open()))?;
    file.write_all(&line)?;
    if file.metadata()?.len() >= ROTATES_AT { rotate(environment, &file) } else { Ok(()) }
}

/// Of all who find the log full, one moves it. A latecomer must not move the new log over it.
fn rotate(environment: &Environment, full: &File) -> io::Result<()> {
    full.try_lock()?;
    if is_same_file(full, &path(environment)) {
        std::fs::rename(path(environment), older_path(environment))
    } else {
        Ok(())
    }
}

fn is_same_file(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|open| path.metadata().is_ok_and(|named| named.ino() == open.ino()))
}
