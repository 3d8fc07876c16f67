//! What steps changed, line by line.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;

use super::{Changed, Checkpoint, Chosen, How};
use crate::delta::{Delta, Version, chains, lossy};
use crate::objects::Contents;
use crate::store::Store;
use crate::{disk, journal};

const CONTEXT_LINES: usize = 3;
/// A longer file is treated as binary.
const LARGEST_TEXT: u64 = 16 << 20;
/// After this, a file's diff is still right, but may be longer than need be.
const PATIENCE: Duration = Duration::from_secs(2);

/// What some steps changed. Its texts come from files, and may hold secrets and escape codes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The step, or several as one.
    pub checkpoint: Checkpoint,
    /// A file stands more than once if somebody else changed it between two of the steps.
    pub files: Vec<FileDiff>,
}

/// One change to a file or link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileDiff {
    /// Absolute.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// What happened to it.
    pub how: How,
    /// Its type and mode before and after, as `stat` gives them.
    pub modes: [Option<u32>; 2],
    /// Its size before and after.
    pub sizes: [Option<u64>; 2],
    /// Its contents differ, and are not text or were not recorded. It then has no hunks.
    pub binary: bool,
    /// How many lines were added.
    pub added: usize,
    /// How many lines were removed.
    pub removed: usize,
    /// Its hunks have been left out, since it may hold secrets.
    pub withheld: bool,
    /// The changed lines, with those around them.
    pub hunks: Vec<Hunk>,
}

/// A run of changed lines.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hunk {
    /// Such as `@@ -1,4 +1,5 @@`.
    pub header: String,
    /// Each begins with a space, `-` or `+`, and ends as it does in the file.
    pub lines: Vec<String>,
    /// The number of its first line, in the old and in the new file.
    #[serde(skip)]
    pub starts: [usize; 2],
}

impl FileDiff {
    /// Leaves its lines out.
    pub fn withhold(&mut self) {
        (self.hunks, self.withheld) = (Vec::new(), true);
    }
}

impl Store {
    /// What the files of `workspace` that `is_wanted` picks held before each of their recorded changes.
    pub fn earlier_versions(&self, workspace: Option<&Path>, is_wanted: fn(&Path) -> bool) -> Vec<(PathBuf, Vec<u8>)> {
        let folder = self.folder_of(workspace);
        let (mut contents, mut seen) = (Contents::of(&folder), HashSet::new());
        let deltas = journal::read(&folder, "").unwrap_or_default().into_iter().flat_map(|record| record.deltas);
        let version = |delta: Delta| match delta.before? {
            Version::File { id: Some(id), size: ..=LARGEST_TEXT, .. } if seen.insert(id) => {
                Some((delta.path.0, contents.read(id).ok()?))
            }
            _ => None,
        };
        deltas.filter(|delta| is_wanted(&delta.path)).filter_map(version).collect()
    }
}

impl Chosen<'_> {
    /// What these steps changed, and nothing that anybody changed between them.
    pub fn diff(&self) -> io::Result<Diff> {
        if self.manifest.is_some() {
            let why = "an earlier askfirst saved it, and did not record what the call changed; try `undo --dry-run`";
            return Err(io::Error::new(io::ErrorKind::Unsupported, why));
        }
        let mut contents = Contents::of(&self.store.folder_of(self.checkpoint.workspace.as_deref()));
        let mut deltas: Vec<_> = chains(self.deltas.iter()).into_iter().flatten().filter(Delta::is_of_file).collect();
        deltas.sort_by(|a, b| a.path.cmp(&b.path));
        let files = deltas.into_iter().map(|delta| compare(delta, &mut contents)).collect();
        Ok(Diff { checkpoint: self.checkpoint.clone(), files })
    }
}

fn compare(mut delta: Delta, contents: &mut Contents) -> FileDiff {
    for side in [&mut delta.before, &mut delta.after] {
        side.take_if(|version| version.is_folder());
    }
    let sides = [delta.before.as_ref(), delta.after.as_ref()];
    let facts = sides.map(|side| match side? {
        Version::File { size, rights, .. } => Some((0o100_000 | rights.mode, *size)),
        Version::Link(target) => Some((0o120_000, disk::as_bytes(target).len() as u64)),
        Version::Folder(_) | Version::Git(_) => None,
    });
    let ids = sides.map(|side| side.and_then(Version::id));
    let texts = if ids[0].is_some() && ids[0] == ids[1] {
        [Some(String::new()), Some(String::new())]
    } else {
        sides.map(|side| text(side, contents))
    };
    let (binary, hunks) =
        if let [Some(old), Some(new)] = &texts { (false, Hunk::between(old, new)) } else { (true, Vec::new()) };
    let (modes, sizes) = (facts.map(|it| Some(it?.0)), facts.map(|it| Some(it?.1)));
    let count = |sign| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.starts_with(sign)).count();
    let (how, added, removed) = (Changed::of(&delta).how, count('+'), count('-'));
    FileDiff { how, path: delta.path.0, modes, sizes, binary, added, removed, withheld: false, hunks }
}

fn text(version: Option<&Version>, contents: &mut Contents) -> Option<String> {
    let bytes = match version {
        Some(Version::File { id, size, .. }) => contents.read(id.filter(|_| *size <= LARGEST_TEXT)?).ok()?,
        Some(Version::Link(target)) => disk::as_bytes(target).to_vec(),
        _ => Vec::new(),
    };
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned())
}

impl Hunk {
    /// Where two texts differ.
    pub fn between(old: &str, new: &str) -> Vec<Hunk> {
        // Only a line feed ends a line, as in git.
        let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
        let line = |change: similar::Change<&str>| format!("{}{}", change.tag(), change.value());
        let mut unified = diff.unified_diff();
        let hunks = unified.context_radius(CONTEXT_LINES).iter_hunks().map(|hunk| Hunk {
            header: hunk.header().to_string(),
            lines: hunk.iter_changes().map(line).collect(),
            starts: hunk
                .ops()
                .first()
                .map_or([1, 1], |first| [first.old_range().start + 1, first.new_range().start + 1]),
        });
        hunks.collect()
    }
}
