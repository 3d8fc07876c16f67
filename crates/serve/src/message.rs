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
    pub(crate) params: Json,
}

#[derive(Serialize)]
pub(crate) struct RpcError {
    code: i32,
    message: String,
    /// Of a message that is no valid request, if it has one.
    #[serde(skip)]
    pub(crate) id: Json,
}

impl Incoming {
    pub(crate) fn parse(line: Result<&[u8], CutOff<'_>>) -> Result<Incoming, RpcError> {
        let line = line.map_err(|cut| RpcError { id: leading_id(cut.0), ..RpcError::invalid(&cut) })?;
        if line.trim_ascii().is_empty() {
            return Ok(Incoming::Blank);
        }
        let unreadable = |why| RpcError { id: leading_id(line), ..RpcError::new(-32700, format!("not JSON: {why}")) };
        let message = serde_json::from_slice(line).map_err(unreadable)?;
        let Json::Object(mut fields) = message else { return Err(RpcError::invalid("send one object a line")) };
        let id = fields.swap_remove("id");
        let invalid = |why| Err(RpcError { id: id.clone().unwrap_or_default(), ..RpcError::invalid(why) });
        match (fields.swap_remove("method"), fields.swap_remove("result")) {
            _ if fields.get("jsonrpc").is_none_or(|version| version != "2.0") => invalid(r#""jsonrpc" must be "2.0""#),
            (Some(Json::String(method)), _) => {
                let params = fields.swap_remove("params").unwrap_or_else(|| json!({}));
                Ok(Incoming::Request(RpcRequest { id, method, params }))
            }
            (None, _) if fields.contains_key("error") => {
                Ok(Incoming::Reply { id: id.unwrap_or_default(), result: None })
            }
            (None, result @ Some(_)) => Ok(Incoming::Reply { id: id.unwrap_or_default(), result }),
            _ => invalid(r#"a request needs a "method", as text"#),
        }
    }
}

/// The id of a request that cannot be read, if it stands before `params`. Without it, the client would wait for ever.
fn leading_id(line: &[u8]) -> Json {
    const KEY: &[u8] = br#""params""#;
    let length = line.windows(KEY.len()).take(256).position(|window| window == KEY).unwrap_or_default();
    let head = [line.split_at(length).0, KEY, b":0}"].concat();
    serde_json::from_slice::<Json>(&head).ok().and_then(|head| head.get("id").cloned()).unwrap_or_default()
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
