//! Internal to askfirst: the MCP proxy, and the built-in agent's MCP client.
//!
//! Both turn a `tools/call` into a [`Call`](askfirst_gate::Call) and send it only against a
//! [`Permit`](askfirst_gate::Permit). Neither holds any policy.

mod client;
pub mod http;
mod keys;
mod listing;
mod message;
mod proxy;
mod salvage;
mod server;
mod transport;

use std::io::Write;

pub use client::{McpClient, Tool, ToolOutput};
pub use proxy::Proxy;
pub use server::McpServer;

/// Why a server cannot be used. Text from the server is not escaped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum McpError {
    #[error("{0:?} cannot name a server: a name is not empty, holds no `__` and does not end in `_`")]
    Name(String),
    #[error("the server's URL must be a whole http:// or https:// address")]
    Url,
    #[error("the header {0:?} has a name or a value that HTTP does not allow")]
    Header(String),
    #[error("the server's command is empty")]
    NoCommand,
    #[error("Local offers only stdio MCP servers: SSE and Streamable HTTP are network egress")]
    Local,
    #[error("{0}")]
    Rules(String),
    #[error("cannot start `{program}`: {cause}")]
    Start { program: String, cause: std::io::Error },
    #[error("{0}")]
    Connection(String),
    #[error("the server answered with an error: {0}")]
    Answer(String),
    #[error("the permit is for `{0}`, which this server did not list as it was judged")]
    OtherTool(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// The line that the proxy would pass on for `bytes`, with the `params` that it judges. It is what the fuzz target drives.
pub fn as_relayed(bytes: &[u8]) -> Option<(serde_json::Value, String)> {
    message::Message::parse(bytes).ok().map(|message| (message.params.clone(), message.into_line()))
}

/// Standard output carries only messages, so all else goes to standard error, which clients keep as the server's log.
fn warn(text: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "askfirst: {}", askfirst_gate::escaped(&text.to_string()));
}
