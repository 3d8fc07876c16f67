//! A model server that follows a script, in OpenAI's format or Anthropic's by the path that is asked for.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value as Json, json};

#[derive(Clone)]
pub(crate) enum Reply {
    Say(String),
    /// Each call's tool, and its arguments as text.
    Calls(Vec<(String, String)>),
    /// The connection closes after the reply's content, before its end.
    Dropped(Box<Reply>),
    /// A status, header lines and a body.
    Http(u16, String, String),
    Silence,
    /// While the model thinks, the user saves this file.
    Meanwhile(PathBuf, Box<Reply>),
}

pub(crate) fn say(text: &str) -> Reply {
    Reply::Say(text.into())
}

pub(crate) fn call(tool: &str, args: impl ToString) -> Reply {
    Reply::Calls(vec![(tool.into(), args.to_string())])
}

pub(crate) fn shell(command: &str) -> Reply {
    call("shell", json!({ "command": command }))
}

pub(crate) fn write(path: &str, content: &str) -> Reply {
    call("write", json!({ "path": path, "content": content }))
}

pub(crate) fn failure(status: u16, message: &str) -> Reply {
    Reply::Http(status, "retry-after: 0\r\n".into(), json!({ "error": { "message": message } }).to_string())
}

pub(crate) struct Model {
    port: u16,
    /// The head and body of each request.
    heard: Arc<Mutex<Vec<(String, Json)>>>,
}

impl Model {
    /// After the script, it says "Done."
    pub(crate) fn following(script: impl IntoIterator<Item = Reply>) -> Model {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Model { port: listener.local_addr().unwrap().port(), heard: Arc::default() };
        let (mut script, heard) = (VecDeque::from_iter(script), Arc::clone(&model.heard));
        std::thread::spawn(move || {
            let mut left_waiting = Vec::new();
            for (number, connection) in listener.incoming().enumerate() {
                let mut connection = connection.unwrap();
                let (head, body) = request(&connection);
                let events = if head.starts_with("POST /v1/messages ") { anthropic } else { openai };
                heard.lock().unwrap().push((head, body));
                let whole = |reply: &Reply| <[String; 2]>::from(events(reply, number)).concat();
                let stream = |events: String| (200, "content-type: text/event-stream\r\n".to_owned(), events);
                let (status, headers, body) = match script.pop_front().unwrap_or_else(|| say("Done.")) {
                    Reply::Silence => {
                        left_waiting.push(connection);
                        continue;
                    }
                    Reply::Meanwhile(file, reply) => {
                        // Files are dated by a coarse clock.
                        std::thread::sleep(Duration::from_millis(50));
                        std::fs::write(file, "the user's").unwrap();
                        std::thread::sleep(Duration::from_millis(50));
                        stream(whole(&reply))
                    }
                    Reply::Http(status, headers, body) => (status, headers, body),
                    Reply::Dropped(reply) => stream(events(&reply, number).0),
                    reply => stream(whole(&reply)),
                };
                _ = write!(connection, "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}");
            }
        });
        model
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub(crate) fn heads(&self) -> Vec<String> {
        self.heard.lock().unwrap().iter().map(|(head, _)| head.to_lowercase()).collect()
    }

    pub(crate) fn requests(&self) -> Vec<Json> {
        self.heard.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }

    /// The tool results in the latest request.
    pub(crate) fn results(&self) -> Vec<String> {
        let latest = self.requests().pop().unwrap_or_default();
        let messages = latest["messages"].as_array().into_iter().flatten();
        let blocks = messages.flat_map(|it| it["content"].as_array().into_iter().flatten().chain([it]));
        let results = blocks.filter(|it| it["role"] == "tool" || it["type"] == "tool_result");
        results.map(|it| it["content"].as_str().unwrap().to_owned()).collect()
    }
}

fn request(connection: &TcpStream) -> (String, Json) {
    let (mut reader, mut head) = (BufReader::new(connection), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    (head, serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default())
}

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// A reply's content, and its end.
fn openai(reply: &Reply, number: usize) -> (String, String) {
    let event = |choices: Json, usage: Json| format!("data: {}\n\n", json!({ "choices": choices, "usage": usage }));
    let delta = |delta: Json| event(json!([{ "index": 0, "delta": delta }]), Json::Null);
    let of_call = |(index, (tool, args)): (usize, &(String, String))| {
        let [first, rest] = halves(args);
        let begun = json!({ "index": index, "id": format!("c{number}-{index}"), "function": { "name": tool, "arguments": first } });
        let ended = json!({ "index": index, "function": { "arguments": rest } });
        [begun, ended].map(|piece| delta(json!({ "tool_calls": [piece] }))).concat()
    };
    let (content, reason) = match reply {
        Reply::Say(text) => (halves(text).map(|half| delta(json!({ "content": half }))).concat(), "stop"),
        Reply::Calls(calls) => (calls.iter().enumerate().map(of_call).collect(), "tool_calls"),
        _ => panic!("only words and calls are streamed"),
    };
    let finish = event(json!([{ "index": 0, "delta": {}, "finish_reason": reason }]), Json::Null);
    let usage = event(json!([]), json!({ "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 }));
    (content, format!("{finish}{usage}data: [DONE]\n\n"))
}

fn anthropic(reply: &Reply, number: usize) -> (String, String) {
    let event = |data: Json| format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap());
    let block = |index: usize, block: Json, deltas: [Json; 2]| {
        let deltas =
            deltas.map(|delta| event(json!({ "type": "content_block_delta", "index": index, "delta": delta })));
        let start = event(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        start + &deltas.concat() + &event(json!({ "type": "content_block_stop", "index": index }))
    };
    let of_call = |(index, (tool, args)): (usize, &(String, String))| {
        let begun = json!({ "type": "tool_use", "id": format!("toolu_{number}_{index}"), "name": tool, "input": {} });
        block(index, begun, halves(args).map(|half| json!({ "type": "input_json_delta", "partial_json": half })))
    };
    let (content, reason) = match reply {
        Reply::Say(text) => {
            let deltas = halves(text).map(|half| json!({ "type": "text_delta", "text": half }));
            (block(0, json!({ "type": "text", "text": "" }), deltas), "end_turn")
        }
        Reply::Calls(calls) => (calls.iter().enumerate().map(of_call).collect(), "tool_use"),
        _ => panic!("only words and calls are streamed"),
    };
    let start =
        event(json!({ "type": "message_start", "message": { "usage": { "input_tokens": 100, "output_tokens": 1 } } }));
    let finish =
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 10 } });
    (start + &content, event(finish) + &event(json!({ "type": "message_stop" })))
}
