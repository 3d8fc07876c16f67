//! What a request must show before it is served, and what every response demands of the browser.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::{Shared, locked};

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Another Host is a name that was pointed at loopback. Another Origin is another site, or another local port.
pub(crate) async fn same_origin(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let mut response = if is_own(&request, shared.port) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "The desk serves only its own page.").into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_own(request: &Request, port: u16) -> bool {
    let host = text(request, header::HOST).unwrap_or_default();
    let (name, named_port) = host.split_once(':').unwrap_or((host, "80"));
    let is_own_origin = match request.headers().get(header::ORIGIN) {
        Some(origin) => origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes()),
        None => matches!(*request.method(), Method::GET | Method::HEAD),
    };
    matches!(name, "127.0.0.1" | "localhost") && named_port.parse() == Ok(port) && is_own_origin
}

pub(crate) async fn signed_in(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let secret = text(&request, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    if secret.is_some_and(|secret| locked(&shared.keys).admits(secret)) {
        next.run(request).await
    } else {
        (StatusCode::UNAUTHORIZED, "This page is not signed in.").into_response()
    }
}

fn text(request: &Request, name: header::HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}
