//! A path that a call touches, and the kind of place where it lies.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Up to this many named files are saved first, so that deleting or overwriting them is a write.
pub const MAX_NAMED_FILES: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// Absolute, with `~`, `..` and symlinks resolved. Unless `extent` is `Exact`, parts of it are placeholders.
    pub path: PathBuf,
    /// The absolute path before symlinks were resolved, where that differs.
    pub alias: Option<PathBuf>,
    pub extent: Extent,
    /// For an access that changes what a folder holds, the most guarded place in it.
    pub place: Place,
    /// It is, or for a whole tree is known to be full of, keys or credentials.
    pub secret: bool,
}

/// How well a target is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    Exact,
    /// One path whose place is known and whose name is not, such as a `mktemp` result.
    Unnamed,
    /// Any number of paths in a known place, such as what `find` prints.
    Many,
    /// It could be anywhere.
    Unknown,
}

/// Least guarded first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    /// `/dev/null` and the standard streams.
    Stream,
    Scratch,
    Workspace,
    /// Inside a container or on another machine.
    Foreign,
    Outside,
    RunsLater,
    Gate,
    /// `/`, home or a system tree itself, or all that one holds.
    Vital,
    /// The files that hold accounts, passwords and sudoers.
    Accounts,
    Device,
}

impl Target {
    /// The path, if it names exactly one file on this machine.
    pub fn exact(&self) -> Option<&Path> {
        (self.extent == Extent::Exact && self.place != Place::Foreign).then_some(&self.path)
    }

    /// The deepest folder that is known to hold all of it, or the path itself if it is exact.
    pub fn bound(&self) -> Option<PathBuf> {
        let known = |part: &std::path::Component<'_>| !crate::value::has_hole(&part.as_os_str().to_string_lossy());
        (self.extent != Extent::Unknown && self.place != Place::Foreign)
            .then(|| self.path.components().take_while(known).collect())
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        crate::Arg::new(&self.path.to_string_lossy()).fmt(f)
    }
}
