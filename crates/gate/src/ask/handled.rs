//! MCP calls whose question a hook has dealt with, so that the proxy behind the same host does not ask again.
//!
//! A note is an empty file, named for the host's call id, the tool and the arguments. It serves once. The host sends
//! a call on only after a yes, so the note of a call that was declined is never taken, and lapses.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::Call;
use askfirst_state::{Environment, files};

/// A host's own prompt keeps its own time, and may stay open for long.
const LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Records that `call` was approved, or that the host will send it on only if it is.
pub fn note(environment: &Environment, call_id: &str, call: &Call) -> io::Result<()> {
    files::create_private_folder(&folder(environment))?;
    for lapsed in std::fs::read_dir(folder(environment))?.flatten().map(|it| it.path()).filter(|it| !is_fresh(it)) {
        let _ = std::fs::remove_file(lapsed);
    }
    files::private_options().write(true).create(true).truncate(true).open(path(environment, call_id, call)).map(drop)
}

/// Whether there is a note for exactly this call. It is true once, however many ask.
pub fn take(environment: &Environment, call_id: &str, call: &Call) -> bool {
    let (note, Ok(unique)) = (path(environment, call_id, call), getrandom::u64()) else { return false };
    // A rename has one winner on every file system, which cannot be said of a removal.
    let taken = note.with_extension(format!("{unique:x}"));
    let is_valid = std::fs::rename(&note, &taken).is_ok() && is_fresh(&taken);
    let _ = std::fs::remove_file(&taken);
    is_valid
}

fn is_fresh(note: &Path) -> bool {
    let written = note.symlink_metadata().and_then(|it| it.modified());
    written.is_ok_and(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < LIFETIME)
}

fn folder(environment: &Environment) -> PathBuf {
    environment.state.join("handled")
}

/// Hosts rewrite the punctuation in a tool's name, and may reorder its arguments.
fn path(environment: &Environment, call_id: &str, call: &Call) -> PathBuf {
    let tool = call.tool.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let mut identity = json!(["version 1", call_id, tool, call.args]);
    identity.sort_all_objects();
    folder(environment).join(files::digest(identity.to_string().as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_fits_one_call_once_and_lapses() {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::in_home(home.path()).unwrap();
        let in_hook = Call::new("mcp__my_srv__odd_name", json!({"a": 1, "b": 2}), "/a");
        let in_proxy = Call::new("mcp__my-srv__odd.name", json!({"b": 2, "a": 1}), "/b");
        note(&environment, "call_1", &in_hook).unwrap();
        assert!(!take(&environment, "call_2", &in_proxy));
        assert!(!take(&environment, "call_1", &Call::new("mcp__my-srv__other", in_proxy.args.clone(), "/b")));
        assert!(!take(&environment, "call_1", &Call::new(&in_proxy.tool, json!({"a": 1, "b": 3}), "/b")));
        assert!(take(&environment, "call_1", &in_proxy));
        assert!(!take(&environment, "call_1", &in_proxy));

        note(&environment, "call_1", &in_hook).unwrap();
        let file = std::fs::File::open(path(&environment, "call_1", &in_hook)).unwrap();
        file.set_modified(std::time::SystemTime::now() - LIFETIME).unwrap();
        assert!(!take(&environment, "call_1", &in_proxy));
    }
}
