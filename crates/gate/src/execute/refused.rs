//! Finds what the sandbox refused a command.
//!
//! The kernel does not say whom it refused. So each path in the command's errors is held against its profile, and
//! counts if the sandbox closes it while the user could use it.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use askfirst_effects::PathUse;
use askfirst_sandbox::Profile;
use askfirst_state::resolved;

/// What only a mount or Landlock makes an ordinary program say.
const WALLS: [&str; 4] = ["read-only file system", "erofs", "resource busy", "ebusy"];
const DENIALS: [&str; 5] = ["writable", "permission denied", "eacces", "not permitted", "eperm"];
const MAX_PATHS: usize = 3;
/// Each word costs a look at the disk.
const MAX_WORDS: usize = 500;

pub(super) struct Bounds {
    pub(super) profile: Profile,
    pub(super) cwd: PathBuf,
    pub(super) home: PathBuf,
}

pub(super) fn says_any(text: &str, signs: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    signs.iter().any(|sign| text.contains(sign))
}

pub(super) fn hit_a_wall(errors: &str) -> bool {
    says_any(errors, &WALLS)
}

impl Bounds {
    /// The latest first. A command that succeeded counts only what it plainly could not write.
    pub(super) fn refused_in(&self, errors: &str, has_failed: bool) -> Vec<(PathUse, PathBuf)> {
        let mut refused = Vec::new();
        for (line, path) in self.paths_in(errors, |line| has_failed || hit_a_wall(line)) {
            let found = self.closed_use(&path, line).map(|used| (used, path));
            refused.extend(found.filter(|found| !refused.contains(found)));
        }
        refused.truncate(MAX_PATHS);
        refused
    }

    /// A file that a `read:` deny rule kept from the command.
    pub(super) fn denied_in(&self, errors: &str) -> Option<PathBuf> {
        let unreadable = self.profile.unreadable.as_ref()?;
        self.paths_in(errors, |line| says_any(line, &DENIALS)).map(|(_, path)| path).find(|path| unreadable.holds(path))
    }

    fn paths_in<'e>(
        &self,
        errors: &'e str,
        counts: impl Fn(&&str) -> bool,
    ) -> impl Iterator<Item = (&'e str, PathBuf)> {
        let words = errors.lines().rev().filter(counts).flat_map(|line| path_like(line).map(move |word| (line, word)));
        let path = |word: &str| word.strip_prefix("~/").map_or_else(|| self.cwd.join(word), |it| self.home.join(it));
        words.take(MAX_WORDS).map(move |(line, word)| (line, resolved(&path(word))))
    }

    fn closed_use(&self, path: &Path, line: &str) -> Option<PathUse> {
        let depth = |list: &[PathBuf]| {
            list.iter().filter(|above| path.starts_with(above)).map(|above| above.as_os_str().len()).max()
        };
        let (profile, found) = (&self.profile, path.metadata().ok());
        let is_hidden = depth(&profile.hidden).is_some();
        if found.as_ref().is_some_and(|it| it.file_type().is_socket()) {
            (is_hidden || depth(&profile.sockets).is_none()).then_some(PathUse::Socket)
        } else if hit_a_wall(line) || says_any(line, &DENIALS) {
            let is_closed = is_hidden || depth(&profile.writable) <= depth(&profile.read_only);
            (is_closed && user_can_write(path)).then_some(PathUse::Write)
        } else {
            (is_hidden && found.is_some()).then_some(PathUse::Read)
        }
    }
}

/// Quoted text first, since it may hold spaces. A line's first word names the program, unless nothing else is a path.
fn path_like(line: &str) -> impl Iterator<Item = &str> {
    let is_quote = |c: char| "'\"`‘’“”".contains(c);
    let (quoted, bare): (Vec<_>, Vec<_>) = line.split(is_quote).enumerate().partition(|(index, _)| index % 2 == 1);
    let bare =
        bare.into_iter().flat_map(|(_, text)| text.split(|c: char| c.is_whitespace() || ":,;()[]<>=".contains(c)));
    let words = quoted.into_iter().map(|(_, text)| text).chain(bare.map(|word| word.trim_end_matches('.')));
    let paths: Vec<_> = words.filter(|word| word.contains(['/', '.'])).collect();
    let has_several = paths.len() > 1;
    paths.into_iter().filter(move |word| !(has_several && word.as_ptr() == line.as_ptr()))
}

fn user_can_write(path: &Path) -> bool {
    let nearest = path.ancestors().find(|it| it.exists());
    nearest.is_some_and(|it| rustix::fs::access(it, rustix::fs::Access::WRITE_OK).is_ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_are_found_as_programs_print_them() {
        for line in [
            "/bin/sh: 1: cannot create /a/b c: Read-only file system",
            "mkdir: cannot create directory ‘/a/b’: Read-only file system",
            "OSError: [Errno 30] Read-only file system: '/a/b'",
            "Error: EROFS: read-only file system, open '/a/b'",
            "error: failed to create directory `/a/b`",
            "dial unix /a/b: connect: permission denied",
            "/a/b (Read-only file system)",
        ] {
            assert_eq!(super::path_like(line).collect::<Vec<_>>(), ["/a/b"], "{line}");
        }
    }
}
