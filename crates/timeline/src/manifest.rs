//! What a checkpoint records: the stored format.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

/// A manifest's first line, which is all that a listing reads.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) version: u32,
    pub(super) time: jiff::Timestamp,
    pub(super) workspace: Option<Name>,
    pub(super) label: String,
    pub(super) files: usize,
    pub(super) complete: bool,
}

/// A manifest's second line.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Body {
    pub(super) entries: Vec<Entry>,
    pub(super) repositories: Vec<Repository>,
    /// What was there and was not saved. Restoring leaves it alone.
    pub(super) unsaved: Vec<Name>,
    /// A folder outside git that was listed whole, so that anything else in it is new.
    pub(super) listed: Option<Name>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) path: Name,
    pub(super) state: State,
    pub(super) when: When,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum State {
    Absent,
    /// `content` names an object.
    File {
        content: String,
        rights: Rights,
    },
    Link(Name),
    Folder(Rights),
    /// Only the mode and owner were at stake.
    Rights(Rights),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rights {
    pub(super) mode: u32,
    pub(super) user: u32,
    pub(super) group: u32,
}

/// When an entry is restored. One that the call may not have touched must not revert later work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum When {
    /// If git has put a file in its place.
    Displaced,
    Missing,
    Always,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Repository {
    pub(super) top: Name,
    pub(super) baseline: Option<Baseline>,
    pub(super) staged: Vec<Staged>,
    pub(super) references: Vec<Reference>,
    /// Newest first.
    pub(super) stashes: Vec<Reference>,
}

/// Stands for the clean tracked files, which are not copied.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// `None` before the first commit.
    pub(super) head: Option<String>,
    pub(super) directory: Name,
    pub(super) pathspecs: Vec<String>,
    pub(super) covers: Covers,
}

/// Which differences from a baseline are undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Covers {
    /// Files that git replaced with those of another commit.
    Checkout,
    /// Any change to a tracked file.
    Tracked,
    /// New untracked files as well.
    Everything,
}

/// An index entry that differed from `HEAD`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Staged {
    pub(super) path: Name,
    /// `None` for a staged removal.
    pub(super) blob: Option<Blob>,
    /// A copy of the blob, which git may prune once it leaves the index.
    pub(super) content: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Blob {
    pub(super) mode: u32,
    pub(super) id: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reference {
    pub(super) name: String,
    pub(super) id: String,
}

/// A path, stored as text where it is UTF-8 and as an array of bytes where it is not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub(super) struct Name(pub(super) PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Spelling> for Name {
    fn from(spelling: Spelling) -> Name {
        match spelling {
            Spelling::Text(text) => Name(text.into()),
            Spelling::Bytes(bytes) => Name(OsString::from_vec(bytes).into()),
        }
    }
}

impl From<Name> for Spelling {
    fn from(name: Name) -> Spelling {
        let text = name.0.into_os_string().into_string();
        text.map_or_else(|odd| Spelling::Bytes(odd.as_bytes().to_vec()), Spelling::Text)
    }
}

impl Body {
    /// The objects that it needs.
    pub(super) fn contents(&self) -> impl Iterator<Item = &str> {
        let files = self.entries.iter().filter_map(|entry| match &entry.state {
            State::File { content, .. } => Some(content.as_str()),
            _ => None,
        });
        let staged = self.repositories.iter().flat_map(|repository| &repository.staged);
        files.chain(staged.filter_map(|staged| staged.content.as_deref()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.listed.is_none() && self.repositories.iter().all(Repository::is_empty)
    }
}

impl Repository {
    pub(super) fn at(top: &std::path::Path) -> Repository {
        Repository { top: Name(top.to_owned()), ..Repository::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.baseline.is_none() && self.staged.is_empty() && self.references.is_empty() && self.stashes.is_empty()
    }
}
