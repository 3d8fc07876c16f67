//! The way back to the client: replies, and the questions that it is asked.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use askfirst_gate::ask::view::{Body, Side, View};
use askfirst_gate::{Answer, Approver, Gate, Request};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::locked;
use crate::message::RpcError;

pub(crate) struct ClientLink {
    output: Mutex<Box<dyn Write + Send>>,
    questions: Mutex<HashMap<u64, Sender<Answer>>>,
    asked: AtomicU64,
    pub(crate) is_gone: Arc<AtomicBool>,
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
        let (questions, asked, is_gone) = Default::default();
        ClientLink { output: Mutex::new(Box::new(output)), questions, asked, is_gone }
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

    pub(crate) fn hang_up(&self) {
        self.is_gone.store(true, Ordering::SeqCst);
        locked(&self.questions).clear();
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.is_gone.load(Ordering::SeqCst)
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
    pub(crate) request_id: &'a Json,
}

impl Approver for ClientApprover<'_> {
    fn ask(&self, request: &Request) -> Answer {
        let (client, view, (sender, answer)) = (self.client, View::of(request, self.gate), channel());
        let id = client.asked.fetch_add(1, Ordering::Relaxed);
        let params = json!({
            "request": self.request_id,
            "tool": view.tool,
            "level": view.level,
            "directory": view.directory,
            "text": text_of(&view),
            "reasons": view.reasons,
            "stakes": view.stakes,
            "offers": view.offers,
            "timeout": request.timeout.as_secs_f64(),
        });
        // Listed before the flag is read, so that `hang_up` either finds the question or has set the flag.
        locked(&client.questions).insert(id, sender);
        let question = json!({ "jsonrpc": "2.0", "id": id, "method": "ask", "params": params });
        let is_asked = !client.is_gone() && client.send(&question).is_ok();
        let answer = is_asked.then(|| answer.recv_timeout(request.timeout).ok()).flatten();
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
