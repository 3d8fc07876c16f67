//! The headers by which a stateless request is routed. They repeat parts of its body, and must agree with it.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value as Json;

use crate::listing::named_tools;
use crate::message::Message;

pub(super) const PROTOCOL_VERSION: &str = "mcp-protocol-version";

/// For each tool, the arguments that its schema wants repeated: a header's name, and a JSON pointer.
#[derive(Default)]
pub(super) struct Routing(HashMap<String, Vec<(String, String)>>);

impl Routing {
    /// Takes note of one page of `tools/list`.
    pub(super) fn learn(&mut self, page: &Json) {
        for (name, tool) in named_tools(page) {
            if let Some(schema) = tool.get("inputSchema") {
                self.0.insert(name.to_owned(), repeated(schema, "/arguments"));
            }
        }
    }

    pub(super) fn headers(&self, message: &Message, version: &str) -> HeaderMap {
        let method = message.method.as_deref().unwrap_or_default();
        let mut headers = vec![(PROTOCOL_VERSION, version.to_owned()), ("mcp-method", method.to_owned())];
        let name = match method {
            "tools/call" | "prompts/get" => message.param("name"),
            "resources/read" => message.param("uri"),
            _ if method.starts_with("tasks/") => message.param("taskId"),
            _ => None,
        };
        let name = name.and_then(Json::as_str);
        headers.extend(name.map(|name| ("mcp-name", name.to_owned())));
        let arguments = name.filter(|_| method == "tools/call").and_then(|tool| self.0.get(tool));
        for (header, pointer) in arguments.into_iter().flatten() {
            match message.params.pointer(pointer) {
                Some(Json::String(text)) => headers.push((header, text.clone())),
                Some(value @ (Json::Number(_) | Json::Bool(_))) => headers.push((header, value.to_string())),
                _ => {}
            }
        }
        let typed = |(name, value): (&str, String)| {
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(encoded(value)).ok())
        };
        headers.into_iter().filter_map(typed).collect()
    }
}

fn repeated(schema: &Json, pointer: &str) -> Vec<(String, String)> {
    let own = schema.get("x-mcp-header").and_then(Json::as_str);
    let own = own.map(|name| (format!("mcp-param-{name}"), pointer.to_owned()));
    let properties = schema.get("properties").and_then(Json::as_object).into_iter().flatten();
    let below = properties.flat_map(|(name, schema)| {
        repeated(schema, &format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")))
    });
    own.into_iter().chain(below).collect()
}

fn encoded(value: String) -> String {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && value.trim() == value
        && !(value.starts_with("=?base64?") && value.ends_with("?="));
    if is_plain { value } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(value)) }
}
