//! Secures the contents of one file: by finding them in git, or by copying them while there is room and time.

use std::io::{self, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::repositories::Staged;
use super::walk::Context;
use super::{Found, Holds, IndexEntry, Scan};
use crate::delta::{Id, Standing};
use crate::disk::{self, Node};
use crate::objects::SMALL;

pub(crate) const LARGEST_FILE: u64 = 256 << 20;
/// For copies of the files as they are now. Large files get half of it, and half of the time, so that they cannot
/// crowd out the rest.
const ROOM: u64 = 2 << 30;
pub(super) const TIME: Duration = Duration::from_secs(4);
/// Even a short copy takes a block.
pub(crate) const BLOCK: u64 = 4096;

impl Scan<'_> {
    /// Fills in what `entry` holds, and how it stands with git.
    pub(super) fn capture<'e>(
        &self,
        path: &Path,
        node: &Node,
        entry: &mut IndexEntry<'e>,
        old: Option<&IndexEntry<'e>>,
        context: &Context,
        found: &mut Found,
    ) {
        let is_internal = entry.standing == Standing::Internal;
        // A known file has merely been edited unless git's index has changed too, so that need not be read.
        let tree = context.tree.as_ref().filter(|_| !is_internal && (context.revises || old.is_none()));
        let staged = tree.and_then(|tree| tree.staged(path, node));
        let borrowed = old.filter(|old| !context.revises && matches!(old.holds, Holds::Borrowed(_)));
        let blob = staged.as_ref().and_then(|staged| staged.blob).or(borrowed.and_then(IndexEntry::id));
        let is_blob = || {
            staged.as_ref().is_some_and(|it| it.is_untouched)
                && tree.is_some_and(|it| !it.may_convert(self.surroundings))
        };
        let unchanged = old.filter(|old| old.stamp.vouches_for(entry.stamp)).map(|old| &old.holds);

        entry.holds = match (unchanged, blob) {
            (Some(Holds::Copied(id) | Holds::Borrowed(id)), Some(blob)) if *id == blob => Holds::Borrowed(blob),
            (Some(Holds::Copied(id)), _) => Holds::Copied(*id),
            (_, Some(blob)) if node.size <= LARGEST_FILE && is_blob() => Holds::Borrowed(blob),
            (Some(Holds::TooLarge), _) => Holds::TooLarge,
            // git has let go of it, but the pins hold it for some days yet.
            (Some(Holds::Borrowed(id)), _) => {
                let copied = self.read(path, entry, None, old, found).ok().filter(|holds| *holds != Holds::TooLarge);
                copied.unwrap_or(Holds::Borrowed(*id))
            }
            _ => self.read(path, entry, blob, old, found).unwrap_or(Holds::Pending),
        };
        entry.standing = match old {
            _ if is_internal => Standing::Internal,
            Some(old) if !context.revises && old.standing == Standing::Clean && old.id() != entry.id() => {
                Standing::Edited
            }
            Some(old) if !context.revises => old.standing,
            _ => Staged::standing(staged.as_ref(), entry.id()),
        };
        if entry.holds == Holds::TooLarge && old.is_none_or(|old| old.holds != Holds::TooLarge) {
            found.too_large.push(path.to_owned());
        }
    }

    fn read<'e>(
        &self,
        path: &Path,
        entry: &mut IndexEntry<'e>,
        blob: Option<Id>,
        old: Option<&IndexEntry<'e>>,
        found: &mut Found,
    ) -> io::Result<Holds<'e>> {
        if entry.size > LARGEST_FILE {
            return Ok(Holds::TooLarge);
        }
        let share = if entry.size > SMALL { 2 } else { 1 };
        // A file that is already recorded is the more likely to be somebody's work.
        if self.began.elapsed() > TIME / share && old.and_then(IndexEntry::id).is_none() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let mut file = disk::open(path)?;
        let copied = old.filter(|old| matches!(old.holds, Holds::Copied(_)));
        let same_size = copied.filter(|old| old.size == entry.size).and_then(IndexEntry::id);
        if blob.is_some() || same_size.is_some() {
            match Some(Id::of_stream(&file, entry.size)?) {
                id @ Some(found) if id == blob => return Ok(Holds::Borrowed(found)),
                id @ Some(found) if id == same_size => return Ok(Holds::Copied(found)),
                _ => file.rewind()?,
            }
        }
        let more = entry.size.max(BLOCK).saturating_sub(copied.map_or(0, |old| old.size.max(BLOCK)));
        if more > 0 && self.room_used().fetch_add(more, Ordering::Relaxed) + more > ROOM / u64::from(share) {
            self.room_used().fetch_sub(more, Ordering::Relaxed);
            return Ok(Holds::TooLarge);
        }
        let (id, size) = self.objects.put(&file, entry.size)?;
        (entry.size, found.stored) = (size, found.stored + size.max(BLOCK));
        Ok(Holds::Copied(id))
    }

    fn room_used(&self) -> &AtomicU64 {
        self.room_used.get_or_init(|| {
            let entries = self.index.listings().flat_map(|(_, listing)| listing.entries);
            entries.filter(|it| matches!(it.holds, Holds::Copied(_))).map(|it| it.size.max(BLOCK)).sum::<u64>().into()
        })
    }
}
