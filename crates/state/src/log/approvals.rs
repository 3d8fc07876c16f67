//! Which of the questions that went to a host's own prompt were approved there.
//!
//! That is known only once the call runs, long after its entry was written. So the entry holds an id, and this file
//! the ids of those that ran, one a line.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::{Environment, Pass, files};

const ID_LENGTH: usize = 10;

/// The id by which the log knows the question behind `pass`, if a host asked one.
pub fn question_of(pass: &Pass) -> Option<&str> {
    pass.id.get(..ID_LENGTH).filter(|_| pass.host_asks)
}

/// Notes that the call of `pass` runs. A failure to write changes no verdict.
pub fn note_approval(environment: &Environment, pass: &Pass) {
    let open = || files::private_options().create(true).append(true).open(path(environment));
    _ = question_of(pass).map(|id| open()?.write_all(format!("{id}\n").as_bytes()));
}

pub fn approved_questions(environment: &Environment) -> io::Result<HashSet<String>> {
    match files::read_regular(&path(environment), u64::MAX) {
        Err(error) if files::is_absence(&error) => Ok(HashSet::new()),
        read => Ok(String::from_utf8_lossy(&read?).lines().map(str::to_owned).collect()),
    }
}

fn path(environment: &Environment) -> PathBuf {
    environment.state.join("log.approved")
}
