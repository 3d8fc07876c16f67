//! The proxy: a client on our standard streams, a server behind a transport, and the gate between them.
//!
//! Three loops share one thread. `from_client` and `from_server` relay, and `judging` takes the requests that need a
//! permit, in order. One that needs a person moves to a task of its own (`waiting`), so that the others flow on.

mod approvers;
mod elicitation;
mod from_client;
mod from_server;
mod judging;
mod ledger;
mod streams;
mod subject;
mod waiting;

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use askfirst_gate::Gate;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::LocalSet;
use tokio::time::{sleep, timeout};

use crate::message::{INTERNAL_ERROR, Id, Message};
use crate::transport::{FromServer, QUEUE, ServerLink, lines};
use crate::{McpError, McpServer};
use ledger::Ledger;
use streams::{ClientInput, Streams};

/// How long answers are still relayed after the client has closed our input.
const LAST_ANSWERS: Duration = Duration::from_secs(5);
/// How long a client may take to read what is left when we end.
const LAST_WRITES: Duration = Duration::from_secs(2);

/// Stands between the MCP client on standard input and output and one server.
#[derive(Debug)]
pub struct Proxy {
    pub server: McpServer,
    pub gate: Gate,
    /// Where the server is started, and relative paths in its calls begin.
    pub directory: PathBuf,
    /// Whether a person may be asked, at the desk or through the client.
    pub may_prompt: bool,
}

struct Relay {
    proxy: Proxy,
    to_client: mpsc::Sender<Message>,
    to_server: mpsc::Sender<Message>,
    /// It begins each id and state that we make, so that they collide with neither side's.
    mark: String,
    ledger: RefCell<Ledger>,
}

impl Proxy {
    /// Relays until the client leaves or a signal comes. It is an error if the server ends first.
    pub fn run(self) -> Result<(), McpError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(self.serve());
        // A read of a terminal cannot be interrupted, so it is not waited for.
        runtime.shutdown_background();
        outcome
    }

    async fn serve(self) -> Result<(), McpError> {
        let (mark, signalled) = (format!("askfirst-{}-", random()?), signalled()?);
        let ServerLink { outgoing, incoming, closer } = ServerLink::open(&self.server, &self.gate, &self.directory)?;
        let mut streams = Streams::default();
        let (input, output) = (streams.input()?, streams.output()?);
        let (to_client, for_client) = mpsc::channel(QUEUE);
        let writer = tokio::spawn(lines::write(for_client, output));
        let relay = Rc::new(Relay { proxy: self, to_client, to_server: outgoing, mark, ledger: RefCell::default() });
        let outcome = LocalSet::new().run_until(relay.run(input, incoming, signalled)).await;
        let farewell = async move {
            let open = relay.ledger.borrow_mut().close_all();
            relay.fail_open_requests(open, "the proxy was stopped").await;
            drop(relay);
            writer.await
        };
        _ = tokio::join!(timeout(LAST_WRITES, farewell), closer.close());
        outcome
    }
}

impl Relay {
    async fn run(
        self: &Rc<Self>,
        input: ClientInput,
        incoming: mpsc::Receiver<FromServer>,
        signalled: impl Future,
    ) -> Result<(), McpError> {
        let (to_judge, for_judge) = mpsc::channel(QUEUE);
        tokio::task::spawn_local(Rc::clone(self).judge_in_order(for_judge));
        let client_left = async {
            self.read_client(input, &to_judge).await;
            self.ledger.borrow().withdraw_all();
            timeout(LAST_ANSWERS, self.until_all_are_answered()).await
        };
        let outcome = tokio::select! {
            reason = self.read_server(incoming) => Err(McpError::Connection(reason)),
            _ = client_left => Ok(()),
            () = self.to_client.closed() => Ok(()),
            _ = signalled => Ok(()),
        };
        self.ledger.borrow().withdraw_all();
        outcome
    }

    async fn until_all_are_answered(&self) {
        while self.ledger.borrow().awaits_answers() {
            sleep(Duration::from_millis(5)).await;
        }
    }

    async fn fail_open_requests(&self, ids: Vec<Id>, reason: &str) {
        for id in ids {
            self.tell_client(Message::failure(id, INTERNAL_ERROR, reason)).await;
        }
    }

    /// If a side is gone, `run` learns of that by itself.
    async fn tell_client(&self, message: Message) {
        _ = self.to_client.send(message).await;
    }

    async fn tell_server(&self, message: Message) {
        _ = self.to_server.send(message).await;
    }

    /// An id or state that cannot be guessed, even from an earlier one.
    fn new_token(&self) -> io::Result<Id> {
        Ok(format!("{}{}", self.mark, random()?).into())
    }

    fn is_our_token(&self, token: &Id) -> bool {
        token.as_str().is_some_and(|token| token.starts_with(&self.mark))
    }
}

fn random() -> io::Result<String> {
    let mut bytes = [0; 12];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

fn signalled() -> io::Result<impl Future> {
    let [terminate, interrupt, hangup] =
        [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()].map(signal);
    let (mut terminate, mut interrupt, mut hangup) = (terminate?, interrupt?, hangup?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
