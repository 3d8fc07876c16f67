//! `askfirst undo --list`: steps by turn, with what each changed.

use std::io::{self, Write};
use std::path::Path;

use askfirst_gate::escaped;
use askfirst_gate::undo::{Changed, Checkpoint, How};

use super::{heading, origin, shown};
use crate::terminal::{DIM, GREEN, RED, YELLOW};

const FILES_OF_A_STEP: usize = 5;

/// `workspace` is the one that is listed, or `None` for all.
pub(super) fn show(out: &mut impl Write, steps: &[Checkpoint], workspace: Option<&Path>) -> io::Result<()> {
    let group =
        |step: &Checkpoint| (step.turn.clone(), step.session.clone(), step.surface.clone(), step.workspace.clone());
    for (number, steps) in steps.chunk_by(|a, b| group(a) == group(b)).enumerate() {
        let Some(first) = steps.first() else { continue };
        let turn = first.turn.as_ref().map(|turn| format!("{DIM}turn {}{DIM:#}", escaped(&turn.id)));
        let elsewhere = first.workspace.as_deref().filter(|own| Some(*own) != workspace);
        let place = elsewhere.map(|path| format!("{DIM}in {}{DIM:#}", shown(path, None)));
        let about: Vec<_> = [turn, place, origin(first)].into_iter().flatten().collect();
        if number > 0 {
            writeln!(out)?;
        }
        if !about.is_empty() {
            writeln!(out, "{}", about.join(" "))?;
        }
        for step in steps {
            let failed = step.status.filter(|status| *status != 0).map(|status| format!("exit {status}"));
            let marks = [failed, step.doubt.map(|_| "author not certain".into()), step.undone.then(|| "undone".into())];
            let marks: String = marks.iter().flatten().map(|mark| format!("  {DIM}({mark}){DIM:#}")).collect();
            writeln!(out, "{}{marks}", heading(step))?;
            step.refused.iter().try_for_each(|deed| writeln!(out, "  {DIM}not allowed to {}{DIM:#}", escaped(deed)))?;
            show_changes(out, &step.changes, workspace.or(step.workspace.as_deref()))?;
        }
    }
    Ok(())
}

fn show_changes(out: &mut impl Write, changes: &[Changed], workspace: Option<&Path>) -> io::Result<()> {
    let has_files = changes.iter().any(|change| change.git.is_none() && !change.folder);
    let mut files = changes.iter().filter(|change| change.git.is_none() && !(change.folder && has_files));
    for Changed { path, how, folder, .. } in files.by_ref().take(FILES_OF_A_STEP) {
        let (colour, mark) = match how {
            How::Added => (GREEN, 'A'),
            How::Modified => (YELLOW, 'M'),
            How::Deleted => (RED, 'D'),
        };
        writeln!(out, "  {colour}{mark}{colour:#} {}{}", shown(path, workspace), if *folder { "/" } else { "" })?;
    }
    if let rest @ 1.. = files.count() {
        writeln!(out, "  {DIM}and {rest} more{DIM:#}")?;
    }
    in_git(changes).iter().try_for_each(|line| writeln!(out, "  {DIM}{line}{DIM:#}"))
}

/// A line about the parts of git's state that changed, if any did.
pub(super) fn in_git(changes: &[Changed]) -> Option<String> {
    let parts = changes.iter().filter_map(|change| change.git.as_deref());
    let parts: std::collections::BTreeSet<_> = parts
        .map(|part| if part == "file" { "its own files" } else { part.trim_start_matches("refs/heads/") })
        .collect();
    let named: Vec<_> = parts.iter().copied().take(FILES_OF_A_STEP).collect();
    let more = if parts.len() > named.len() { " and more" } else { "" };
    (!named.is_empty()).then(|| format!("in git: {}{more}", escaped(&named.join(", "))))
}
