//! `askfirst review`: what agents did here since the user last looked, and the calls that wait.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use askfirst_gate::ask::Terminal;
use askfirst_gate::outbox::{Commit, Held, NotRun, Outgoing};
use askfirst_gate::undo::Checkpoint;
use askfirst_gate::{Gate, Review, escaped, execute};
use askfirst_state::workspace_of;

use super::diff::{paged, show_file, show_stat};
use super::{counted, shown};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, print_json, warn};

/// Of one push. The rest are counted.
const SHOWN_COMMITS: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only how much each file changed
    #[arg(long)]
    stat: bool,
    /// Take up the held calls of every workspace
    #[arg(long)]
    all: bool,
    /// Print JSON. It runs nothing, and does not count as a review
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gate = crate::gate()?.build()?;
    let workspace = workspace_of(&std::env::current_dir()?, &gate.environment().home);
    let (workspace, out) = (workspace.as_deref(), &mut anstream::stdout());
    let mut review = gate.review(workspace)?;
    if args.all {
        review.held = gate.tickets().iter().map(|ticket| gate.held(ticket)).collect();
    }
    if args.json {
        print_json(&review)?;
        return Ok(ExitCode::SUCCESS);
    }
    let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_attended {
        gate.require_user()?;
    }
    paged(gate.environment(), |out| show(out, &review, workspace, args.stat))?;
    warn(review.gap.as_slice())?;
    let mut outcome = ExitCode::SUCCESS;
    if is_attended {
        if review.gap.is_none() {
            gate.mark_reviewed(workspace, review.until)?;
        }
        outcome = take_up(&gate, review.held.iter().map(|held| held.id.as_str()))?;
    } else {
        review.held.iter().try_for_each(|held| write!(out, "{}", held.view.text(&remarks(held))))?;
    }
    let here = gate.tickets_in(workspace).len();
    if here > 0 {
        writeln!(out, "\nStill held: {}. Run `askfirst review` at a terminal to take them up.", counted(here, "call"))?;
    }
    if let elsewhere @ 1.. = gate.tickets().len().saturating_sub(here) {
        writeln!(out, "Held in other workspaces: {}. `askfirst review --all` shows them.", counted(elsewhere, "call"))?;
    }
    if gate.is_away() {
        writeln!(out, "Questions are still being held; `askfirst away --off` ends that.")?;
    }
    Ok(outcome)
}

fn show(out: &mut dyn Write, review: &Review, workspace: Option<&Path>, stat: bool) -> io::Result<()> {
    let since = jiff::tz::TimeZone::system().to_datetime(review.since).strftime("%F %R").to_string();
    let counts = [(review.steps.len(), "step"), (review.commits.len(), "commit"), (review.held.len(), "held call")];
    writeln!(out, "{BOLD}Since {since}{BOLD:#}: {}", counts.map(|(count, noun)| counted(count, noun)).join(", "))?;
    let mut section = |title: &str, lines: Vec<String>| match lines.is_empty() {
        true => Ok(()),
        false => writeln!(out, "\n{BOLD}{title}{BOLD:#}\n  {}", lines.join("\n  ")),
    };
    section("Commits", review.commits.iter().map(commit).collect())?;
    let of_step =
        |step: &Checkpoint, what: &str| format!("{}  {}: {}", escaped(&step.id), escaped(&step.label), escaped(what));
    let standing = review.steps.iter().filter(|step| !step.undone);
    section("Lost work", standing.filter_map(|step| Some(of_step(step, step.lost.as_ref()?))).collect())?;
    let refused = review.steps.iter().filter(|step| !step.refused.is_empty());
    let connections = review.hosts.refused.iter().map(|host| format!("connect to {}", escaped(host)));
    let refused = refused.map(|step| of_step(step, &step.refused.join("; "))).chain(connections);
    section("Refused by the sandbox", refused.collect())?;
    section("Hosts reached", review.hosts.reached.iter().map(|host| escaped(host).into_owned()).collect())?;
    if !review.files.is_empty() {
        writeln!(out, "\n{BOLD}Files{BOLD:#}")?;
        show_stat(out, &review.files, workspace)?;
    }
    review.files.iter().filter(|_| !stat).try_for_each(|file| {
        writeln!(out)?;
        show_file(out, file, &shown(&file.path, workspace))
    })
}

/// Each call is looked at anew when its turn comes, since the one before may have changed what it does.
fn take_up<'a>(gate: &Gate, ids: impl Iterator<Item = &'a str>) -> anyhow::Result<ExitCode> {
    let (terminal, mut out, mut outcome) = (Terminal::of(gate), anstream::stdout(), ExitCode::SUCCESS);
    for id in ids {
        while let Some(ticket) = gate.ticket(id) {
            let held = gate.held(&ticket);
            let question = match held {
                Held { obstacle: Some(_), .. } => "Skip or discard?  [S/d]",
                Held { is_command: true, .. } => "Run, skip or discard?  [r/S/d]",
                _ => "Approve it for the agent to make again, skip or discard?  [a/S/d]",
            };
            let Some(answer) = terminal.inquire(&held.view, &remarks(&held), question) else { return Ok(outcome) };
            match answer.as_str() {
                "r" | "run" if held.is_command => match gate.run_held(id, &held.seal, |it| execute::attached(it, drop))
                {
                    Err(changed @ NotRun::Changed) => {
                        writeln!(out, "  {YELLOW}{changed}{YELLOW:#}")?;
                        continue;
                    }
                    Ok(finished) if finished.code == 0 => {
                        finished.notes.iter().try_for_each(|note| writeln!(out, "  {}", escaped(note)))?;
                        writeln!(out, "  {GREEN}Done.{GREEN:#}")?;
                    }
                    failed => {
                        let ended = |it: execute::Finished| format!("exit code {}. {}", it.code, it.notes.join(" "));
                        let why = failed.map_or_else(|why| why.to_string(), ended);
                        writeln!(out, "  {RED}Failed:{RED:#} {}", escaped(&why))?;
                        outcome = ExitCode::FAILURE;
                    }
                },
                "a" | "approve" if !held.is_command => {
                    gate.approve(ticket)?;
                    writeln!(out, "  {}", crate::commands::approve::approved_once())?;
                }
                "d" | "discard" => gate.discard(id)?,
                "" | "s" | "skip" => {}
                _ => continue,
            }
            break;
        }
    }
    Ok(outcome)
}

fn remarks(held: &Held) -> Vec<String> {
    let warnings = held.warnings.iter().map(|warning| format!("{YELLOW}{warning}{YELLOW:#}"));
    let obstacle = held.obstacle.iter().map(|why| format!("{RED}It cannot run:{RED:#} {why}"));
    let sent = held.files.iter().flat_map(|file| {
        [format!("It sends {}:", file.name)].into_iter().chain(file.lines.iter().map(|line| format!("  │ {line}")))
    });
    let lines = held.pushes.iter().flat_map(outgoing).chain(sent).chain(warnings).chain(obstacle);
    let is_plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
    lines.map(|line| if is_plain { anstream::adapter::strip_str(&line).to_string() } else { line }).collect()
}

fn outgoing(Outgoing { remote, address, commits, count, of_every_branch, .. }: &Outgoing) -> Vec<String> {
    let place = escaped(&if remote == address { remote.clone() } else { format!("{remote} ({address})") }).into_owned();
    let heading = match (count, of_every_branch) {
        (0, _) => format!("No new commit would go to {place}"),
        (_, true) => format!("Up to {} would go to {place}, counting every branch and tag:", counted(*count, "commit")),
        (_, false) => format!("{} would go to {place}:", counted(*count, "commit")),
    };
    let listed = commits.iter().take(SHOWN_COMMITS).map(|it| format!("  {}", commit(it)));
    let rest = count.checked_sub(SHOWN_COMMITS).filter(|rest| *rest > 0).map(|rest| format!("  and {rest} more"));
    [heading].into_iter().chain(listed).chain(rest).collect()
}

fn commit(Commit { id, author, subject, .. }: &Commit) -> String {
    format!("{:.8}  {}  {DIM}{}{DIM:#}", escaped(id), escaped(subject), escaped(author))
}
