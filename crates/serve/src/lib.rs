//! Internal to askfirst: the gate over JSON-RPC 2.0, one message a line. It holds no policy.
//!
//! One thread reads, and answers `check` itself. Every other request gets a thread, since it may wait for a person or a
//! command. When the input ends the client is taken to be dead: questions are withdrawn and commands are stopped.

mod calls;
mod client;
mod lines;
mod message;
mod requests;
mod steps;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Scope, ScopedJoinHandle};

use askfirst_gate::Gate;
use serde_json::{Value as Json, json};

use crate::calls::Permits;
use crate::client::ClientLink;
pub use crate::lines::{CallDefaults, CallLine, CutOff, for_each_line};
use crate::message::{Incoming, RpcError, RpcRequest, parameters};
use crate::requests::{OpenRequest, OpenRequests};

/// Each holds a thread.
const MAX_OPEN_REQUESTS: usize = 256;
/// As much as a main thread has, on which the gate's limits were set.
const WORKER_STACK: usize = 8 << 20;

/// Serves one client.
pub struct RpcServer {
    gate: Gate,
    defaults: CallDefaults,
    /// Whether the terminal and the desk may be asked.
    may_prompt: bool,
    client: ClientLink,
    permits: Permits,
    requests: OpenRequests,
}

impl RpcServer {
    /// `cwd` is where calls run that do not say.
    pub fn new(gate: Gate, cwd: PathBuf, may_prompt: bool, output: impl Write + Send + 'static) -> RpcServer {
        let defaults = CallDefaults { cwd, session: None };
        let (permits, requests) = Default::default();
        RpcServer { gate, defaults, may_prompt, client: ClientLink::new(output), permits, requests }
    }

    /// Returns once `input` has ended and every step is closed.
    pub fn serve(self, input: impl BufRead) -> io::Result<()> {
        let read = std::thread::scope(|scope| {
            let mut workers = Vec::new();
            let read = for_each_line(input, |line| match Incoming::parse(line) {
                Ok(Incoming::Request(request)) => self.start(request, scope, &mut workers),
                Ok(Incoming::Reply { id, result }) => self.client.pass_on(&id, result),
                Ok(Incoming::Blank) => Ok(()),
                Err(error) => self.client.reply(&error.id.clone(), Err::<(), _>(error)),
            });
            self.requests.cancel_all();
            read
        });
        self.permits.finish_all();
        read
    }

    fn start<'s>(
        &'s self,
        RpcRequest { id, method, params }: RpcRequest,
        scope: &'s Scope<'s, '_>,
        workers: &mut Vec<ScopedJoinHandle<'s, ()>>,
    ) -> io::Result<()> {
        let reply = |id: Option<&Json>, outcome| id.map_or(Ok(()), |id| self.client.reply(id, outcome));
        let params = match params {
            // The client could not tell the two replies apart, and might run one call on the other's permit.
            _ if id.as_ref().is_some_and(|id| self.requests.has(id)) => {
                return reply(id.as_ref(), Err(RpcError::invalid("a request with this id is still open")));
            }
            Ok(params) => params,
            Err(error) => return reply(id.as_ref(), calls::unreadable(&method, error)),
        };
        workers.retain(|worker| !worker.is_finished());
        match (method.as_str(), &id) {
            ("check", Some(id)) => {
                self.client.reply(id, Ok(self.defaults.check(&self.gate, serde_json::from_value(params))))
            }
            ("cancel", id) => reply(id.as_ref(), parameters(params).map(|which| self.requests.cancel(&which))),
            (_, id) if workers.len() >= MAX_OPEN_REQUESTS => {
                reply(id.as_ref(), Err(RpcError::failed(format!("{MAX_OPEN_REQUESTS} requests are open already"))))
            }
            _ => {
                let open = id.map(|id| self.requests.open(id));
                let work = move || {
                    let outcome = self.carry_out(&method, params, open.as_ref());
                    // A reply that cannot be written means that the client has gone, which the reader learns by itself.
                    _ = reply(open.map(|open| self.requests.close(open)).as_ref(), outcome);
                };
                workers.push(std::thread::Builder::new().stack_size(WORKER_STACK).spawn_scoped(scope, work)?);
                Ok(())
            }
        }
    }

    fn carry_out(&self, method: &str, params: Json, open: Option<&OpenRequest>) -> Result<Json, RpcError> {
        let open = || open.ok_or_else(|| RpcError::invalid(format!("{method} needs an id")));
        match method {
            "authorize" => self.authorize(parameters(params)?, open()?),
            "run" => self.run(&parameters(params)?, open()?),
            "finish" => self.finish(&parameters(params)?),
            "begin_turn" => Ok(json!(self.begin_turn(&parameters(params)?))),
            "end_session" => self.end_session(&parameters(params)?),
            "steps" => self.steps(parameters(params)?),
            "diff" => self.diff(parameters(params)?),
            "undo" => self.undo(parameters(params)?),
            _ => Err(RpcError::no_method(method)),
        }
    }
}

/// No holder of these locks leaves its data half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
