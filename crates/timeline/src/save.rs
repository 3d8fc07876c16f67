//! Turns a survey into a checkpoint.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::disk::{self, Kind, Node};
use super::git::{Git, enclosing_work_tree};
use super::manifest::{Body, Covers, Entry, Header, Name, Staged, State};
use super::objects::Objects;
use super::plan::{Fate, Plan, Reach};
use super::prune::Retention;
use super::stakes::{Recovery, Stakes};
use super::store::Store;
use super::survey::{Item, Limits, Risk, Survey};

/// What saving achieved.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The checkpoint, unless there was nothing to put in one.
    pub id: Option<String>,
    /// Whether all that was at stake was saved.
    pub complete: bool,
    /// The files that the call is sure to overwrite, and that are not in it.
    pub missed: Vec<PathBuf>,
}

impl Saved {
    fn nothing(complete: bool) -> Saved {
        Saved { id: None, complete, missed: Vec::new() }
    }

    /// The outcome when the store itself fails.
    pub fn failed(plan: &Plan) -> Saved {
        let overwritten = plan.named.iter().filter(|named| named.fate == Fate::Overwritten && named.path.is_file());
        Saved { missed: overwritten.map(|named| named.path.clone()).collect(), ..Saved::nothing(false) }
    }

    /// What is left of the recovery that was `promised`.
    pub fn recovery(&self, promised: Recovery) -> Recovery {
        match (self.complete, &self.id) {
            (true, _) => promised,
            (false, Some(_)) if promised != Recovery::Impossible => Recovery::Partial,
            (false, _) => Recovery::Impossible,
        }
    }
}

/// What a checkpoint is of.
struct Occasion<'a> {
    workspace: Option<&'a Path>,
    label: &'a str,
    limits: Limits,
    /// A folder outside git that the survey lists whole.
    listed: Option<&'a Path>,
}

impl Store {
    /// Saves what `plan` puts at stake, work before build output. It does not wait for the disk.
    pub fn save(&self, plan: &Plan, label: &str) -> io::Result<Saved> {
        self.save_within(plan, label, Limits::CALL)
    }

    pub(super) fn save_within(&self, plan: &Plan, label: &str, limits: Limits) -> io::Result<Saved> {
        if plan.is_empty() {
            return Ok(Saved::nothing(true));
        }
        // git only tells what to save first, and that matters only in a folder.
        let survey = Survey::of(plan, limits, |named| {
            matches!(named.reach, Reach::Tree | Reach::Within) && !named.path.is_symlink() && named.path.is_dir()
        });
        self.record(survey, &Occasion { workspace: plan.workspace.as_deref(), label, limits, listed: None })
    }

    /// [`Plan::stakes`] and [`Store::save`] from one look at the disk, for a prompt that comes after the save.
    /// The stakes then say what was really saved. Gives the checkpoint's id.
    pub fn count_and_save(&self, plan: &Plan, label: &str) -> (Stakes, Option<String>) {
        if plan.is_empty() {
            return (Stakes::default(), None);
        }
        let limits = Limits::CALL;
        let survey = Survey::of(plan, limits, |_| true);
        let mut stakes = plan.stakes_in(&survey, limits);
        let saved =
            self.record(survey, &Occasion { workspace: plan.workspace.as_deref(), label, limits, listed: None });
        let saved = saved.unwrap_or(Saved::nothing(false));
        stakes.recovery = saved.recovery(stakes.recovery);
        (stakes, saved.id)
    }

    /// Saves the whole of `workspace` except ignored folders. [`Store::preview`] then lists what has changed since,
    /// and [`Store::restore`] returns it, removing new files too.
    pub fn save_workspace(&self, workspace: &Path, label: &str) -> io::Result<Saved> {
        let workspace = workspace.canonicalize()?;
        let mut survey = Survey::new(Limits::WORKSPACE);
        survey.add_workspace(&workspace, Covers::Everything)?;
        survey.walk();
        let listed = (enclosing_work_tree(&workspace) != Some(&workspace)).then_some(workspace.as_path());
        self.record(survey, &Occasion { workspace: Some(&workspace), label, limits: Limits::WORKSPACE, listed })
    }

    fn record(&self, survey: Survey, occasion: &Occasion<'_>) -> io::Result<Saved> {
        let complete = !survey.cut_short && !survey.unsaveable;
        if survey.items.is_empty() && survey.repositories.is_empty() {
            return Ok(Saved::nothing(complete));
        }
        let lock = self.share()?;
        let mut copier = Copier { objects: self.objects(), bytes: 0, complete, missed: Vec::new() };
        let saved = copier.copy(survey, occasion, &self.folder).and_then(|body| {
            let header = Header::new(occasion.workspace, occasion.label, &body, copier.complete);
            let id = (!body.is_empty()).then(|| self.commit(&copier.objects, &header, &body)).transpose()?;
            Ok(Saved { id, complete: copier.complete, missed: std::mem::take(&mut copier.missed) })
        });
        // Housekeeping cannot change the outcome. After a failure it frees what was copied in vain.
        let _ = if saved.is_ok() { self.note_growth(lock, copier.bytes) } else { self.prune(lock, Retention::USUAL) };
        saved
    }
}

struct Copier {
    objects: Objects,
    bytes: u64,
    complete: bool,
    missed: Vec<PathBuf>,
}

impl Copier {
    fn copy(&mut self, mut survey: Survey, occasion: &Occasion<'_>, store: &Path) -> io::Result<Body> {
        let deadline = Instant::now() + occasion.limits.time;
        let mut body = Body::default();
        // First, while git's deadline lasts.
        for (git, mut repository) in std::mem::take(&mut survey.repositories) {
            let room = occasion.limits.bytes.saturating_sub(self.bytes);
            match copy_staged(&self.objects, &git, &mut repository.staged, room) {
                Ok(bytes) => self.bytes += bytes,
                Err(_) => self.complete = false,
            }
            if let Some(baseline) = repository.baseline.as_mut().filter(|_| survey.cut_short) {
                // What was not listed cannot be told from what is new.
                baseline.covers = baseline.covers.min(Covers::Tracked);
            }
            body.repositories.push(repository);
        }
        let mut created = Vec::new();
        for (path, item, fits) in survey.ranked(occasion.limits) {
            if path.starts_with(store) {
                continue;
            }
            let in_time = || !item.has_content() || Instant::now() < deadline;
            let state = if fits && in_time() { self.state(path, item)? } else { None };
            let entry = state.map(|state| Entry { path: Name(path.to_owned()), state, when: item.risk.when });
            match entry {
                Some(entry) if item.risk.fate == Fate::Created => created.push(entry),
                Some(entry) => body.entries.push(entry),
                None => {
                    self.complete &=
                        item.risk.fate == Fate::Spared || item.node.is_some_and(|n| n.kind == Kind::Special);
                    if item.risk == Risk::certain(Fate::Overwritten) && item.has_content() {
                        self.missed.push(path.to_owned());
                    }
                    body.unsaved.push(Name(path.to_owned()));
                }
            }
        }
        // Otherwise a new path may be where the only copy of something was moved to.
        if self.complete {
            body.entries.extend(created);
        }
        body.listed = occasion.listed.filter(|_| !survey.cut_short).map(|folder| Name(folder.to_owned()));
        if body.listed.is_some() || body.repositories.iter().any(|repository| repository.baseline.is_some()) {
            body.unsaved.extend(survey.passed_over.into_iter().chain([store.to_owned()]).map(Name));
        } else {
            body.unsaved.clear();
        }
        Ok(body)
    }

    /// `None` if it cannot be read. An error is the store's.
    fn state(&mut self, path: &Path, item: &Item) -> io::Result<Option<State>> {
        let Some(node) = item.node else { return Ok(Some(State::Absent)) };
        if item.risk.fate == Fate::ModeChanged && matches!(node.kind, Kind::File | Kind::Folder) {
            return Ok(Some(State::Rights(node.rights)));
        }
        // Even an empty object takes a block.
        self.bytes += node.size.max(4096);
        Ok(capture(&self.objects, path, node)?.ok())
    }
}

/// Copies what lies at `path`. The outer error is the store's, and the inner one the file's.
pub(super) fn capture(objects: &Objects, path: &Path, node: Node) -> io::Result<io::Result<State>> {
    Ok(match node.kind {
        Kind::Folder => Ok(State::Folder(node.rights)),
        Kind::Link => path.read_link().map(|target| State::Link(Name(target))),
        Kind::Special => Err(io::ErrorKind::Unsupported.into()),
        Kind::File => match disk::open(path) {
            // A file that keeps growing is saved as it was when it was measured.
            Ok(file) => Ok(State::File { content: objects.put(file.take(node.size))?, rights: node.rights }),
            Err(error) => Err(error),
        },
    })
}

/// Copies the staged blobs, if they fit in `room`. Gives their size.
pub(super) fn copy_staged(objects: &Objects, git: &Git, staged: &mut [Staged], room: u64) -> io::Result<u64> {
    let ids: Vec<&[u8]> = staged.iter().filter_map(|staged| Some(staged.blob.as_ref()?.id.as_bytes())).collect();
    let bytes = git.sizes(&ids)?.into_iter().flatten().sum();
    if bytes > room {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let contents = git.read_blobs(&ids, |bytes| objects.put(bytes))?;
    for (staged, content) in staged.iter_mut().filter(|staged| staged.blob.is_some()).zip(contents) {
        staged.content = content;
    }
    Ok(bytes)
}
