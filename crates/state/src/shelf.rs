//! A private folder of small JSON files that lapse, any of which can be taken by exactly one process.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files;

/// A call, and its parts as the gate read them.
const MAX_BYTES: u64 = 128 << 20;

#[derive(Debug)]
pub struct Shelf {
    pub folder: PathBuf,
    /// After this long a file is deleted when next seen.
    pub lifetime: Duration,
    /// An unattended loop may store without end. Only the latest are kept.
    pub capacity: usize,
}

/// A file on a shelf.
#[derive(Debug)]
pub struct Shelved {
    pub name: String,
    pub age: Duration,
    path: PathBuf,
}

impl Shelf {
    /// Not synced: what a power cut loses here costs one more question.
    pub fn put(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        let stage = || tempfile::NamedTempFile::new_in(&self.folder);
        let mut staged = stage().or_else(|_| files::create_private_folder(&self.folder).and_then(|()| stage()))?;
        staged.write_all(&serde_json::to_vec(value)?)?;
        self.list();
        staged.persist(self.folder.join(format!("{name}.json")))?;
        Ok(())
    }

    /// Deletes what has lapsed, and gives the rest, the latest first.
    pub fn list(&self) -> Vec<Shelved> {
        let mut kept = self.starting_with("");
        for surplus in kept.drain(self.capacity.min(kept.len())..) {
            _ = std::fs::remove_file(surplus.path);
        }
        kept
    }

    /// As [`list`](Shelf::list), of the names that begin with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> Vec<Shelved> {
        let mut kept = Vec::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let Some(name) = entry.file_name().into_string().ok().filter(|it| it.starts_with(prefix)) else { continue };
            let Ok(written) = entry.metadata().and_then(|it| it.modified()) else { continue };
            // A date far in the future counts as lapsed too.
            let age = written.elapsed().unwrap_or_else(|ahead| ahead.duration());
            if age >= self.lifetime {
                _ = std::fs::remove_file(entry.path());
            } else if let Some(name) = name.strip_suffix(".json") {
                kept.push(Shelved { name: name.to_owned(), age, path: entry.path() });
            }
        }
        kept.sort_by(|one, other| one.age.cmp(&other.age).then_with(|| other.name.cmp(&one.name)));
        kept
    }
}

impl Shelved {
    pub fn read<T: DeserializeOwned>(&self) -> io::Result<T> {
        read(&self.path)
    }

    /// Reads and removes it. Of all who try, one succeeds.
    pub fn take<T: DeserializeOwned>(&self) -> io::Result<T> {
        // A rename has one winner on every file system, which cannot be said of a removal.
        let taken = self.path.with_extension(format!("{:x}", getrandom::u64().map_err(io::Error::other)?));
        std::fs::rename(&self.path, &taken)?;
        let value = read(&taken);
        _ = std::fs::remove_file(&taken);
        value
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&files::read_regular(path, MAX_BYTES)?)?)
}
