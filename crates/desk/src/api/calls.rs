//! Watching and answering the calls that wait.

use std::time::Duration;

use askfirst_gate::Answer;
use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::{Desk, Reply};
use crate::board::{Rejected, Snapshot};

/// A page asks again at once, so this only keeps a browser from giving up on the request.
const LONG_POLL: Duration = Duration::from_secs(25);

#[derive(Deserialize)]
pub(super) struct Seen {
    seen: Option<u64>,
    /// The page has lost touch, and must learn at once that the desk is there.
    #[serde(default)]
    at_once: bool,
}

#[derive(Deserialize)]
pub(super) struct Answered {
    id: u64,
    drawn: u64,
    answer: Answer,
}

pub(super) async fn waiting(State(desk): Desk, Query(Seen { seen, at_once }): Query<Seen>) -> Json<Snapshot> {
    Json(desk.board.after(seen, if at_once { Duration::ZERO } else { LONG_POLL }).await)
}

pub(super) async fn answer(State(desk): Desk, Json(Answered { id, drawn, answer }): Json<Answered>) -> Reply<()> {
    desk.board.answer(id, drawn, answer, &desk.gate).await.map(Json).map_err(|rejected| match rejected {
        Rejected::Gone => (StatusCode::GONE, "Too late: that call no longer waits, so this answer did nothing.".into()),
        Rejected::Stale => (StatusCode::CONFLICT, "Files changed just now. Look again, and then answer.".into()),
        Rejected::NotOffered => super::failed("That answer is not on offer for this call."),
    })
}
