//! The stat index: each recorded folder's entries as of the last snapshot.
//!
//! The file is a log of batches of keyed values, and the last value of a key counts. So a snapshot appends only the
//! folders that changed, and a batch that a crash cut short is as if it had never been written.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use askfirst_state::files::private_options;

use crate::delta::{Id, Rights, Standing, Version};
use crate::disk::{self, Stamp};

const MAGIC: &[u8] = b"askfirst index 1\n";
/// The file is written anew once it is this much longer than one and a half times what still counts.
const SLACK: usize = 16 << 10;

pub(crate) struct Index {
    path: PathBuf,
    bytes: Vec<u8>,
    values: HashMap<Vec<u8>, Range<usize>>,
    /// How much of `bytes` is in the file.
    stored: usize,
    /// The file may end in part of a batch.
    is_torn: bool,
}

/// What a value is of.
#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    /// The listing of a folder.
    Folder(&'a Path),
    /// A listing that holds only this path, or nothing if it is absent. A snapshot starts from such paths.
    Root(&'a Path),
    Repositories,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Listing<'a> {
    pub(crate) stamp: Stamp,
    pub(crate) coverage: Coverage,
    /// Sorted by name.
    pub(crate) entries: Vec<IndexEntry<'a>>,
}

/// Which of a folder's entries are recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Coverage {
    #[default]
    All,
    /// It can be rebuilt, except for what git tracks in it.
    Tracked,
    /// It can be rebuilt.
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct IndexEntry<'a> {
    pub(crate) name: Cow<'a, [u8]>,
    pub(crate) holds: Holds<'a>,
    pub(crate) standing: Standing,
    pub(crate) rights: Rights,
    pub(crate) size: u64,
    pub(crate) stamp: Stamp,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Holds<'a> {
    /// A file whose contents are among the objects.
    Copied(Id),
    /// A file whose contents are in git's index, and so among the pins.
    Borrowed(Id),
    /// A file for which there is no room.
    TooLarge,
    /// A file that could not be read or stored, which the next snapshot tries again.
    Pending,
    Link(Cow<'a, [u8]>),
    Folder,
}

impl Index {
    /// One that is missing or damaged is empty, and the next snapshot is a first one.
    pub(crate) fn load(timeline: &Path) -> Index {
        let path = timeline.join("index");
        let bytes = Some(disk::contents(&path)).filter(|bytes| bytes.starts_with(MAGIC)).unwrap_or_default();
        Index::parse(path, bytes)
    }

    fn parse(path: PathBuf, bytes: Vec<u8>) -> Index {
        let mut index =
            Index { path, stored: bytes.len().min(MAGIC.len()), bytes, values: HashMap::new(), is_torn: false };
        while let Some(batch) = field(&index.bytes, index.stored).filter(|batch| !batch.is_empty()) {
            let mut at = batch.start;
            while let Some((key, value)) = pair(&index.bytes, at).filter(|_| at < batch.end) {
                at = value.end;
                note(&mut index.values, key, value);
            }
            index.stored = batch.end;
        }
        index.is_torn = index.bytes.len() > index.stored;
        index.bytes.truncate(index.stored);
        index
    }

    pub(crate) fn get(&self, key: Key<'_>) -> Option<&[u8]> {
        self.bytes.get(self.values.get(&*key.bytes())?.clone())
    }

    pub(crate) fn listing(&self, key: Key<'_>) -> Option<Listing<'_>> {
        Listing::decode(self.get(key)?)
    }

    /// An empty value removes the key.
    pub(crate) fn set(&mut self, key: &[u8], value: &[u8]) {
        if self.bytes.len() == self.stored {
            // Room for the batch's length.
            self.bytes.extend([0; 4]);
        }
        put(&mut self.bytes, key);
        put(&mut self.bytes, value);
        note(&mut self.values, key, self.bytes.len() - value.len()..self.bytes.len());
    }

    /// Each listing, with the folder in which its entries lie.
    pub(crate) fn listings(&self) -> impl Iterator<Item = (&Path, Listing<'_>)> {
        self.values.iter().filter_map(|(key, value)| {
            let folder = key.strip_suffix(b"\0").map_or(Some(disk::as_path(key)), |root| disk::as_path(root).parent());
            Some((folder.filter(|folder| folder.is_absolute())?, Listing::decode(self.bytes.get(value.clone())?)?))
        })
    }

    /// Drops all that `workspace` does not reach.
    pub(crate) fn forget_outside(&mut self, workspace: Option<&Path>) {
        let is_outside = |key: &&Vec<u8>| match key.strip_suffix(b"\0") {
            Some(root) => Some(disk::as_path(root)) != workspace,
            None => key.starts_with(b"/") && !workspace.is_some_and(|top| disk::as_path(key).starts_with(top)),
        };
        for key in self.values.keys().filter(is_outside).cloned().collect::<Vec<_>>() {
            self.set(&key, &[]);
        }
    }

    /// Writes what has been set. It does not wait for the disk.
    pub(crate) fn store(&mut self) -> io::Result<()> {
        let Some((length, batch)) = self.bytes.get_mut(self.stored..).and_then(<[u8]>::split_first_chunk_mut) else {
            return Ok(());
        };
        *length = (batch.len() as u32).to_le_bytes();
        let live: usize = self.values.iter().map(|(key, value)| 8 + key.len() + value.len()).sum();
        if self.stored == 0 || self.bytes.len() > live + live / 2 + SLACK {
            let mut whole = [MAGIC, &(live as u32).to_le_bytes()].concat();
            whole.reserve(live);
            for (key, value) in &self.values {
                put(&mut whole, key);
                put(&mut whole, self.bytes.get(value.clone()).unwrap_or_default());
            }
            disk::replace(&self.path, &whole)?;
            *self = Index::parse(std::mem::take(&mut self.path), whole);
        } else {
            let file = private_options().write(true).open(&self.path)?;
            if std::mem::replace(&mut self.is_torn, true) {
                file.set_len(self.stored as u64)?;
            }
            file.write_all_at(self.bytes.get(self.stored..).unwrap_or_default(), self.stored as u64)?;
        }
        (self.stored, self.is_torn) = (self.bytes.len(), false);
        Ok(())
    }
}

impl<'a> Key<'a> {
    pub(crate) fn bytes(self) -> Cow<'a, [u8]> {
        match self {
            Key::Folder(path) => disk::as_bytes(path).into(),
            Key::Root(path) => [disk::as_bytes(path), b"\0"].concat().into(),
            Key::Repositories => b"repositories".into(),
        }
    }
}

impl<'a> Listing<'a> {
    pub(crate) fn find(&self, name: &[u8]) -> Option<&IndexEntry<'a>> {
        self.entries.get(self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok()?)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(9 + 72 * self.entries.len());
        bytes.extend(self.stamp.0.to_le_bytes());
        bytes.push(self.coverage as u8);
        for IndexEntry { name, holds, standing, rights, size, stamp } in &self.entries {
            let (kind, detail): (u8, &[u8]) = match holds {
                Holds::Copied(id) => (0, &id.0),
                Holds::Borrowed(id) => (1, &id.0),
                Holds::TooLarge => (2, &[]),
                Holds::Pending => (3, &[]),
                Holds::Link(target) => (4, target),
                Holds::Folder => (5, &[]),
            };
            bytes.extend([kind, *standing as u8]);
            [rights.mode, rights.user, rights.group].iter().for_each(|word| bytes.extend(word.to_le_bytes()));
            [*size, stamp.0].iter().for_each(|word| bytes.extend(word.to_le_bytes()));
            put(&mut bytes, name);
            put(&mut bytes, detail);
        }
        bytes
    }

    fn decode(mut rest: &'a [u8]) -> Option<Listing<'a>> {
        let stamp = Stamp(u64::from_le_bytes(take(&mut rest)?));
        let [coverage] = take(&mut rest)?;
        let coverage = *[Coverage::All, Coverage::Tracked, Coverage::Nothing].get(usize::from(coverage))?;
        let mut entries = Vec::with_capacity(rest.len() / 60);
        while let Some([kind, standing]) = take(&mut rest) {
            let standings = [Standing::Untracked, Standing::Edited, Standing::Clean, Standing::Internal];
            let mut word = || take(&mut rest).map(u32::from_le_bytes);
            let rights = Rights { mode: word()?, user: word()?, group: word()? };
            let (size, stamp) = (u64::from_le_bytes(take(&mut rest)?), Stamp(u64::from_le_bytes(take(&mut rest)?)));
            let (name, detail) = pair(rest, 0)?;
            let (detail, following) = (rest.get(detail.clone())?, rest.get(detail.end..)?);
            let holds = match kind {
                0 => Holds::Copied(Id(detail.try_into().ok()?)),
                1 => Holds::Borrowed(Id(detail.try_into().ok()?)),
                2 => Holds::TooLarge,
                3 => Holds::Pending,
                4 => Holds::Link(detail.into()),
                _ => Holds::Folder,
            };
            let standing = *standings.get(usize::from(standing))?;
            entries.push(IndexEntry { name: name.into(), holds, standing, rights, size, stamp });
            rest = following;
        }
        Some(Listing { stamp, coverage, entries })
    }
}

impl IndexEntry<'_> {
    pub(crate) fn id(&self) -> Option<Id> {
        if let Holds::Copied(id) | Holds::Borrowed(id) = self.holds { Some(id) } else { None }
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.holds == Holds::Folder
    }

    pub(crate) fn is_unkept(&self) -> bool {
        matches!(self.holds, Holds::TooLarge | Holds::Pending)
    }

    pub(crate) fn version(&self) -> Version {
        match &self.holds {
            Holds::Link(target) => Version::Link(disk::as_path(target).into()),
            Holds::Folder => Version::Folder(self.rights),
            _ => Version::File { id: self.id(), size: self.size, rights: self.rights },
        }
    }
}

fn note(values: &mut HashMap<Vec<u8>, Range<usize>>, key: &[u8], value: Range<usize>) {
    _ = if value.is_empty() { values.remove(key) } else { values.insert(key.to_vec(), value) };
}

/// Appends a field: a length, and that many bytes.
fn put(bytes: &mut Vec<u8>, field: &[u8]) {
    bytes.extend((field.len() as u32).to_le_bytes());
    bytes.extend_from_slice(field);
}

/// Where the bytes of the field at `at` lie, if all of them are there.
fn field(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let end = at + 4 + u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
    (end <= bytes.len()).then_some(at + 4..end)
}

/// The field at `at`, and where the next one lies.
fn pair(bytes: &[u8], at: usize) -> Option<(&[u8], Range<usize>)> {
    let first = field(bytes, at)?;
    Some((bytes.get(first.clone())?, field(bytes, first.end)?))
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (taken, following) = rest.split_first_chunk()?;
    *rest = following;
    Some(*taken)
}
