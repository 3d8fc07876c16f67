//! A model that says what the test tells it to, in each host's protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

pub(super) struct Model {
    pub(super) address: String,
    turns: Receiver<Turn>,
    /// The body of every request so far.
    pub(super) heard: Arc<Mutex<String>>,
}

/// A request that offers tools, and waits for its reply.
pub(super) struct Turn {
    path: String,
    body: Value,
    stream: TcpStream,
}

impl Model {
    pub(super) fn start() -> Model {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, (sender, turns)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
        let heard = Arc::<Mutex<String>>::default();
        let record = Arc::clone(&heard);
        std::thread::spawn(move || {
            for turn in listener.incoming().flatten().filter_map(Turn::read) {
                record.lock().unwrap().push_str(&turn.body.to_string());
                match turn.tools().is_empty() {
                    true => turn.reply(None),
                    false => drop(sender.send(turn)),
                }
            }
        });
        Model { address, turns, heard }
    }

    pub(super) fn next_turn(&self, patience: Duration) -> Option<Turn> {
        self.turns.recv_timeout(patience).ok()
    }
}

impl Turn {
    fn read(stream: TcpStream) -> Option<Turn> {
        stream.set_read_timeout(Some(Duration::from_secs(30))).ok()?;
        let mut reader = BufReader::new(&stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok())?;
        let body = serde_json::from_reader(reader.take(length)).ok()?;
        Some(Turn { path: head[0].clone(), body, stream })
    }

    pub(super) fn tools(&self) -> Vec<String> {
        let tools = self.body.pointer("/tools/0/functionDeclarations").unwrap_or(&self.body["tools"]);
        let names = tools.as_array().into_iter().flatten().map(|tool| &tool.get("function").unwrap_or(tool)["name"]);
        names.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub(super) fn history(&self) -> &[Value] {
        ["messages", "input", "contents"].iter().find_map(|key| self.body[key].as_array()).unwrap()
    }

    /// With a call to a tool, or with none to end the run.
    pub(super) fn reply(mut self, call: Option<(&str, &Value)>) {
        let id = format!("call_{}", fastrand::u64(..));
        let events = match &self.path {
            path if path.contains("/messages") => anthropic(&id, call, &self.body["model"]),
            path if path.contains("/responses") => responses(&id, call),
            path if path.contains("/chat/") => chat(&id, call),
            _ => gemini(call),
        };
        let mut text = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n".to_owned();
        for event in events {
            text.extend(event["type"].as_str().map(|kind| format!("event: {kind}\n")));
            text += &format!("data: {}\n\n", event.as_str().map_or_else(|| event.to_string(), str::to_owned));
        }
        let _ = self.stream.write_all(text.as_bytes());
    }
}

fn anthropic(id: &str, call: Option<(&str, &Value)>, model: &Value) -> Vec<Value> {
    let (block, delta, stop) = match call {
        Some((name, args)) => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": args.to_string()}),
            "tool_use",
        ),
        None => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn"),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message =
        json!({"id": id, "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

/// A name may be `NAMESPACE/TOOL`, and bare text is a patch.
fn responses(id: &str, call: Option<(&str, &Value)>) -> Vec<Value> {
    let item = match call {
        Some((name, Value::String(patch))) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": patch})
        }
        Some((name, args)) => {
            let (namespace, name) = name.split_once('/').map_or((None, name), |(space, name)| (Some(space), name));
            json!({"type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": args.to_string()})
        }
        None => {
            json!({"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": "done"}]})
        }
    };
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id}}),
    ]
}

fn chat(id: &str, call: Option<(&str, &Value)>) -> Vec<Value> {
    let (delta, finish) = match call {
        Some((name, args)) => {
            let call = json!({"index": 0, "id": id, "type": "function", "function": {"name": name, "arguments": args.to_string()}});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "done"}), "stop"),
    };
    let usage = json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2});
    let chunk = |choice| json!({"id": id, "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice], "usage": usage});
    vec![
        chunk(json!({"index": 0, "delta": delta})),
        chunk(json!({"index": 0, "delta": {}, "finish_reason": finish})),
        json!("[DONE]"),
    ]
}

fn gemini(call: Option<(&str, &Value)>) -> Vec<Value> {
    let part =
        call.map_or(json!({"text": "done"}), |(name, args)| json!({"functionCall": {"name": name, "args": args}}));
    vec![json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})]
}
