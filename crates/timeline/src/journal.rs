//! The steps of one workspace: a line of JSON for each part of a step, oldest first.
//!
//! A step has several parts if other snapshots were taken while its call ran. Each holds whole deltas, so any step
//! can be dropped without harm to the others.

use std::io::{self, Write};
use std::path::Path;

use askfirst_state::files::private_options;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::delta::{Delta, Name};
use crate::disk;

pub(crate) const JOURNAL: &str = "steps.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(flatten)]
    pub(crate) about: About,
    pub(crate) time: Timestamp,
    pub(crate) status: Option<u8>,
    pub(crate) doubt: Option<Doubt>,
    /// Set once an undo or redo has run to its end.
    pub(crate) reverts: Option<Reverts>,
    pub(crate) deltas: Vec<Delta>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lost: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) refused: Vec<String>,
    /// It stands for all that changes after it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_mark: bool,
}

/// Whose step it is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct About {
    pub(crate) id: String,
    pub(crate) author: Author,
    pub(crate) label: String,
    pub(crate) surface: Option<String>,
    pub(crate) session: Option<String>,
    pub(crate) turn: Option<Turn>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reverts {
    pub(crate) steps: Vec<String>,
    /// Only at or below these, if there are any.
    pub(crate) paths: Vec<Name>,
}

/// Who made a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Author {
    /// An agent's call.
    Call,
    /// The user, or a program in the background, while no call ran.
    Between,
    /// `askfirst undo`.
    Undo,
    /// `askfirst redo`.
    Redo,
}

/// Why a step may hold changes that its call did not make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Doubt {
    /// Its call ran long enough for the user to edit files meanwhile.
    Lasted,
    /// It began while a host's question was open.
    Waited,
    /// The end of the call was not reported, so it lasted until the next snapshot.
    EndUnseen,
    /// Another call ran at the same time.
    Overlapped,
}

/// What an agent did in answer to one prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Turn {
    /// `askfirst undo ID` takes it, for all of the turn's steps.
    pub id: String,
    /// The start of the prompt, with secrets redacted. Escape it before showing it.
    pub prompt: String,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Doubt::Lasted => "The call ran for a while, and any edit that you made meanwhile is among these changes.",
            Doubt::Waited => "It may include edits that were made while the question was open.",
            Doubt::EndUnseen => "The call's end was not reported, so it may include edits that were made soon after.",
            Doubt::Overlapped => "Another call ran at the same time, and may have made some of these changes.",
        })
    }
}

impl About {
    /// A step that no call makes.
    pub(crate) fn new(author: Author, label: &str) -> About {
        About { id: new_id(), author, label: label.into(), surface: None, session: None, turn: None }
    }
}

impl Record {
    pub(crate) fn new(about: About, deltas: Vec<Delta>) -> Record {
        let (status, doubt, reverts, lost, refused) = Default::default();
        Record { about, time: Timestamp::now(), status, doubt, reverts, deltas, lost, refused, is_mark: false }
    }
}

pub(crate) fn new_id() -> String {
    let random = getrandom::u64().unwrap_or_else(|_| Timestamp::now().as_nanosecond() as u64);
    format!("{:010x}", random & 0xff_ffff_ffff)
}

/// Gives how many bytes it wrote.
pub(crate) fn append(timeline: &Path, records: &[Record]) -> io::Result<u64> {
    if records.is_empty() {
        return Ok(0);
    }
    let lines = lines(records.iter())?;
    private_options().append(true).create(true).open(timeline.join(JOURNAL))?.write_all(&lines)?;
    Ok(lines.len() as u64)
}

/// A newline comes first, and so ends whatever a crash left half written.
pub(crate) fn lines<'a>(records: impl Iterator<Item = &'a Record>) -> io::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for record in records {
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, record)?;
    }
    Ok(lines)
}

/// The records in which `text` stands, as JSON spells it.
pub(crate) fn read(timeline: &Path, text: &str) -> io::Result<Vec<Record>> {
    let lines = match disk::open(&timeline.join(JOURNAL)) {
        Err(error) if askfirst_state::files::is_absence(&error) => return Ok(Vec::new()),
        opened => {
            let mut bytes = Vec::new();
            io::Read::read_to_end(&mut opened?, &mut bytes)?;
            bytes
        }
    };
    let lines = String::from_utf8_lossy(&lines);
    Ok(lines.lines().filter(|line| line.contains(text)).filter_map(|line| serde_json::from_str(line).ok()).collect())
}
