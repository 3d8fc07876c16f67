//! Undoing a step, a turn or one file of theirs. A redo is the undo of an undo.

use std::path::Path;

use askfirst_gate::undo::{Action, Preview, Selection};
use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};

use super::review::Picked;
use super::{Desk, Reply, Scope, on_disk};
use crate::Shared;

const MAX_CHANGES: usize = 200;

#[derive(Deserialize)]
pub(super) struct Manner {
    /// In a conflict with a later change, take the earlier version.
    force: bool,
}

#[derive(Serialize)]
struct ShownPreview {
    changes: Vec<(Action, String)>,
    unlisted: usize,
    missed: Vec<String>,
    has_conflicts: bool,
    notes: Vec<String>,
}

pub(super) async fn preview(State(desk): Desk, Query(scope): Query<Scope>, Query(picked): Query<Picked>) -> Reply {
    on_disk(desk, scope, move |desk, workspace| {
        Ok(shown(desk.gate.undo_store().choose(picked.selection())?.preview()?, desk, workspace))
    })
    .await
}

pub(super) async fn undo(
    State(desk): Desk,
    Query(scope): Query<Scope>,
    Query(picked): Query<Picked>,
    Json(Manner { force }): Json<Manner>,
) -> Reply {
    on_disk(desk, scope, move |desk, workspace| {
        let restored = desk.gate.undo_store().choose(Selection { force, ..picked.selection() })?.restore(|_| {})?;
        Ok(shown(restored.done, desk, workspace))
    })
    .await
}

fn shown(preview: Preview, desk: &Shared, workspace: Option<&Path>) -> ShownPreview {
    let Preview { changes, missed, conflicts, notes, .. } = preview;
    let top = preview.checkpoint.workspace.map(|top| format!("{}/", top.display())).unwrap_or_default();
    let mut missed: Vec<_> = missed.iter().map(|line| line.strip_prefix(&top).unwrap_or(line).to_owned()).collect();
    let unlisted = changes.len().saturating_sub(MAX_CHANGES);
    let changes = changes.into_iter().take(MAX_CHANGES);
    let changes = changes.map(|it| (it.action, it.name.unwrap_or_else(|| desk.name_of(&it.path, workspace)))).collect();
    if missed.len() > MAX_CHANGES {
        let more = missed.split_off(MAX_CHANGES).len();
        missed.push(format!("and {more} more"));
    }
    ShownPreview { changes, unlisted, missed, has_conflicts: !conflicts.is_empty(), notes }
}
