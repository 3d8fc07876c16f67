//! The log, and undoing a call from it.

use std::collections::VecDeque;
use std::io;

use askfirst_state::Environment;
use askfirst_state::log::{Entry, Reader};
use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};

use super::{Desk, Reply, on_disk};
use crate::locked;

const MAX_ENTRIES: usize = 200;

/// The latest entries, numbered so that each page can ask for those it lacks.
#[derive(Default)]
pub(crate) struct RecentLog {
    reader: Option<Reader>,
    entries: VecDeque<Numbered>,
}

#[derive(Clone, Serialize)]
struct Numbered {
    number: u64,
    summary: String,
    #[serde(flatten)]
    entry: Entry,
}

#[derive(Deserialize)]
pub(super) struct After {
    after: u64,
}

#[derive(Deserialize)]
pub(super) struct Checkpoint {
    id: String,
}

impl RecentLog {
    fn after(&mut self, environment: &Environment, after: u64) -> io::Result<Vec<Numbered>> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            unopened => unopened.insert(Reader::open(environment)?),
        };
        for entry in reader.read(MAX_ENTRIES, |_| true)? {
            let number = self.entries.back().map_or(1, |last| last.number + 1);
            self.entries.push_back(Numbered { number, summary: entry.call.to_string(), entry });
        }
        self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES));
        Ok(self.entries.iter().filter(|it| it.number > after).cloned().collect())
    }
}

pub(super) async fn log(State(desk): Desk, Query(After { after }): Query<After>) -> Reply {
    on_disk(desk, move |desk| locked(&desk.log).after(desk.gate.environment(), after)).await
}

pub(super) async fn preview(State(desk): Desk, Query(Checkpoint { id }): Query<Checkpoint>) -> Reply {
    on_disk(desk, move |desk| desk.gate.undo_store().preview(&id)).await
}

pub(super) async fn undo(State(desk): Desk, Json(Checkpoint { id }): Json<Checkpoint>) -> Reply {
    on_disk(desk, move |desk| desk.gate.undo_store().restore(&id, |_| {})).await
}
