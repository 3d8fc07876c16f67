//! What taking our entries out of a file does not give back: an empty list that the user had, or all on one line.
//!
//! `install` notes the difference, where there is one. `uninstall` applies it if the file is otherwise as it was then.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use askfirst_state::Environment;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use similar::{DiffTag, TextDiff};

use crate::settings;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct LayoutNote {
    version: u32,
    /// The digest of the text that the splices apply to.
    stripped: String,
    /// In order: a range of pieces, and the text that stood there.
    splices: Vec<(Range<usize>, String)>,
}

impl LayoutNote {
    /// `stripped` is the file with our entries put in and taken out again.
    pub(super) fn between(stripped: Option<&str>, original: Option<&str>) -> Option<LayoutNote> {
        let original = original.filter(|_| stripped != original)?;
        let stripped = stripped.unwrap_or_default();
        let (from, to) = (pieces(stripped), pieces(original));
        let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_slices(&from, &to);
        let changed = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
        let splices = changed.map(|op| Some((op.old_range(), to.get(op.new_range())?.concat())));
        Some(LayoutNote {
            version: VERSION,
            stripped: digest(stripped.as_bytes()),
            splices: splices.collect::<Option<_>>()?,
        })
    }

    /// `stripped` with the layout that was noted for `path`, if that still fits.
    pub(super) fn restore(environment: &Environment, path: &Path, stripped: Option<String>) -> Option<String> {
        let noted = settings::read_text(&note_for(environment, path)).ok().flatten();
        let layout = noted.and_then(|text| serde_json::from_str::<LayoutNote>(&text).ok());
        layout.and_then(|layout| layout.applied_to(stripped.as_deref().unwrap_or_default())).or(stripped)
    }

    /// Failing costs only the layout.
    pub(super) fn keep(environment: &Environment, path: &Path, layout: Option<&LayoutNote>) {
        let write = |layout| {
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder(environment))?;
            settings::write(&note_for(environment, path), &serde_json::to_string(layout)?)
        };
        let _ = layout.map_or_else(|| std::fs::remove_file(note_for(environment, path)), write);
    }

    fn applied_to(&self, stripped: &str) -> Option<String> {
        if self.version != VERSION || self.stripped != digest(stripped.as_bytes()) {
            return None;
        }
        let (pieces, mut text, mut next) = (pieces(stripped), String::new(), 0);
        for (range, original) in &self.splices {
            text.extend(pieces.get(next..range.start)?.iter().copied().chain([original.as_str()]));
            next = range.end;
        }
        Some(text + &pieces.get(next..)?.concat())
    }
}

/// Cut finely, so that a splice holds punctuation and not the user's values.
fn pieces(text: &str) -> Vec<&str> {
    text.split_inclusive(|c: char| c.is_ascii_whitespace() || "\"{}[],:".contains(c)).collect()
}

fn folder(environment: &Environment) -> PathBuf {
    environment.state.join("layouts")
}

fn note_for(environment: &Environment, path: &Path) -> PathBuf {
    folder(environment).join(digest(path.as_os_str().as_bytes()))
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_of_version_1_fits_its_own_text_only() {
        let layout: LayoutNote = serde_json::from_str(include_str!("layout-v1.json")).unwrap();
        assert_eq!(layout.applied_to("{ \"a\": 1}").as_deref(), Some("{\"a\": 1}"));
        assert_eq!(layout.applied_to("{ \"a\": 2}"), None);
    }
}
