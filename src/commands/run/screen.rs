//! A run on the terminal. The model's words go to standard output, and all else to standard error.

use std::io::{self, Write};

use askfirst_agent::{CallOutcome, Ending, How, RunEvent, Summary};
use askfirst_gate::escaped;
use serde_json::Value as Json;

use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW};

const MAX_LISTED: usize = 20;
const MAX_GIST: usize = 160;

#[derive(Default)]
pub(super) struct Screen {
    is_mid_line: bool,
}

impl Screen {
    pub(super) fn show(&mut self, event: &RunEvent) -> io::Result<()> {
        if !matches!(event, RunEvent::Text { .. }) && std::mem::take(&mut self.is_mid_line) {
            writeln!(io::stdout())?;
        }
        let mut out = anstream::stderr();
        match event {
            RunEvent::Text { text } => self.say(text),
            RunEvent::Start { model, mode, .. } => {
                writeln!(out, "{DIM}{} in {} mode{DIM:#}", escaped(model), mode.name())
            }
            RunEvent::Retry { reason, seconds } => {
                writeln!(out, "{YELLOW}askfirst:{YELLOW:#} {}; trying again in {seconds:.1} s", escaped(reason))
            }
            RunEvent::Notice { text } => writeln!(out, "{YELLOW}askfirst:{YELLOW:#} {}", escaped(text)),
            RunEvent::Call { tool, args, level, .. } => {
                let level = level.map(|level| format!("  {DIM}{level}{DIM:#}")).unwrap_or_default();
                writeln!(out, "{BOLD}● {}{BOLD:#}{level}  {}", escaped(tool), subject(args))
            }
            RunEvent::Result { outcome, text, .. } => match outcome {
                CallOutcome::Ok => writeln!(out, "  {GREEN}ok{GREEN:#}  {DIM}{}{DIM:#}", gist(text)),
                CallOutcome::Failed => writeln!(out, "  {YELLOW}failed{YELLOW:#}  {}", gist(text)),
                CallOutcome::Invalid => writeln!(out, "  {YELLOW}invalid{YELLOW:#}  {}", gist(text)),
                CallOutcome::Refused => writeln!(out, "  {RED}refused{RED:#}  {}", escaped(text)),
            },
            RunEvent::End(summary) => summarise(&mut out, summary),
        }
    }

    /// Keeps line breaks and tabs, and nothing else that a terminal would act on.
    fn say(&mut self, text: &str) -> io::Result<()> {
        let line = |line: &str| line.split('\t').map(escaped).collect::<Vec<_>>().join("\t");
        let shown = text.replace("\r\n", "\n").split('\n').map(line).collect::<Vec<_>>().join("\n");
        if !shown.is_empty() {
            self.is_mid_line = !shown.ends_with('\n');
        }
        write!(io::stdout(), "{shown}")?;
        io::stdout().flush()
    }
}

fn summarise(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    writeln!(out)?;
    match summary.ending {
        Ending::Finished => {}
        Ending::Error => writeln!(out, "{RED}error:{RED:#} {}", escaped(summary.error.as_deref().unwrap_or_default()))?,
        Ending::MaxTurns => writeln!(out, "{YELLOW}Stopped{YELLOW:#}  at --max-turns")?,
        Ending::MaxTime => writeln!(out, "{YELLOW}Stopped{YELLOW:#}  at --max-time")?,
        Ending::Interrupted => writeln!(out, "{YELLOW}Stopped{YELLOW:#}  by an interrupt")?,
    }
    let changed = summary.changed.iter().flatten().map(|file| {
        let mark = match file.how {
            How::Added => 'A',
            How::Modified => 'M',
            How::Deleted => 'D',
        };
        format!("{mark} {}", escaped(&file.path))
    });
    let instead = match summary.changed.as_deref() {
        None => Some("not known"),
        Some([]) => Some("nothing in the workspace"),
        Some(_) => None,
    };
    rows(out, "Changed", changed.chain(instead.map(str::to_owned)))?;
    let refused = summary.refused.iter().map(|call| {
        let approve = call.approve.as_ref().map(|id| format!("  (askfirst approve {id})")).unwrap_or_default();
        format!("{} {}{approve}", escaped(&call.tool), subject(&call.args))
    });
    rows(out, "Refused", refused)?;
    let (tokens, turns) = (summary.tokens, summary.turns);
    let replies = if turns == 1 { "reply" } else { "replies" };
    rows(out, "Tokens", [format!("{} in, {} out, over {turns} {replies}", tokens.input, tokens.output)])?;
    let undo = |id: &String| format!("askfirst undo --turn    {DIM}(later: askfirst undo {id}){DIM:#}");
    rows(out, "Undo", summary.checkpoint.iter().map(undo))?;
    let can_go_on = summary.ending != Ending::Finished && turns > 0;
    rows(out, "Go on", can_go_on.then(|| "askfirst --continue".to_owned()))
}

fn rows(out: &mut impl Write, heading: &str, rows: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut rows = rows.into_iter();
    for (index, row) in rows.by_ref().take(MAX_LISTED).enumerate() {
        writeln!(out, "{BOLD}{:9}{BOLD:#}{row}", if index == 0 { heading } else { "" })?;
    }
    match rows.count() {
        0 => Ok(()),
        more => writeln!(out, "{:9}and {more} more", ""),
    }
}

/// What a call is about. A prompt shows it whole.
fn subject(args: &Json) -> String {
    let named: Vec<_> =
        ["command", "url", "pattern", "path"].iter().filter_map(|name| args.get(name)?.as_str()).collect();
    gist(&if named.is_empty() { args.to_string() } else { named.join("  ") })
}

fn gist(text: &str) -> String {
    let first = text.trim_start().lines().next().unwrap_or_default();
    let shown: String = first.chars().take(MAX_GIST).collect();
    let cut = if shown.len() < first.len() { "…" } else { "" };
    match text.trim().lines().count() {
        0 | 1 => format!("{}{cut}", escaped(&shown)),
        lines => format!("{}{cut}  [{lines} lines]", escaped(&shown)),
    }
}
