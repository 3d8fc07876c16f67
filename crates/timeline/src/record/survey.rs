//! Finds in the latest snapshot the files that a plan puts at stake.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use askfirst_effects::GitLoss;

use super::plan::{Fate, Named, Plan, Span};
use super::stakes::counted;
use crate::delta::{Id, Standing};
use crate::disk;
use crate::git::{Git, GitFolder, GitState, Ignores, Pins, enclosing_work_tree};
use crate::snapshot::{Coverage, Holds, Index, IndexEntry, Key, route};
use crate::store::Timeline;

/// A file or link at stake.
#[derive(Debug, Clone, Copy)]
pub(super) struct Item {
    pub(super) fate: Fate,
    /// What is staged and not committed counts as edited.
    pub(super) standing: Standing,
    pub(super) size: u64,
    pub(super) is_kept: bool,
    /// It is named, and not merely in a folder that the call searches.
    pub(super) is_certain: bool,
    /// It is counted though a pathspec may spare it.
    pub(super) is_upper_bound: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) items: BTreeMap<PathBuf, Item>,
    /// Folders whose contents are not known.
    pub(super) unlisted: Vec<PathBuf>,
    pub(super) rebuildable: Vec<PathBuf>,
    /// Git folders that are removed.
    pub(super) histories: Vec<PathBuf>,
    /// Folders in which the call picks files as it runs.
    pub(super) searched: Vec<PathBuf>,
    /// Sentences about losses that are not files.
    pub(super) remarks: Vec<String>,
    pub(super) saves_git_state: bool,
    pub(super) loses_history: bool,
    pub(super) ignores: Ignores,
    /// Only what is not kept is of interest, and git is not asked.
    is_quick: bool,
    /// By work tree, the contents of its last commit.
    committed: BTreeMap<PathBuf, HashSet<Id>>,
}

struct View<'a> {
    index: &'a Index,
    workspace: Option<&'a Path>,
    pins: Pins,
}

impl Survey {
    pub(super) fn of(timeline: &mut Timeline<'_>, plan: &Plan) -> Survey {
        Survey::default().filled(timeline, plan)
    }

    pub(super) fn of_unkept(timeline: &mut Timeline<'_>, plan: &Plan) -> Survey {
        Survey { is_quick: true, ..Survey::default() }.filled(timeline, plan)
    }

    fn filled(mut self, timeline: &mut Timeline<'_>, plan: &Plan) -> Survey {
        let (index, head, folder) = timeline.parts();
        let view = View { index, workspace: head.workspace.as_deref(), pins: Pins::of(folder) };
        for named in plan.named.iter().filter(|named| named.fate >= Fate::ModeChanged) {
            self.add_named(&view, named);
        }
        for (directory, loss) in &plan.discards {
            self.add_discard(&view, directory, loss);
        }
        self
    }

    fn add_named(&mut self, view: &View<'_>, Named { path, fate, span, .. }: &Named) {
        let is_certain = *span != Span::Within;
        if !is_certain && *fate > Fate::Moved && !self.searched.iter().any(|known| *known == **path) {
            self.searched.push(path.to_path_buf());
        }
        let is_in_git = || path.ancestors().skip(1).any(|above| above.ends_with(".git"));
        let Some(entry) = view.entry(path) else {
            if *fate == Fate::Removed && is_in_git() && path.exists() {
                self.histories.push(path.to_path_buf());
                // A reflog and large-file storage are neither recorded nor pinned.
                if path.iter().any(|part| part == "logs" || part == "lfs") {
                    self.loses_history = true
                } else {
                    self.saves_git_state = true
                }
            }
            return;
        };
        let mut waiting = vec![(path.to_path_buf(), entry)];
        while let Some((path, entry)) = waiting.pop() {
            if !entry.is_folder() {
                self.add(view, path, &entry, *fate, is_certain, false);
            } else if *span != Span::Itself {
                if path.ends_with(".git") && is_certain && *fate == Fate::Removed {
                    self.histories.push(path.clone());
                }
                waiting.extend(self.contents(view, &path, is_certain && *fate > Fate::Moved));
            }
        }
    }

    /// The entries of `folder`, last first. Where some are not recorded, that is noted if it `matters`.
    fn contents<'v>(&mut self, view: &View<'v>, folder: &Path, matters: bool) -> Vec<(PathBuf, IndexEntry<'v>)> {
        let listing = view.index.listing(Key::Folder(folder));
        let is_inside = view.workspace.is_some_and(|top| folder.starts_with(top));
        match listing.as_ref().map(|listing| listing.coverage) {
            Some(Coverage::All) => {}
            None if !is_inside || route(view.index, view.workspace, folder).is_some() => {
                self.unlisted.push(folder.into())
            }
            _ if matters && !self.rebuildable.iter().any(|above| folder.starts_with(above)) => {
                self.rebuildable.push(folder.into());
            }
            _ => {}
        }
        let entries = listing.into_iter().flat_map(|listing| listing.entries).rev();
        entries.map(|entry| (folder.join(disk::as_path(&entry.name)), entry)).collect()
    }

    fn add(
        &mut self,
        view: &View<'_>,
        path: PathBuf,
        entry: &IndexEntry<'_>,
        fate: Fate,
        is_certain: bool,
        is_upper_bound: bool,
    ) {
        if !self.is_quick || entry.is_unkept() {
            let (standing, is_kept) = (self.standing(view, &path, entry), !entry.is_unkept());
            let item = Item { fate, standing, size: entry.size, is_kept, is_certain, is_upper_bound };
            let known = self.items.entry(path).or_insert(item);
            if (fate, is_certain) > (known.fate, known.is_certain) {
                *known = item;
            }
        }
    }

    /// A snapshot compares files with git's index. Here they are compared with the last commit.
    fn standing(&mut self, view: &View<'_>, path: &Path, entry: &IndexEntry<'_>) -> Standing {
        let (Holds::Borrowed(id), false) = (&entry.holds, self.is_quick) else { return entry.standing };
        let known = self.committed.iter().rfind(|(top, _)| path.starts_with(top));
        if known.is_some_and(|(_, ids)| ids.contains(id)) {
            return Standing::Clean;
        }
        let Some(top) = enclosing_work_tree(path) else { return entry.standing };
        let ids =
            self.committed.entry(top.to_owned()).or_insert_with(|| view.pins.held_by(state_of(top).head().into_iter()));
        if ids.contains(id) { Standing::Clean } else { Standing::Edited }
    }

    fn add_discard(&mut self, view: &View<'_>, directory: &Path, loss: &GitLoss) {
        let Some(top) = enclosing_work_tree(directory) else { return };
        match loss {
            GitLoss::Changes { pathspecs } => self.add_matching(view, top, directory, pathspecs, None),
            GitLoss::Resolutions => self.add_matching(view, top, directory, &[], None),
            GitLoss::Clean { pathspecs, untracked, ignored } => {
                self.add_matching(view, top, directory, pathspecs, Some((*untracked, *ignored)));
            }
            GitLoss::History => {
                self.loses_history = true;
                self.remarks.push("Erases history that git could otherwise recover".into());
            }
            _ if self.is_quick => {}
            _ => {
                let remark = describe(top, loss);
                self.saves_git_state |= remark.is_some();
                self.remarks.extend(remark);
            }
        }
    }

    /// Adds the changed files that `pathspecs` match, or with `cleans` the untracked ones, the ignored ones or both.
    fn add_matching(
        &mut self,
        view: &View<'_>,
        top: &Path,
        directory: &Path,
        pathspecs: &[String],
        cleans: Option<(bool, bool)>,
    ) {
        let patterns: Option<Vec<_>> = pathspecs.iter().map(|pathspec| pattern(directory, pathspec)).collect();
        let matches = |path: &Path| match patterns.as_deref() {
            None | Some([]) => true,
            Some(patterns) => path.ancestors().any(|above| patterns.iter().any(|pattern| pattern.matches_path(above))),
        };
        let mut waiting = self.contents(view, top, false);
        while let Some((path, entry)) = waiting.pop() {
            if entry.standing == Standing::Internal {
                continue;
            }
            let mut is_cleaned = |(untracked, ignored): (bool, bool)| {
                matches(&path) && if self.ignores.has(&path, entry.is_folder()) { ignored } else { untracked }
            };
            if entry.is_folder() {
                let matters = cleans.is_some_and(&mut is_cleaned);
                let contents = self.contents(view, &path, matters);
                // git leaves a repository of its own alone, unless it is told otherwise.
                if contents.iter().all(|(inner, _)| !inner.ends_with(".git")) {
                    waiting.extend(contents);
                } else if !self.is_quick && patterns.iter().flatten().any(|pattern| pattern.matches_path(&path)) {
                    let name = path.strip_prefix(top).unwrap_or(&path).display();
                    self.remarks.push(format!("May take the uncommitted work in {name}"));
                    self.saves_git_state = true;
                }
            } else if !self.is_quick || entry.is_unkept() {
                let fate = match cleans {
                    Some(kinds) => {
                        (entry.standing == Standing::Untracked && is_cleaned(kinds)).then_some(Fate::Removed)
                    }
                    None => (matches(&path) && self.standing(view, &path, &entry) == Standing::Edited)
                        .then_some(Fate::Overwritten),
                };
                fate.inspect(|fate| self.add(view, path, &entry, *fate, true, patterns.is_none()));
            }
        }
    }
}

impl<'a> View<'a> {
    fn entry(&self, path: &Path) -> Option<IndexEntry<'a>> {
        let name = path.file_name()?.as_encoded_bytes();
        let in_listing = |key| self.index.listing(key)?.find(name).cloned();
        let is_root = route(self.index, self.workspace, path).is_none();
        in_listing(Key::Folder(path.parent()?)).or_else(|| in_listing(Key::Root(path)).filter(|_| is_root))
    }
}

fn state_of(top: &Path) -> GitState {
    GitFolder::of_work_tree(top).map(|folder| folder.state(&mut |_| {})).unwrap_or_default()
}

/// `None` for a pathspec with magic or an unknown part, which may match anything.
fn pattern(directory: &Path, pathspec: &str) -> Option<glob::Pattern> {
    let mut path = PathBuf::from(glob::Pattern::escape(directory.to_str()?));
    for part in Path::new(pathspec).components() {
        if part == std::path::Component::ParentDir { _ = path.pop() } else { path.push(part) }
    }
    let path: PathBuf = path.components().collect();
    glob::Pattern::new(path.to_str()?).ok().filter(|_| is_known(pathspec) && !pathspec.starts_with(':'))
}

/// Whether `word` is free of the noncharacters that stand for unknown text.
fn is_known(word: &str) -> bool {
    !word.contains(|character| ('\u{fdd0}'..='\u{fdef}').contains(&character))
}

/// A sentence about a stash, ref or commits that are lost, if there is one to lose.
fn describe(top: &Path, loss: &GitLoss) -> Option<String> {
    let (state, git) = (state_of(top), Git::bare(&GitFolder::of_work_tree(top)?.own));
    let count = |arguments: &[&str]| git.text(&[&["rev-list", "--count"], arguments].concat()).ok()?.parse().ok();
    match loss {
        GitLoss::Stash(name) => {
            let position =
                |name: &str| name.strip_prefix("stash@{").map_or(name, |rest| rest.trim_end_matches('}')).parse().ok();
            match (name.as_deref().and_then(position), state.stashes.as_slice()) {
                (_, []) => None,
                (Some(position), stashes) => {
                    Some(format!("Drops the stash \"{}\"", stashes.iter().nth_back(position)?.1))
                }
                (None, [(_, message)]) => Some(format!("Drops the stash \"{message}\"")),
                (None, stashes) => Some(format!("Puts {} stashes at stake", stashes.len())),
            }
        }
        GitLoss::Commits { branch, onto } => {
            let name = branch.as_deref().unwrap_or("HEAD");
            let id = branch.as_ref().map_or(state.head(), |name| state.references.get(name).map(String::as_str))?;
            let left = count(&[id, &format!("^{onto}"), "--"]).filter(|left| *left > 0)?;
            Some(format!("Takes {} off {}", counted(left, "commit"), name.trim_start_matches("refs/heads/")))
        }
        GitLoss::Ref(name) if !is_known(name) => Some("Deletes a ref whose name is not known".into()),
        GitLoss::Ref(name) => {
            let (id, short) = (state.references.get(name)?, name.strip_prefix("refs/heads/").unwrap_or(name));
            Some(match count(&[id, "--not", &format!("--exclude={name}"), "--glob=refs/*"]) {
                Some(0) => format!("Deletes {short}, whose commits are all on other refs"),
                Some(count) => format!("Deletes {short}, with {} on no other ref", counted(count, "commit")),
                None => format!("Deletes {short}"),
            })
        }
        _ => None,
    }
}
