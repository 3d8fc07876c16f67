//! Views of the journal: the list of steps, and the choice of some to diff or undo.

mod checkpoint;
mod diff;
mod marks;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use crate::delta::{Delta, GitItem, InGit, Name, Version, chains};
use crate::journal::{self, Author, Record};
use crate::record::Occasion;
use crate::store::{Head, Store};
use crate::undo::version1;
pub use checkpoint::{Changed, Checkpoint, How};
pub use diff::{Diff, FileDiff, Hunk};

/// Which steps are meant.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// The latest call that has not been undone.
    #[default]
    Last,
    /// The latest such call of this session.
    LastIn(String),
    /// A step or a turn, in any workspace.
    Id(String),
    /// The calls of the latest one's turn that have not been undone.
    Turn,
    /// Those of its session.
    Session,
    /// The latest undo that has not been taken back.
    LastUndo,
    /// The calls of the workspace's own sessions that ended after this time, and have not been undone. It is for
    /// reading: the committed files of a work tree that comes or goes are left out.
    Since(jiff::Timestamp),
}

/// What to diff or undo.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Which steps.
    pub pick: Pick,
    /// Among those that touched this workspace, or with `None` those of sessions that had none.
    pub workspace: Option<PathBuf>,
    /// Only what lies at or below these absolute paths, if there are any.
    pub paths: Vec<PathBuf>,
    /// In a conflict, take the earlier version. The present one is saved first.
    pub force: bool,
}

/// Steps that have been picked. Later ones do not change it, so what was previewed is what is undone.
#[derive(Debug)]
pub struct Chosen<'a> {
    pub(crate) store: &'a Store,
    /// The step, or several as one.
    pub(crate) checkpoint: Checkpoint,
    /// The latest first.
    pub(crate) steps: Vec<Checkpoint>,
    /// Oldest first.
    pub(crate) deltas: Vec<Delta>,
    pub(crate) selection: Selection,
    /// Set for a checkpoint of the first format.
    pub(crate) manifest: Option<PathBuf>,
}

/// One step, gathered from its records.
pub(crate) struct Recorded {
    pub(crate) workspace: Option<PathBuf>,
    /// Oldest first, and never empty.
    pub(crate) parts: Vec<Record>,
    undone: Vec<Undoing>,
}

/// An undo, as one of the steps that it took back knows it.
#[derive(Clone)]
struct Undoing {
    id: String,
    /// With none, it holds everywhere.
    paths: Vec<Name>,
    /// Where it has been taken back itself.
    undone: Vec<Undoing>,
}

impl Store {
    /// The steps of calls, undos and redos in every workspace, the latest first.
    pub fn list(&self) -> io::Result<Vec<Checkpoint>> {
        let mut steps = self.steps(None)?;
        steps.retain(Checkpoint::can_be_undone);
        Ok(steps)
    }

    /// The latest of those that touched `workspace`, or of the sessions that had none.
    pub fn latest(&self, workspace: Option<&Path>) -> io::Result<Option<Checkpoint>> {
        let selection = Selection { workspace: workspace.map(Path::to_owned), ..Selection::default() };
        Ok(self.steps(Some(&selection))?.into_iter().find(Checkpoint::can_be_undone))
    }

    /// The steps that touched a selection's workspace and paths, or all, the latest first. What changed between calls
    /// is among them, and so is a call that changed nothing but was refused something by the sandbox.
    pub fn steps(&self, within: Option<&Selection>) -> io::Result<Vec<Checkpoint>> {
        let paths = within.map_or(&[][..], |selection| &selection.paths);
        let recorded = self.recorded(within.map(|selection| selection.workspace.as_deref()))?;
        let listed = recorded.iter().map(|step| Checkpoint::of(step, &step.deltas(paths, false).collect::<Vec<_>>()));
        let is_of_note = |step: &Checkpoint| !step.changes.is_empty() || (paths.is_empty() && !step.refused.is_empty());
        let mut steps: Vec<_> = listed.filter(is_of_note).collect();
        let is_wanted = |old: &Checkpoint| within.is_none_or(|it| it.workspace == old.workspace && it.paths.is_empty());
        steps.extend(version1::list(self).into_iter().map(|(old, _)| old).filter(is_wanted));
        steps.sort_by_key(|step| std::cmp::Reverse(step.time));
        Ok(steps)
    }

    /// Finds the steps that `selection` means. It fails as `NotFound` if there are none.
    pub fn choose(&self, selection: Selection) -> io::Result<Chosen<'_>> {
        let Selection { pick, workspace, paths, .. } = &selection;
        let wanted = if let Pick::Id(id) = pick { Some(id.as_str()) } else { None };
        if let Some((checkpoint, manifest)) = wanted.and_then(|id| version1::find(self, id)) {
            let (steps, deltas) = (vec![checkpoint.clone()], Vec::new());
            return Ok(Chosen { store: self, checkpoint, steps, deltas, selection, manifest: Some(manifest) });
        }
        let recorded = match wanted {
            Some(id) => self.recorded_with(id)?,
            None => self.recorded(Some(workspace.as_deref()))?,
        };
        if let Some(mark) = recorded.iter().find(|step| step.is_mark() && wanted.is_some_and(|id| step.is_named(id))) {
            return self.since_mark(mark, selection);
        }
        let stands =
            |step: &&Recorded, author| step.last().about.author == author && step.deltas(paths, true).next().is_some();
        let calls = || recorded.iter().filter(|step| stands(step, Author::Call));
        let latest = calls().next();
        let like_latest = |has_same: fn(&journal::About, &journal::About) -> bool| -> Vec<&Recorded> {
            let is_like = |step: &&Recorded| {
                latest
                    .is_some_and(|it| it.workspace == step.workspace && has_same(&it.last().about, &step.last().about))
            };
            calls().filter(is_like).collect()
        };
        let steps = match pick {
            Pick::Last => Vec::from_iter(latest),
            Pick::LastIn(id) => Vec::from_iter(calls().find(|step| step.last().about.session.as_ref() == Some(id))),
            Pick::LastUndo => Vec::from_iter(recorded.iter().find(|step| stands(step, Author::Undo))),
            Pick::Turn => like_latest(|latest, other| latest.turn.is_some() && latest.turn == other.turn),
            Pick::Session => like_latest(|latest, other| latest.session.is_some() && latest.session == other.session),
            Pick::Since(time) => {
                calls().filter(|step| step.workspace == *workspace && step.last().time > *time).collect()
            }
            Pick::Id(id) => recorded.iter().filter(|step| step.is_named(id)).collect(),
        };
        let Some(last) = steps.first() else {
            let older = version1::list(self).into_iter().map(|(old, _)| old).filter(|old| old.workspace == *workspace);
            let older = older.max_by_key(|old| old.time).filter(|_| *pick == Pick::Last && latest.is_none());
            return Err(older.map_or_else(|| nothing(&selection, latest.is_some(), recorded.is_empty()), only_by_id));
        };

        let mut parts: Vec<_> = steps.iter().flat_map(|step| step.parts.iter().map(move |part| (step, part))).collect();
        parts.sort_by_key(|(_, part)| part.time);
        let deltas = parts.iter().flat_map(|(step, part)| {
            let checkouts = if matches!(pick, Pick::Since(_)) { work_trees_made_or_removed(part) } else { Vec::new() };
            let is_checkout =
                move |it: &Delta| it.is_as_committed() && checkouts.iter().any(|top| it.path.starts_with(top));
            part.deltas.iter().filter(move |it| step.has(it, paths, wanted.is_none()) && !is_checkout(it))
        });
        let deltas: Vec<_> = deltas.cloned().collect();
        let listed = |step: &&Recorded| Checkpoint::of(step, &step.deltas(paths, wanted.is_none()).collect::<Vec<_>>());
        let mut checkpoint = Checkpoint::of(last, &deltas.iter().collect::<Vec<_>>());
        let steps: Vec<_> = steps.iter().map(listed).collect();
        if wanted.map_or(matches!(pick, Pick::Turn | Pick::Session), |id| id != checkpoint.id) {
            checkpoint.stand_for(&steps, *pick == Pick::Session);
        }
        Ok(Chosen { store: self, checkpoint, steps, deltas, selection, manifest: None })
    }

    /// The steps that touched a workspace, or all, the latest first.
    fn recorded(&self, within: Option<Option<&Path>>) -> io::Result<Vec<Recorded>> {
        let mut steps = Vec::new();
        for (folder, head) in self.timelines(None) {
            let is_own = within.is_none_or(|workspace| head.workspace.as_deref() == workspace);
            let touches = |path: &Name| within.flatten().is_some_and(|workspace| path.starts_with(workspace));
            // A session that began elsewhere has the workspace's path in its journal, or among its open calls.
            let spelled = within.flatten().and_then(|workspace| serde_json::to_string(workspace).ok());
            let reaches = |root: &Name| touches(root) || within.flatten().is_some_and(|top| top.starts_with(&**root));
            if is_own
                || head.calls.iter().flat_map(|call| &call.roots).any(|root| reaches(&root.path))
                || spelled.is_some_and(|path| journal_mentions(&folder, path.trim_end_matches('"')))
            {
                let found = self.read(&folder, &head)?.into_iter();
                steps.extend(found.filter(|step| is_own || step.deltas(&[], false).any(|delta| touches(&delta.path))));
            }
        }
        steps.sort_by_key(|step| std::cmp::Reverse(step.last().time));
        Ok(steps)
    }

    /// The steps of the timeline that knows `id`, the latest first.
    fn recorded_with(&self, id: &str) -> io::Result<Vec<Recorded>> {
        for (folder, head) in self.timelines(None) {
            let is_open = head.calls.iter().any(|call| is_named(&call.about, id));
            if is_open || journal_mentions(&folder, &format!("\"id\":\"{id}\"")) {
                return self.read(&folder, &head);
            }
        }
        Ok(Vec::new())
    }

    /// First takes the snapshot that open calls wait for. On a full disk, their steps are known though not written.
    fn read(&self, folder: &Path, head: &Head) -> io::Result<Vec<Recorded>> {
        let mut timeline = match self.lock(folder, false) {
            // A confined command may look, and cannot write.
            Err(error)
                if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) =>
            {
                return Ok(gather(journal::read(folder, "")?, head.workspace.as_deref()));
            }
            locked => locked?,
        };
        if !timeline.head.calls.is_empty() {
            let roots = timeline.head.calls.iter().flat_map(|call| call.roots.clone()).collect();
            timeline.advance(Occasion::looking_at(roots));
            _ = timeline.conclude();
        }
        let mut records = journal::read(folder, "")?;
        records.append(&mut timeline.unwritten.records);
        Ok(gather(records, head.workspace.as_deref()))
    }
}

fn work_trees_made_or_removed(part: &Record) -> Vec<&Path> {
    let is_marker = |delta: &&Delta| {
        let only_side = delta.before.as_ref().xor(delta.after.as_ref());
        delta.path.ends_with(".git") && matches!(only_side, Some(Version::File { .. }))
    };
    part.deltas.iter().filter(is_marker).filter_map(|delta| delta.path.parent()).collect()
}

fn journal_mentions(timeline: &Path, text: &str) -> bool {
    crate::disk::text(&timeline.join(journal::JOURNAL)).contains(text)
}

fn is_named(about: &journal::About, id: &str) -> bool {
    about.id == id || about.turn.as_ref().is_some_and(|turn| turn.id == id)
}

/// Puts the parts of each step together, the latest step first, and works out what has been undone.
fn gather(records: Vec<Record>, workspace: Option<&Path>) -> Vec<Recorded> {
    let (mut steps, mut places) = (Vec::<Recorded>::new(), HashMap::new());
    for record in records.into_iter().rev() {
        let place = *places.entry(record.about.id.clone()).or_insert(steps.len());
        match steps.get_mut(place) {
            Some(step) => step.parts.insert(0, record),
            None => steps.push(Recorded {
                workspace: workspace.map(Path::to_owned),
                parts: vec![record],
                undone: Vec::new(),
            }),
        }
    }
    // An undo counts unless it has been undone itself, and whatever undid it comes earlier in this order.
    for place in 0..steps.len() {
        let standing = steps.get(place).filter(|step| !step.is_undone());
        let Some((undo, reverts)) = standing.and_then(|step| Some((step, step.last().reverts.clone()?))) else {
            continue;
        };
        let undoing = Undoing { id: undo.last().about.id.clone(), paths: reverts.paths, undone: undo.undone.clone() };
        for place in reverts.steps.iter().filter_map(|id| places.get(id)).collect::<HashSet<_>>() {
            steps.get_mut(*place).into_iter().for_each(|step| step.undone.push(undoing.clone()));
        }
    }
    steps
}

impl Chosen<'_> {
    /// Each git folder in which these steps moved a branch, with the commits at which branches stood before and after.
    pub fn moved_branches(&self) -> BTreeMap<PathBuf, [Vec<String>; 2]> {
        let mut moved: BTreeMap<PathBuf, [Vec<String>; 2]> = BTreeMap::new();
        for delta in chains(self.deltas.iter()).into_iter().flatten() {
            let is_branch =
                |git: &&InGit| matches!(&git.item, GitItem::Reference(name) if name.starts_with("refs/heads/"));
            let Some(git) = delta.git.as_ref().filter(is_branch) else { continue };
            for (commits, side) in
                moved.entry(git.folder.to_path_buf()).or_default().iter_mut().zip([&delta.before, &delta.after])
            {
                commits.extend(
                    side.as_ref().and_then(Version::text).filter(|it| !it.starts_with("ref:")).map(str::to_owned),
                );
            }
        }
        moved
    }
}

impl Recorded {
    pub(crate) fn last(&self) -> &Record {
        #[allow(clippy::expect_used, reason = "a step is made from its first record")]
        self.parts.last().expect("a step has a part")
    }

    pub(crate) fn is_undone(&self) -> bool {
        !self.undone.is_empty() && self.deltas(&[], true).next().is_none()
    }

    fn is_named(&self, id: &str) -> bool {
        is_named(&self.last().about, id)
    }

    /// Its deltas at or below `paths`, if there are any. With `only_standing`, not those that have been undone.
    fn deltas<'a>(&'a self, paths: &'a [PathBuf], only_standing: bool) -> impl Iterator<Item = &'a Delta> {
        self.parts.iter().flat_map(|part| &part.deltas).filter(move |delta| self.has(delta, paths, only_standing))
    }

    fn has(&self, delta: &Delta, paths: &[PathBuf], only_standing: bool) -> bool {
        let lies_in = |paths: &[PathBuf]| paths.iter().any(|path| delta.path.starts_with(path));
        (paths.is_empty() || lies_in(paths)) && !(only_standing && self.undone_by(&delta.path).is_some())
    }

    fn undone_by(&self, path: &Path) -> Option<&String> {
        self.undone.iter().find(|undoing| undoing.holds_at(path)).map(|undoing| &undoing.id)
    }
}

impl Undoing {
    fn holds_at(&self, path: &Path) -> bool {
        (self.paths.is_empty() || self.paths.iter().any(|above| path.starts_with(&**above)))
            && !self.undone.iter().any(|redoing| redoing.holds_at(path))
    }
}

fn nothing(Selection { pick, paths, .. }: &Selection, has_a_call: bool, is_empty: bool) -> io::Error {
    let why = match pick {
        Pick::Id(id) if id.contains(['/', '.']) => format!("there is no step {id:?}; a path goes after `--`"),
        Pick::Id(id) => format!("there is no step {id:?}; a call that changed nothing leaves none"),
        Pick::LastIn(_) if has_a_call => "no changes of this session are left; give the id of another step".into(),
        Pick::LastUndo => "there is no undo to take back in this workspace".into(),
        Pick::Turn if has_a_call => "the latest step's turn is not known; try --session, or an id".into(),
        Pick::Session if has_a_call => "the latest step was made outside any session; give an id".into(),
        _ if is_empty => {
            "nothing has been recorded in this workspace; `askfirst undo --list --all` shows the others".into()
        }
        _ if !paths.is_empty() => "no call has changed those paths, or it has been undone".into(),
        _ => "no call's changes are left here; `askfirst undo --list` shows what has been undone".into(),
    };
    io::Error::new(io::ErrorKind::NotFound, why)
}

fn only_by_id(Checkpoint { id, label, .. }: Checkpoint) -> io::Error {
    let why =
        format!("what an earlier askfirst saved is restored by its id. The latest, {label:?}: askfirst undo {id}");
    io::Error::new(io::ErrorKind::NotFound, why)
}
