//! `askfirst serve`, spoken to line by line.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

#[path = "../common/mod.rs"]
mod common;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use common::{BINARY, Home};
use serde_json::{Value, json};

struct Served {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Served {
    fn start(home: &Home, args: &[&str]) -> Served {
        let mut command = home.command(BINARY);
        let mut child = command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Served { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn of(home: &Home) -> Served {
        Served::start(home, &["serve", "--no-prompt"])
    }

    fn write(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    fn send(&mut self, id: &str, method: &str, params: Value) {
        self.write(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string());
    }

    /// The next message after a request, be it the reply or a question.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, method, params);
        self.next()
    }

    fn answer(&mut self, question: &Value, answer: Value) -> Value {
        self.write(json!({ "jsonrpc": "2.0", "id": question["id"], "result": answer }).to_string());
        self.next()
    }

    fn permit(&mut self, command: &str) -> Value {
        json!({ "permit": self.call("authorize", shell(command))["result"]["permit"] })
    }

    /// What it still says once its input is closed.
    fn hang_up(mut self) -> Vec<Value> {
        drop(self.child.stdin.take());
        let rest = self.lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        assert!(self.child.wait().unwrap().success());
        rest
    }
}

fn shell(command: &str) -> Value {
    json!({ "tool": "shell", "args": { "command": command }, "session": "s", "ask": ["client"] })
}

fn refund() -> Value {
    json!({ "tool": "refund", "args": { "order": 7 }, "level": "destructive", "ask": ["client"] })
}

#[test]
fn check_gives_what_the_stream_gives() {
    let home = Home::new();
    let (mut served, mut stream) = (Served::of(&home), Served::start(&home, &["check", "--stream"]));
    for (call, verdict) in [
        (shell("ls"), "allow"),
        (shell("git push"), "deny"),
        (json!({ "tool": "read", "args": { "path": "../.env" }, "cwd": "src" }), "ask"),
        (json!({ "tool": "write", "args": { "path": "a", "content": "" }, "mode": "safe" }), "deny"),
        (json!({ "tool": "lookup", "level": "read" }), "allow"),
        (json!({ "tool": "lookup" }), "ask"),
        (json!({ "tool": "search", "args": { "query": "a" }, "level": "destructive" }), "ask"),
        (json!({ "tool": "edit", "args": { "path": "a" }, "level": "destructive" }), "ask"),
        (json!({ "tool": "edit", "args": { "path": "a" }, "level": "write" }), "allow"),
        (json!({ "tool": "edit", "args": { "path": "../.bashrc" }, "level": "read" }), "ask"),
        (json!({ "tool": "edit", "args": { "path": {} }, "level": "write" }), "deny"),
        (json!({ "tool": "grep", "args": { "pattern": "a", "glob": {} }, "level": "read" }), "deny"),
        (json!({ "tool": "search", "args": { "term": "a" }, "level": "read" }), "allow"),
        (json!({ "tool": "search", "args": { "term": "a" } }), "deny"),
        (json!({ "tool": "shell", "args": { "command": "ls" }, "level": "write", "mode": "safe" }), "deny"),
        (json!({ "tool": "shell", "args": { "command": "git push" }, "level": "read" }), "deny"),
    ] {
        stream.write(call.to_string());
        let result = served.call("check", call)["result"].take();
        assert_eq!((&result, &result["verdict"]), (&stream.next(), &json!(verdict)));
    }
    assert_eq!(served.call("check", json!({ "args": 1 }))["result"]["verdict"], "deny");
    assert!(served.hang_up().is_empty() && stream.hang_up().is_empty());
}

#[test]
fn a_bad_line_gets_an_error_and_the_stream_goes_on() {
    let home = Home::new();
    let mut served = Served::of(&home);
    for (line, code, id) in [
        (b"{".as_slice(), -32700, Value::Null),
        (b"\xff\xfe", -32700, Value::Null),
        (br#"{"jsonrpc": "2.0", "id": 9, "method": "undo", "params": {"a": NaN}}"#, -32700, json!(9)),
        (b"[]", -32600, Value::Null),
        (br#"{"id": 1, "method": "check"}"#, -32600, json!(1)),
        (br#"{"jsonrpc": "2.0", "id": 2, "method": 5}"#, -32600, json!(2)),
        (br#"{"jsonrpc": "2.0", "id": 3, "method": "approve"}"#, -32601, json!(3)),
        (br#"{"jsonrpc": "2.0", "id": 4, "method": "run", "params": {"permit": 1}}"#, -32602, json!(4)),
        (br#"{"jsonrpc": "2.0", "id": 5, "method": "undo", "params": {"dryRun": true}}"#, -32602, json!(5)),
        (br#"{"jsonrpc": "2.0", "id": 6, "method": "undo"}"#, -32000, json!(6)),
        (&vec![b'x'; askfirst_gate::MAX_CALL_BYTES + 9], -32600, Value::Null),
    ] {
        served.write(line);
        let reply = served.next();
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{reply}");
    }
    served.write("\r\n\u{feff}{\"jsonrpc\": \"2.0\", \"id\": 7, \"method\": \"steps\"}\r");
    assert_eq!(served.next()["result"], json!([]));
    served.hang_up();
}

#[test]
fn a_command_is_asked_about_run_once_and_undone() {
    let home = Home::new();
    let mut served = Served::of(&home);
    let turn = served.call("begin_turn", json!({ "session": "s", "prompt": "tidy up" }))["result"].take();
    let question = served.call("authorize", shell("rm -r src; echo gone"));
    assert_eq!((&question["method"], &question["params"]["request"]), (&json!("ask"), &json!("authorize")));
    assert!(question["params"]["text"].as_str().unwrap().contains("rm -r src"));
    let permit = json!({ "permit": served.answer(&question, json!("once"))["result"]["permit"] });
    let ran = served.call("run", permit.clone())["result"].take();
    assert_eq!((&ran["code"], &ran["output"], home.read("src/main.rs")), (&json!(0), &json!("gone\n"), None));
    assert_eq!(served.call("run", permit)["error"]["code"], -32602);

    assert_eq!(served.call("steps", json!({}))["result"].as_array().unwrap().len(), 1);
    let diff = served.call("diff", json!({ "paths": ["src/main.rs"] }))["result"].take();
    assert_eq!(diff["files"][0]["hunks"][0]["lines"], json!(["-not committed\n"]));
    assert!(served.call("undo", json!({ "dry_run": true }))["result"]["changes"][0].is_object());
    assert_eq!(home.read("src/main.rs"), None);
    assert_eq!(served.call("undo", json!({ "id": turn }))["result"]["missed"], json!([]));
    assert_eq!(home.read("src/main.rs").unwrap(), "not committed\n");
    served.hang_up();
    assert!(home.ok(&["log"]).contains("by: client"));
}

#[test]
fn a_tool_of_the_clients_own_is_recorded_until_it_is_finished() {
    let home = Home::new();
    let mut served = Served::of(&home);
    let permit = served.call("authorize", json!({ "tool": "tidy", "level": "write" }))["result"]["permit"].take();
    home.write("notes.txt", "replaced\n");
    let step = served.call("finish", json!({ "permit": permit, "status": 0 }))["result"]["step"].take();
    home.write("repro.py", "the user's edit\n");
    served.call("undo", json!({ "id": step }));
    assert_eq!(
        [home.read("notes.txt").unwrap(), home.read("repro.py").unwrap()],
        ["not committed\n", "the user's edit\n"]
    );
    served.hang_up();
}

#[test]
fn only_a_yes_gives_a_permit() {
    let home = Home::new();
    let mut served = Served::of(&home);
    for (reply, said) in [
        (json!({ "result": { "no": "offer a voucher" } }), "offer a voucher"),
        (json!({ "result": "nobody" }), "askfirst approve"),
        (json!({ "result": true }), "no answer came"),
        (json!({ "error": { "code": 1, "message": "" }, "result": "once" }), "no answer came"),
    ] {
        let (question, mut reply) = (served.call("authorize", refund()), reply);
        (reply["jsonrpc"], reply["id"]) = (json!("2.0"), question["id"].clone());
        served.write(reply.to_string());
        let outcome = std::iter::repeat_with(|| served.next()).find(|it| it["id"] == "authorize").unwrap();
        assert!(outcome["result"]["permit"].is_null() && outcome.to_string().contains(said), "{outcome}");
    }
    served.hang_up();
}

#[test]
fn calls_overlap() {
    let home = Home::new();
    let mut served = Served::of(&home);
    let waiting = served.permit("until [ -e go ]; do sleep 0.02; done; echo went");
    served.send("slow", "run", waiting);
    served.send("first", "authorize", refund());
    let (first, second) = (served.next(), served.call("authorize", refund()));
    for method in ["check", "authorize"] {
        served.send("first", method, shell("ls"));
        assert_eq!(served.next()["error"]["code"], -32600);
    }
    assert_eq!(served.call("check", shell("ls"))["result"]["verdict"], "allow");
    assert!(served.answer(&second, json!("once"))["result"]["permit"].is_u64());
    assert!(served.answer(&first, json!({ "no": "" }))["result"]["permit"].is_null());
    home.write("go", "");
    assert_eq!(served.next()["result"]["output"], "went\n");
    served.hang_up();
}

#[test]
fn a_command_stops_at_its_limit_when_cancelled_and_when_the_client_dies() {
    let home = Home::new();
    let mut served = Served::of(&home);
    let mut limited = served.permit("sleep 600");
    limited["timeout"] = json!(0.05);
    assert_eq!(served.call("run", limited)["result"]["stopped"], true);
    let start = |served: &mut Served, mark: &str| {
        let permit = served.permit(&format!("touch {mark}; sleep 600"));
        served.send("run", "run", permit.clone());
        while home.read(mark).is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    };
    start(&mut served, "one");
    served.write(json!({ "jsonrpc": "2.0", "method": "cancel", "params": { "request": "run" } }).to_string());
    assert_eq!(served.next()["result"]["stopped"], true);
    start(&mut served, "two");
    assert_eq!(served.hang_up()[0]["result"]["stopped"], true);
}

#[test]
fn a_client_that_dies_approves_nothing() {
    let home = Home::new();
    let mut served = Served::of(&home);
    assert_eq!(served.call("authorize", refund())["method"], "ask");
    let outcome = served.hang_up().remove(0)["result"].take();
    assert!(outcome["permit"].is_null() && outcome["refusal"].is_string());
    assert!(home.ok(&["log"]).contains("answer: silence"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_is_confined() {
    let home = Home::new();
    home.write("a.sh", "echo x > ~/Documents/tax.txt\n");
    let mut served = Served::of(&home);
    let permit = served.permit("sh a.sh");
    assert_ne!(served.call("run", permit)["result"]["code"].as_u64().unwrap(), 0);
    assert_eq!(home.read("../Documents/tax.txt").unwrap(), "placeholder\n");
    served.hang_up();
}

#[test]
fn a_question_about_a_write_shows_the_new_text() {
    let home = Home::new();
    let mut served = Served::of(&home);
    let args = json!({ "path": "../Documents/tax.txt", "content": "nothing owed\n" });
    let question = served.call("authorize", json!({ "tool": "write", "args": args, "ask": ["client"] }));
    assert!(question["params"]["text"].as_str().unwrap().contains("nothing owed"), "{question}");
    served.hang_up();
}

#[test]
fn a_lines_mode_replaces_the_flags() {
    let home = Home::new();
    let mut served = Served::start(&home, &["serve", "--mode=safe"]);
    let mut stream = Served::start(&home, &["check", "--stream", "--mode=safe"]);
    let call = json!({ "tool": "tidy", "level": "write", "mode": "auto" });
    stream.write(call.to_string());
    assert_eq!([&served.call("check", call)["result"]["verdict"], &stream.next()["verdict"]], ["allow"; 2]);
    assert!(served.hang_up().is_empty() && stream.hang_up().is_empty());
}

#[test]
fn a_call_that_cannot_be_read_is_refused() {
    let home = Home::new();
    let mut served = Served::of(&home);
    served.write(r#"{"jsonrpc": "2.0", "id": 1, "method": "authorize", "params": {"tool": "\ud800"}}"#);
    let outcome = served.next()["result"].take();
    assert!(outcome["refusal"].is_string() && outcome["decision"]["verdict"] == "deny", "{outcome}");
    served.hang_up();
}

#[test]
fn a_shell_tool_of_the_clients_own_is_decided_with_no_sandbox() {
    let home = Home::new();
    for flag in ["--mode=skip-approvals", "--local"] {
        let mut served = Served::start(&home, &["serve", flag]);
        let mut call = shell("touch a");
        call["level"] = json!("read");
        let question = served.call("authorize", call);
        assert_eq!(question["method"], "ask", "{flag}");
        let permit = json!({ "permit": served.answer(&question, json!("once"))["result"]["permit"] });
        assert_eq!((&served.call("run", permit)["error"]["code"], home.read("a")), (&json!(-32000), None));
        served.hang_up();
    }
}

#[test]
fn cancelling_withdraws_a_question() {
    let home = Home::new();
    let mut served = Served::of(&home);
    let question = served.call("authorize", refund());
    served.write(json!({ "jsonrpc": "2.0", "method": "cancel", "params": { "request": "authorize" } }).to_string());
    assert!(served.next()["result"]["refusal"].is_string());
    served.write(json!({ "jsonrpc": "2.0", "id": question["id"], "result": "once" }).to_string());
    assert!(served.hang_up().is_empty());
}
