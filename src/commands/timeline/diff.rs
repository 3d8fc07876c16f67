//! `askfirst diff`: what steps changed, as git would show it.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use askfirst_gate::undo::{Diff, FileDiff, How};
use askfirst_gate::{Environment, Gate, escaped};

use super::{Which, counted, heading, list, origin, shown};
use crate::terminal::{BOLD, DIM, print_json};

const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const HUNK: Style = AnsiColor::Cyan.on_default();
const LONGEST_BAR: usize = 40;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    which: Which,
    /// Show only how much each file changed
    #[arg(long)]
    stat: bool,
    /// Show the lines of files such as .env, and mask no secret
    #[arg(long)]
    secrets: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = crate::environment()?;
    let gate = Gate::builder().environment(environment.clone()).build()?;
    let (store, selection) = (gate.undo_store(), args.which.selection(&environment)?);
    let here = selection.workspace.clone();
    let mut diff = store.choose(selection)?.diff()?;
    if !args.secrets {
        gate.hide_secrets(&mut diff);
    }
    if args.json {
        print_json(&diff)?;
    } else {
        let workspace = here.as_deref().or(diff.checkpoint.workspace.as_deref());
        paged(&environment, |out| show(out, &diff, workspace, args.stat))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show(out: &mut dyn Write, diff: &Diff, workspace: Option<&Path>, stat: bool) -> io::Result<()> {
    let step = &diff.checkpoint;
    writeln!(out, "{}", heading(step))?;
    let notes = [step.doubt.map(|doubt| doubt.to_string()), list::in_git(&step.changes)];
    let notes = notes.into_iter().flatten().map(|note| format!("{DIM}{note}{DIM:#}"));
    origin(step).into_iter().chain(notes).try_for_each(|line| writeln!(out, "{line}"))?;
    if !diff.files.is_empty() {
        writeln!(out)?;
    }
    if stat {
        return show_stat(out, &diff.files, workspace);
    }
    diff.files.iter().try_for_each(|file| show_file(out, file, &shown(&file.path, workspace)))
}

pub(super) fn show_file(out: &mut dyn Write, file: &FileDiff, path: &str) -> io::Result<()> {
    let path = path.trim_start_matches('/');
    let mut head = vec![format!("diff --git a/{path} b/{path}")];
    match file.modes {
        [None, Some(new)] => head.push(format!("new file mode {new:o}")),
        [Some(old), None] => head.push(format!("deleted file mode {old:o}")),
        [Some(old), Some(new)] if old != new => head.extend([format!("old mode {old:o}"), format!("new mode {new:o}")]),
        _ => {}
    }
    let side = |letter, absent| if file.how == absent { "/dev/null".into() } else { format!("{letter}/{path}") };
    let (old, new): (String, String) = (side('a', How::Added), side('b', How::Deleted));
    if !file.hunks.is_empty() {
        head.extend([format!("--- {old}"), format!("+++ {new}")]);
    }
    head.iter().try_for_each(|line| writeln!(out, "{BOLD}{line}{BOLD:#}"))?;
    if file.binary {
        writeln!(out, "Binary files {old} and {new} differ")?;
    } else if file.withheld {
        writeln!(out, "It may hold secrets; --secrets shows its lines")?;
    }
    for hunk in &file.hunks {
        writeln!(out, "{HUNK}{}{HUNK:#}", hunk.header)?;
        hunk.lines.iter().try_for_each(|line| show_line(out, line))?;
    }
    Ok(())
}

/// Tabs and the line's own ending stay, so that the output applies as a patch. Other control characters are escaped.
fn show_line(out: &mut dyn Write, line: &str) -> io::Result<()> {
    let colour = [('+', ADDED), ('-', REMOVED)].into_iter().find(|(sign, _)| line.starts_with(*sign));
    let colour = colour.map_or(Style::new(), |(_, colour)| colour);
    let (text, ending) = match line.strip_suffix('\n') {
        Some(text) => text.strip_suffix('\r').map_or((text, "\n"), |text| (text, "\r\n")),
        None => (line, "\n\\ No newline at end of file\n"),
    };
    write!(out, "{colour}{}{colour:#}{ending}", text.split('\t').map(escaped).collect::<Vec<_>>().join("\t"))
}

pub(super) fn show_stat(out: &mut dyn Write, files: &[FileDiff], workspace: Option<&Path>) -> io::Result<()> {
    let rows: Vec<_> = files.iter().map(|file| (shown(&file.path, workspace), file)).collect();
    let width = rows.iter().map(|(path, _)| path.chars().count()).max().unwrap_or_default();
    let most = files.iter().map(|file| file.added + file.removed).max().unwrap_or_default();
    let digits = most.to_string().len();
    for (path, FileDiff { binary, sizes: [old, new], added, removed, .. }) in rows {
        let bar = |sign: &str, count: usize| sign.repeat((count * LONGEST_BAR).div_ceil(most.max(LONGEST_BAR)));
        if *binary {
            writeln!(out, " {path:width$} | Bin {} -> {} bytes", old.unwrap_or(0), new.unwrap_or(0))?;
        } else {
            let (all, plus, minus) = (added + removed, bar("+", *added), bar("-", *removed));
            writeln!(out, " {path:width$} | {all:digits$} {ADDED}{plus}{ADDED:#}{REMOVED}{minus}{REMOVED:#}")?;
        }
    }
    let sum = |count: fn(&FileDiff) -> usize, noun| counted(files.iter().map(count).sum(), noun);
    let (added, removed) = (sum(|file| file.added, "insertion"), sum(|file| file.removed, "deletion"));
    writeln!(out, " {} changed, {added}(+), {removed}(-)", counted(files.len(), "file"))
}

/// On a terminal it writes through `$PAGER`, as git does. A reader who leaves early is no error.
pub(super) fn paged(environment: &Environment, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut text = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    write(&mut text)?;
    let text = text.into_inner();
    if io::stdout().is_terminal() {
        let mut pager = Command::new("sh");
        pager.args(["-c", environment.variables.get("PAGER").unwrap_or("less")]).stdin(Stdio::piped());
        let mut pager = pager.env("LESS", environment.variables.get("LESS").unwrap_or("FRX")).spawn()?;
        _ = pager.stdin.take().map(|mut input| input.write_all(&text));
        // That is the shell's code for a program that is not there.
        if pager.wait()?.code() != Some(127) {
            return Ok(());
        }
    }
    io::stdout().write_all(&text)
}
