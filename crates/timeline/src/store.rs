//! The folder that holds a timeline for each workspace.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use askfirst_effects::PathGlob;
use askfirst_state::files::{create_private_folder, private_options};
use askfirst_state::{Environment, main_work_tree, work_trees};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::delta::Name;
use crate::disk;
use crate::journal::{self, Record};
use crate::objects::Objects;
use crate::record::{Finding, OpenCall, Reporter};
use crate::snapshot::{Found, Index, Surroundings};

const VERSION: u32 = 2;
const HEAD: &str = "head.json";

/// The steps of one user.
#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) surroundings: Surroundings,
}

/// One workspace's timeline, locked against every other process and thread.
pub(crate) struct Timeline<'a> {
    pub(crate) store: &'a Store,
    pub(crate) folder: PathBuf,
    pub(crate) head: Head,
    index: Option<Index>,
    /// What snapshots have found that is not on the disk yet.
    pub(crate) unwritten: Unwritten,
    lock: File,
    /// What the lock file holds, which is the head.
    stored: Vec<u8>,
}

/// What changes with every call. It is small, and is overwritten in place.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Head {
    version: u32,
    pub(crate) workspace: Option<Name>,
    /// Of the workspace's repository, which nothing else tells once a linked work tree is removed.
    main_work_tree: Option<Name>,
    pub(crate) disposable: Vec<PathGlob>,
    /// The disposable globs have changed since the last snapshot of the whole workspace.
    pub(crate) revises: bool,
    pub(crate) calls: Vec<OpenCall>,
    pub(crate) reporters: Vec<Reporter>,
    pub(crate) findings: Vec<Finding>,
    /// Files that are too large, of which the user has not been told.
    pub(crate) untold: Vec<Name>,
    /// The bytes stored since it was last pruned, and when that was.
    pub(crate) growth: u64,
    pub(crate) pruned: Timestamp,
}

#[derive(Default)]
pub(crate) struct Unwritten {
    pub(crate) records: Vec<Record>,
    pub(crate) snapshots: Vec<Found>,
    /// The calls that those records close.
    pub(crate) closed: Vec<OpenCall>,
}

impl Store {
    /// The store in `state_folder`. Nothing is read or created yet.
    pub fn at(state_folder: &Path) -> Store {
        Store { surroundings: Surroundings { state: state_folder.to_owned(), ..Surroundings::default() } }
    }

    /// The store of `environment`. It knows git's settings too, and so reads fewer files.
    pub fn of(environment: &Environment) -> Store {
        let Environment { home, state, variables, .. } = environment;
        let paths = |specs: &[&str]| specs.iter().filter_map(|spec| variables.path(spec, home)).collect();
        let settings = ["~/.gitconfig", "$XDG_CONFIG_HOME/git/config", "$GIT_CONFIG_GLOBAL", "$GIT_CONFIG_SYSTEM"];
        let system = ["/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig"];
        let attributes = ["$XDG_CONFIG_HOME/git/attributes", "/etc/gitattributes"];
        let is_set_by_variable = variables.iter().any(|(name, value)| {
            (name.starts_with("GIT_CONFIG_KEY_") || name == "GIT_CONFIG_PARAMETERS") && !value.contains("safe.")
        });
        let git_files = (!is_set_by_variable).then(|| (paths(&[&settings[..], &system].concat()), paths(&attributes)));
        Store { surroundings: Surroundings { state: state.clone(), home: home.clone(), git_files } }
    }

    /// `workspace`, the other work trees of its repository, and those that are gone but have a timeline.
    pub fn work_trees(&self, workspace: &Path) -> Vec<PathBuf> {
        let main = Some(Name(main_work_tree(workspace, &self.surroundings.home)));
        let heads = self.timelines(None).into_iter().map(|(_, head)| head).filter(|head| head.main_work_tree == main);
        let gone = heads.filter_map(|head| Some(head.workspace?.0)).filter(|top| !top.exists());
        work_trees(workspace, &self.surroundings.home).into_iter().chain(gone).collect()
    }

    pub(crate) fn folder_of(&self, workspace: Option<&Path>) -> PathBuf {
        self.surroundings.state.join("timeline").join(Name::key(workspace.unwrap_or(Path::new(""))))
    }

    /// Each timeline's folder and head, but for `held`. A head may be out of date at once.
    pub(crate) fn timelines(&self, held: Option<&Path>) -> Vec<(PathBuf, Head)> {
        let folders = disk::children(&self.surroundings.state.join("timeline")).unwrap_or_default();
        let with_head = |folder: PathBuf| {
            let head = serde_json::from_slice::<Head>(&disk::contents(&folder.join(HEAD))).ok();
            // It may be half written. Whoever holds one lock must not wait for another.
            let head = head.or_else(|| Some(held.is_none().then(|| self.lock(&folder, false))?.ok()?.head.clone()));
            Some((folder, head.filter(|head| head.version == VERSION)?))
        };
        folders.into_iter().filter(|folder| Some(&**folder) != held).filter_map(with_head).collect()
    }

    /// Locks the timeline of `workspace`, which it creates if need be.
    pub(crate) fn open(&self, workspace: Option<&Path>) -> io::Result<Timeline<'_>> {
        let mut timeline = self.lock(&self.folder_of(workspace), true)?;
        if timeline.head.version == 0 {
            create_private_folder(&Objects::of(&timeline.folder).folder)?;
            (timeline.head.version, timeline.head.workspace) = (VERSION, workspace.map(Name::from));
            timeline.head.main_work_tree = workspace.map(|top| Name(main_work_tree(top, &self.surroundings.home)));
            timeline.head.pruned = Timestamp::now();
        }
        Ok(timeline)
    }

    pub(crate) fn lock(&self, folder: &Path, creates: bool) -> io::Result<Timeline<'_>> {
        let open = || private_options().read(true).write(true).create(creates).open(folder.join(HEAD));
        let mut lock = match open() {
            Err(_) if creates => create_private_folder(folder).and_then(|()| open())?,
            opened => opened?,
        };
        lock.lock()?;
        let mut stored = Vec::new();
        lock.read_to_end(&mut stored)?;
        let head: Head = serde_json::from_slice(&stored).unwrap_or_default();
        if head.version > VERSION {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "a newer askfirst wrote this timeline"));
        }
        let (folder, unwritten) = (folder.to_owned(), Unwritten::default());
        Ok(Timeline { store: self, folder, head, index: None, unwritten, lock, stored })
    }
}

impl Timeline<'_> {
    pub(crate) fn index(&mut self) -> &mut Index {
        self.index.get_or_insert_with(|| Index::load(&self.folder))
    }

    /// The index with what a snapshot needs beside it.
    pub(crate) fn parts(&mut self) -> (&mut Index, &Head, &Path) {
        (self.index.get_or_insert_with(|| Index::load(&self.folder)), &self.head, &self.folder)
    }

    /// Writes the journal, then the index, then the head. After a crash in between, the next snapshot finds the same
    /// changes again, and a delta that stands twice counts once.
    pub(crate) fn commit(&mut self) -> io::Result<()> {
        let written = self.write_findings();
        // Calls whose steps are not written stay open, and the next snapshot closes them.
        let mut head = self.head.clone();
        head.calls.splice(..0, self.unwritten.closed.iter().cloned().map(OpenCall::ended));
        let mut json = serde_json::to_vec(&head)?;
        let length = json.len();
        // Spaces cover a longer head in the same write.
        json.resize(length.max(self.stored.trim_ascii_end().len()), b' ');
        if json.trim_ascii_end() != self.stored.trim_ascii_end() {
            self.lock.write_all_at(&json, 0)?;
            if self.stored.len() > length + (16 << 10) {
                self.lock.set_len(length as u64)?;
            }
            self.stored = json;
        }
        written
    }

    fn write_findings(&mut self) -> io::Result<()> {
        self.head.growth += journal::append(&self.folder, &self.unwritten.records)?;
        self.unwritten.records.clear();
        self.unwritten.snapshots.iter().try_for_each(Found::store_files)?;
        self.index.as_mut().map_or(Ok(()), Index::store)?;
        self.unwritten = Unwritten::default();
        Ok(())
    }
}

impl Drop for Timeline<'_> {
    /// Closing is not enough while a child that another thread is starting has a copy of the descriptor.
    fn drop(&mut self) {
        _ = self.lock.unlock();
    }
}
