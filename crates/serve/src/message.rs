//! JSON-RPC's messages and errors.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::CutOff;

pub(crate) enum Incoming {
    Request(RpcRequest),
    /// To a question of ours. An error has no `result`.
    Reply {
        id: Json,
        result: Option<Json>,
    },
    Blank,
}

pub(crate) struct RpcRequest {
    /// A notification has none, and gets no reply.
    pub(crate) id: Option<Json>,
    pub(crate) method: String,
    /// An error, if the line can be read only up to them.
    pub(crate) params: Result<Json, RpcError>,
}

#[derive(Serialize)]
pub(crate) struct RpcError {
    code: i32,
    pub(crate) message: String,
    /// Of a message that is no valid request, if it has one.
    #[serde(skip)]
    pub(crate) id: Json,
}

impl Incoming {
    pub(crate) fn parse(line: Result<&[u8], CutOff<'_>>) -> Result<Incoming, RpcError> {
        let line = match line {
            Ok(line) => line,
            Err(cut) => return Incoming::from_head(cut.0, RpcError::invalid(&cut)),
        };
        if line.trim_ascii().is_empty() {
            return Ok(Incoming::Blank);
        }
        let message = match serde_json::from_slice(line) {
            Ok(message) => message,
            Err(why) => return Incoming::from_head(line, RpcError::new(-32700, format!("not valid JSON: {why}"))),
        };
        let Json::Object(mut fields) = message else { return Err(RpcError::invalid("send one object a line")) };
        let id = fields.swap_remove("id");
        let invalid = |why| Err(RpcError { id: id.clone().unwrap_or_default(), ..RpcError::invalid(why) });
        match (fields.swap_remove("method"), fields.swap_remove("result")) {
            _ if fields.get("jsonrpc").is_none_or(|version| version != "2.0") => invalid(r#""jsonrpc" must be "2.0""#),
            (Some(Json::String(method)), _) => {
                let params = Ok(fields.swap_remove("params").unwrap_or_else(|| json!({})));
                Ok(Incoming::Request(RpcRequest { id, method, params }))
            }
            (None, _) if fields.contains_key("error") => {
                Ok(Incoming::Reply { id: id.unwrap_or_default(), result: None })
            }
            (None, result @ Some(_)) => Ok(Incoming::Reply { id: id.unwrap_or_default(), result }),
            _ => invalid(r#"a request needs a "method", as text"#),
        }
    }

    /// What stands before `params` in a line that cannot be read. Without its id, the client would wait for ever.
    fn from_head(line: &[u8], error: RpcError) -> Result<Incoming, RpcError> {
        const KEY: &[u8] = br#""params""#;
        let length = line.windows(KEY.len()).take(256).position(|window| window == KEY).unwrap_or_default();
        let head: Json = serde_json::from_slice(&[line.split_at(length).0, KEY, b":0}"].concat()).unwrap_or_default();
        match (head.get("id").cloned(), head.get("method").and_then(Json::as_str)) {
            (id @ Some(_), Some(method)) => {
                Ok(Incoming::Request(RpcRequest { id, method: method.into(), params: Err(error) }))
            }
            (id, _) => Err(RpcError { id: id.unwrap_or_default(), ..error }),
        }
    }
}

impl RpcError {
    fn new(code: i32, message: impl Display) -> RpcError {
        RpcError { code, message: message.to_string(), id: Json::Null }
    }

    pub(crate) fn invalid(why: impl Display) -> RpcError {
        RpcError::new(-32600, why)
    }

    pub(crate) fn no_method(name: &str) -> RpcError {
        RpcError::new(-32601, format!("there is no method {name:?}"))
    }

    pub(crate) fn bad_parameters(why: impl Display) -> RpcError {
        RpcError::new(-32602, why)
    }

    pub(crate) fn failed(why: impl Display) -> RpcError {
        RpcError::new(-32000, why)
    }
}

impl From<std::io::Error> for RpcError {
    fn from(error: std::io::Error) -> Self {
        RpcError::failed(error)
    }
}

pub(crate) fn parameters<T: DeserializeOwned>(params: Json) -> Result<T, RpcError> {
    serde_json::from_value(params).map_err(RpcError::bad_parameters)
}

pub(crate) fn result_of(value: impl Serialize) -> Result<Json, RpcError> {
    serde_json::to_value(value).map_err(RpcError::failed)
}
