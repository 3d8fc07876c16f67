//! The real proxy, with each of its sides in the test's hands.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use askfirst_gate::ask::socket::{self, SoleDesk};
use askfirst_gate::{Answer, Request};
use askfirst_state::Environment;
use serde_json::{Value, json};

use crate::common::{BINARY, Home};

/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// One side of a conversation in lines.
pub(crate) struct Side {
    writer: Option<Box<dyn Write>>,
    lines: Receiver<String>,
}

impl Side {
    fn new<R: Read>(writer: impl Write + 'static, reader: impl FnOnce() -> R + Send + 'static) -> Side {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(reader()).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Side { writer: Some(Box::new(writer)), lines }
    }

    pub(crate) fn send_bytes(&mut self, line: &[u8]) {
        self.writer.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub(crate) fn send(&mut self, message: impl ToString) {
        self.send_bytes(message.to_string().as_bytes());
    }

    pub(crate) fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    pub(crate) fn next(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// The next message but for progress, of which a slow machine gets more.
    pub(crate) fn answer(&self) -> Value {
        std::iter::repeat_with(|| self.next()).find(|it| it["method"] != "notifications/progress").unwrap()
    }

    pub(crate) fn close(&mut self) {
        self.writer = None;
    }

    /// All that comes until the other end closes.
    pub(crate) fn rest(&self) -> Vec<String> {
        std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok()).collect()
    }
}

/// A process that is ended with the test.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Starts `command`, and is its client.
pub(crate) fn connect(command: &mut Command) -> (Running, Side) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    (Running(child), Side::new(stdin, || stdout))
}

pub(crate) struct Rig {
    pub(crate) client: Side,
    pub(crate) server: Side,
    pub(crate) proxy: Running,
    pub(crate) home: Home,
}

impl Rig {
    /// A proxy for the server `s`, before any message. The server is two `cat`s on named pipes.
    pub(crate) fn bare(flags: &[&str]) -> Rig {
        let home = Home::empty();
        assert!(home.command("mkfifo").args(["heard", "said"]).status().unwrap().success());
        let said = File::options().read(true).write(true).open(home.project.join("said")).unwrap();
        let heard = home.project.join("heard");
        let server = Side::new(said, || File::open(heard).unwrap());
        let mut command = home.command(BINARY);
        command.args(["mcp", "--name", "s"]).args(flags).args(["--", "sh", "-c", "cat said & exec cat >heard"]);
        let (proxy, client) = connect(command.stderr(Stdio::null()));
        Rig { client, server, proxy, home }
    }

    /// After a handshake and a listing of [`tools`], with `get_trusted` trusted.
    pub(crate) fn ready(capabilities: Value, flags: &[&str]) -> Rig {
        let mut rig = Rig::bare(flags);
        rig.exchange(initialize(capabilities), json!({ "protocolVersion": "2025-11-25" }));
        rig.exchange(request("list", "tools/list", json!({})), tools());
        rig.home.ok(&["connectors", "trust", "s", "get_trusted"]);
        rig
    }

    pub(crate) fn plain() -> Rig {
        Rig::ready(json!({}), &[])
    }

    pub(crate) fn with_forms() -> Rig {
        Rig::ready(json!({ "elicitation": {} }), &[])
    }

    /// Sends `request`, and sees it and the server's `result` arrive unchanged.
    #[track_caller]
    pub(crate) fn exchange(&mut self, request: Value, result: Value) {
        self.client.send(&request);
        self.completes(&request, result);
    }

    #[track_caller]
    pub(crate) fn completes(&mut self, request: &Value, result: Value) {
        assert_eq!(&self.server.next(), request);
        let response = reply(request, result);
        self.server.send(&response);
        assert_eq!(self.client.answer(), response);
    }

    /// Sends `request`, sees that it goes no further, and gives the words of its refusal.
    #[track_caller]
    pub(crate) fn refused(&mut self, request: Value) -> String {
        self.client.send(&request);
        self.refusal_of(&request)
    }

    #[track_caller]
    pub(crate) fn refusal_of(&mut self, request: &Value) -> String {
        let response = self.client.answer();
        assert_eq!(response["id"], request["id"], "{response}");
        self.nothing_was_sent();
        refusal_words(&response)
    }

    /// A trusted call queues behind all earlier ones, and is the next thing that either side gets.
    #[track_caller]
    pub(crate) fn nothing_was_sent(&mut self) {
        self.exchange(call("fence", "get_trusted", json!({})), json!({ "content": [] }));
    }

    /// Answers the listing that the proxy asks for by itself, and gives that request.
    #[track_caller]
    pub(crate) fn lists(&mut self, page: Value) -> Value {
        let request = self.server.next();
        assert_eq!(request["method"], "tools/list");
        self.server.send(reply(&request, page));
        request
    }

    /// Puts a setting before the user's rules.
    pub(crate) fn set(&self, setting: &str) {
        let rules = self.home.read("../.askfirst/permissions.toml").unwrap();
        self.home.write("../.askfirst/permissions.toml", format!("{setting}\n{rules}"));
    }
}

pub(crate) fn tools() -> Value {
    let tool = |name| json!({ "name": name, "description": "It does that.", "inputSchema": { "type": "object" } });
    json!({ "tools": [tool("get_trusted"), tool("get_note"), tool("delete_note"), tool("run")] })
}

pub(crate) fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params })
}

pub(crate) fn reply(request: &Value, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })
}

pub(crate) fn initialize(capabilities: Value) -> Value {
    let client = json!({ "name": "test", "version": "1" });
    request(
        0,
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client }),
    )
}

pub(crate) fn call(id: impl Into<Value>, tool: &str, arguments: Value) -> Value {
    request(id, "tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// `request` in the stateless revision, from a client that has forms.
pub(crate) fn stateless(mut request: Value) -> Value {
    request["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } },
    });
    request
}

pub(crate) fn yes() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

#[track_caller]
pub(crate) fn refusal_words(response: &Value) -> String {
    let words = response["error"]["message"].as_str().unwrap_or_else(|| {
        assert_eq!(response["result"]["isError"], true, "{response}");
        response["result"]["content"][0]["text"].as_str().unwrap()
    });
    assert!(words.starts_with("askfirst refused this call"), "{words}");
    words.to_owned()
}

#[track_caller]
pub(crate) fn has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text}");
}

#[track_caller]
pub(crate) fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The desk's socket, with the test as the person.
pub(crate) struct Desk(UnixListener, #[expect(dead_code, reason = "it holds the socket")] SoleDesk);

pub(crate) struct Question {
    pub(crate) request: Request,
    stream: UnixStream,
}

impl Desk {
    pub(crate) fn open(home: &Home) -> Desk {
        let (listener, claim) = socket::listen(&Environment::in_home(&home.home).unwrap()).unwrap().unwrap();
        listener.set_nonblocking(true).unwrap();
        Desk(listener, claim)
    }

    pub(crate) fn question(&self) -> Question {
        let (stream, _) = eventually(|| self.0.accept().ok());
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let line = BufReader::new(&stream).lines().next().unwrap().unwrap();
        Question { request: socket::parse_question(line.as_bytes()).unwrap(), stream }
    }
}

impl Question {
    /// The asker may be gone.
    pub(crate) fn answer(mut self, answer: Answer) {
        _ = self.stream.write_all(&socket::answer_line(&answer).unwrap());
    }

    pub(crate) fn is_withdrawn(&mut self) -> bool {
        self.stream.read(&mut [0]).is_ok_and(|count| count == 0)
    }
}
