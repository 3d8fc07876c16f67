//! What agents did in a workspace: sessions, their turns, the steps of those, and diffs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use askfirst_gate::ask::view::Line;
use askfirst_gate::undo::{Author, Changed, Checkpoint, FileDiff, How, Pick, Selection, Turn};
use axum::extract::{Query, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Attempt, Desk, Exact, Reply, Scope, on_disk};
use crate::Shared;

/// Steps with no prompt behind them are shown in groups of this many, so that a page of turns stays small.
const MAX_UNPROMPTED: usize = 50;
const MAX_FILES: usize = 300;
/// A file's lines come with the others while they are few. Otherwise the page asks for that file alone.
const LINES_AMONG_OTHERS: usize = 400;
const LINES_TOGETHER: usize = 2000;
const LINES_ALONE: usize = 20_000;
const MAX_LINE_BYTES: usize = 4000;

#[derive(Deserialize)]
pub(super) struct Wanted {
    session: Option<Exact<String>>,
    turns: usize,
}

#[derive(Serialize)]
struct History {
    /// The last active first, as are the turns.
    sessions: Vec<ShownSession>,
    turns: Vec<ShownTurn>,
    has_more: bool,
}

#[derive(Serialize)]
struct ShownSession {
    key: Exact<String>,
    session: String,
    surface: Option<String>,
    last: Timestamp,
    /// The first that is known, which names it best.
    prompt: Option<String>,
    steps: usize,
    losses: usize,
}

#[derive(Serialize)]
struct ShownTurn {
    /// `None` where the host reports no prompts.
    turn: Option<Turn>,
    surface: Option<String>,
    session: Option<String>,
    files: usize,
    /// Oldest first.
    steps: Vec<ShownStep>,
}

#[derive(Serialize)]
struct ShownStep {
    id: String,
    time: Timestamp,
    label: String,
    status: Option<u8>,
    files: usize,
    /// The refs and other parts of git's state that it changed.
    git: BTreeSet<String>,
    complete: bool,
    doubt: Option<String>,
    lost: Option<String>,
    refused: Vec<String>,
    undone: bool,
    /// The undos that took all or part of it back.
    undone_by: BTreeSet<String>,
}

#[derive(Deserialize)]
pub(super) struct Picked {
    /// Of a step or a turn.
    id: String,
    file: Option<Exact<PathBuf>>,
}

#[derive(Serialize)]
struct ShownDiff {
    files: Vec<ShownFile>,
    unlisted: usize,
}

#[derive(Serialize)]
struct ShownFile {
    key: Exact<PathBuf>,
    name: String,
    how: How,
    modes: [Option<u32>; 2],
    sizes: [Option<u64>; 2],
    binary: bool,
    withheld: bool,
    added: usize,
    removed: usize,
    lines: Option<Vec<Line>>,
    undone_by: Option<String>,
}

pub(super) async fn turns(State(desk): Desk, Query(scope): Query<Scope>, Query(wanted): Query<Wanted>) -> Reply {
    on_disk(desk, scope, move |desk, workspace| {
        let selection = Selection { workspace: workspace.map(Path::to_owned), ..Selection::default() };
        let mut steps = desk.gate.undo_store().steps(Some(&selection))?;
        steps.retain(|step| step.author == Author::Call);
        let sessions = sessions(&steps);
        steps.retain(|step| wanted.session.as_ref().is_none_or(|Exact(id)| step.session.as_ref() == Some(id)));
        let turns = by_turn(steps);
        let has_more = turns.len() > wanted.turns;
        Ok(History { sessions, turns: turns.into_iter().take(wanted.turns).map(ShownTurn::of).collect(), has_more })
    })
    .await
}

pub(super) async fn diff(State(desk): Desk, Query(scope): Query<Scope>, Query(picked): Query<Picked>) -> Reply {
    on_disk(desk, scope, move |desk, workspace| shown_diff(desk, workspace, &picked)).await
}

impl Picked {
    pub(super) fn selection(&self) -> Selection {
        let paths = self.file.iter().map(|Exact(path)| path.clone()).collect();
        Selection { pick: Pick::Id(self.id.clone()), paths, ..Selection::default() }
    }
}

fn sessions(steps: &[Checkpoint]) -> Vec<ShownSession> {
    let mut sessions = HashMap::new();
    for (step, id) in steps.iter().filter_map(|step| Some((step, step.session.as_ref()?))) {
        let session = sessions.entry(id).or_insert_with(|| {
            let (key, session, surface) = (Exact(id.clone()), id.clone(), step.surface.clone());
            ShownSession { key, session, surface, last: step.time, prompt: None, steps: 0, losses: 0 }
        });
        session.prompt = step.turn.as_ref().map(|turn| turn.prompt.clone()).or(session.prompt.take());
        session.steps += 1;
        session.losses += usize::from(step.lost.is_some() && !step.undone);
    }
    let mut sessions: Vec<_> = sessions.into_values().collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.last));
    sessions
}

/// Keeps the order of `steps`, which is the latest first.
fn by_turn(steps: Vec<Checkpoint>) -> Vec<Vec<Checkpoint>> {
    let (mut turns, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for step in steps {
        let whose = (step.turn.as_ref().map(|turn| turn.id.clone()), step.session.clone(), step.surface.clone());
        let turn = places.get(&whose).and_then(|place: &usize| turns.get_mut(*place));
        match turn.filter(|turn| step.turn.is_some() || turn.len() < MAX_UNPROMPTED) {
            Some(turn) => turn.push(step),
            None => {
                places.insert(whose, turns.len());
                turns.push(vec![step]);
            }
        }
    }
    turns
}

impl ShownTurn {
    fn of(steps: Vec<Checkpoint>) -> ShownTurn {
        let files = steps.iter().flat_map(|step| files_of(&step.changes)).collect::<BTreeSet<_>>().len();
        let whose = steps.first().map(|step| (step.turn.clone(), step.surface.clone(), step.session.clone()));
        let (turn, surface, session) = whose.unwrap_or_default();
        ShownTurn { turn, surface, session, files, steps: steps.into_iter().rev().map(ShownStep::of).collect() }
    }
}

impl ShownStep {
    fn of(step: Checkpoint) -> ShownStep {
        let Checkpoint { id, time, label, status, files, complete, doubt, lost, refused, undone, changes, .. } = step;
        let git = changes.iter().filter_map(|change| change.git.clone()).collect();
        let undone_by = changes.into_iter().filter_map(|change| change.undone_by).collect();
        let doubt = doubt.map(|doubt| doubt.to_string());
        ShownStep { id, time, label, status, files, git, complete, doubt, lost, refused, undone, undone_by }
    }
}

fn files_of(changes: &[Changed]) -> impl Iterator<Item = &PathBuf> {
    changes.iter().filter(|change| change.git.is_none() && !change.folder).map(|change| &change.path)
}

fn shown_diff(desk: &Shared, workspace: Option<&Path>, picked: &Picked) -> Attempt<ShownDiff> {
    let store = desk.gate.undo_store();
    let mut chosen = store.choose(picked.selection())?;
    let paths: Vec<_> = files_of(&chosen.checkpoint().changes).cloned().collect();
    if let Some(listed) = paths.get(..MAX_FILES) {
        chosen = store.choose(Selection { paths: listed.to_vec(), ..picked.selection() })?;
    }
    let mut diff = chosen.diff()?;
    desk.gate.hide_secrets(&mut diff);

    // A file counts as undone once its change in every step is. Its latest undo is the one to take back.
    let mut undos = HashMap::new();
    for change in chosen.steps().iter().flat_map(|step| &step.changes) {
        let undo = undos.entry(&change.path).or_insert(change.undone_by.as_ref());
        *undo = change.undone_by.as_ref().and(*undo);
    }
    let (mut room, most) =
        if picked.file.is_some() { (LINES_ALONE, LINES_ALONE) } else { (LINES_TOGETHER, LINES_AMONG_OTHERS) };
    let shown = |FileDiff { path, how, modes, sizes, binary, withheld, added, removed, mut hunks, .. }| {
        let count: usize = hunks.iter().map(|hunk| hunk.lines.len()).sum();
        let lines = (count <= most.min(room)).then(|| {
            room -= count;
            hunks.iter_mut().flat_map(|hunk| &mut hunk.lines).for_each(shorten);
            hunks.iter().flat_map(Line::of_hunk).collect()
        });
        let (name, undone_by) = (desk.name_of(&path, workspace), undos.get(&path).copied().flatten().cloned());
        ShownFile { key: Exact(path), name, how, modes, sizes, binary, withheld, added, removed, lines, undone_by }
    };
    let files = diff.files.into_iter().map(shown).collect();
    Ok(ShownDiff { files, unlisted: paths.len().saturating_sub(MAX_FILES) })
}

fn shorten(line: &mut String) {
    if line.len() > MAX_LINE_BYTES {
        let cut = line.split_off(line.floor_char_boundary(MAX_LINE_BYTES));
        *line += &format!("… and {} more bytes\n", cut.len());
    }
}
