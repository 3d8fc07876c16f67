//! An HTTP client that takes the user's headers to one origin and no other.

use std::error::Error as _;
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap};
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url};
use tokio::time::timeout;

use crate::message::{Fault, MAX_BYTES, Message};
use crate::{McpError, http};

/// How long a server may take over what involves no work: a handshake, or taking a notification.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;
const EVENT_STREAM: &str = "text/event-stream";

pub(super) struct Web {
    client: Client,
    pub(super) url: Url,
}

impl Web {
    pub(super) fn new(url: &Url, headers: &HeaderMap) -> Result<Web, McpError> {
        let builder = http::client_for(url).default_headers(headers.clone()).redirect(Policy::custom(within_origin));
        Ok(Web { client: builder.build().map_err(|error| McpError::Connection(described(error)))?, url: url.clone() })
    }

    pub(super) fn post(&self, url: &Url, message: &Message) -> RequestBuilder {
        let request = self.client.post(url.clone()).header(ACCEPT, "application/json, text/event-stream");
        request.header(CONTENT_TYPE, "application/json").body(message.text().to_owned())
    }

    pub(super) fn get(&self) -> RequestBuilder {
        self.client.get(self.url.clone()).header(ACCEPT, EVENT_STREAM)
    }

    pub(super) fn delete(&self) -> RequestBuilder {
        self.client.delete(self.url.clone())
    }
}

/// Only 307 and 308 keep a request's method and body.
fn within_origin(attempt: Attempt<'_>) -> Action {
    let stays = attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin());
    let keeps_request = matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    if stays && keeps_request && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
}

pub(super) async fn send(request: RequestBuilder) -> Result<Response, String> {
    request.send().await.map_err(described)
}

pub(super) async fn promptly<T>(work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let late = |_| format!("the server did not answer within {} seconds", PATIENCE.as_secs());
    timeout(PATIENCE, work).await.map_err(late)?
}

pub(super) fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    response.status().is_success() && kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with(EVENT_STREAM))
}

pub(super) async fn body(mut response: Response) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(described)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BYTES {
            return Err(Fault::too_long().reason);
        }
    }
    Ok(body)
}

pub(super) fn complaint(status: StatusCode) -> String {
    let advice = match status.as_u16() {
        401 | 403 => "; give its credentials with --header or --header-env",
        300..=399 => "; only a 307 or 308 within the same origin is followed, so give the final URL",
        _ => "",
    };
    format!("the server answered {status}{advice}")
}

/// The URL is left out, since it may hold a key and this text reaches the model.
fn described(error: reqwest::Error) -> String {
    let error = error.without_url();
    let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    format!("the server cannot be reached: {}", cause.map_or_else(|| error.to_string(), ToString::to_string))
}
