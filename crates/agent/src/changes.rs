//! The checkpoint of a whole run, and what has changed since.

use std::collections::HashSet;
use std::io;

use askfirst_gate::Level;
use askfirst_gate::undo::{Action, Change, Store};

use crate::{Changed, How, Run};

pub(crate) struct Beginning {
    store: Store,
    checkpoint: Option<String>,
    /// What a bare `askfirst undo` would have returned before this run.
    previous: Option<String>,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) files: Option<Vec<Changed>>,
    pub(crate) checkpoint: Option<String>,
    pub(crate) other_checkpoints: Vec<String>,
}

impl Beginning {
    pub(crate) fn save(run: &Run<'_>) -> Beginning {
        let store = run.gate.undo_store();
        let previous = store.latest(run.workspace).ok().flatten().map(|it| it.id);
        let checkpoint = if run.is_read_only() { None } else { save_workspace(&store, run) };
        Beginning { store, checkpoint, previous }
    }

    /// Also settles what a bare `askfirst undo` now returns. `of_calls` are the checkpoints of single calls.
    pub(crate) fn finish(self, run: &Run<'_>, of_calls: &[(String, Level)]) -> io::Result<Changes> {
        let since = |id: &str| self.store.preview(id).map(|preview| preview.changes);
        let changes = self.checkpoint.as_deref().map(since).transpose()?.unwrap_or_default();
        let covered: HashSet<_> = changes.iter().map(|change| (&change.path, &change.name)).collect();
        let holds_more =
            |id: &str| since(id).is_ok_and(|lost| lost.iter().any(|it| !covered.contains(&(&it.path, &it.name))));
        let others = of_calls.iter().filter(|(id, level)| *level == Level::Destructive && holds_more(id));
        let other_checkpoints: Vec<_> = others.map(|(id, _)| id.clone()).collect();

        let checkpoint = self.checkpoint.clone().filter(|_| !changes.is_empty());
        // A run that changed nothing must not hide the last one that did.
        if let Some(latest) = checkpoint.as_ref().or(of_calls.last().map(|(id, _)| id)).or(self.previous.as_ref()) {
            _ = self.store.make_latest(latest);
        }
        let is_known = self.checkpoint.is_some() || run.is_read_only();
        let files = is_known.then(|| changes.iter().filter_map(|change| changed(change, run)).collect());
        Ok(Changes { files, checkpoint, other_checkpoints })
    }
}

fn save_workspace(store: &Store, run: &Run<'_>) -> Option<String> {
    let Some(workspace) = run.workspace else {
        run.notice("this folder is not a workspace, so the run as a whole cannot be undone; start in a project");
        return None;
    };
    let label = format!("agent: {}", if run.task.is_empty() { "--continue" } else { run.task });
    match store.save_workspace(workspace, &label) {
        Ok(saved) if saved.complete => saved.id,
        Ok(saved) => {
            run.notice("the workspace could be saved only in part, so undo may not return all of this run");
            saved.id
        }
        Err(error) => {
            run.notice(format!("the workspace could not be saved, so the run as a whole cannot be undone: {error}"));
            None
        }
    }
}

/// The run did the opposite of what restoring would do.
fn changed(change: &Change, run: &Run<'_>) -> Option<Changed> {
    let how = match change.action {
        Action::Remove if change.path.is_dir() && !change.path.is_symlink() => return None,
        Action::Remove => How::Added,
        Action::Recreate => How::Deleted,
        Action::Revert | Action::SetMode => How::Modified,
        _ => return None,
    };
    Some(Changed { path: change.path.strip_prefix(run.workspace?).ok()?.display().to_string(), how })
}
