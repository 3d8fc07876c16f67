//! What went wrong with a request to a model, and whether trying again can help.

use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::StopReason;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value as Json;

use crate::text::{clipped, with_causes};

/// Providers have no common code for a request that is too long.
const TOO_LONG: [&str; 8] = [
    "context_length_exceeded",
    "context length",
    "context limit",
    "context size",
    "context window",
    "exceeds the maximum number of tokens",
    "prompt is too long",
    "too many tokens",
];

/// Codes of errors that another try would only repeat.
const LASTING: [&str; 4] = ["insufficient_quota", "invalid_prompt", "invalid_request_error", "INVALID_ARGUMENT"];
/// Parts of the reasons that servers give for a reply that went wrong.
const BROKEN: [&str; 5] = ["abort", "error", "fail", "insufficient", "malformed"];

#[derive(Debug)]
pub(crate) struct ModelFailure {
    pub(crate) message: String,
    pub(crate) remedy: Remedy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Remedy {
    /// After the time that the provider named, if it named one.
    Retry(Option<Duration>),
    Shorten,
    None,
}

impl ModelFailure {
    pub(super) fn dropped() -> ModelFailure {
        ModelFailure { message: "the reply broke off before its end".into(), remedy: Remedy::Retry(None) }
    }

    /// The same request would be declined again.
    pub(super) fn declined(reason: &str) -> ModelFailure {
        ModelFailure { message: format!("it declined to answer ({})", clipped(reason, 600)), remedy: Remedy::None }
    }

    /// An error that came in a stream, after a status of 200.
    pub(super) fn of_error(error: &Json) -> ModelFailure {
        let body = error.as_str().map_or_else(|| error.to_string(), str::to_owned);
        let remedy = match body {
            _ if is_too_long(&body) => Remedy::Shorten,
            _ if LASTING.iter().any(|code| body.contains(code)) => Remedy::None,
            _ => Remedy::Retry(None),
        };
        ModelFailure { message: message_in(&body), remedy }
    }

    /// `None` if a reply that ended for `reason` can be used. Gemini's own reasons are all faults, while other servers
    /// have many words for an ordinary end.
    pub(super) fn of_ending(reason: &StopReason, provider: AdapterKind) -> Option<ModelFailure> {
        let failure = |remedy| Some(ModelFailure { message: format!("its reply ended with {}", reason.raw()), remedy });
        match reason {
            StopReason::ContentFilter(reason) => Some(ModelFailure::declined(reason)),
            StopReason::MaxTokens(reason) if reason == "model_context_window_exceeded" => failure(Remedy::Shorten),
            StopReason::Other(reason)
                if provider == AdapterKind::Gemini
                    || BROKEN.iter().any(|sign| reason.to_lowercase().contains(sign)) =>
            {
                failure(Remedy::Retry(None))
            }
            _ => None,
        }
    }

    pub(super) fn of(error: &genai::Error, is_local: bool) -> ModelFailure {
        match error {
            genai::Error::HttpError { status, headers, body, .. } => ModelFailure::of_response(*status, headers, body),
            genai::Error::WebStream { error, .. } => match error.downcast_ref() {
                Some(inner) => ModelFailure::of(inner, is_local),
                None => ModelFailure::of_connection(error.as_ref(), is_local),
            },
            genai::Error::ChatResponse { body, .. } => ModelFailure::of_error(body),
            genai::Error::StreamParse { .. } => ModelFailure::dropped(),
            error => ModelFailure { message: error.to_string(), remedy: Remedy::None },
        }
    }

    fn of_connection(error: &(dyn std::error::Error + 'static), is_local: bool) -> ModelFailure {
        let mut causes = std::iter::successors(Some(error), |it| it.source());
        if is_local && causes.any(|it| it.downcast_ref().is_some_and(reqwest::Error::is_connect)) {
            return ModelFailure {
                message: "no connection could be made; is its server running?".into(),
                remedy: Remedy::None,
            };
        }
        ModelFailure { message: with_causes(error), remedy: Remedy::Retry(None) }
    }

    fn of_response(status: StatusCode, headers: &HeaderMap, body: &str) -> ModelFailure {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let number = |name| header(name).and_then(|value| value.parse::<f64>().ok());
        let seconds = number("retry-after-ms").map(|it| it / 1000.0).or(number("retry-after")).or(retry_delay(body));
        let retry = Remedy::Retry(seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()));
        let remedy = match (status.as_u16(), header("x-should-retry")) {
            // Waiting does not refill an account.
            (429, _) if body.contains("insufficient_quota") => Remedy::None,
            (413, _) => Remedy::Shorten,
            (400 | 422 | 500, _) if is_too_long(body) => Remedy::Shorten,
            (_, Some("false")) => Remedy::None,
            (408 | 409 | 429 | 500.., _) | (_, Some("true")) => retry,
            _ => Remedy::None,
        };
        let hint = match status {
            StatusCode::UNAUTHORIZED => " (check the key; with --base-url it comes from ASKFIRST_API_KEY)",
            StatusCode::NOT_FOUND => " (check the model's name, and the address: most end in /v1)",
            _ => "",
        };
        ModelFailure { message: format!("HTTP {}: {}{hint}", status.as_u16(), message_in(body)), remedy }
    }
}

fn is_too_long(body: &str) -> bool {
    let body = body.to_lowercase();
    TOO_LONG.iter().any(|sign| body.contains(sign))
}

fn message_in(body: &str) -> String {
    let json: Json = serde_json::from_str(body).unwrap_or_default();
    let message = ["/error/message", "/message", "/error"].iter().find_map(|place| json.pointer(place)?.as_str());
    clipped(message.unwrap_or(body).trim(), 600)
}

/// Gemini names the wait in the body.
fn retry_delay(body: &str) -> Option<f64> {
    let json: Json = serde_json::from_str(body).ok()?;
    let details = json.pointer("/error/details")?.as_array()?;
    details.iter().find_map(|detail| detail.get("retryDelay")?.as_str()?.strip_suffix('s')?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_response_has_its_remedy() {
        let after = |millis| Remedy::Retry(Some(Duration::from_millis(millis)));
        for (status, header, body, remedy) in [
            (429, ("retry-after", "7"), "", after(7000)),
            (429, ("retry-after-ms", "250"), "", after(250)),
            (429, ("retry-after", "-1"), "", Remedy::Retry(None)),
            (429, ("a", "b"), r#"{"error":{"details":[{},{"retryDelay":"1.5s"}]}}"#, after(1500)),
            (429, ("a", "b"), r#"{"error":{"code":"insufficient_quota"}}"#, Remedy::None),
            (529, ("a", "b"), "", Remedy::Retry(None)),
            (500, ("x-should-retry", "false"), "", Remedy::None),
            (400, ("a", "b"), "Prompt is too long: 9 > 8", Remedy::Shorten),
            (400, ("a", "b"), "bad schema", Remedy::None),
            (401, ("a", "b"), "", Remedy::None),
        ] {
            let headers = HeaderMap::from_iter([(header.0.parse().unwrap(), header.1.parse().unwrap())]);
            let failure = ModelFailure::of_response(StatusCode::from_u16(status).unwrap(), &headers, body);
            assert_eq!(failure.remedy, remedy, "{status} {header:?} {body}");
        }
    }
}
