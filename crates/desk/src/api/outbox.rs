//! The held calls of every workspace, and the switch that holds each question.

use askfirst_gate::outbox::{NotRun, Ticket};
use axum::Json;
use axum::extract::{Query, State};

use super::{Desk, Reply, Scope, on_disk};
use crate::runner::{self, Sealed};

pub(super) async fn list(State(desk): Desk, Query(scope): Query<Scope>) -> Reply {
    on_disk(desk, scope, |desk, _| {
        let shown = |ticket: Ticket| {
            let mut held = desk.gate.held(&ticket);
            // It would run outside any session, but the user knows it by the one that made it.
            held.view.session = ticket.request.call.session;
            held
        };
        Ok(Vec::from_iter(desk.gate.tickets().into_iter().map(shown)))
    })
    .await
}

pub(super) async fn run(State(desk): Desk, Query(scope): Query<Scope>, Json(call): Json<Sealed>) -> Reply {
    // It runs on if the page is closed meanwhile.
    let gate = desk.gate.clone();
    let outcome = tokio::spawn(async move { runner::run(&gate, &call).await }).await;
    on_disk(desk, scope, |_, _| Ok(outcome??)).await
}

pub(super) async fn approve(State(desk): Desk, Query(scope): Query<Scope>, Json(id): Json<String>) -> Reply {
    on_disk(desk, scope, move |desk, _| Ok(desk.gate.approve(desk.gate.ticket(&id).ok_or(NotRun::Gone)?)?)).await
}

pub(super) async fn discard(State(desk): Desk, Query(scope): Query<Scope>, Json(id): Json<String>) -> Reply {
    on_disk(desk, scope, move |desk, _| Ok(desk.gate.discard(&id)?)).await
}

pub(super) async fn set_away(State(desk): Desk, Query(scope): Query<Scope>, Json(is_away): Json<bool>) -> Reply {
    on_disk(desk, scope, move |desk, _| Ok(desk.gate.set_away(is_away)?)).await
}
