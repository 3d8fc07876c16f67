//! A mark is a moment to which a whole workspace can be returned, whoever has changed it since.

use std::io;
use std::path::Path;

use super::{Checkpoint, Chosen, Pick, Recorded, Selection};
use crate::delta::Delta;
use crate::journal::{About, Author, Record};
use crate::record::Saved;
use crate::store::Store;

impl Store {
    /// Takes a snapshot of `workspace` and marks it. [`Store::preview`] of the mark's id then lists all that has changed
    /// since, the user's edits too, and [`Store::restore`] returns it.
    pub fn save_workspace(&self, workspace: &Path, label: &str) -> io::Result<Saved> {
        let workspace = workspace.canonicalize()?;
        let missed = self.uncovered(&workspace)?;
        let (mut timeline, about) = (self.open(Some(&workspace))?, About::new(Author::Call, label));
        let id = Some(about.id.clone());
        timeline.unwritten.records.push(Record { is_mark: true, ..Record::new(about, Vec::new()) });
        timeline.commit().map(|()| Saved { id, complete: missed.is_empty(), missed })
    }

    /// Makes the step or mark `id` the one that a plain `askfirst undo` takes back next.
    pub fn make_latest(&self, id: &str) -> io::Result<()> {
        let chosen = self.choose(Selection { pick: Pick::Id(id.into()), ..Selection::default() })?;
        let recorded = self.recorded_with(id)?;
        let step = recorded.iter().find(|step| step.last().about.id == id).ok_or(io::ErrorKind::Unsupported)?;
        let deltas = if step.is_mark() { chosen.deltas } else { Vec::new() };
        let mut timeline = self.open(step.workspace.as_deref())?;
        let record = Record::new(step.last().about.clone(), deltas);
        timeline.unwritten.records.push(Record { status: step.last().status, ..record });
        timeline.commit()
    }

    /// All that has changed since `mark`, as one step.
    pub(super) fn since_mark(&self, mark: &Recorded, selection: Selection) -> io::Result<Chosen<'_>> {
        let id = &mark.last().about.id;
        mark.workspace.iter().for_each(|workspace| self.catch_up(workspace));
        let recorded = self.recorded_with(id)?;
        let mut parts: Vec<_> = recorded.iter().flat_map(|step| &step.parts).collect();
        parts.sort_by_key(|part| part.time);
        let later = parts.into_iter().skip_while(|part| part.about.id != *id).filter(|part| part.about.id != *id);
        let is_wanted = |delta: &&Delta| mark.has(delta, &selection.paths, false);
        let deltas: Vec<_> = later.flat_map(|part| &part.deltas).filter(is_wanted).collect();
        let checkpoint = Checkpoint::of(mark, &deltas);
        let (steps, deltas) = (vec![checkpoint.clone()], deltas.into_iter().cloned().collect());
        Ok(Chosen { store: self, checkpoint, steps, deltas, selection, manifest: None })
    }
}

impl Recorded {
    pub(super) fn is_mark(&self) -> bool {
        self.parts.first().is_some_and(|part| part.is_mark)
    }
}
