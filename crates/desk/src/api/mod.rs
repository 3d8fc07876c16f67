//! What the page can do. These routes serve the page of the same build only, and are no interface for others.

mod calls;
mod connectors;
mod exact;
mod log;
mod outbox;
mod review;
mod rules;
pub(crate) mod sign_in;
mod status;
mod undo;
mod workspaces;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askfirst_gate::ask::view::from_home;
use askfirst_gate::{Secrets, escaped};
use askfirst_state::escaped_lines;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::exact::Exact;
use crate::Shared;

type Desk = State<Arc<Shared>>;

/// A failure is a sentence for the user.
type Reply<T = Value> = Result<Json<T>, (StatusCode, String)>;

type Attempt<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The workspace that the user has chosen. It is in the query of every request.
#[derive(Deserialize)]
struct Scope {
    workspace: Option<Exact<PathBuf>>,
}

/// The routes that take the secret.
pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/api/waiting", get(calls::waiting))
        .route("/api/answer", post(calls::answer))
        .route("/api/status", get(status::status))
        .route("/api/mode", post(status::set_mode))
        .route("/api/keep-port", post(status::keep_port))
        .route("/api/workspaces", get(workspaces::list))
        .route("/api/review", get(review::turns))
        .route("/api/diff", get(review::diff))
        .route("/api/undo", get(undo::preview).post(undo::undo))
        .route("/api/outbox", get(outbox::list))
        .route("/api/outbox/run", post(outbox::run))
        .route("/api/outbox/approve", post(outbox::approve))
        .route("/api/outbox/discard", post(outbox::discard))
        .route("/api/away", post(outbox::set_away))
        .route("/api/log", get(log::search))
        .route("/api/rules", get(rules::list))
        .route("/api/rules/add", post(rules::add))
        .route("/api/rules/remove", post(rules::remove))
        .route("/api/connectors", get(connectors::list).post(connectors::rule))
}

/// Does `work` for the chosen workspace, where the disk and its locks cannot hold up an answer. All text in its result
/// or its error is masked and escaped here, so that no route can forget to.
async fn on_disk<T: Serialize>(
    desk: Arc<Shared>,
    scope: Scope,
    work: impl FnOnce(&Shared, Option<&Path>) -> Attempt<T> + Send + 'static,
) -> Reply {
    let shown = move || {
        let workspace = scope.workspace.as_ref().map(|Exact(folder)| folder.as_path());
        let outcome = work(&desk, workspace).and_then(|result| Ok(serde_json::to_value(result)?));
        let secrets = desk.secrets(workspace);
        let mut value = outcome.map_err(|error| failed(secrets.mask(&error.to_string())))?;
        secrets.mask_json(&mut value);
        escape_all(&mut value);
        Ok(Json(value))
    };
    tokio::task::spawn_blocking(shown).await.map_err(failed)?
}

fn escape_all(value: &mut Value) {
    match value {
        Value::String(text) => *text = escaped_lines(text),
        Value::Array(items) => items.iter_mut().for_each(escape_all),
        Value::Object(fields) => fields.values_mut().for_each(escape_all),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn failed(error: impl std::fmt::Display) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, escaped_lines(&error.to_string()))
}

impl Shared {
    fn secrets(&self, workspace: Option<&Path>) -> Secrets {
        let environment = self.gate.environment();
        Secrets::in_sight(&environment.variables, workspace, workspace.unwrap_or(&environment.home))
    }

    /// `path` on one line, from `workspace` if it lies below that, and else from home.
    fn name_of(&self, path: &Path, workspace: Option<&Path>) -> String {
        let below = workspace.and_then(|top| path.strip_prefix(top).ok()).filter(|it| !it.as_os_str().is_empty());
        escaped(&from_home(below.unwrap_or(path), &self.gate.environment().home)).into_owned()
    }

    /// A path as the user typed it, with `~` spelled out.
    fn typed_path(&self, typed: &str) -> String {
        let below = typed.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        below.map_or_else(|| typed.to_owned(), |rest| format!("{}{rest}", self.gate.environment().home.display()))
    }
}
