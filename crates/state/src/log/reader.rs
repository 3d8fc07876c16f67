//! Reads the log from its end, so that the latest entries cost the same however long it is, and follows it as it grows
//! and rotates.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::entry::VERSION;
use super::{Entry, is_same_file};
use crate::{Environment, files};

/// How every entry begins. A full disk can leave half a line, to which the next entry is then joined.
const ENTRY_START: &str = r#"{"version":"#;
const BLOCK_BYTES: u64 = 256 << 10;

#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    file: Option<File>,
    /// How much of `file` has been dealt with. It is where a line begins.
    done: u64,
    unreadable: usize,
}

impl Reader {
    /// Starts at the oldest entry that is kept.
    pub fn open(environment: &Environment) -> io::Result<Reader> {
        let file = open(&super::older_path(environment))?;
        Ok(Reader { path: super::path(environment), file, done: 0, unreadable: 0 })
    }

    /// Of the entries since the last read, the newest `limit` that are `wanted`, oldest first. It does not wait.
    pub fn read(&mut self, limit: usize, wanted: impl Fn(&Entry) -> bool) -> io::Result<Vec<Entry>> {
        self.read_as(limit, |entry| wanted(&entry).then_some(entry))
    }

    /// As [`read`](Reader::read), but holds only what `keep` makes of each entry. That sees the newest first.
    pub fn read_as<T>(&mut self, limit: usize, mut keep: impl FnMut(Entry) -> Option<T>) -> io::Result<Vec<T>> {
        let is_current = self.file.as_ref().is_some_and(|file| is_same_file(file, &self.path));
        let next = if is_current { None } else { open(&self.path)? };
        let (mut kept, mut newest_end) = (Vec::new(), None);
        for (file, start) in next.iter().zip([0]).chain(self.file.iter().zip([self.done])) {
            let end = lines_backwards(file, start, |line| {
                if kept.len() < limit {
                    match parse(line) {
                        Some(entry) => kept.extend(keep(entry)),
                        None => self.unreadable += 1,
                    }
                }
                kept.len() < limit
            })?;
            newest_end.get_or_insert(end);
        }
        (self.file, self.done) = (next.or(self.file.take()), newest_end.unwrap_or(0));
        kept.reverse();
        Ok(kept)
    }

    /// How many lines were passed over as damaged, or as written by a newer askfirst.
    pub fn unreadable(&self) -> usize {
        self.unreadable
    }
}

/// Shows the finished lines from `start` on, the last first, while `wants_more`. Gives where the last of them ends.
fn lines_backwards(file: &File, start: u64, mut wants_more: impl FnMut(&str) -> bool) -> io::Result<u64> {
    let mut unread = file.metadata()?.len();
    // A file that has shrunk was emptied by hand.
    let start = if unread < start { 0 } else { start };
    let (mut end, mut tail_of_line) = (None, Vec::new());
    while unread > start {
        // Growing with the line keeps a very long one from being copied again for each block.
        let size = BLOCK_BYTES.max(tail_of_line.len() as u64).min(unread - start);
        unread -= size;
        let mut block = vec![0; size as usize];
        file.read_exact_at(&mut block, unread)?;
        block.append(&mut tail_of_line);
        if end.is_none() {
            let Some(last) = block.iter().rposition(|byte| *byte == b'\n') else { continue };
            block.truncate(last);
            end = Some(unread + last as u64 + 1);
        }
        let first = if unread == start { Some(0) } else { block.iter().position(|byte| *byte == b'\n') };
        let whole = block.split_off(first.unwrap_or(block.len()));
        tail_of_line = block;
        if !String::from_utf8_lossy(&whole).lines().rev().filter(|line| !line.is_empty()).all(&mut wants_more) {
            break;
        }
    }
    Ok(end.unwrap_or(start))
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

#[cfg(test)]
mod tests {
    use std::io::Write;

    #[test]
    fn lines_of_any_length_come_back_whole_and_an_unfinished_one_waits() {
        let block = super::BLOCK_BYTES as usize;
        let lines = [1, block - 1, block, 3, 3 * block + 7, block + 1, 2].map(|length| "é".repeat(length));
        let mut file = tempfile::tempfile().unwrap();
        write!(file, "done\n{}\n{}", lines.join("\n"), "x".repeat(block + 5)).unwrap();
        let mut seen = Vec::new();
        let note = |line: &str| {
            seen.insert(0, line.to_owned());
            true
        };
        let end = super::lines_backwards(&file, 5, note).unwrap();
        assert!(seen == lines);
        assert_eq!(end, file.metadata().unwrap().len() - block as u64 - 5);
    }
}
