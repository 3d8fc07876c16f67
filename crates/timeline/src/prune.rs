//! Keeps the store within its size and age, at a cost spread over many saves.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use super::disk;
use super::store::{Lock, Store, read_manifest};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A save adds a mark to the `growth` file, and one more for each of these that it stored.
const BYTES_PER_MARK: u64 = 128 << 10;
const MARKS_BETWEEN_PRUNINGS: u64 = 2048;

#[derive(Debug, Clone, Copy)]
pub(super) struct Retention {
    pub(super) bytes: u64,
    pub(super) checkpoints: usize,
    pub(super) age: Duration,
}

impl Retention {
    pub(super) const USUAL: Retention = Retention { bytes: 2 << 30, checkpoints: 10_000, age: DAY.saturating_mul(14) };
}

impl Store {
    /// Notes a save of `bytes`, and prunes if enough has been saved or a day has passed.
    pub(super) fn note_growth(&self, lock: Lock, bytes: u64) -> io::Result<()> {
        let mut growth = self.open_own("growth")?;
        growth.write_all(&b".".repeat(1 + (bytes / BYTES_PER_MARK).min(MARKS_BETWEEN_PRUNINGS) as usize))?;
        let overdue = lock.0.metadata()?.modified()?.elapsed().is_ok_and(|since| since > DAY);
        if overdue || growth.metadata()?.len() >= MARKS_BETWEEN_PRUNINGS {
            self.prune(lock, Retention::USUAL)?;
        }
        Ok(())
    }

    /// Drops the oldest checkpoints, and objects that none needs. It gives way to any save or restore in progress.
    pub(super) fn prune(&self, lock: Lock, retention: Retention) -> io::Result<()> {
        lock.0.unlock()?;
        if lock.0.try_lock().is_err() {
            return Ok(());
        }
        let objects = self.objects().folder;
        let (mut needed, mut bytes) = (HashSet::new(), 0);
        for (position, path) in self.manifests()?.iter().enumerate() {
            let manifest = match read_manifest(path) {
                Ok(manifest) => manifest,
                Err(error) if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof) => {
                    fs::remove_file(path)?;
                    continue;
                }
                // Its objects are not known, so none can go.
                Err(error) => return Err(error),
            };
            let own: HashSet<_> = manifest.body.contents().filter(|name| !needed.contains(*name)).collect();
            let files = own.iter().map(|name| objects.join(name)).chain([path.clone()]);
            bytes += files.filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum::<u64>();
            let expired = manifest.written.elapsed().is_ok_and(|age| age > retention.age);
            if expired || (position > 0 && (bytes > retention.bytes || position >= retention.checkpoints)) {
                fs::remove_file(path)?;
            } else {
                needed.extend(own.into_iter().map(str::to_owned));
            }
        }
        for object in disk::children(&objects)? {
            if !object.file_name().and_then(|name| name.to_str()).is_some_and(|name| needed.contains(name)) {
                fs::remove_file(object)?;
            }
        }
        self.open_own("growth")?.set_len(0)?;
        lock.0.set_modified(SystemTime::now())
    }
}
