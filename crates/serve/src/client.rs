//! The way back to the client: replies, and the questions that it is asked.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use askfirst_gate::ask::view::{Body, Side, View};
use askfirst_gate::{Answer, Approver, Gate, Request};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::locked;
use crate::message::RpcError;
use crate::requests::OpenRequest;

/// How soon a question notices that its request is cancelled.
const TICK: Duration = Duration::from_millis(25);

pub(crate) struct ClientLink {
    output: Mutex<Box<dyn Write + Send>>,
    questions: Mutex<HashMap<u64, Sender<Answer>>>,
    asked: AtomicU64,
}

#[derive(Serialize)]
struct RpcReply<'r, T> {
    jsonrpc: &'static str,
    id: &'r Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'r T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'r RpcError>,
}

impl ClientLink {
    pub(crate) fn new(output: impl Write + Send + 'static) -> ClientLink {
        let (questions, asked) = Default::default();
        ClientLink { output: Mutex::new(Box::new(output)), questions, asked }
    }

    pub(crate) fn reply<T: Serialize>(&self, id: &Json, outcome: Result<T, RpcError>) -> io::Result<()> {
        self.send(&RpcReply { jsonrpc: "2.0", id, result: outcome.as_ref().ok(), error: outcome.as_ref().err() })
    }

    /// Gives a reply to the question that waits for it. An error is no answer, and a late reply is dropped.
    pub(crate) fn pass_on(&self, id: &Json, result: Option<Json>) -> io::Result<()> {
        let Some(waiting) = id.as_u64().and_then(|id| locked(&self.questions).remove(&id)) else { return Ok(()) };
        let answer = result.map(serde_json::from_value).transpose();
        _ = waiting.send(answer.as_ref().ok().cloned().flatten().unwrap_or(Answer::Silence));
        answer
            .map(drop)
            .or_else(|why| self.reply::<()>(&Json::Null, Err(RpcError::invalid(format!("no answer: {why}")))))
    }

    fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let mut output = locked(&self.output);
        output.write_all(&line).and_then(|()| output.flush())
    }
}

/// Puts the question of one `authorize` request to the client.
pub(crate) struct ClientApprover<'a> {
    pub(crate) client: &'a ClientLink,
    pub(crate) gate: &'a Gate,
    pub(crate) open: &'a OpenRequest,
}

impl Approver for ClientApprover<'_> {
    fn ask(&self, request: &Request) -> Answer {
        let (client, view, (sender, answer)) = (self.client, View::of(request, self.gate), channel());
        let id = client.asked.fetch_add(1, Ordering::Relaxed);
        let params = json!({
            "request": self.open.id,
            "tool": view.tool,
            "level": view.level,
            "directory": view.directory,
            "text": text_of(&view),
            "reasons": view.reasons,
            "stakes": view.stakes,
            "offers": view.offers,
            "timeout": request.timeout.as_secs_f64(),
        });
        locked(&client.questions).insert(id, sender);
        let question = json!({ "jsonrpc": "2.0", "id": id, "method": "ask", "params": params });
        let is_asked = !self.open.is_cancelled() && client.send(&question).is_ok();
        let began = Instant::now();
        let is_open = || is_asked && !self.open.is_cancelled() && began.elapsed() < request.timeout;
        let answer = std::iter::from_fn(|| is_open().then(|| answer.recv_timeout(TICK))).find_map(Result::ok);
        locked(&client.questions).remove(&id);
        match answer.unwrap_or(Answer::Silence) {
            yes if yes.is_yes() && !view.accepts(&yes) => Answer::Once,
            answer => answer,
        }
    }

    fn name(&self) -> &str {
        "client"
    }
}

/// The call's arguments, and what it changes in a file as a diff.
fn text_of(view: &View) -> String {
    let plain = |body: &Body| body.0.iter().map(|(_, text)| text.as_str()).collect::<String>();
    let changed = view.change.iter().map(|line| {
        let sign = match line.side {
            Side::Both => " ",
            Side::New => "+",
            Side::Old => "-",
            Side::Neither => "",
        };
        format!("{sign}{}\n", plain(&line.text))
    });
    std::iter::once(plain(&view.body)).chain(changed).collect()
}
