//! `askfirst undo`: list checkpoints, or preview, confirm and restore one.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use askfirst_gate::escaped;
use askfirst_gate::undo::{Action, Change, Checkpoint, Preview, Progress, Store};
use askfirst_state::workspace_of;

use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, confirm, print_json};

/// A longer preview shows this many changes of each kind.
const SHOWN_OF_A_KIND: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The checkpoint to restore [default: the latest in this workspace]
    id: Option<String>,
    /// List this workspace's checkpoints, the latest first
    #[arg(long, conflicts_with_all = ["id", "yes", "dry_run"])]
    list: bool,
    /// List those of every workspace
    #[arg(long, requires = "list")]
    all: bool,
    /// Show every change that it would make, and make none
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = crate::environment()?;
    let store = Store::at(&environment.state);
    // With an id it must work even from a folder that the call removed.
    let workspace = || {
        let here = std::env::current_dir().context("the current folder is gone; try `askfirst undo --list --all`")?;
        anyhow::Ok(workspace_of(&here, &environment.home))
    };
    if args.list {
        let mut checkpoints = store.list()?;
        if !args.all {
            let workspace = workspace()?;
            checkpoints.retain(|checkpoint| checkpoint.workspace == workspace);
        }
        return list(&checkpoints, &args).map(|()| ExitCode::SUCCESS);
    }
    let id = match &args.id {
        Some(id) => id.trim().to_ascii_lowercase(),
        None => {
            let latest = store.latest(workspace()?.as_deref())?;
            latest
                .context("nothing has been saved in this workspace; `askfirst undo --list --all` shows the others")?
                .id
        }
    };
    undo(&store, &id, &args)
}

fn list(checkpoints: &[Checkpoint], args: &Args) -> anyhow::Result<()> {
    if args.json {
        return Ok(print_json(&checkpoints)?);
    }
    if checkpoints.is_empty() {
        let hint = if args.all { "" } else { " in this workspace. Add --all for the others" };
        writeln!(anstream::stderr(), "Nothing has been saved{hint}.")?;
    }
    let mut out = anstream::stdout().lock();
    for checkpoint in checkpoints {
        let workspace = checkpoint.workspace.as_deref().filter(|_| args.all);
        let place = workspace.map(|path| format!("  {DIM}in {}{DIM:#}", escaped(&path.to_string_lossy())));
        writeln!(out, "{}{}", heading(checkpoint), place.unwrap_or_default())?;
    }
    Ok(())
}

fn undo(store: &Store, id: &str, args: &Args) -> anyhow::Result<ExitCode> {
    let preview = store.preview(id)?;
    let proceeds = !args.dry_run && !preview.changes.is_empty();
    if !args.json {
        show(&mut anstream::stdout().lock(), &preview, args.dry_run)?;
    } else if !proceeds {
        print_json(&preview)?;
    } else if !args.yes {
        show(&mut anstream::stderr().lock(), &preview, false)?;
    }
    if !proceeds {
        return Ok(if args.dry_run { ExitCode::SUCCESS } else { outcome(&preview) });
    }
    if !confirm(&format!("Make {}? Whatever is replaced is saved first.", changes(&preview)), args.yes)? {
        writeln!(anstream::stderr(), "Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    let restored = store.restore(id, progress_line()).context("nothing was changed")?;
    if args.json {
        print_json(&restored)?;
    } else {
        let mut out = anstream::stdout().lock();
        show_missed(&mut out, restored.done.missed.iter().filter(|missed| !preview.missed.contains(missed)))?;
        let back = restored.undo_id.map(|id| format!(" To go back: askfirst undo {id}"));
        writeln!(out, "Made {}.{}", changes(&restored.done), back.unwrap_or_default())?;
    }
    Ok(outcome(&restored.done))
}

fn outcome(preview: &Preview) -> ExitCode {
    if preview.missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn changes(preview: &Preview) -> String {
    format!("{} change{}", preview.changes.len(), if preview.changes.len() == 1 { "" } else { "s" })
}

fn heading(Checkpoint { id, time, label, complete, .. }: &Checkpoint) -> String {
    let time = jiff::tz::TimeZone::system().to_datetime(*time).strftime("%F %T");
    let partial = if *complete { String::new() } else { format!("  {YELLOW}(partial){YELLOW:#}") };
    format!("{BOLD}{}{BOLD:#}  {time}  {}{partial}", escaped(id), escaped(label))
}

fn show(out: &mut impl Write, preview: &Preview, whole: bool) -> std::io::Result<()> {
    writeln!(out, "{}", heading(&preview.checkpoint))?;
    // What replaces something comes first, so that a long list of recreated files cannot bury it.
    for (action, verb, colour) in [
        (Action::Remove, "remove", RED),
        (Action::Revert, "revert", YELLOW),
        (Action::SetMode, "set mode", YELLOW),
        (Action::Stage, "index", YELLOW),
        (Action::Recreate, "recreate", GREEN),
        (Action::Reference, "ref", GREEN),
        (Action::Stash, "stash", GREEN),
    ] {
        let mut changes = preview.changes.iter().filter(|change| change.action == action);
        for change in changes.by_ref().take(if whole { usize::MAX } else { SHOWN_OF_A_KIND }) {
            let subject = subject(change, preview.checkpoint.workspace.as_deref());
            writeln!(out, "  {colour}{verb:8}{colour:#}  {}", escaped(&subject))?;
        }
        if let rest @ 1.. = changes.count() {
            writeln!(out, "  {colour}{verb:8}{colour:#}  {DIM}and {rest} more; --dry-run shows all{DIM:#}")?;
        }
    }
    show_missed(out, preview.missed.iter())?;
    preview.notes.iter().try_for_each(|note| writeln!(out, "{}", escaped(note)))?;
    if !preview.checkpoint.complete {
        writeln!(out, "Not all that was at stake could be saved, so some of it may not come back.")?;
    }
    if preview.changes.is_empty() && preview.missed.is_empty() {
        writeln!(out, "Nothing to undo: all is as it was then. `askfirst undo --list` shows earlier checkpoints.")?;
    }
    Ok(())
}

fn show_missed<'a>(out: &mut impl Write, mut missed: impl Iterator<Item = &'a String>) -> std::io::Result<()> {
    missed.try_for_each(|missed| writeln!(out, "{RED}Cannot put back{RED:#} {}", escaped(missed)))
}

fn subject(change: &Change, workspace: Option<&Path>) -> String {
    let inside = workspace.and_then(|workspace| change.path.strip_prefix(workspace).ok());
    let path = inside.filter(|path| !path.as_os_str().is_empty()).unwrap_or(&change.path);
    change.name.clone().unwrap_or_else(|| path.display().to_string())
}

/// Shows a percentage on a terminal, once the work has taken long enough to need one.
fn progress_line() -> impl FnMut(Progress) {
    const PAUSE: Duration = Duration::from_millis(200);
    let (on_terminal, mut last, mut shown) = (std::io::stderr().is_terminal(), Instant::now(), false);
    move |Progress { done, total, .. }| {
        let finished = done == total;
        if on_terminal && if finished { shown } else { last.elapsed() > PAUSE } {
            (last, shown) = (Instant::now(), true);
            let _ =
                write!(anstream::stderr(), "\rRestoring: {}%{}", done * 100 / total, if finished { "\n" } else { "" });
        }
    }
}
