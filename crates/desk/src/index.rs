//! The whole log in memory, in the form that is searched and shown, so that a search parses nothing.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::io;
use std::path::Path;
use std::sync::Arc;

use askfirst_gate::{Level, Verdict};
use askfirst_state::Environment;
use askfirst_state::log::{ContactedHosts, Entry, Reader};
use jiff::Timestamp;
use serde::Serialize;

/// More than the log's files can hold. It bounds a desk that runs through many rotations.
const MAX_ROWS: usize = 600_000;

#[derive(Default)]
pub(crate) struct LogIndex {
    reader: Option<Reader>,
    /// Oldest first.
    rows: VecDeque<Row>,
    /// How many rows have been let go, so that a row keeps its number.
    dropped: usize,
    /// Each with the time of its last call.
    origins: HashMap<Arc<Origin>, Timestamp>,
    connector_tools: BTreeSet<String>,
}

/// Who made a call, and where. Many rows share one.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Origin {
    pub(crate) surface: String,
    pub(crate) session: Option<String>,
    pub(crate) workspace: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Row {
    time: Timestamp,
    #[serde(skip)]
    pub(crate) origin: Arc<Origin>,
    pub(crate) summary: Box<str>,
    /// The file that a tool names, or else the directory in which the call ran.
    #[serde(skip)]
    pub(crate) path: Box<str>,
    level: Level,
    pub(crate) verdict: Verdict,
    pub(crate) reason: Box<str>,
    pub(crate) answer: Option<Box<str>>,
    by: Option<Box<str>>,
    /// Set for a question that a host asked.
    #[serde(skip)]
    pub(crate) question: Option<Box<str>>,
    /// Set if this is no decision, but the report of the hosts that a command tried.
    hosts: Option<Box<ContactedHosts>>,
}

impl LogIndex {
    pub(crate) fn catch_up(&mut self, environment: &Environment) -> io::Result<()> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            unopened => unopened.insert(Reader::open(environment)?),
        };
        let row = |entry: Entry| {
            let Entry { time, session, surface, workspace, call, level, verdict, .. } = entry;
            let origin = Arc::new(Origin { surface, session, workspace });
            let known = self.origins.entry(origin);
            let origin = Arc::clone(known.key());
            known.and_modify(|last| *last = time.max(*last)).or_insert(time);
            if call.tool.starts_with("mcp__") {
                self.connector_tools.insert(call.tool.clone());
            }
            let named = call.args.get("path").and_then(|path| path.as_str()).unwrap_or_default();
            let path = Path::new(&call.cwd).join(named).to_string_lossy().into();
            let (summary, reason, hosts) = (call.to_string().into(), entry.reason.into(), entry.hosts.map(Box::new));
            let [answer, by, question] = [entry.answer, entry.by, entry.question].map(|text| text.map(Into::into));
            Some(Row { time, origin, summary, path, level, verdict, reason, answer, by, question, hosts })
        };
        self.rows.extend(reader.read_as(MAX_ROWS, row)?);
        self.dropped += self.rows.drain(..self.rows.len().saturating_sub(MAX_ROWS)).len();
        Ok(())
    }

    /// With their numbers, the newest first.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, &Row)> {
        self.rows.iter().enumerate().rev().map(|(place, row)| (self.dropped + place, row))
    }

    /// The last active first.
    pub(crate) fn origins(&self) -> Vec<(&Origin, Timestamp)> {
        let mut origins: Vec<_> = self.origins.iter().map(|(origin, last)| (&**origin, *last)).collect();
        origins.sort_by_key(|(_, last)| std::cmp::Reverse(*last));
        origins
    }

    /// The server and the name of each MCP tool that was called.
    pub(crate) fn connector_tools(&self) -> impl Iterator<Item = (&str, &str)> {
        self.connector_tools.iter().filter_map(|name| name.strip_prefix("mcp__")?.split_once("__"))
    }

    pub(crate) fn unreadable(&self) -> usize {
        self.reader.as_ref().map_or(0, Reader::unreadable)
    }
}

impl Row {
    /// Refused outright, or asked about and not approved.
    pub(crate) fn was_stopped(&self) -> bool {
        let is_unapproved = matches!(self.answer.as_deref(), Some("no" | "silence" | "nobody"));
        is_unapproved || (self.verdict == Verdict::Deny && self.hosts.is_none())
    }
}
