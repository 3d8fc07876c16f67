//! How a page comes by the secret, also after a reload and in another tab.
//!
//! A browser writes its storage and its cookies to files that a command can read, and sends cookies to every port.
//! HTTP credentials it holds only in memory, for one origin, until it quits. So the page has it keep the secret as a
//! password for the routes here, which do nothing but give it back to a page of the desk's own origin.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Desk, Reply, failed};
use crate::keys::Exchange;
use crate::{Shared, locked};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/key/exchange", post(exchange)).route("/key/keep", post(keep))
}

/// Gives the secret for a link, or with an empty one the secret that the browser has kept.
async fn exchange(State(desk): Desk, headers: HeaderMap, Json(link): Json<String>) -> Reply<String> {
    let outcome = locked(&desk.keys).exchange(&link, password(&headers).as_deref(), Instant::now());
    let refusal = match outcome.map_err(failed)? {
        Exchange::Secret(secret) => return Ok(Json(secret)),
        Exchange::UsedBefore => "This link was used before, so whoever used it has been signed out.",
        Exchange::Unknown if link.is_empty() => "This browser is not signed in.",
        Exchange::Unknown => "This link is no longer good.",
    };
    // A 401 could make the browser forget the password, or ask the user for one.
    Err((StatusCode::FORBIDDEN, refusal.into()))
}

/// A browser keeps a password only once it has been challenged for it.
async fn keep(State(desk): Desk, headers: HeaderMap) -> Response {
    if password(&headers).is_some_and(|secret| locked(&desk.keys).admits(&secret)) {
        StatusCode::NO_CONTENT.into_response()
    } else {
        (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, r#"Basic realm="askfirst desk""#)]).into_response()
    }
}

fn password(headers: &HeaderMap) -> Option<String> {
    let pair = STANDARD.decode(headers.get(header::AUTHORIZATION)?.as_bytes().strip_prefix(b"Basic ")?).ok()?;
    Some(str::from_utf8(&pair).ok()?.split_once(':')?.1.to_owned())
}
