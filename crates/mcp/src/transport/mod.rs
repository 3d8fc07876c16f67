//! The ways to a server. Each is a task that carries messages between two channels and its wire.

mod events;
mod headers;
mod http;
pub(crate) mod lines;
mod sse;
mod stdio;
mod web;

use std::path::Path;

use askfirst_gate::{Gate, Reach};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::message::{Fault, Message};
use crate::server::Address;
use crate::{McpError, McpServer};

/// How many messages may wait for a slow reader before their writer is made to wait too.
pub(crate) const QUEUE: usize = 32;

#[derive(Debug)]
pub(crate) enum FromServer {
    Message(Message),
    Fault(Fault),
    /// The server is gone, for this reason.
    Closed(String),
}

impl From<Result<Message, Fault>> for FromServer {
    fn from(parsed: Result<Message, Fault>) -> FromServer {
        parsed.map_or_else(FromServer::Fault, FromServer::Message)
    }
}

pub(crate) struct ServerLink {
    pub(crate) outgoing: mpsc::Sender<Message>,
    pub(crate) incoming: mpsc::Receiver<FromServer>,
    pub(crate) closer: Closer,
}

/// Dropping it also ends the connection, but does not wait for that.
pub(crate) struct Closer {
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

/// A transport's side of a [`ServerLink`].
struct Ends {
    outgoing: mpsc::Receiver<Message>,
    incoming: mpsc::Sender<FromServer>,
    stop: oneshot::Receiver<()>,
}

impl ServerLink {
    /// Starts `server` in `directory`, or prepares to reach its URL if the user's reach allows that.
    pub(crate) fn open(server: &McpServer, gate: &Gate, directory: &Path) -> Result<ServerLink, McpError> {
        let (outgoing, to_send) = mpsc::channel(QUEUE);
        let (received, incoming) = mpsc::channel(QUEUE);
        let (stop, stopped) = oneshot::channel();
        let ends = Ends { outgoing: to_send, incoming: received, stop: stopped };
        let task = match &server.address {
            Address::Command { words, env } => tokio::spawn(stdio::Process::start(words, env, directory)?.carry(ends)),
            Address::Url { url, headers } => {
                let (_, rules) = gate.in_force(directory, None).map_err(|error| McpError::Rules(error.to_string()))?;
                if rules.reach == Reach::Local {
                    return Err(McpError::Local);
                }
                tokio::spawn(http::carry(web::Web::new(url, headers)?, ends))
            }
        };
        Ok(ServerLink { outgoing, incoming, closer: Closer { stop, task } })
    }
}

impl Closer {
    /// Ends the session, and returns when no process of the server is left. Drop the link's channels first: what is
    /// still queued is then sent, and no time is spent waiting for more.
    pub(crate) async fn close(self) {
        drop(self.stop);
        _ = self.task.await;
    }
}
