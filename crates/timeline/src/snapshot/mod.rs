//! Takes a snapshot: finds what differs from the stat index, and secures the new contents. It starts no process.

mod capture;
mod index;
mod rebuildable;
mod repositories;
mod walk;

pub use rebuildable::is_ignored_output;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use askfirst_effects::{PathGlob, Roots};
use serde::{Deserialize, Serialize};

use crate::delta::{Delta, Name};
use crate::disk::{self, Clock};
use crate::objects::Objects;
pub(crate) use capture::{BLOCK, LARGEST_FILE};
pub(crate) use index::{Coverage, Holds, Index, IndexEntry, Key, Listing};
use repositories::Repositories;
use walk::Task;

/// Starting a thread costs about as much as looking at this many entries.
const ENTRIES_BEFORE_THREADS: usize = 400;
const MOST_THREADS: usize = 8;

/// What a snapshot must know about the user.
#[derive(Debug, Clone, Default)]
pub(crate) struct Surroundings {
    /// The state folder, which is never recorded.
    pub(crate) state: PathBuf,
    pub(crate) home: PathBuf,
    /// The files of git's settings, and of its attributes, that hold in every repository. `None` if not known.
    pub(crate) git_files: Option<(Vec<PathBuf>, Vec<PathBuf>)>,
}

/// A path at which a snapshot looks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Root {
    pub(crate) path: Name,
    /// With all that it holds.
    pub(crate) is_deep: bool,
}

impl Root {
    /// Of two for one path, the deep one stays.
    pub(crate) fn sorted(mut roots: Vec<Root>) -> Vec<Root> {
        roots.sort_by(|a, b| (&a.path, b.is_deep).cmp(&(&b.path, a.is_deep)));
        roots.dedup_by(|later, first| later.path == first.path);
        roots
    }
}

/// Where a snapshot looks, and by which rules.
pub(crate) struct Scope<'a> {
    pub(crate) workspace: Option<&'a Path>,
    pub(crate) roots: Vec<&'a Root>,
    /// The roots of calls that are still open, whose repositories must not be forgotten.
    pub(crate) kept: Vec<&'a Path>,
    pub(crate) disposable: &'a [PathGlob],
    /// The disposable globs are not those of the last snapshot.
    pub(crate) revises: bool,
}

/// The outcome of a snapshot. Only objects and pins have been written so far.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) deltas: Vec<Delta>,
    /// Files for which there is no room, the first time that they are met.
    pub(crate) too_large: Vec<PathBuf>,
    /// Folders that could not be listed, or not in time.
    pub(crate) unread: Vec<PathBuf>,
    /// Object folders of git's that could not be pinned.
    pub(crate) unpinned: Vec<PathBuf>,
    /// The bytes that were added to the objects.
    pub(crate) stored: u64,
    /// For the stat index.
    values: Vec<(Vec<u8>, Vec<u8>)>,
    files: Vec<(PathBuf, Vec<u8>)>,
    tasks: Vec<Task>,
}

struct Scan<'a> {
    index: &'a Index,
    objects: Objects,
    repositories: Repositories<'a>,
    surroundings: &'a Surroundings,
    workspace: Option<&'a Path>,
    disposable: &'a [PathGlob],
    revises: bool,
    clock: Clock,
    began: Instant,
    room_used: OnceLock<AtomicU64>,
}

/// Brings `index` up to date in memory.
pub(crate) fn take(timeline: &Path, index: &mut Index, surroundings: &Surroundings, scope: &Scope<'_>) -> Found {
    let (clock, &Scope { workspace, disposable, revises, .. }) = (Clock::now(), scope);
    let (objects, repositories) = (Objects::of(timeline), Repositories::load(timeline, index, clock));
    let (began, room_used) = (Instant::now(), OnceLock::new());
    let scan =
        Scan { index, objects, repositories, surroundings, workspace, disposable, revises, clock, began, room_used };
    let mut found = Found::default();
    let scanned = scan.start(&scope.roots, workspace, &mut found);
    let mut seen = 0;
    while let Some(task) = found.tasks.pop_if(|_| seen < ENTRIES_BEFORE_THREADS) {
        seen += scan.look_at_folder(task, &mut found);
    }
    if !found.tasks.is_empty() {
        scan.finish_in_parallel(&mut found);
    }
    let kept: Vec<_> = scope.kept.iter().copied().chain(workspace).collect();
    scan.repositories.finish(&scanned, &kept, &mut found);
    found.values.drain(..).for_each(|(key, value)| index.set(&key, &value));
    found.deltas.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

/// The folder whose listing leads towards `path`, and the name to follow in it. `None` if the workspace's listings
/// do not cover it.
pub(crate) fn route<'p>(index: &Index, workspace: Option<&Path>, path: &'p Path) -> Option<(&'p Path, &'p [u8])> {
    let top = workspace.filter(|top| path.starts_with(top))?;
    for step in path.ancestors().take_while(|step| *step != top) {
        let (folder, name) = (step.parent()?, step.file_name()?.as_encoded_bytes());
        if let Some(listing) = index.listing(Key::Folder(folder)) {
            return (listing.coverage == Coverage::All || listing.find(name).is_some()).then_some((folder, name));
        }
    }
    None
}

impl Scan<'_> {
    /// Looks at each root itself, and leaves its folders as tasks. Gives those that are looked into.
    fn start<'r>(&self, roots: &[&'r Root], workspace: Option<&'r Path>, found: &mut Found) -> Vec<&'r Path> {
        let is_inside = |root: &Root| self.workspace.is_some_and(|top| root.path.starts_with(top));
        let is_first =
            |top: &Path| self.index.get(Key::Folder(top)).is_none() && roots.iter().any(|root| is_inside(root));
        let is_whole = |top: &&Path| is_first(top) || roots.iter().any(|root| *root.path == **top);
        let whole = workspace.filter(is_whole);
        let mut scanned = Vec::from_iter(whole);
        whole.inspect(|top| self.look_at_root(&Root { path: (*top).into(), is_deep: true }, found));

        let mut routes: BTreeMap<&Path, Vec<&[u8]>> = BTreeMap::new();
        let mut above: Option<&Path> = None;
        for root in roots.iter().filter(|root| Some(&*root.path) != self.workspace).collect::<BTreeSet<_>>() {
            match route(self.index, self.workspace, &root.path) {
                Some(_) if whole.is_some() => {}
                Some((folder, name)) => routes.entry(folder).or_default().push(name),
                // Of what is left out of the workspace, a call's named files are recorded and its folders are not.
                None if is_inside(root) => self.look_at_root(&Root { is_deep: false, ..(*root).clone() }, found),
                None if above.is_some_and(|above| root.path.starts_with(above)) => {}
                None => {
                    self.look_at_root(root, found);
                    above = root.is_deep.then_some(&root.path);
                    scanned.extend(above);
                }
            }
        }
        let mut entered: Vec<PathBuf> = Vec::new();
        for (folder, mut names) in routes {
            if !entered.iter().any(|above| folder.starts_with(above)) {
                names.dedup();
                self.look_at_entries(folder, &names, found);
                entered.extend(names.iter().map(|name| folder.join(disk::as_path(name))));
            }
        }
        scanned
    }

    fn finish_in_parallel(&self, found: &mut Found) {
        // The tasks that wait, and how many are being worked on.
        let (queue, changed) = (Mutex::new((std::mem::take(&mut found.tasks), 0_usize)), Condvar::new());
        let work = || {
            let mut found = Found::default();
            let mut held = queue.lock().unwrap_or_else(PoisonError::into_inner);
            loop {
                if let Some(task) = held.0.pop() {
                    held.1 += 1;
                    drop(held);
                    let look = std::panic::AssertUnwindSafe(|| self.look_at_folder(task, &mut found));
                    let outcome = std::panic::catch_unwind(look);
                    held = queue.lock().unwrap_or_else(PoisonError::into_inner);
                    held.1 -= 1;
                    if !found.tasks.is_empty() || held.1 == 0 {
                        changed.notify_all();
                    }
                    held.0.append(&mut found.tasks);
                    // Only now, or the others would wait for this task for ever.
                    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                } else if held.1 == 0 {
                    return found;
                } else {
                    held = changed.wait(held).unwrap_or_else(PoisonError::into_inner);
                }
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        std::thread::scope(|scope| {
            let helpers: Vec<_> =
                (1..threads).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, work)).collect();
            found.absorb(work());
            for helper in helpers {
                found.absorb(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        });
    }

    fn has_time(&self) -> bool {
        self.began.elapsed() < capture::TIME
    }

    fn is_disposable(&self, path: &Path) -> bool {
        let home = self.surroundings.home.to_str().unwrap_or_default();
        let roots = Roots { home, workspace: self.workspace.and_then(Path::to_str), folders: &[] };
        self.disposable.iter().any(|glob| glob.covers(path, roots))
    }
}

impl Found {
    /// Writes what is known about repositories. The deltas must be in the journal by now.
    pub(crate) fn store_files(&self) -> io::Result<()> {
        repositories::store(&self.files)
    }

    fn absorb(&mut self, other: Found) {
        self.deltas.extend(other.deltas);
        self.too_large.extend(other.too_large);
        self.unread.extend(other.unread);
        self.unpinned.extend(other.unpinned);
        self.values.extend(other.values);
        self.files.extend(other.files);
        self.stored += other.stored;
    }
}
