//! Reads the log, and follows it as it grows and rotates.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::entry::VERSION;
use super::{Entry, is_same_file};
use crate::{Environment, files};

/// How every entry begins. A full disk can leave half a line, to which the next entry is then joined.
const ENTRY_START: &str = r#"{"version":"#;

#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    file: Option<File>,
    /// Read, and not yet given out.
    pending: Vec<u8>,
    unreadable: usize,
}

impl Reader {
    /// Starts at the oldest entry that is kept.
    pub fn open(environment: &Environment) -> io::Result<Reader> {
        let file = open(&super::older_path(environment))?;
        Ok(Reader { path: super::path(environment), file, pending: Vec::new(), unreadable: 0 })
    }

    /// Of the entries since the last read, the newest `limit` that are `wanted`, oldest first. It does not wait.
    pub fn read(&mut self, limit: usize, wanted: impl Fn(&Entry) -> bool) -> io::Result<Vec<Entry>> {
        self.catch_up()?;
        let whole_lines = self.pending.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let unfinished = self.pending.split_off(whole_lines);
        let bytes = std::mem::replace(&mut self.pending, unfinished);
        let text = String::from_utf8_lossy(&bytes);
        let parsed = text.lines().rev().filter(|line| !line.is_empty()).map(parse);
        let readable = parsed.inspect(|entry| self.unreadable += usize::from(entry.is_none())).flatten();
        let mut entries: Vec<_> = readable.filter(wanted).take(limit).collect();
        entries.reverse();
        Ok(entries)
    }

    /// How many lines were passed over as damaged, or as written by a newer askfirst.
    pub fn unreadable(&self) -> usize {
        self.unreadable
    }

    fn catch_up(&mut self) -> io::Result<()> {
        let is_current = self.file.as_ref().is_some_and(|file| is_same_file(file, &self.path));
        let next = if is_current { None } else { open(&self.path)? };
        for mut file in self.file.iter().chain(&next) {
            file.read_to_end(&mut self.pending)?;
        }
        self.file = next.or(self.file.take());
        Ok(())
    }
}

fn open(path: &Path) -> io::Result<Option<File>> {
    match files::open_regular(path) {
        Ok((file, _)) => Ok(Some(file)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
    }
}

fn parse(line: &str) -> Option<Entry> {
    let from = |(start, _)| serde_json::from_str::<Entry>(line.get(start..)?).ok();
    line.match_indices(ENTRY_START).find_map(from).filter(|entry| entry.version == VERSION)
}
