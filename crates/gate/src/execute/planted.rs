//! Sets aside settings that a command created without approval, so that nothing obeys them and nothing is lost.
//!
//! The kernel can guard only what exists. This runs outside the sandbox, so it follows no symlink that the command made:
//! `.claude` pointing into home would otherwise have it rename the user's real settings.

use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, openat, renameat, statat};

use crate::escaped;

#[cfg(target_os = "linux")]
const TO_SEARCH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const TO_SEARCH: OFlags = OFlags::RDONLY;

/// Gives a note for each of `absent` that is there now.
pub(super) fn set_aside(absent: &[PathBuf]) -> Vec<String> {
    let note = |path: &PathBuf| {
        let outcome = match rename(path) {
            Ok(aside) => format!("It is now {}; if it is wanted, rename it back", aside.display()),
            Err(error) => format!("It could not be set aside ({error}): check it now"),
        };
        let path = path.display();
        escaped(&format!("{path} appeared without approval, and holds an agent's or the gate's settings. {outcome}."))
            .into_owned()
    };
    // What cannot be seen may be there: the command can close a folder now and open it later.
    absent
        .iter()
        .filter(|path| path.try_exists().unwrap_or_else(|error| error.kind() == io::ErrorKind::PermissionDenied))
        .map(note)
        .collect()
}

/// Renames `path`, or the first symlink on the way to it.
fn rename(path: &Path) -> io::Result<PathBuf> {
    let flags = TO_SEARCH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let (mut folder, mut at) = (openat(CWD, "/", flags, Mode::empty())?, PathBuf::from("/"));
    for name in path.iter().skip(1) {
        let kind = FileType::from_raw_mode(statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode);
        if kind == FileType::Symlink || at.join(name) == path {
            let mut names =
                (1..u32::MAX).map(|number| Path::new(name).with_added_extension(format!("unapproved-{number}")));
            let is_free = |aside: &PathBuf| statat(&folder, aside, AtFlags::SYMLINK_NOFOLLOW).is_err();
            let aside = names.find(is_free).ok_or(io::ErrorKind::AlreadyExists)?;
            renameat(&folder, name, &folder, &aside)?;
            return Ok(at.join(aside));
        }
        folder = openat(&folder, name, flags, Mode::empty())?;
        at.push(name);
    }
    Err(io::ErrorKind::NotFound.into())
}
