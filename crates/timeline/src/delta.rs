//! One difference between two snapshots: what changed, from what, to what.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use crate::disk;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Delta {
    /// Absolute. For a ref, a stash or git's objects it is the top of the work tree.
    pub(crate) path: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) git: Option<InGit>,
    pub(crate) before: Option<Version>,
    pub(crate) after: Option<Version>,
    /// How the file stood with git before and after.
    pub(crate) standing: (Standing, Standing),
}

/// A part of git's own state.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct InGit {
    /// The git folder that holds it.
    pub(crate) folder: Name,
    pub(crate) item: GitItem,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GitItem {
    /// `HEAD` or a name under `refs/`. Its value is an id, or `ref: NAME`.
    Reference(String),
    /// By its id. Its value is its message.
    Stash(String),
    /// A path of the index. Its value has a line of `MODE ID STAGE` for each stage, then any marks.
    Staged(Name),
    /// The object database or its packs, which are recorded only as lost.
    Objects(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Version {
    /// With no `id` if its contents could not be kept.
    File {
        id: Option<Id>,
        size: u64,
        rights: Rights,
    },
    Link(Name),
    Folder(Rights),
    Git(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rights {
    pub(crate) mode: u32,
    pub(crate) user: u32,
    pub(crate) group: u32,
}

/// How a file stands with git.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Standing {
    /// Ignored or not, and in a repository or not.
    #[default]
    Untracked,
    /// Tracked, and not as in git's index.
    Edited,
    /// As in git's index.
    Clean,
    /// Part of a git folder.
    Internal,
}

impl Delta {
    pub(crate) fn of_git(path: &Path, folder: &Path, item: GitItem, values: [Option<&str>; 2]) -> Delta {
        let [before, after] = values.map(|value| value.map(|text| Version::Git(text.to_owned())));
        let (git, standing) = (Some(InGit { folder: folder.into(), item }), (Standing::Internal, Standing::Internal));
        Delta { path: path.into(), git, before, after, standing }
    }

    /// Whether it is about a file or link of the user's, and not about a folder or git.
    pub(crate) fn is_of_file(&self) -> bool {
        let is_file = |version| matches!(version, &Some(Version::File { .. } | Version::Link(_)));
        (is_file(&self.before) || is_file(&self.after))
            && ![self.standing.0, self.standing.1].contains(&Standing::Internal)
    }

    /// Whether git has each version that there is.
    pub(crate) fn is_as_committed(&self) -> bool {
        (self.before.is_none() || self.standing.0 == Standing::Clean)
            && (self.after.is_none() || self.standing.1 == Standing::Clean)
    }

    /// Whether a file that held something was removed, emptied, or put back to what git has.
    pub(crate) fn wipes_file(&self) -> bool {
        let Some(before @ Version::File { size: 1.., .. }) = &self.before else { return false };
        let is_wiped = match &self.after {
            Some(after @ Version::File { size: 1.., .. }) => {
                self.standing.0 != Standing::Clean && self.standing.1 == Standing::Clean && before.id() != after.id()
            }
            _ => true,
        };
        is_wiped && self.is_of_file()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = Id> {
        self.before.iter().chain(&self.after).filter_map(Version::id)
    }
}

/// SQLite's files beside a database, which are sound only together with it.
pub(crate) const COMPANIONS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// The database to which `path` would belong.
pub(crate) fn database_of(path: &Path) -> Option<&Path> {
    COMPANIONS.iter().find_map(|end| disk::as_bytes(path).strip_suffix(end.as_bytes())).map(disk::as_path)
}

/// The deltas of each thing, oldest first. Two become one where nothing else came between them.
pub(crate) fn chains<'a>(deltas: impl Iterator<Item = &'a Delta>) -> Vec<Vec<Delta>> {
    let (mut chains, mut places) = (Vec::<Vec<Delta>>::new(), HashMap::new());
    for delta in deltas {
        // Work trees of one repository share its refs, so each may have seen the same change.
        let subject = delta.git.as_ref().ok_or(&delta.path);
        let place = *places.entry(subject).or_insert(chains.len());
        let Some(chain) = chains.get_mut(place) else {
            chains.push(vec![delta.clone()]);
            continue;
        };
        match chain.last_mut() {
            Some(last) if (&last.before, &last.after) == (&delta.before, &delta.after) => {}
            Some(last) if last.after == delta.before => {
                (last.after, last.standing.1) = (delta.after.clone(), delta.standing.1);
            }
            _ => chain.push(delta.clone()),
        }
    }
    chains.iter_mut().for_each(|chain| chain.retain(|delta| delta.before != delta.after));
    chains.retain(|chain| !chain.is_empty());
    chains
}

impl Version {
    pub(crate) fn id(&self) -> Option<Id> {
        if let Version::File { id, .. } = self { *id } else { None }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Version::Git(text) = self { Some(text) } else { None }
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self, Version::Folder(_))
    }

    pub(crate) fn is_unkept(&self) -> bool {
        matches!(self, Version::File { id: None, .. })
    }
}

/// Names contents as git names a blob, so that a file which git holds needs no copy.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Id(pub(crate) [u8; 20]);

impl Id {
    pub(crate) fn of(bytes: &[u8]) -> Id {
        Id(Id::hasher(bytes.len() as u64).chain_update(bytes).finalize().into())
    }

    pub(crate) fn of_stream(source: impl Read, size: u64) -> io::Result<Id> {
        let (mut source, mut hasher, mut block) = (source.take(size), Id::hasher(size), Vec::new());
        block.reserve_exact(size.min(1 << 17) as usize);
        while source.by_ref().take(1 << 17).read_to_end(&mut block)? > 0 {
            hasher.update(&block);
            block.clear();
        }
        Ok(Id(hasher.finalize().into()))
    }

    pub(crate) fn parse(text: &str) -> Option<Id> {
        let mut id = Id::default();
        hex::decode_to_slice(text, &mut id.0).ok().map(|()| id)
    }

    fn hasher(size: u64) -> Sha1 {
        Sha1::new_with_prefix(format!("blob {size}\0"))
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> String {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Id, Self::Error> {
        Id::parse(&text).ok_or("not an id")
    }
}

/// A path, stored as text where it is UTF-8 and as an array of bytes where it is not.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub(crate) struct Name(pub(crate) PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

impl Name {
    /// A short file name that stands for this path.
    pub(crate) fn key(path: &Path) -> String {
        format!("{:.16}", Id::of(path.as_os_str().as_encoded_bytes()))
    }
}

impl std::ops::Deref for Name {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl From<&Path> for Name {
    fn from(path: &Path) -> Name {
        Name(path.to_owned())
    }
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
        name.0.into_os_string().into_string().map_or_else(|odd| Spelling::Bytes(odd.into_vec()), Spelling::Text)
    }
}

/// For output, where a path that is not UTF-8 must not fail the whole of it.
pub(crate) fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
