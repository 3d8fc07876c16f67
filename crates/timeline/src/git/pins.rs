//! Hard links to git's objects and packs, which never change once written.
//!
//! They take no room while git keeps its own, and they outlive a program that prunes the repository or removes it. So
//! a committed file needs no copy. Each repository's links form a bare repository, with no settings to trust.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_state::files::create_private_folder;
use jiff::Timestamp;

use super::{Blobs, Git};
use crate::delta::{Id, Name};
use crate::disk::{self, Clock, Stamp};

/// A pack on another file system cannot be linked, and is copied up to this size.
const LARGEST_COPY: u64 = 256 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Pins {
    folder: PathBuf,
}

impl Pins {
    pub(crate) fn of(timeline: &Path) -> Pins {
        Pins { folder: timeline.join("pins") }
    }

    /// Links what is new in the git folder `common`. `seen` holds the stamps of the object folders that are done.
    pub(crate) fn update(&self, common: &Path, seen: &mut BTreeMap<String, Stamp>, clock: Clock) -> io::Result<()> {
        let own = self.folder.join(Name::key(common));
        if !own.join("HEAD").exists() {
            seen.clear();
            create_private_folder(&own.join("refs"))?;
            create_private_folder(&own.join("objects"))?;
            disk::replace(&own.join("origin"), disk::as_bytes(common))?;
            disk::replace(&own.join("HEAD"), b"ref: refs/heads/none\n")?;
        }
        // Packs come last, since git writes a pack before it removes the loose objects in it.
        for name in object_folders(&common.join("objects"))? {
            let live = common.join("objects").join(&name);
            let stamp = clock.stamp_at(&live);
            if !seen.get(&name).is_some_and(|seen| seen.vouches_for(stamp)) {
                link_all(&live, &own.join("objects").join(&name))?;
                seen.insert(name, stamp);
            }
        }
        Ok(())
    }

    /// Gives the git folder `common` every object that it has lost.
    pub(crate) fn give_back(&self, common: &Path) -> io::Result<()> {
        let own = self.folder.join(Name::key(common)).join("objects");
        let link = |name: &String| link_all(&own.join(name), &common.join("objects").join(name));
        object_folders(&own).unwrap_or_default().iter().try_for_each(link)
    }

    /// `None` if nothing is pinned.
    pub(crate) fn blobs(&self) -> io::Result<Option<Blobs>> {
        self.git().map(|git| git.blobs()).transpose()
    }

    /// The contents that these commits and stashes hold.
    pub(crate) fn held_by<'a>(&self, commits: impl Iterator<Item = &'a str>) -> HashSet<Id> {
        // A stash keeps untracked files in its third parent.
        let input: String = commits.map(|id| format!("{id}\n{id}^3\n")).collect();
        let list = ["rev-list", "--objects", "--no-object-names", "--no-walk", "--ignore-missing", "--stdin"];
        let output = self.git().filter(|_| !input.is_empty()).and_then(|git| git.feed(&list, input.into()).ok());
        String::from_utf8_lossy(&output.unwrap_or_default()).lines().filter_map(Id::parse).collect()
    }

    /// Drops what git itself dropped more than `age` ago.
    pub(crate) fn prune(&self, age: Duration) -> io::Result<()> {
        for own in disk::children(&self.folder).unwrap_or_default() {
            let live = disk::as_path(&disk::contents(&own.join("origin"))).join("objects");
            let (objects, list) = (own.join("objects"), own.join("orphans"));
            let known: BTreeMap<Name, Timestamp> = serde_json::from_slice(&disk::contents(&list)).unwrap_or_default();
            let mut orphans = BTreeMap::new();
            for folder in object_folders(&objects)? {
                for pin in disk::children(&objects.join(&folder))? {
                    let name = Name(Path::new(&folder).join(pin.file_name().unwrap_or_default()));
                    match known.get(&name).copied().unwrap_or_else(Timestamp::now) {
                        _ if live.join(&*name).exists() => {}
                        since if since + age < Timestamp::now() => fs::remove_file(pin)?,
                        since => drop(orphans.insert(name, since)),
                    }
                }
            }
            if orphans != known {
                disk::replace(&list, &serde_json::to_vec(&orphans)?)?;
            }
        }
        Ok(())
    }

    /// A git that reads from all of them.
    fn git(&self) -> Option<Git> {
        let all = disk::children(&self.folder).ok()?;
        let relative = |own: &PathBuf| Some(Path::new("..").join(own.file_name()?).join("objects").into_os_string());
        let mut git = Git::bare(all.iter().find(|own| own.join("HEAD").exists())?);
        git.alternates = Some(all.iter().filter_map(relative).collect::<Vec<OsString>>().join(":".as_ref()));
        Some(git)
    }
}

/// `00` to `ff`, then `pack`.
fn object_folders(objects: &Path) -> io::Result<Vec<String>> {
    let names = objects.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.len() == 2 || name == "pack").collect();
    names.sort_unstable();
    Ok(names)
}

fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for file in disk::children(from).unwrap_or_default() {
        let Some(name) = file.file_name().and_then(|name| name.to_str()).filter(|name| is_final(name)) else {
            continue;
        };
        let pin = to.join(name);
        match fs::hard_link(&file, &pin) {
            Err(error) if !matches!(error.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound) => {
                let mut source = disk::open(&file)?;
                if source.metadata()?.len() > LARGEST_COPY {
                    return Err(error);
                }
                let mut staged = tempfile::NamedTempFile::new_in(to)?;
                io::copy(&mut source, staged.as_file_mut())?;
                staged.persist(pin)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// An object, a pack or what git needs beside one, and none that is still being written.
fn is_final(name: &str) -> bool {
    match name.split_once('.') {
        None => name.bytes().all(|byte| byte.is_ascii_hexdigit()),
        Some((stem, extension)) => !stem.is_empty() && matches!(extension, "pack" | "idx" | "promisor"),
    }
}
