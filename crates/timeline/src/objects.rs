//! File contents, each stored once under its SHA-256.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::disk;

/// Up to this size a file is hashed before it is written, so that a known one costs no write.
const SMALL: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct Objects {
    pub(super) folder: PathBuf,
    /// Waits for each object to reach the disk, and trusts none that is there already.
    pub(super) durable: bool,
}

impl Objects {
    /// Stores what `source` holds, and gives its name.
    pub(super) fn put(&self, mut source: impl Read) -> io::Result<String> {
        let mut start = Vec::new();
        source.by_ref().take(SMALL).read_to_end(&mut start)?;
        if !self.durable && (start.len() as u64) < SMALL {
            let name = askfirst_state::files::digest(&start);
            // A power cut can leave an object short, and then it is written again.
            if self.folder.join(&name).metadata().is_ok_and(|found| found.len() == start.len() as u64) {
                return Ok(name);
            }
        }
        let mut staged = NamedTempFile::new_in(&self.folder)?;
        let name = copy(start.as_slice().chain(source), staged.as_file_mut())?;
        if self.durable {
            staged.as_file().sync_all()?;
        }
        staged.persist(self.folder.join(&name))?;
        Ok(name)
    }

    /// Fails, after writing, if the object is not what its name says.
    pub(super) fn get(&self, name: &str, sink: impl Write) -> io::Result<()> {
        if copy(self.open(name)?, sink)? == name { Ok(()) } else { Err(damaged()) }
    }

    fn open(&self, name: &str) -> io::Result<File> {
        if name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            disk::open(&self.folder.join(name))
        } else {
            Err(damaged())
        }
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its saved copy is damaged")
}

/// Copies `source` to `sink`, and gives the name of what passed.
pub(super) fn copy(mut source: impl Read, mut sink: impl Write) -> io::Result<String> {
    let (mut hash, mut block) = (Sha256::new(), Vec::new());
    while source.by_ref().take(1 << 17).read_to_end(&mut block)? > 0 {
        hash.update(&block);
        sink.write_all(&block)?;
        block.clear();
    }
    Ok(hex::encode(hash.finalize()))
}
