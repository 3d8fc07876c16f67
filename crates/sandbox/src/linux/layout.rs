//! A profile's paths as they lie on the disk now: resolved, ordered, and without those that change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use crate::Profile;

/// The devices that stay usable. A disk is not among them: root could read hidden files from it.
const DEVICES: [&str; 8] = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"];
/// Graphics cards, by how their names begin.
const ACCELERATORS: [&str; 4] = ["dri", "dxg", "kfd", "nvidia"];
/// The kernel's own limit on symlinks in one path.
const MAX_LINKS: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Each path where writability flips, and whether it is writable. Parents come first.
    pub(super) zones: BTreeMap<PathBuf, bool>,
    pub(super) hidden: BTreeSet<PathBuf>,
    /// Folders and symlinks that lead to a guarded path and could otherwise be renamed.
    pub(super) pins: BTreeSet<PathBuf>,
    pub(super) devices: Vec<PathBuf>,
    pub(crate) absent: Vec<PathBuf>,
}

impl Layout {
    pub(crate) fn of(profile: &Profile) -> io::Result<Layout> {
        let mut layout = Layout { devices: devices(), ..Layout::default() };
        let mut walker = Walker::default();
        let mut wanted = BTreeMap::new();
        for path in &profile.writable {
            if let Found::At(real) = walker.resolve(path, &mut Vec::new())? {
                wanted.insert(real, true);
            }
        }
        let (mut ways, mut absent, mut hidden) = (Vec::new(), Vec::new(), BTreeSet::new());
        for path in &profile.read_only {
            match walker.resolve(path, &mut ways)? {
                Found::At(real) => _ = wanted.insert(real, false),
                Found::Missing(real) => absent.push(real),
            }
        }
        for path in &profile.hidden {
            if let Found::At(real) = walker.resolve(path, &mut ways)? {
                hidden.insert(real);
            }
        }

        for path in hidden {
            if !layout.is_hidden(&path) {
                layout.hidden.insert(path);
            }
        }
        for (path, writable) in wanted {
            if layout.is_writable(&path) != writable && !layout.is_hidden(&path) {
                layout.zones.insert(path, writable);
            }
        }
        let is_loose = |step: &PathBuf| layout.is_writable(step) && !layout.zones.contains_key(step);
        layout.pins = ways.into_iter().filter(is_loose).collect();
        layout.absent = absent.into_iter().filter(|path| layout.is_writable(path)).collect();
        Ok(layout)
    }

    pub(super) fn writable(&self) -> impl Iterator<Item = &Path> {
        self.zones.iter().filter(|(_, writable)| **writable).map(|(path, _)| path.as_path())
    }

    /// Whether it is writable as Landlock sees it, which knows no exceptions.
    pub(super) fn lies_in_writable(&self, path: &Path) -> bool {
        self.writable().any(|folder| path.starts_with(folder))
    }

    pub(crate) fn hides_inside_writable(&self) -> bool {
        self.hidden.iter().any(|path| self.lies_in_writable(path))
    }

    pub(super) fn is_writable(&self, path: &Path) -> bool {
        !self.is_hidden(path) && path.ancestors().find_map(|above| self.zones.get(above)) == Some(&true)
    }

    fn is_hidden(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.hidden.contains(above))
    }
}

fn devices() -> Vec<PathBuf> {
    let is_wanted = |name: &str| DEVICES.contains(&name) || ACCELERATORS.iter().any(|kind| name.starts_with(kind));
    let entries = std::fs::read_dir("/dev").into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(is_wanted)).map(|entry| entry.path()).collect()
}

enum Found {
    At(PathBuf),
    /// Where it would be.
    Missing(PathBuf),
}

#[derive(Clone)]
enum Sighting {
    Plain,
    Link(PathBuf),
    Missing,
}

/// Resolves paths like `realpath`, but tells which entries it went through, and looks at each only once.
#[derive(Default)]
pub(super) struct Walker {
    seen: BTreeMap<std::ffi::OsString, Sighting>,
}

impl Walker {
    pub(super) fn as_seen_by(thread: u32) -> Walker {
        let own_folder = |name: &str| (name.into(), Sighting::Link(thread.to_string().into()));
        Walker { seen: ["/proc/self", "/proc/thread-self"].map(own_folder).into() }
    }

    /// Where `path` leads, whether or not anything is there.
    pub(super) fn end_of(&mut self, path: &Path) -> io::Result<PathBuf> {
        let (Found::At(real) | Found::Missing(real)) = self.resolve(path, &mut Vec::new())?;
        Ok(real)
    }

    /// Adds the folders and symlinks on the way to `ways`, unless the path is simply not there.
    fn resolve(&mut self, path: &Path, ways: &mut Vec<PathBuf>) -> io::Result<Found> {
        let (mut steps, mut links) = (Vec::new(), 0);
        let found = self.walk(PathBuf::from("/"), path, &mut steps, &mut links)?;
        if links > 0 || matches!(found, Found::At(_)) {
            ways.append(&mut steps);
        }
        Ok(found)
    }

    fn walk(&mut self, mut at: PathBuf, path: &Path, steps: &mut Vec<PathBuf>, links: &mut usize) -> io::Result<Found> {
        let mut parts = path.components();
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => continue,
                Component::ParentDir => {
                    at.pop();
                    continue;
                }
                part => at.push(part),
            }
            let found = match self.look(&at)? {
                Sighting::Plain => {
                    steps.push(at.clone());
                    continue;
                }
                Sighting::Link(target) if *links < MAX_LINKS => {
                    *links += 1;
                    steps.push(at.clone());
                    at.pop();
                    self.walk(at, &target, steps, links)?
                }
                Sighting::Link(_) | Sighting::Missing => Found::Missing(at),
            };
            at = match found {
                Found::At(real) => real,
                Found::Missing(mut real) => {
                    real.extend(parts.take_while(|part| *part != Component::ParentDir));
                    return Ok(Found::Missing(real));
                }
            };
        }
        Ok(Found::At(at))
    }

    fn look(&mut self, path: &Path) -> io::Result<Sighting> {
        if let Some(entry) = self.seen.get(path.as_os_str()) {
            return Ok(entry.clone());
        }
        let entry = match path.read_link() {
            Ok(target) => Sighting::Link(target),
            Err(error) => match error.kind() {
                ErrorKind::InvalidInput => Sighting::Plain,
                ErrorKind::NotFound | ErrorKind::NotADirectory => Sighting::Missing,
                // A folder of someone else's keeps the child out too. One of our own, the child could open up again.
                ErrorKind::PermissionDenied if !path.parent().is_some_and(is_ours) => Sighting::Missing,
                _ => return Err(io::Error::new(error.kind(), format!("cannot look at {}: {error}", path.display()))),
            },
        };
        self.seen.insert(path.into(), entry.clone());
        Ok(entry)
    }
}

fn is_ours(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    folder.metadata().is_ok_and(|metadata| metadata.uid() == super::sys::user_and_group().0)
}
