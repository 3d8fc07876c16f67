//! Tells of settings that appeared while a command ran.
//!
//! The sandbox keeps the command from creating them, so they are most likely the user's or the host's own. Nothing
//! tells whose a file is, so it is never touched.

use std::io;
use std::path::PathBuf;

use crate::escaped;

/// Gives a note for each of `absent` that is there now.
pub(super) fn appeared(absent: &[PathBuf]) -> Vec<String> {
    // What cannot be seen may be there: the command can close a folder now and open it later.
    let is_there =
        |path: &&PathBuf| path.try_exists().unwrap_or_else(|error| error.kind() == io::ErrorKind::PermissionDenied);
    let note = |path: &PathBuf| {
        format!(
            "{} appeared while this command ran, and holds an agent's or the gate's settings. If neither the user nor \
            the agent's host saved it, the user should check it.",
            escaped(&path.to_string_lossy())
        )
    };
    absent.iter().filter(is_there).map(note).collect()
}
