//! Takes one file's changes back, and keeps what has happened to it since.

use std::io;

use similar::TextMerge;

use crate::delta::{Delta, Id, Rights, Version};
use crate::objects::Contents;

/// Why a file is left alone.
pub(super) enum Obstacle {
    /// Later changes stand in the way, and taking the earlier version would settle it.
    Conflict(&'static str),
    Failure(io::Error),
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Obstacle {
        Obstacle::Failure(error)
    }
}

/// How a file that is `now` so should be without `chain`, which is oldest first.
pub(super) fn without(
    chain: &[Delta],
    now: Option<Version>,
    contents: &mut Contents,
) -> Result<Option<Version>, Obstacle> {
    // An undo that was cut short may have dealt with it.
    if chain.first().is_some_and(|first| first.before == now) {
        return Ok(now);
    }
    chain.iter().rev().try_fold(now, |now, delta| reverted(delta, now, contents))
}

fn reverted(
    Delta { before, after, .. }: &Delta,
    now: Option<Version>,
    contents: &mut Contents,
) -> Result<Option<Version>, Obstacle> {
    use Version::{File, Folder};
    let rights_of = |before: &Rights, after: &Rights, now: Rights| if now == *after { *before } else { now };
    Ok(match (before, after, now) {
        (_, _, now) if now == *before => now,
        // Its mode shuts us out, so its contents could not be compared.
        (
            Some(File { size, rights, .. }),
            Some(File { id: None, rights: left, .. }),
            Some(File { id: None, size: found, rights: has }),
        ) if *size == found && rights != left => {
            Some(File { id: None, size: found, rights: rights_of(rights, left, has) })
        }
        (_, _, now) if now == *after => before.clone(),
        (Some(Folder(before)), Some(Folder(after)), Some(Folder(now))) => Some(Folder(rights_of(before, after, now))),
        (Some(Folder(_)), _, now @ Some(Folder(_))) => now,
        (_, Some(Folder(_)), Some(Folder(_))) => before.clone(),
        (Some(Folder(_)), Some(Folder(_)), now) | (None, Some(Folder(_)), now) => now,
        (
            Some(File { id: old, size: old_size, rights: old_rights }),
            Some(File { id: new, rights: new_rights, .. }),
            Some(File { id, size, rights }),
        ) => {
            let (id, size) = match (*old, *new, id) {
                _ if old == new || id == *old => (id, size),
                _ if id == *new => (*old, *old_size),
                (Some(old), Some(new), Some(now)) => merged(old, new, now, contents)?,
                _ => return Err(Obstacle::Conflict("it has changed since, and is too large to merge")),
            };
            Some(File { id, size, rights: rights_of(old_rights, new_rights, rights) })
        }
        (None, Some(File { id: made, .. }), Some(File { id, .. })) if *made == id && id.is_some() => None,
        (None, _, _) => return Err(Obstacle::Conflict("it has been changed since it was made")),
        (_, None, _) => return Err(Obstacle::Conflict("something else has been put there since")),
        (_, _, None) => return Err(Obstacle::Conflict("it has been removed since")),
        _ => return Err(Obstacle::Conflict("it has been replaced since")),
    })
}

/// Makes the change from `new` back to `old` in `now`.
fn merged(old: Id, new: Id, now: Id, contents: &mut Contents) -> Result<(Option<Id>, u64), Obstacle> {
    let [old, new, now] = [contents.read(old)?, contents.read(new)?, contents.read(now)?];
    if [&old, &new, &now].iter().any(|bytes| bytes.contains(&0)) {
        return Err(Obstacle::Conflict("it has changed since, and is not text"));
    }
    let merge = TextMerge::from_lines(&new[..], &now[..], &old[..]);
    if merge.is_conflicted() {
        return Err(Obstacle::Conflict("the same lines have been changed since"));
    }
    let mut bytes = Vec::new();
    merge.to_writer(&mut bytes)?;
    let size = bytes.len() as u64;
    Ok((Some(contents.add(bytes)), size))
}
