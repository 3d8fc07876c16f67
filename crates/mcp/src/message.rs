//! One JSON-RPC message, kept as the text that arrived, so that unknown fields and long numbers pass unchanged.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

use crate::{keys, salvage};

pub(crate) const MAX_BYTES: usize = askfirst_gate::MAX_CALL_BYTES;

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const NO_SUCH_METHOD: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;

/// The keys of `_meta` that stand in for the handshake in the stateless revision.
pub(crate) const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";

/// A string or an integer.
pub(crate) type Id = Json;

#[derive(Debug, Clone)]
pub(crate) struct Message {
    text: String,
    pub(crate) id: Option<Id>,
    /// `None` in a response.
    pub(crate) method: Option<String>,
    /// `Null` if there are none, or none that can be read as values.
    pub(crate) params: Json,
}

/// Why some text is not passed on.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{reason}")]
pub(crate) struct Fault {
    pub(crate) code: i64,
    pub(crate) reason: String,
    pub(crate) about: About,
}

/// As much as can be told of a faulty message, so that nobody is left waiting for it.
#[derive(Debug, Clone)]
pub(crate) enum About {
    Request(Id),
    Response(Id),
    /// It may answer any request.
    Unread,
    Nothing,
}

#[derive(Deserialize)]
struct Envelope<'t> {
    jsonrpc: Option<Json>,
    #[serde(default, deserialize_with = "present")]
    id: Option<Json>,
    #[serde(default, deserialize_with = "present")]
    method: Option<Json>,
    #[serde(borrow)]
    params: Option<&'t RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    result: Option<&'t RawValue>,
    #[serde(borrow)]
    error: Option<&'t RawValue>,
}

/// Tells a `null` from a missing field.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

type RawFields<'t> = BTreeMap<String, &'t RawValue>;

impl Fault {
    pub(crate) fn too_long() -> Fault {
        let reason = format!("the message is longer than the limit of {} MiB", MAX_BYTES >> 20);
        Fault { code: INVALID_REQUEST, reason, about: About::Unread }
    }

    fn of(bytes: &[u8], code: i64, reason: impl Into<String>) -> Fault {
        let fields = salvage::outer_fields(bytes);
        let field = |name: &str| fields.iter().rfind(|(key, _)| *key == name.as_bytes()).map(|(_, value)| *value);
        let has = |name| field(name).is_some();
        let about = match field("id").and_then(|id| serde_json::from_slice(id).ok()).filter(is_id) {
            Some(id) if !has("method") && (has("result") || has("error")) => About::Response(id),
            Some(id) => About::Request(id),
            // A line of a JSON log may have a `result` too, but it is whole and names no revision.
            None if has("result") && (has("jsonrpc") || code == PARSE_ERROR) => About::Unread,
            None => About::Nothing,
        };
        Fault { code, reason: reason.into(), about }
    }
}

fn is_id(id: &Json) -> bool {
    id.is_string() || id.is_i64() || id.is_u64()
}

impl Message {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Message, Fault> {
        let text = str::from_utf8(bytes).map_err(|_| Fault::of(bytes, PARSE_ERROR, "the message is not UTF-8"))?;
        let text = text.trim_start_matches('\u{feff}').trim_ascii();
        let invalid = |reason: &str| Fault::of(bytes, INVALID_REQUEST, reason);
        if text.starts_with('[') && serde_json::from_str::<&RawValue>(text).is_ok() {
            return Err(invalid("batches are not accepted; send one message at a time"));
        }
        let envelope: Envelope<'_> = serde_json::from_str(text).map_err(|error| match error.is_data() {
            true => invalid(&format!("the message is not JSON-RPC: {error}")),
            false => Fault::of(bytes, PARSE_ERROR, format!("the message is not JSON: {error}")),
        })?;
        keys::check(text).map_err(|reason| invalid(&reason))?;
        if envelope.jsonrpc.is_none_or(|version| version != "2.0") {
            return Err(invalid("`jsonrpc` must be \"2.0\""));
        }
        let method = match (envelope.method, envelope.result, envelope.error) {
            (Some(Json::String(method)), None, None) => Some(method),
            (None, Some(_), None) | (None, None, Some(_)) => None,
            _ => return Err(invalid("the message needs one of `method` (as text), `result` and `error`")),
        };
        let id = match envelope.id {
            Some(id) if is_id(&id) => Some(id),
            None if method.is_some() => None,
            None | Some(Json::Null) if envelope.error.is_some() => None,
            _ => return Err(invalid("`id` must be a string or an integer")),
        };
        let params = envelope.params.and_then(|params| serde_json::from_str(params.get()).ok()).unwrap_or_default();
        // Here a line break is only white space, but a reader that splits at it would see messages that we never did.
        Ok(Message { text: text.replace(['\r', '\n'], " "), id, method, params })
    }

    pub(crate) fn request(id: Id, method: &str, params: Json) -> Message {
        let text = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string();
        Message { text, id: Some(id), method: Some(method.to_owned()), params }
    }

    pub(crate) fn notification(method: &str, params: Json) -> Message {
        let text = json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string();
        Message { text, id: None, method: Some(method.to_owned()), params }
    }

    pub(crate) fn cancellation(id: &Id) -> Message {
        Message::notification("notifications/cancelled", json!({ "requestId": id }))
    }

    pub(crate) fn success(id: Id, result: Json) -> Message {
        Message::response(id, "result", result)
    }

    /// `id` is `Null` where the request's own could not be read.
    pub(crate) fn failure(id: Id, code: i64, reason: impl std::fmt::Display) -> Message {
        Message::response(id, "error", json!({ "code": code, "message": format!("askfirst: {reason}") }))
    }

    pub(crate) fn response(id: Id, field: &str, value: Json) -> Message {
        let text = json!({ "jsonrpc": "2.0", "id": id, field: value }).to_string();
        Message { text, id: Some(id).filter(is_id), method: None, params: Json::Null }
    }

    /// One line, without its end.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn masked(self, secrets: &askfirst_gate::Secrets) -> Message {
        Message { text: secrets.mask_json_text(&self.text).unwrap_or(self.text), ..self }
    }

    pub(crate) fn into_line(self) -> String {
        self.text + "\n"
    }

    pub(crate) fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }

    pub(crate) fn request_id(&self) -> Option<&Id> {
        self.id.as_ref().filter(|_| self.method.is_some())
    }

    pub(crate) fn response_id(&self) -> Option<&Id> {
        self.id.as_ref().filter(|_| self.method.is_none())
    }

    pub(crate) fn cancelled_id(&self) -> Option<&Id> {
        self.params.get("requestId").filter(|_| self.is("notifications/cancelled") && self.id.is_none())
    }

    pub(crate) fn param(&self, name: &str) -> Option<&Json> {
        self.params.get(name).filter(|value| !value.is_null())
    }

    pub(crate) fn meta(&self, name: &str) -> Option<&Json> {
        self.param("_meta")?.get(name).filter(|value| !value.is_null())
    }

    /// The revision that a stateless request names. A request after a handshake names none.
    pub(crate) fn stateless_version(&self) -> Option<&str> {
        self.meta(VERSION)?.as_str()
    }

    /// A response's `result`, or its `error`.
    pub(crate) fn outcome(&self) -> Result<Json, Json> {
        match serde_json::from_str::<Json>(&self.text) {
            Ok(mut all) => match all.get_mut("result") {
                Some(result) => Ok(result.take()),
                None => Err(all.get_mut("error").map(Json::take).unwrap_or_default()),
            },
            Err(error) => Err(json!({ "code": PARSE_ERROR, "message": error.to_string() })),
        }
    }

    /// A tool's response with `text` added to its content. All other values keep their text.
    pub(crate) fn with_text(&self, text: &str) -> Option<Message> {
        let mut envelope: RawFields<'_> = serde_json::from_str(&self.text).ok()?;
        let mut result: RawFields<'_> = serde_json::from_str(envelope.get("result")?.get()).ok()?;
        let mut content: Vec<Box<RawValue>> = serde_json::from_str(result.get("content")?.get()).ok()?;
        content.push(to_raw_value(&serde_json::json!({ "type": "text", "text": text })).ok()?);
        let content = to_raw_value(&content).ok()?;
        result.insert("content".to_owned(), &content);
        let result = to_raw_value(&result).ok()?;
        envelope.insert("result".to_owned(), &result);
        Message::parse(&serde_json::to_vec(&envelope).ok()?).ok()
    }

    /// The message under `id` and with `changes` to its parameters. All other values keep their text.
    pub(crate) fn amended<'c>(
        &self,
        id: Option<&Id>,
        changes: impl IntoIterator<Item = (&'c str, Json)>,
    ) -> Option<Message> {
        let mut envelope: RawFields<'_> = serde_json::from_str(&self.text).ok()?;
        let mut params: BTreeMap<String, Box<RawValue>> = serde_json::from_str(envelope.get("params")?.get()).ok()?;
        for (name, value) in changes {
            params.insert(name.to_owned(), to_raw_value(&value).ok()?);
        }
        let (params, id) = (to_raw_value(&params).ok()?, id.map(to_raw_value).transpose().ok()?);
        envelope.insert("params".to_owned(), &params);
        envelope.extend(id.as_deref().map(|id| ("id".to_owned(), id)));
        Message::parse(&serde_json::to_vec(&envelope).ok()?).ok()
    }
}
