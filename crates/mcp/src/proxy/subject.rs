//! Which requests need a permit, as which call, and how a refusal of each is worded on the wire.

use std::fmt::Display;

use reqwest::Url;
use serde_json::{Value as Json, json};

use crate::keys::resembles;
use crate::message::{Id, Message};

const CALL: &str = "tools/call";
const READ: &str = "resources/read";

/// JSON-RPC keeps -32768 to -32000 for itself.
const REFUSED: i64 = -31000;

#[derive(Debug, PartialEq)]
pub(super) enum Requested {
    Tool { name: String, arguments: Json },
    File(String),
    Url(String),
}

impl Requested {
    /// `None` for a message that passes unjudged, and an error for one that should be judged and cannot be.
    pub(super) fn of(message: &Message) -> Result<Option<Requested>, &'static str> {
        let text = |name| message.param(name).and_then(Json::as_str);
        match message.method.as_deref().unwrap_or_default() {
            CALL | READ if message.id.is_none() => Err("this method needs an id"),
            CALL => {
                let name = text("name").ok_or("`params` must be readable and hold the tool's `name`")?.to_owned();
                let arguments =
                    Some(arguments(message)).filter(Json::is_object).ok_or("`arguments` must be an object")?;
                Ok(Some(Requested::Tool { name, arguments }))
            }
            READ => Ok(resource(text("uri").ok_or("`params` must be readable and hold a `uri`")?)),
            other if resembles(other, CALL) || resembles(other, READ) => Err("the method's name is misspelt"),
            _ => Ok(None),
        }
    }
}

fn arguments(message: &Message) -> Json {
    message.param("arguments").cloned().unwrap_or_else(|| json!({}))
}

/// A scheme of the server's own says nothing that the gate could judge.
fn resource(uri: &str) -> Option<Requested> {
    let Ok(url) = Url::parse(uri) else { return Some(Requested::File(uri.to_owned())) };
    match url.scheme() {
        "file" => Some(path_of(&url).map_or_else(|| Requested::Url(uri.to_owned()), Requested::File)),
        "http" | "https" | "ftp" | "ws" | "wss" => Some(Requested::Url(uri.to_owned())),
        _ => None,
    }
}

/// Servers that take `file://docs/a.md` at all take it for a relative path.
fn path_of(url: &Url) -> Option<String> {
    let path = Url::parse(&format!("file://{}", url.path())).ok()?.to_file_path().ok()?;
    match url.host_str() {
        Some(first) => Some(format!("{first}{}", path.to_str()?.trim_end_matches('/'))),
        None => Some(path.to_str()?.to_owned()),
    }
}

/// The answer to `request`, which does not run. A model is shown a tool result, so that is used where one fits.
pub(super) fn refusal(id: Id, request: &Message, words: impl Display) -> Message {
    let text = words.to_string();
    if !request.is(CALL) || request.param("task").is_some() {
        return Message::response(id, "error", json!({ "code": REFUSED, "message": text }));
    }
    let content = json!([{ "type": "text", "text": text }]);
    let result = match request.stateless_version() {
        Some(_) => json!({ "content": content, "isError": true, "resultType": "complete" }),
        None => json!({ "content": content, "isError": true }),
    };
    Message::success(id, result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_is_a_file_a_url_or_the_servers_own() {
        let files = [
            ("file:///a/b%20c/%2Eenv", "/a/b c/.env"),
            ("FILE://localhost/a/../b?x#y", "/b"),
            ("file://.env", ".env"),
            ("file://docs/a.md", "docs/a.md"),
            ("/etc/hosts", "/etc/hosts"),
        ];
        files.into_iter().for_each(|(uri, path)| assert_eq!(resource(uri), Some(Requested::File(path.into()))));
        assert_eq!(resource("https://example.com/a"), Some(Requested::Url("https://example.com/a".into())));
        assert_eq!(resource("memo://notes/1"), None);
    }
}
