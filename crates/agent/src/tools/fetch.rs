//! `fetch`: one permit for each request, so a redirect is judged like the address that the model gave.

use std::time::Duration;

use askfirst_gate::Permit;
use askfirst_mcp::http;
use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tokio::runtime::Runtime;

use super::{ToolFault, parsed};
use crate::keeper::Keeper;
use crate::text::{clipped, with_causes};

const MAX_REDIRECTS: usize = 10;
const MAX_BODY_BYTES: usize = 4 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// Each runs to the end of the page if it is not closed, which keeps the search linear.
const MARKUP: &str = r"(?is)<(?:script|style)\b.*?(?:</(?:script|style)>|\z)|<!--.*?(?:-->|\z)|<[a-z/!][^<>]*>";

#[derive(Deserialize)]
struct FetchArgs {
    url: String,
}

enum Response {
    Page(String),
    Redirect(Url),
}

pub(super) fn follow(
    args: &Json,
    keeper: &mut Keeper<'_>,
    runtime: &Runtime,
    limit: usize,
) -> Result<String, ToolFault> {
    // The gate is shown the address as the client will read it, so the two cannot take it for different hosts.
    let mut url = address(args)?;
    for _ in 0..=MAX_REDIRECTS {
        let permit = keeper.permit(keeper.call("fetch", json!({ "url": url.as_str() })))?;
        match runtime.block_on(keeper.run.stop.unless_set(get(permit))).ok_or(ToolFault::Stopped)?? {
            Response::Page(text) => return Ok(clipped(&keeper.secrets.mask(&text), limit)),
            Response::Redirect(next) => url = next,
        }
    }
    Err(ToolFault::Failed(format!("It redirects more than {MAX_REDIRECTS} times.")))
}

fn address(args: &Json) -> Result<Url, ToolFault> {
    let FetchArgs { url } = parsed(args)?;
    http::web_address(&url).ok_or_else(|| ToolFault::Invalid("`url` must be a whole http or https address.".into()))
}

async fn get(permit: Permit) -> Result<Response, ToolFault> {
    let url = address(&permit.call().args)?;
    let failed = |error: reqwest::Error| ToolFault::Failed(with_causes(&error));
    let request = http::client_for(&url).build().map_err(failed)?.get(url.clone()).timeout(TIME_LIMIT);
    let mut response = request.send().await.map_err(failed)?;
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let (status, is_html) = (response.status(), header(CONTENT_TYPE).is_some_and(|kind| kind.contains("html")));
    if let Some(location) = header(LOCATION).filter(|_| status.is_redirection()) {
        let next = url.join(location).ok().and_then(|next| http::web_address(next.as_str()));
        return next.map(Response::Redirect).ok_or_else(|| ToolFault::Failed("It redirects to no web address.".into()));
    }
    let mut body = Vec::new();
    while body.len() < MAX_BODY_BYTES
        && let Some(chunk) = response.chunk().await.map_err(failed)?
    {
        body.extend(chunk);
    }
    let text = String::from_utf8_lossy(&body);
    let text = if is_html { without_markup(&text)? } else { text.into_owned() };
    match status.is_success() {
        _ if text.contains('\0') => Err(ToolFault::Failed(format!("HTTP {status}, and the body is not text."))),
        true => Ok(Response::Page(text)),
        false => Err(ToolFault::Failed(format!("HTTP {status}\n{text}"))),
    }
}

/// Rough, but most of a page is markup, which would crowd the words out of the result.
fn without_markup(html: &str) -> Result<String, ToolFault> {
    let markup = regex::Regex::new(MARKUP).map_err(|error| ToolFault::Failed(error.to_string()))?;
    let text = markup.replace_all(html, "");
    Ok(text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
}
