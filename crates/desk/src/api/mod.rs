//! What the page can do. These routes serve the page of the same build only, and are no interface for others.

mod calls;
mod history;
mod settings;

use std::sync::Arc;
use std::time::Instant;

use askfirst_gate::escaped;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Serialize;
use serde_json::Value;

pub(crate) use self::history::RecentLog;
use crate::keys::Exchange;
use crate::{Shared, locked};

type Desk = State<Arc<Shared>>;

/// A failure is a sentence for the user.
type Reply<T = Value> = Result<Json<T>, (StatusCode, String)>;

/// The routes that take the secret.
pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/api/waiting", get(calls::waiting))
        .route("/api/answer", post(calls::answer))
        .route("/api/rules", get(settings::rules))
        .route("/api/rules/add", post(settings::add_rule))
        .route("/api/rules/remove", post(settings::remove_rule))
        .route("/api/connectors", get(settings::connectors).post(settings::rule_on_connector))
        .route("/api/mode", get(settings::mode).post(settings::set_mode))
        .route("/api/log", get(history::log))
        .route("/api/undo", get(history::preview).post(history::undo))
}

pub(crate) fn sign_in_route() -> Router<Arc<Shared>> {
    Router::new().route("/api/sign-in", post(sign_in))
}

async fn sign_in(State(desk): Desk, Json(link): Json<String>) -> Reply<String> {
    let refusal = match locked(&desk.keys).exchange(&link, Instant::now()).map_err(failed)? {
        Exchange::Secret(secret) => return Ok(Json(secret)),
        Exchange::UsedBefore => "This link was used before, so whoever used it has been signed out.",
        Exchange::Unknown => "This link is no longer good.",
    };
    Err((StatusCode::UNAUTHORIZED, refusal.into()))
}

/// Does `work` where the disk and its locks cannot hold up an answer, and gives its result with all text escaped.
async fn on_disk<T: Serialize, E: std::fmt::Display>(
    desk: Arc<Shared>,
    work: impl FnOnce(&Shared) -> Result<T, E> + Send + 'static,
) -> Reply {
    let shown = move || {
        let mut value = serde_json::to_value(work(&desk).map_err(failed)?).map_err(failed)?;
        escape_all(&mut value);
        Ok(Json(value))
    };
    tokio::task::spawn_blocking(shown).await.map_err(failed)?
}

fn escape_all(value: &mut Value) {
    match value {
        Value::String(text) => *text = escaped(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(escape_all),
        Value::Object(fields) => fields.values_mut().for_each(escape_all),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn failed(error: impl std::fmt::Display) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, escaped(&error.to_string()).into_owned())
}
