//! `askfirst undo` and `askfirst redo`: preview, confirm and take steps back.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use askfirst_gate::escaped;
use askfirst_gate::undo::{Action, Author, Change, Checkpoint, How, Pick, Preview, Progress, Selection, Store};

use super::{Which, counted, heading, list, origin, shown};
use crate::terminal::{DIM, GREEN, RED, YELLOW, confirm, print_json};

/// A longer preview shows this many changes of each kind.
const SHOWN_OF_A_KIND: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    which: Which,
    /// List this workspace's steps, the latest first
    #[arg(long, conflicts_with_all = ["id", "turn", "session", "yes", "dry_run", "force"])]
    list: bool,
    /// List those of every workspace
    #[arg(long, requires = "list", conflicts_with = "paths")]
    all: bool,
    /// List all that changed between calls too, such as your own edits
    #[arg(long, requires = "list")]
    between: bool,
    #[command(flatten)]
    manner: RedoArgs,
}

#[derive(clap::Args)]
pub(crate) struct RedoArgs {
    /// Show every change that it would make, and make none
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// In a conflict, take the earlier version. The present one is saved first
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = crate::environment()?;
    let store = Store::of(&environment);
    if !args.list {
        return undo(&store, args.which.selection(&environment)?, &args.manner);
    }
    let selection = (!args.all).then(|| args.which.selection(&environment)).transpose()?;
    if let Some(workspace) = selection.as_ref().and_then(|selection| selection.workspace.as_deref()) {
        store.catch_up(workspace);
    }
    let mut steps = store.steps(selection.as_ref())?;
    // Somebody who looks for a lost file must see what removed it, whoever that was.
    let removes = |step: &Checkpoint| step.changes.iter().any(|it| it.how == How::Deleted && it.git.is_none());
    let is_sought = |step: &Checkpoint| !args.manner.json && (removes(step) || !args.which.paths.is_empty());
    steps.retain(|step| step.author != Author::Between || args.between || is_sought(step));
    if args.manner.json {
        print_json(&steps)?;
    } else if steps.is_empty() {
        let hint = if args.all { "" } else { " here. Add --all for other workspaces" };
        writeln!(anstream::stderr(), "Nothing has been recorded{hint}.")?;
    } else {
        let workspace = selection.and_then(|selection| selection.workspace);
        list::show(&mut io::BufWriter::new(anstream::stdout().lock()), &steps, workspace.as_deref())?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn redo(args: RedoArgs) -> anyhow::Result<ExitCode> {
    let environment = crate::environment()?;
    let selection = Selection { pick: Pick::LastUndo, ..Which::default().selection(&environment)? };
    undo(&Store::of(&environment), selection, &args)
}

fn undo(store: &Store, selection: Selection, args: &RedoArgs) -> anyhow::Result<ExitCode> {
    let (here, walks_back) = (selection.workspace.clone(), !matches!(selection.pick, Pick::Id(_)));
    let is_session = selection.pick == Pick::Session;
    let chosen = store.choose(Selection { force: args.force, ..selection })?;
    let preview = chosen.preview()?;
    let workspace = here.as_deref().or(preview.checkpoint.workspace.as_deref());
    let proceeds = !args.dry_run && !preview.changes.is_empty();
    if !args.json {
        show(&mut anstream::stdout().lock(), &preview, workspace, args.dry_run, is_session)?;
    } else if !proceeds {
        print_json(&preview)?;
    } else if !args.yes {
        show(&mut anstream::stderr().lock(), &preview, workspace, false, is_session)?;
    }
    if !proceeds {
        if walks_back && !args.dry_run {
            // So that the next undo goes on to the step before.
            chosen.pass_over()?;
        }
        return Ok(if args.dry_run { ExitCode::SUCCESS } else { outcome(&preview) });
    }
    let count = |preview: &Preview| counted(preview.changes.len(), "change");
    if !confirm(&format!("Make {}? Whatever is replaced is saved first.", count(&preview)), args.yes)? {
        writeln!(anstream::stderr(), "Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    let restored = chosen.restore(progress_line()).context("nothing was changed")?;
    let done = &restored.done;
    if args.json {
        print_json(&restored)?;
    } else {
        let mut out = anstream::stdout().lock();
        show_missed(&mut out, done.missed.iter().filter(|missed| !preview.missed.contains(missed)), workspace)?;
        done.notes
            .iter()
            .filter(|it| !preview.notes.contains(it))
            .try_for_each(|it| writeln!(out, "{}", escaped(it)))?;
        let way_back = if preview.checkpoint.author == Author::Undo { "undo" } else { "redo" };
        let back = restored.undo_id.as_ref().map(|_| format!(" To go back: askfirst {way_back}"));
        writeln!(out, "Made {}.{}", count(done), back.unwrap_or_default())?;
    }
    Ok(outcome(done))
}

fn outcome(preview: &Preview) -> ExitCode {
    if preview.missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn show(
    out: &mut impl Write,
    preview: &Preview,
    workspace: Option<&Path>,
    whole: bool,
    is_session: bool,
) -> io::Result<()> {
    let step = &preview.checkpoint;
    writeln!(out, "{}", heading(step))?;
    origin(step).iter().try_for_each(|origin| writeln!(out, "{origin}"))?;
    // A git folder that comes or goes stands for all in it, which would bury the user's own files.
    let repositories = preview.changes.iter().filter(|it| it.path.ends_with(".git")).filter_map(|it| it.path.parent());
    let repositories: Vec<_> = repositories.collect();
    let is_detail = |Change { action, path, .. }: &Change| {
        let is_inside = *action == Action::Stage || path.ancestors().skip(1).any(|above| above.ends_with(".git"));
        is_inside && repositories.iter().any(|top| path.starts_with(top))
    };
    // What replaces something comes first, so that a long list of recreated files cannot bury it.
    for (action, verb, colour) in [
        (Action::Remove, "remove", RED),
        (Action::Revert, "revert", YELLOW),
        (Action::SetMode, "set mode", YELLOW),
        (Action::Reference, "ref", YELLOW),
        (Action::Stash, "stash", YELLOW),
        (Action::Stage, "index", YELLOW),
        (Action::Recreate, "recreate", GREEN),
    ] {
        let mut changes =
            preview.changes.iter().filter(|change| change.action == action && (whole || !is_detail(change)));
        for change in changes.by_ref().take(if whole { usize::MAX } else { SHOWN_OF_A_KIND }) {
            writeln!(out, "  {colour}{verb:8}{colour:#}  {}", subject(change, workspace))?;
        }
        if let rest @ 1.. = changes.count() {
            writeln!(out, "  {colour}{verb:8}{colour:#}  {DIM}and {rest} more; --dry-run shows all{DIM:#}")?;
        }
    }
    show_missed(out, preview.missed.iter(), workspace)?;
    if !preview.conflicts.is_empty() {
        let which = if is_session { "ID".into() } else { escaped(&step.id) };
        writeln!(out, "A file in conflict is left as it is. To see the step's change: askfirst diff {which} -- PATH")?;
        writeln!(out, "To take the earlier version, with yours saved first: askfirst undo {which} --force -- PATH")?;
    }
    preview.notes.iter().try_for_each(|note| writeln!(out, "{}", escaped(note)))?;
    if !step.complete {
        writeln!(out, "Not all that was at stake could be saved, so some of it may not come back.")?;
    }
    if preview.changes.is_empty() && preview.missed.is_empty() {
        writeln!(out, "Nothing to undo: all is as it was then. `askfirst undo --list` shows earlier steps.")?;
    }
    Ok(())
}

fn show_missed<'a>(
    out: &mut impl Write,
    mut missed: impl Iterator<Item = &'a String>,
    workspace: Option<&Path>,
) -> io::Result<()> {
    let inside = workspace.map(|workspace| format!("{}/", workspace.display())).unwrap_or_default();
    missed.try_for_each(|it| {
        writeln!(out, "{RED}Cannot put back{RED:#} {}", escaped(it.strip_prefix(&inside).unwrap_or(it)))
    })
}

fn subject(change: &Change, workspace: Option<&Path>) -> String {
    let Some(name) = &change.name else { return shown(&change.path, workspace) };
    let outcome = match change.to.as_deref() {
        None => String::new(),
        Some("") => " is dropped".into(),
        Some(to) => to.strip_prefix("ref: ").map_or_else(|| format!(" to {to:.10}"), |target| format!(" to {target}")),
    };
    let place = if Some(&*change.path) == workspace {
        String::new()
    } else {
        format!(" in {}", shown(&change.path, workspace))
    };
    format!("{}{place}", escaped(&format!("{name}{outcome}")))
}

/// Shows a percentage on a terminal, once the work has taken long enough to need one.
fn progress_line() -> impl FnMut(Progress) {
    const PAUSE: Duration = Duration::from_millis(200);
    let (on_terminal, mut last, mut shown) = (io::stderr().is_terminal(), Instant::now(), false);
    move |Progress { done, total, .. }| {
        let finished = done == total;
        if on_terminal && if finished { shown } else { last.elapsed() > PAUSE } {
            (last, shown) = (Instant::now(), true);
            let _ =
                write!(anstream::stderr(), "\rRestoring: {}%{}", done * 100 / total, if finished { "\n" } else { "" });
        }
    }
}
