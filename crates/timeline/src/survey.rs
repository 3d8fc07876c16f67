//! Finds the files that a plan puts at stake, and how each stands with git.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::disk::{self, Kind, Node};
use super::git::{Git, Scope, enclosing_work_tree};
use super::manifest::{Covers, Repository, When};
use super::plan::{Fate, Named, Plan, Reach};
use super::repository::Status;

/// The caps on one checkpoint.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub(super) bytes: u64,
    pub(super) files: usize,
    /// For the survey, and as much again for copying.
    pub(super) time: Duration,
}

impl Limits {
    pub(super) const CALL: Limits = Limits { bytes: 256 << 20, files: 20_000, time: Duration::from_secs(3) };
    pub(super) const WORKSPACE: Limits = Limits { bytes: 512 << 20, files: 50_000, time: Duration::from_secs(15) };
    /// A file that the call will probably leave alone is saved only up to this size.
    const SPARED_BYTES: u64 = 1 << 20;
    const LISTED_PATHS: usize = 100_000;
}

/// How a file stands with git, in the order of saving.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Uncommitted,
    Untracked,
    /// Part of a `.git`.
    History,
    Committed,
    Ignored,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Item {
    /// `None` if nothing is there.
    pub(super) node: Option<Node>,
    pub(super) standing: Standing,
    pub(super) risk: Risk,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Risk {
    pub(super) fate: Fate,
    pub(super) when: When,
    /// The call takes all such files, and not only some.
    pub(super) certain: bool,
}

#[derive(Debug)]
pub(super) struct Survey {
    pub(super) items: BTreeMap<PathBuf, Item>,
    pub(super) repositories: Vec<(Git, Repository)>,
    /// Ignored paths that are not at stake, and are not new if they turn up untracked later.
    pub(super) passed_over: Vec<PathBuf>,
    pub(super) ignored_folders: Vec<PathBuf>,
    /// Sentences about losses that are not files.
    pub(super) remarks: Vec<String>,
    /// Not all that is at stake could be listed.
    pub(super) cut_short: bool,
    /// Something is at stake that no checkpoint can hold.
    pub(super) unsaveable: bool,
    pub(super) deadline: Instant,
    standings: HashMap<PathBuf, Standing>,
    /// Environment still to list. Ignored ones wait at the back, so that build output cannot crowd out work.
    waiting: VecDeque<(PathBuf, Item, Filter)>,
}

/// Which standings a walk takes in.
pub(super) type Filter = fn(Standing) -> bool;

impl Risk {
    pub(super) fn certain(fate: Fate) -> Risk {
        Risk { fate, when: When::Always, certain: true }
    }

    pub(super) fn possible(fate: Fate) -> Risk {
        Risk { fate, when: if fate == Fate::Removed { When::Missing } else { When::Always }, certain: false }
    }
}

impl Item {
    /// Whether saving it means copying something.
    pub(super) fn has_content(&self) -> bool {
        self.risk.fate != Fate::ModeChanged && self.node.is_some_and(|node| node.kind == Kind::File)
    }

    pub(super) fn size(&self) -> u64 {
        self.node.map_or(0, |node| node.size)
    }
}

impl Survey {
    pub(super) fn new(limits: Limits) -> Survey {
        Survey {
            items: BTreeMap::new(),
            repositories: Vec::new(),
            passed_over: Vec::new(),
            ignored_folders: Vec::new(),
            remarks: Vec::new(),
            cut_short: false,
            unsaveable: false,
            deadline: Instant::now() + limits.time,
            standings: HashMap::new(),
            waiting: VecDeque::new(),
        }
    }

    /// git is asked about the named paths that `ask_git` picks.
    pub(super) fn of(plan: &Plan, limits: Limits, ask_git: fn(&Named) -> bool) -> Survey {
        let mut survey = Survey::new(limits);
        survey.unsaveable = plan.unknown || plan.out_of_reach;
        survey.learn_standings(plan.named.iter().filter(|named| named.fate > Fate::ModeChanged && ask_git(named)));
        for named in &plan.named {
            survey.cut_short |= survey.add_named(named).is_err();
        }
        for alias in plan.aliases.iter().filter(|alias| alias.is_symlink()) {
            let Some((Ok(folder), name)) = alias.parent().map(Path::canonicalize).zip(alias.file_name()) else {
                continue;
            };
            survey.add_tree(&folder.join(name), Standing::Untracked, Risk::possible(Fate::Spared), |_| true);
        }
        for discard in &plan.discards {
            survey.cut_short |= survey.add_discard(discard, plan.discards.len() == 1).is_err();
        }
        if let Some(workspace) = plan.workspace.as_deref().filter(|_| plan.unknown) {
            survey.cut_short |= survey.add_workspace(workspace, Covers::Tracked).is_err();
        }
        survey.walk();
        survey
    }

    /// Every item, most precious first, with whether it fits within `limits`.
    pub(super) fn ranked(&self, limits: Limits) -> Vec<(&Path, &Item, bool)> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_by_key(|(_, item)| (item.risk.fate == Fate::Spared, item.standing, item.size()));
        let (mut bytes, mut files) = (limits.bytes, limits.files);
        let mut fits = |item: &Item| {
            let room = if item.risk.fate == Fate::Spared { bytes.min(Limits::SPARED_BYTES) } else { bytes };
            let fits = files > 0 && item.size() <= room;
            if fits {
                (bytes, files) = (bytes - item.size(), files - 1);
            }
            fits
        };
        items.into_iter().map(|(path, item)| (path.as_path(), item, !item.has_content() || fits(item))).collect()
    }

    /// One `git status` for each repository. Where git cannot say, files count as untracked.
    pub(super) fn learn_standings<'a>(&mut self, named: impl Iterator<Item = &'a Named>) {
        let mut scopes: BTreeMap<&Path, Vec<OsString>> = BTreeMap::new();
        for Named { path, .. } in named {
            let start = if path.is_symlink() { path.parent().unwrap_or(path) } else { path };
            if let Some(top) = enclosing_work_tree(start) {
                scopes.entry(top).or_default().push([OsStr::new(":(literal)"), path.as_os_str()].into_iter().collect());
            }
        }
        // Half the time is kept for the walk, which can do without git.
        let deadline = self.deadline - self.deadline.saturating_duration_since(Instant::now()) / 2;
        for (top, pathspecs) in scopes {
            let scope = Scope { directory: top.to_owned(), pathspecs };
            let Ok(git) = Git::open(top, deadline) else { continue };
            let (Ok(status), Ok(index)) = (git.status(&scope), git.index(&scope)) else { continue };
            for file in index.files() {
                let standing = if file.unwatched { Standing::Uncommitted } else { Standing::Committed };
                self.standings.insert(git.absolute(file.name), standing);
            }
            self.learn(&status);
        }
    }

    pub(super) fn learn(&mut self, status: &Status) {
        self.standings.extend(status.dirty.iter().map(|dirty| (dirty.path.clone(), Standing::Uncommitted)));
        self.standings.extend(status.ignored.iter().map(|path| (path.clone(), Standing::Ignored)));
    }

    pub(super) fn standing(&self, path: &Path) -> Standing {
        path.ancestors().collect::<Vec<_>>().iter().rfold(Standing::Untracked, |above, path| self.below(above, path))
    }

    fn below(&self, above: Standing, path: &Path) -> Standing {
        match (self.standings.get(path), above) {
            (Some(known), _) => *known,
            _ if path.ends_with(".git") => Standing::History,
            (None, Standing::Ignored | Standing::History) => above,
            (None, _) => Standing::Untracked,
        }
    }

    pub(super) fn add_named(&mut self, Named { path, fate, reach }: &Named) -> io::Result<()> {
        let node = Node::at(path)?;
        let standing = self.standing(path);
        let item = Item { node, standing, risk: Risk::certain(*fate) };
        match (node, reach) {
            (None, Reach::Itself | Reach::Tree) if matches!(fate, Fate::Created | Fate::Overwritten) => {
                self.insert(path.clone(), Item { risk: Risk::certain(Fate::Created), ..item });
            }
            (None, _) => {}
            _ if *fate == Fate::Created => {}
            (_, Reach::Itself) => self.insert(path.clone(), item),
            (Some(node), Reach::Tree) => {
                if node.is_folder() && standing == Standing::Ignored && *fate == Fate::Removed {
                    self.ignored_folders.push(path.clone());
                }
                self.add(path.clone(), item, |_| true);
            }
            (_, Reach::Within) => {
                // Putting back a stale `.git` would cost later commits, unless it is gone.
                let filter: Filter = if *fate == Fate::Removed { |_| true } else { |found| found != Standing::History };
                self.add(path.clone(), Item { risk: Risk::possible(*fate), ..item }, filter);
            }
            (_, Reach::Entry { prefix, suffix }) => {
                for child in disk::children(path)? {
                    let name = child.file_name().unwrap_or_default().as_bytes();
                    if name.starts_with(prefix.as_bytes()) && name.ends_with(suffix.as_bytes()) {
                        self.add_tree(&child, self.standing(&child), Risk::possible(*fate), |_| true);
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds `path`, or its absence. [`Survey::walk`] adds what it holds.
    pub(super) fn add_tree(&mut self, path: &Path, standing: Standing, risk: Risk, filter: Filter) {
        match Node::at(path) {
            Ok(node) => self.add(path.to_owned(), Item { node, standing, risk }, filter),
            Err(_) => self.cut_short = true,
        }
    }

    fn add(&mut self, path: PathBuf, item: Item, filter: Filter) {
        if !filter(item.standing) {
            return;
        }
        if item.node.is_some_and(Node::is_folder) {
            let folder = (path.clone(), item, filter);
            if item.standing >= Standing::History {
                self.waiting.push_back(folder)
            } else {
                self.waiting.push_front(folder)
            }
        }
        self.insert(path, item);
    }

    pub(super) fn insert(&mut self, path: PathBuf, item: Item) {
        let known = self.items.entry(path).or_insert(item);
        known.risk.fate = known.risk.fate.max(item.risk.fate);
        known.risk.when = known.risk.when.max(item.risk.when);
        known.risk.certain |= item.risk.certain;
    }

    pub(super) fn walk(&mut self) {
        while let Some((folder, above, filter)) = self.waiting.pop_front() {
            let Ok(entries) = folder.read_dir() else {
                self.cut_short = true;
                continue;
            };
            for entry in entries {
                if self.items.len() >= Limits::LISTED_PATHS || Instant::now() > self.deadline {
                    self.cut_short = true;
                    return;
                }
                match entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))) {
                    Ok((path, metadata)) => {
                        let standing = self.below(above.standing, &path);
                        self.add(path, Item { node: Some(metadata.into()), standing, ..above }, filter);
                    }
                    Err(error) => self.cut_short |= error.kind() != io::ErrorKind::NotFound,
                }
            }
        }
    }
}
