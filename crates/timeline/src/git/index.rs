//! Reads git's index, in versions 2 to 4 of `gitformat-index`.

use std::cmp::Ordering;
use std::ops::Range;

use crate::delta::Id;
use crate::disk::{Node, SECOND};

/// The marks of `git add -N` and of a sparse checkout, as they stand in a delta.
pub(crate) const INTENDED: &str = "intent-to-add";
pub(crate) const SKIPPED: &str = "skip-worktree";

const STAT_LENGTH: usize = 40;
const FOLDER_MODE: u32 = 0o040_000;

/// Sorted by name, then by stage.
#[derive(Debug, Default)]
pub(crate) struct GitIndex {
    pub(crate) bytes: Vec<u8>,
    names: Vec<u8>,
    entries: Vec<Tracked>,
}

#[derive(Debug)]
pub(crate) struct Tracked {
    name: Range<usize>,
    id: Range<usize>,
    /// Times of change and of modification, each in seconds and nanoseconds; device, inode, mode, user, group, size.
    stat: [u32; 10],
    stage: u8,
    marks: u16,
}

impl GitIndex {
    /// `None` if it is damaged, or split over two files. No bytes are an index with nothing in it.
    pub(crate) fn parse(bytes: Vec<u8>, id_length: usize) -> Option<GitIndex> {
        if bytes.is_empty() {
            return Some(GitIndex::default());
        }
        let word = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let half = |at: usize| Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let version = word(4).filter(|version| bytes.starts_with(b"DIRC") && (2..=4).contains(version))?;
        let (mut names, mut entries, mut at) = (Vec::new(), Vec::new(), 12);
        let mut previous = 0..0;
        for _ in 0..word(8)? {
            let (start, first) = (at, names.len());
            let id = start + STAT_LENGTH..start + STAT_LENGTH + id_length;
            let flags = half(id.end)?;
            let has_marks = flags & 0x4000 != 0;
            let marks = if has_marks { half(id.end + 2)? } else { 0 };
            at = id.end + if has_marks { 4 } else { 2 };
            if version == 4 {
                let shared = previous.len().checked_sub(varint(&bytes, &mut at)?)?;
                names.extend_from_within(previous.start..previous.start + shared);
            }
            let rest = std::ffi::CStr::from_bytes_until_nul(bytes.get(at..)?).ok()?.to_bytes();
            names.extend_from_slice(rest);
            at += rest.len() + 1;
            if version < 4 {
                at = start + (at - start).next_multiple_of(8);
            }
            previous = first..names.len();
            let stat: [u32; 10] = std::array::from_fn(|field| word(start + 4 * field).unwrap_or_default());
            if stat[6] != FOLDER_MODE {
                entries.push(Tracked { name: previous.clone(), id, stat, stage: (flags >> 12 & 3) as u8, marks });
            }
        }
        while at + 8 + id_length <= bytes.len() {
            if bytes.get(at..)?.starts_with(b"link") {
                return None;
            }
            at += 8 + word(at + 4)? as usize;
        }
        Some(GitIndex { bytes, names, entries })
    }

    pub(crate) fn find(&self, name: &[u8]) -> Option<&Tracked> {
        self.starting_at(name).first().filter(|entry| self.name(entry) == name)
    }

    /// The names that begin with `prefix`, without it.
    pub(crate) fn below<'a>(&'a self, prefix: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.starting_at(prefix).iter().map_while(move |entry| self.name(entry).strip_prefix(prefix))
    }

    /// The blob that git holds for `entry`, if it is sure to hold one that an [`Id`] can name.
    pub(crate) fn blob(&self, entry: &Tracked) -> Option<Id> {
        let is_file = entry.stat[6] >> 12 == 0o10 && entry.stage == 0 && entry.marks == 0;
        self.bytes.get(entry.id.clone()).filter(|_| is_file)?.try_into().ok().map(Id)
    }

    /// What is staged under `name`, as the value of a delta.
    pub(crate) fn value(&self, name: &[u8]) -> Option<String> {
        let mut lines = Vec::new();
        for entry in self.starting_at(name).iter().take_while(|entry| self.name(entry) == name) {
            lines.push(format!("{:o} {} {}", entry.stat[6], hex::encode(self.id(entry)), entry.stage));
            let marks = [(0x2000, INTENDED), (0x4000, SKIPPED)].into_iter().filter(|(bit, _)| entry.marks & bit != 0);
            lines.extend(marks.map(|(_, mark)| mark.to_owned()));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The names under which the two stage something different.
    pub(crate) fn differences<'a>(&'a self, other: &'a GitIndex) -> Vec<&'a [u8]> {
        let facts = |index: &'a GitIndex| {
            index.entries.iter().map(|it| (index.name(it), it.stage, index.id(it), it.stat[6], it.marks)).peekable()
        };
        let (mut ours, mut theirs, mut names) = (facts(self), facts(other), Vec::new());
        loop {
            let unmatched = match ours.peek().zip(theirs.peek()).map(|(ours, theirs)| ours.cmp(theirs)) {
                Some(Ordering::Equal) => {
                    _ = (ours.next(), theirs.next());
                    continue;
                }
                Some(Ordering::Greater) => theirs.next(),
                Some(Ordering::Less) | None => ours.next().or_else(|| theirs.next()),
            };
            let Some((name, ..)) = unmatched else { break };
            names.push(name);
        }
        names.dedup();
        names
    }

    fn starting_at(&self, name: &[u8]) -> &[Tracked] {
        self.entries.get(self.entries.partition_point(|entry| self.name(entry) < name)..).unwrap_or_default()
    }

    fn name(&self, entry: &Tracked) -> &[u8] {
        self.names.get(entry.name.clone()).unwrap_or_default()
    }

    fn id(&self, entry: &Tracked) -> &[u8] {
        self.bytes.get(entry.id.clone()).unwrap_or_default()
    }
}

impl Tracked {
    /// Whether the file is untouched since git read or wrote it. As in git, one that is no older than the index,
    /// which was `written` then, may have changed within the same tick.
    pub(crate) fn vouches_for(&self, node: &Node, written: i64) -> bool {
        let [changed, changed_part, modified, modified_part, _, inode, _, _, _, size] = self.stat;
        let time = |seconds: u32, nanoseconds: u32| i64::from(seconds) * SECOND + i64::from(nanoseconds);
        (time(changed, changed_part), time(modified, modified_part)) == (node.changed, node.modified)
            && (inode, u64::from(size)) == (node.inode as u32, node.size)
            && node.changed < written
    }
}

/// git's own encoding, in which each further byte also adds one.
fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
