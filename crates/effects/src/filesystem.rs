//! The disk as it will be when a command runs: what is there now, and what earlier parts of the call put there.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::value::{ANY, EACH, has_hole};
use crate::world::within;
use crate::{Access, Arg, Extent, FileKind, MAX_NAMED_FILES, Moves, Place, Target, Value, World, places};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// No system call takes a longer one.
const MAX_PATH: usize = 4096;
/// Of the trees that a call copies onto others, this many names are looked for there.
const MAX_COMPARED_NAMES: usize = 2000;

pub(crate) struct Filesystem<'w> {
    world: World<'w>,
    planned: BTreeMap<String, Planned>,
    new_work_trees: Vec<String>,
    linked_settings: OnceCell<Vec<String>>,
    /// Each usual path, with the resolved one that takes its place.
    moved: OnceCell<Vec<(String, String)>>,
    names_to_compare: Cell<usize>,
}

pub(crate) enum Planned {
    /// A file with this text, which may have holes.
    File(Value),
    Folder,
    Link(Value),
    Gone,
}

impl<'w> Filesystem<'w> {
    pub(crate) fn new(world: World<'w>) -> Self {
        Filesystem {
            world,
            planned: BTreeMap::new(),
            new_work_trees: Vec::new(),
            linked_settings: OnceCell::new(),
            moved: OnceCell::new(),
            names_to_compare: MAX_COMPARED_NAMES.into(),
        }
    }

    pub(crate) fn world(&self) -> &World<'w> {
        &self.world
    }

    pub(crate) fn plan(&mut self, resolved: String, change: Planned) {
        self.planned.insert(resolved, change);
    }

    /// Counts a work tree that the call makes as workspace, if it lies in a fit place.
    pub(crate) fn add_work_tree(&mut self, target: &Target) {
        let path = target.exact().and_then(Path::to_str).filter(|_| target.place == Place::Outside);
        self.new_work_trees.extend(path.filter(|path| places::suits_work_tree(path, self)).map(str::to_owned));
    }

    /// Whether `path` is a folder that making one of the call's work trees would make anyway.
    pub(crate) fn leads_to_new_work_tree(&self, path: &str) -> bool {
        self.new_work_trees.iter().any(|top| within(top, path).is_some()) && self.is_folder(path)
    }

    /// The folders that are workspace beside the first.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.world.folders.iter().chain(&self.new_work_trees).map(String::as_str)
    }

    pub(crate) fn entry(&self, resolved: &str) -> Option<FileKind> {
        match self.planned.get(resolved) {
            Some(Planned::File(_)) => Some(FileKind::File),
            Some(Planned::Folder) => Some(FileKind::Folder),
            Some(Planned::Link(destination)) => Some(FileKind::Link(destination.outline().into())),
            Some(Planned::Gone) => None,
            None => self.world.disk.entry(Path::new(resolved)),
        }
    }

    /// Up to `limit` of the names in a folder, with those that earlier parts make.
    pub(crate) fn list(&self, folder: &str, limit: usize) -> Vec<OsString> {
        let below = self
            .planned
            .range(format!("{folder}/")..format!("{folder}0"))
            .filter(|(_, change)| !matches!(change, Planned::Gone));
        let made = below.filter_map(|(path, _)| within(path, folder)?.split('/').next()).map(OsString::from);
        self.world.disk.list(Path::new(folder), limit).into_iter().chain(made).take(limit).collect()
    }

    /// The files below `destination`, relative to it, that a copy of the tree at `source` replaces. `None` if there
    /// are too many to name.
    pub(crate) fn collisions(&self, source: &str, destination: &str) -> Option<Vec<String>> {
        let (mut found, mut waiting) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = waiting.pop() {
            if !self.is_folder(&format!("{destination}{folder}")) {
                continue;
            }
            let names = self.list(&format!("{source}{folder}"), self.names_to_compare.get() + 1);
            self.names_to_compare.set(self.names_to_compare.take().checked_sub(names.len())?);
            for name in names {
                let path = format!("{folder}/{}", name.to_str()?);
                match self.entry(&format!("{destination}{path}")) {
                    Some(FileKind::Folder) => waiting.push(path),
                    Some(_) => found.push(path),
                    None => {}
                }
            }
        }
        found.sort();
        found.dedup();
        (found.len() <= MAX_NAMED_FILES).then_some(found)
    }

    /// Where the settings in home and the workspace really lie, for those that are reached through a symlink.
    pub(crate) fn linked_settings(&self) -> &[String] {
        self.linked_settings.get_or_init(|| places::linked_settings(self))
    }

    pub(crate) fn moved(&self) -> &[(String, String)] {
        let World { programs, variables, home, .. } = self.world;
        let resolved = |(usual, moved): (PathBuf, PathBuf)| {
            Some((usual.to_str()?.to_owned(), self.resolve(Value::literal(moved.to_str()?).as_arg(), true)?))
        };
        self.moved.get_or_init(|| {
            Moves::of(programs, variables, home.as_ref()).pairs.into_iter().filter_map(resolved).collect()
        })
    }

    /// `path`, and what it would be called had no variable moved it. It is what any of these would be.
    pub(crate) fn spellings<'p>(&self, path: &'p str) -> impl Iterator<Item = Cow<'p, str>> {
        let usual = self.moved().iter().filter_map(move |(usual, moved)| {
            within(path, moved)
                .map(|rest| if rest.is_empty() { usual.clone() } else { format!("{usual}/{rest}") }.into())
        });
        std::iter::once(path.into()).chain(usual)
    }

    /// Whether `cd` to it will succeed.
    pub(crate) fn is_folder(&self, resolved: &str) -> bool {
        let is_gone = |folder: &str| matches!(self.planned.get(folder), Some(Planned::Gone));
        self.entry(resolved) == Some(FileKind::Folder)
            && !Path::new(resolved).ancestors().filter_map(Path::to_str).any(is_gone)
    }

    /// A file's text, for the shell. That can end up in a reason, which goes to the model.
    pub(crate) fn text(&self, resolved: &str) -> Option<Value> {
        if self.world.disk.withholds(Path::new(resolved)) { None } else { self.text_of_settings(resolved) }
    }

    /// One byte more than the longest command is read, so that a longer script is seen to be too long.
    pub(crate) fn text_of_settings(&self, resolved: &str) -> Option<Value> {
        if let Some(Planned::File(text)) = self.planned.get(resolved) {
            return Some(text.clone());
        }

        if places::is_secret(resolved, false, self) {
            return None;
        }
        let bytes = self.world.disk.read(Path::new(resolved), askfirst_shell::MAX_LENGTH + 1)?;
        Some(Value::literal(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')))
    }

    /// Whether a file is a compiled program, which is told without reading all of it.
    pub(crate) fn is_binary(&self, resolved: &str) -> bool {
        let start = || self.world.disk.read(Path::new(resolved), 80).unwrap_or_default();
        !self.planned.contains_key(resolved) && start().iter().take_while(|byte| **byte != b'\n').any(|byte| *byte == 0)
    }

    /// Resolves `.`, `..` and symlinks as the kernel will. `None` if the path could lead anywhere.
    pub(crate) fn resolve(&self, absolute: Arg<'_>, follow_last: bool) -> Option<String> {
        let mut links_left = MAX_LINKS;
        let mut path = absolute.outline().to_owned();
        loop {
            match self.resolve_to_next_link(&path, follow_last)? {
                Resolution::Done(resolved) => return Some(resolved),
                Resolution::Link(rewritten) => (path, links_left) = (rewritten, links_left.checked_sub(1)?),
            }
        }
    }

    fn resolve_to_next_link(&self, path: &str, follow_last: bool) -> Option<Resolution> {
        if !path.starts_with('/') || path.contains(ANY) || path.len() > 2 * MAX_PATH {
            return None;
        }
        let (mut resolved, mut rest) = match within(path, self.world.cwd) {
            Some(rest) => (self.world.cwd.trim_end_matches('/').to_owned(), rest),
            None => (String::new(), path),
        };
        // Below a missing folder there is nothing to look at, until `..` leads back out of it.
        let mut missing_from = usize::MAX;
        while !rest.is_empty() {
            let (name, after) = rest.split_once('/').map_or((rest, None), |(name, after)| (name, Some(after)));
            rest = after.unwrap_or_default();
            let parent_length = resolved.len();
            match name {
                "" | "." => continue,
                ".." if resolved.ends_with(crate::value::is_hole) && resolved.contains(EACH) => return None,
                ".." => resolved.truncate(resolved.rfind('/').unwrap_or_default()),
                _ => resolved.extend(["/", name]),
            }
            if resolved.len() <= missing_from {
                missing_from = usize::MAX;
            }
            let may_exist = resolved.len() < missing_from || !self.planned.is_empty();
            if name == ".." || !may_exist || after.is_none() && !follow_last {
                continue;
            }
            match self.entry(&resolved) {
                // These lead where this process's links lead, not where the command's will.
                Some(FileKind::Link(_)) if resolved.starts_with("/proc/") && resolved != "/proc/self" => return None,
                Some(FileKind::Link(destination)) => {
                    resolved.truncate(parent_length);
                    let joined = Arg::new(&format!("{resolved}/")).join(Arg::new(destination.to_str()?));
                    let slash = if after.is_some() { "/" } else { "" };
                    return Some(Resolution::Link(format!("{}{slash}{rest}", joined.outline())));
                }
                Some(_) => {}
                None => missing_from = missing_from.min(resolved.len() - 1),
            }
        }
        Some(Resolution::Done(if resolved.is_empty() { "/".into() } else { resolved }))
    }

    pub(crate) fn target(&self, absolute: Arg<'_>, access: Access) -> Target {
        let typed = normalize(absolute.outline());
        // Any other descriptor may be open on any file.
        let is_output = matches!(typed.rsplit('/').next(), Some("1" | "2" | "stdout" | "stderr")) || has_hole(&typed);
        let is_descriptor = typed.contains("/fd/") || typed == "/dev/stdin";
        if typed.len() > MAX_PATH || access.changes() && is_descriptor && !is_output && places::is_stream(&typed) {
            return self.target(Arg::UNKNOWN, access);
        }
        let unlinks = matches!(access, Access::Remove | Access::RemoveTree | Access::MoveAway);
        if places::is_stream(&typed) && !unlinks {
            return Target {
                path: typed.into(),
                alias: None,
                extent: Extent::Exact,
                place: Place::Stream,
                secret: false,
            };
        }
        let resolved = self.resolve(absolute, !unlinks);
        let path = resolved.as_deref().unwrap_or(&typed);
        let alias = (path != typed).then_some(typed.as_str());
        let place_of = |path: &str| match access.changes() {
            true => places::place_of_change(path, access, self),
            false => places::ordinary_place(path, access, self),
        };
        // A start-up file is often a link into a folder of dotfiles, and runs later all the same.
        let guarded_alias = alias.map(place_of).filter(|place| matches!(place, Place::RunsLater | Place::Gate));
        let floor = if resolved.is_some() { Place::Stream } else { Place::Outside };
        let place = place_of(path).max(guarded_alias.unwrap_or(floor)).max(floor);
        let is_secret = |path: &str| places::is_secret(path, access == Access::ShowTree, self);
        let secret = (is_secret(path) || alias.is_some_and(is_secret))
            && !(place == Place::Scratch && places::is_in_scratch_repository(path, self));
        let extent = if resolved.is_some() { extent_of(path) } else { Extent::Unknown };
        Target { path: path.into(), alias: alias.map(PathBuf::from), extent, place, secret }
    }

    /// A path in a container or on another machine, of which only the spelling is known.
    pub(crate) fn foreign_target(&self, path: Arg<'_>, access: Access) -> Target {
        let path = normalize(path.outline());
        let machine = places::machine_place(&path, access, &self.world).filter(|_| access.changes());
        let place = match machine {
            _ if places::is_stream(&path) => Place::Stream,
            Some(place) => place,
            None if within(&path, "/tmp").is_some_and(|rest| !rest.is_empty() && !rest.contains(ANY)) => Place::Scratch,
            None => Place::Foreign,
        };
        let secret = places::is_secret(&path, false, self);
        Target { path: path.into(), alias: None, extent: Extent::Unnamed, place, secret }
    }
}

enum Resolution {
    Done(String),
    /// The path again, with one link replaced by where it leads.
    Link(String),
}

fn extent_of(resolved: &str) -> Extent {
    match resolved {
        path if !has_hole(path) => Extent::Exact,
        path if path.contains(EACH) => Extent::Many,
        _ => Extent::Unnamed,
    }
}

/// Removes `.` and `..` by spelling alone, as `cd` does.
pub(crate) fn normalize(path: &str) -> String {
    let mut normal = String::with_capacity(path.len());
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if !normal.contains(ANY) => normal.truncate(normal.rfind('/').unwrap_or_default()),
            _ if normal.is_empty() && !path.starts_with('/') => normal.push_str(name),
            _ => normal.extend(["/", name]),
        }
    }
    if normal.is_empty() { "/".into() } else { normal }
}
