//! `askfirst log`: shows what was decided.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use askfirst_gate::{Level, Step, Verdict, escaped};
use askfirst_state::log::{Entry, Reader};
use askfirst_state::workspace_of;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::terminal::{BOLD, DIM, YELLOW, colour, print_json};

const POLL: Duration = Duration::from_millis(200);
const TABLE_ROWS: usize = 50;
const CALL_WIDTH: usize = 100;
/// Enough of a session's id to tell it from others, and to give to `--session`.
const SESSION_WIDTH: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Show the last N [default: 50, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Keep printing decisions as they are made
    #[arg(long, short)]
    follow: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
struct Filter {
    /// allow, ask or deny
    #[arg(long, value_parser = by_name::<Verdict>)]
    verdict: Option<Verdict>,
    /// read, write or destructive
    #[arg(long, value_parser = by_name::<Level>)]
    level: Option<Level>,
    /// The check that decided, such as deny-rule or escalated
    #[arg(long, value_parser = by_name::<Step>)]
    step: Option<Step>,
    /// A session's id, or its start
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The agent or command that made the call, such as claude or exec
    #[arg(long, value_name = "NAME")]
    surface: Option<String>,
    /// The tool, such as shell or write
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// A time ago (30m, 2h, 7d), or a date and time (2027-01-31, 2027-01-31T09:00)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Text that the call holds
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// This workspace only
    #[arg(long)]
    workspace: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = crate::environment()?;
    let here = workspace_of(&std::env::current_dir()?, &environment.home).map(|it| it.to_string_lossy().into_owned());
    let wanted = |entry: &Entry| args.filter.keeps(entry) && (!args.filter.workspace || entry.workspace == here);
    let (mut reader, out) = (Reader::open(&environment)?, &mut anstream::stdout().lock());
    let mut entries = reader.read(args.limit.unwrap_or(if args.json { usize::MAX } else { TABLE_ROWS }), wanted)?;
    if reader.unreadable() > 0 {
        let count = reader.unreadable();
        writeln!(anstream::stderr(), "{YELLOW}warning:{YELLOW:#} lines passed over as damaged or newer: {count}")?;
    }
    if !args.json && entries.is_empty() && !args.follow {
        writeln!(
            out,
            "No decision in the log matches. Hooks, the proxy, `exec` and the agent write to it; `check` does not."
        )?;
    } else if !args.json {
        writeln!(out, "{BOLD}TIME             SURFACE   SESSION   VERDICT  LEVEL        STEP        CALL{BOLD:#}")?;
    }
    loop {
        for entry in &entries {
            if args.json { print_json(entry)? } else { show(out, entry)? }
        }
        if !args.follow {
            return Ok(ExitCode::SUCCESS);
        }
        std::thread::sleep(POLL);
        entries = reader.read(usize::MAX, wanted)?;
    }
}

impl Filter {
    fn keeps(&self, entry: &Entry) -> bool {
        self.verdict.is_none_or(|verdict| verdict == entry.verdict)
            && self.level.is_none_or(|level| level == entry.level)
            && self.step.is_none_or(|step| step == entry.step)
            && self.session.as_ref().is_none_or(|start| entry.session.as_ref().is_some_and(|id| id.starts_with(start)))
            && self.surface.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&entry.surface))
            && self.tool.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&entry.call.tool))
            && self.since.is_none_or(|since| entry.time >= since)
            && self.grep.as_ref().is_none_or(|text| entry.call.to_string().contains(text))
    }
}

fn show(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    let Entry { verdict, level, step, .. } = entry;
    let (style, time) = (colour(*verdict), entry.time.to_zoned_datetime(TimeZone::system()).strftime("%b %d %H:%M:%S"));
    let (surface, session) = (escaped(&entry.surface), escaped(entry.session.as_deref().unwrap_or("-")));
    write!(out, "{DIM}{time}{DIM:#}  {surface:<8}  {session:<SESSION_WIDTH$.SESSION_WIDTH$}  ")?;
    let call = escaped(&entry.call.to_string()).into_owned();
    let cut = if call.chars().count() > CALL_WIDTH { "…" } else { "" };
    write!(out, "{style}{verdict:<7}{style:#}  {level:<11}  {step:<10}  {call:.CALL_WIDTH$}{cut}")?;
    let notes = [("rule", &entry.rule), ("answer", &entry.answer), ("by", &entry.by), ("undo", &entry.checkpoint)];
    for (name, note) in notes.into_iter().filter_map(|(name, note)| Some((name, note.as_ref()?))) {
        write!(out, "  {DIM}{name}: {}{DIM:#}", escaped(note))?;
    }
    let hosts = entry.hosts.iter().flat_map(|hosts| [("reached", &hosts.reached), ("refused", &hosts.refused)]);
    for (name, hosts) in hosts.filter(|(_, hosts)| !hosts.is_empty()) {
        write!(out, "  {DIM}{name}: {}{DIM:#}", escaped(&hosts.join(", ")))?;
    }
    writeln!(out)
}

fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(name.to_ascii_lowercase().into_deserializer())
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    let local = |_| text.parse::<jiff::civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let moment = text.parse().or_else(|_| ago().or_else(local).map(|it| it.timestamp()));
    moment.map_err(|_| "write a time ago such as 30m, 2h or 7d, or a date such as 2027-01-31")
}
