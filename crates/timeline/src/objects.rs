//! File contents. Each is a plain file under its [`Id`], unless git holds it already.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use askfirst_state::files::private_options;
use tempfile::NamedTempFile;

use crate::delta::Id;
use crate::disk;
use crate::git::{Blobs, Pins};

/// Up to this size a file is read whole, and costs no write if it is known.
pub(crate) const SMALL: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct Objects {
    pub(crate) folder: PathBuf,
}

impl Objects {
    pub(crate) fn of(timeline: &Path) -> Objects {
        Objects { folder: timeline.join("objects") }
    }

    /// Stores the first `size` bytes of `file`. Gives their id and length, which is less if the file has shrunk.
    pub(crate) fn put(&self, file: &File, size: u64) -> io::Result<(Id, u64)> {
        if size <= SMALL {
            let mut bytes = Vec::with_capacity(size as usize);
            file.take(size).read_to_end(&mut bytes)?;
            let (id, size) = (Id::of(&bytes), bytes.len() as u64);
            // A kill or a power cut can leave an object short, and then it is written again.
            if !self.path(id).metadata().is_ok_and(|found| found.len() == size) {
                private_options().write(true).create(true).open(self.path(id))?.write_all(&bytes)?;
            }
            return Ok((id, size));
        }
        // Between files, `io::copy` has the kernel share the blocks where the file system can.
        let mut staged = NamedTempFile::new_in(&self.folder)?;
        let size = io::copy(&mut file.take(size), staged.as_file_mut())?;
        staged.rewind()?;
        let id = Id::of_stream(staged.as_file(), size)?;
        if !self.path(id).metadata().is_ok_and(|found| found.len() == size) {
            staged.persist(self.path(id))?;
        }
        Ok((id, size))
    }

    /// As [`Objects::put`], and waits until the copy is on the disk.
    pub(crate) fn put_durably(&self, file: &File, size: u64) -> io::Result<Id> {
        let (id, _) = self.put(file, size)?;
        File::open(self.path(id))?.sync_all()?;
        File::open(&self.folder)?.sync_all()?;
        Ok(id)
    }

    pub(crate) fn path(&self, id: Id) -> PathBuf {
        self.folder.join(id.to_string())
    }
}

/// Reads contents from wherever they lie.
pub(crate) struct Contents {
    objects: Objects,
    pins: Pins,
    /// Started when first needed.
    blobs: Option<Blobs>,
    /// What was made in memory, such as a merge.
    made: HashMap<Id, Vec<u8>>,
    /// What only a file of the user's holds.
    files: HashMap<Id, PathBuf>,
}

impl Contents {
    pub(crate) fn of(timeline: &Path) -> Contents {
        let (blobs, made, files) = Default::default();
        Contents { objects: Objects::of(timeline), pins: Pins::of(timeline), blobs, made, files }
    }

    pub(crate) fn add(&mut self, bytes: Vec<u8>) -> Id {
        let id = Id::of(&bytes);
        self.made.insert(id, bytes);
        id
    }

    pub(crate) fn add_file(&mut self, id: Id, path: &Path) {
        self.files.insert(id, path.to_owned());
    }

    pub(crate) fn made(&self, id: Id) -> Option<Vec<u8>> {
        self.made.get(&id).cloned()
    }

    /// Fails unless the bytes are what `id` says.
    pub(crate) fn read(&mut self, id: Id) -> io::Result<Vec<u8>> {
        let files = [self.objects.path(id)].into_iter().chain(self.files.get(&id).cloned());
        let mut own = self.made(id).into_iter().chain(files.map(|path| disk::contents(&path)));
        if let Some(bytes) = own.find(|bytes| Id::of(bytes) == id) {
            return Ok(bytes);
        }
        if self.blobs.is_none() {
            self.blobs = self.pins.blobs()?;
        }
        let borrowed = self.blobs.as_mut().map(|blobs| blobs.read(&id.to_string())).transpose()?.flatten();
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "its saved copy is damaged");
        borrowed.filter(|bytes| Id::of(bytes) == id).ok_or_else(damaged)
    }
}
