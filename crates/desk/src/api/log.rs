//! Searching the whole log, a page at a time.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use askfirst_gate::Verdict;
use askfirst_state::log::approved_questions;
use axum::extract::{Query, State};
use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Attempt, Desk, Exact, Reply, Scope, on_disk};
use crate::Shared;
use crate::index::{LogIndex, Row};

const PAGE_ROWS: usize = 100;
const MAX_SESSIONS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Search {
    /// Each word must be in the call or in its reason, in either case.
    text: String,
    /// Must be in the call, or in the path of its file or directory.
    path: String,
    session: Option<Exact<String>>,
    show: Show,
    /// Only rows with a lower number.
    before: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Show {
    #[default]
    All,
    Allow,
    Ask,
    Deny,
    Stopped,
}

#[derive(Serialize)]
struct Found {
    rows: Vec<Value>,
    /// How many rows each choice would show, in the whole log.
    counts: HashMap<Show, usize>,
    /// How many of those that are shown come before this page.
    newer: usize,
    sessions: Vec<LoggedSession>,
    unreadable: usize,
}

#[derive(Serialize)]
struct ShownRow<'a> {
    number: usize,
    surface: &'a str,
    session: Option<&'a str>,
    workspace: Option<String>,
    /// For a question that a host asked, whether its call was then seen to run.
    ran: Option<bool>,
    #[serde(flatten)]
    row: &'a Row,
}

#[derive(Serialize)]
struct LoggedSession {
    key: Exact<String>,
    session: String,
    surface: String,
    workspace: Option<String>,
    last: Timestamp,
}

pub(super) async fn search(State(desk): Desk, Query(scope): Query<Scope>, Query(search): Query<Search>) -> Reply {
    on_disk(desk, scope, move |desk, _| find(desk, &search)).await
}

fn find(desk: &Shared, search: &Search) -> Attempt<Found> {
    let words = search.text.split_whitespace().map(literal).collect::<Result<Vec<_>, _>>()?;
    let typed = Some(search.path.trim()).filter(|typed| !typed.is_empty());
    let path = typed.map(|typed| (typed, desk.typed_path(typed.trim_start_matches("./"))));
    let fits = |row: &Row| {
        search.session.as_ref().is_none_or(|Exact(session)| row.origin.session.as_ref() == Some(session))
            && path.as_ref().is_none_or(|(typed, path)| {
                row.path.contains(path) || row.summary.contains(path) || row.summary.contains(typed)
            })
            && words.iter().all(|word| word.is_match(&row.summary) || word.is_match(&row.reason))
    };

    let log = desk.log()?;
    let (mut counts, mut newer, mut page) = (Show::ALL.map(|show| (show, 0)), 0, Vec::new());
    for (number, row) in log.rows().filter(|(_, row)| fits(row)) {
        counts.iter_mut().for_each(|(show, count)| *count += usize::from(show.takes(row)));
        match search.show.takes(row) {
            true if search.before.is_some_and(|before| number >= before) => newer += 1,
            true if page.len() < PAGE_ROWS => page.push((number, row)),
            _ => {}
        }
    }
    let (rows, sessions) = (shown(desk, page)?, sessions(desk, &log));
    Ok(Found { rows, counts: counts.into(), newer, sessions, unreadable: log.unreadable() })
}

fn literal(word: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build()
}

/// Each row is masked by its own workspace's secrets, since it may be older than they are.
fn shown(desk: &Shared, page: Vec<(usize, &Row)>) -> Attempt<Vec<Value>> {
    let (approved, mut secrets) = (approved_questions(desk.gate.environment())?, HashMap::new());
    let show = |(number, row): (usize, &Row)| {
        let (surface, session) = (&row.origin.surface, row.origin.session.as_deref());
        let folder = row.origin.workspace.as_deref().map(Path::new);
        let workspace = folder.map(|folder| desk.name_of(folder, None));
        let ran = row.question.as_deref().map(|id| approved.contains(id));
        let mut value = serde_json::to_value(ShownRow { number, surface, session, workspace, ran, row })?;
        secrets.entry(row.origin.workspace.clone()).or_insert_with(|| desk.secrets(folder)).mask_json(&mut value);
        Ok(value)
    };
    page.into_iter().map(show).collect()
}

fn sessions(desk: &Shared, log: &LogIndex) -> Vec<LoggedSession> {
    let mut seen = HashSet::new();
    let sessions = log.origins().into_iter().filter_map(|(origin, last)| {
        let session = origin.session.clone().filter(|session| seen.insert(session.clone()))?;
        let workspace = origin.workspace.as_ref().map(|folder| desk.name_of(folder.as_ref(), None));
        Some(LoggedSession { key: Exact(session.clone()), session, surface: origin.surface.clone(), workspace, last })
    });
    sessions.take(MAX_SESSIONS).collect()
}

impl Show {
    const ALL: [Show; 5] = [Show::All, Show::Allow, Show::Ask, Show::Deny, Show::Stopped];

    fn takes(self, row: &Row) -> bool {
        match self {
            Show::All => true,
            Show::Allow => row.verdict == Verdict::Allow,
            Show::Ask => row.verdict == Verdict::Ask,
            Show::Deny => row.verdict == Verdict::Deny,
            Show::Stopped => row.was_stopped(),
        }
    }
}
