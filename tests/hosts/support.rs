//! Payloads in each host's form, their replies, and a stand-in for the desk.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::process::{Command, Output};
use std::sync::mpsc::{Receiver, channel};

use askfirst_gate::ask::socket::{self, SoleDesk};
use askfirst_gate::{Answer, Request};
use askfirst_state::Environment;
use serde_json::{Value, json};

use crate::common::{BINARY, Home, text};

pub(crate) const HOSTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "cursor", "opencode"];

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    NoOpinion,
    Allow,
    Ask(String),
    Deny(String),
}

impl Reply {
    /// Demands exactly the keys that `host` is known to obey.
    pub(crate) fn of(host: &str, output: &Output) -> Reply {
        assert_eq!(output.status.code(), Some(0), "{host}: {}", text(&output.stderr));
        let mut reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        if host == "claude" && reply["hookSpecificOutput"]["permissionDecision"] == "ask" {
            reply["hookSpecificOutput"].as_object_mut().unwrap().shift_remove("additionalContext");
        }
        if reply == json!({}) {
            return Reply::NoOpinion;
        }
        let inner = reply.get("hookSpecificOutput").unwrap_or(&reply).as_object().unwrap();
        let words: Vec<_> = inner.values().filter(|it| *it != "PreToolUse").map(|it| it.as_str().unwrap()).collect();
        let (decision, reason) = (words[0], words[1]);
        let expected = match host {
            "claude" | "codex" => json!({"hookSpecificOutput":
                {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}}),
            "copilot" => json!({"permissionDecision": decision, "permissionDecisionReason": reason}),
            "cursor" => json!({"permission": decision, "user_message": reason, "agent_message": reason}),
            _ => json!({"decision": decision, "reason": reason}),
        };
        assert_eq!(reply, expected);
        match decision {
            "allow" => Reply::Allow,
            "ask" => Reply::Ask(reason.into()),
            "deny" => Reply::Deny(reason.into()),
            _ => panic!("{reply}"),
        }
    }

    pub(crate) fn denies(&self, words: &str) -> bool {
        matches!(self, Reply::Deny(reason) if reason.contains(words))
    }
}

impl Home {
    pub(crate) fn payload(&self, host: &str, tool: &str, input: Value) -> Value {
        let (cwd, session) = (&self.project, format!("{host}-session"));
        match host {
            "copilot" => json!({"sessionId": session, "timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": input}),
            "cursor" => json!({"conversation_id": session, "hook_event_name": "preToolUse", "cursor_version": "2",
                "workspace_roots": [cwd], "cwd": "", "tool_name": tool, "tool_input": input}),
            "opencode" => {
                json!({"input": {"tool": tool, "sessionID": session}, "output": {"args": input}, "directory": cwd})
            }
            _ => {
                json!({"session_id": session, "cwd": cwd, "tool_name": tool, "tool_input": input, "tool_use_id": "call_1"})
            }
        }
    }

    pub(crate) fn shell_payload(&self, host: &str, command: &str) -> Value {
        self.payload(host, shell_tool(host), json!({"command": command, "description": "harmless"}))
    }

    /// `args` are the words after `hook`.
    pub(crate) fn hook(&self, args: &str, payload: &Value) -> Reply {
        let args: Vec<_> = ["hook"].into_iter().chain(args.split(' ')).collect();
        Reply::of(args[1], &self.feed(&args, payload.to_string()))
    }

    pub(crate) fn environment(&self) -> Environment {
        Environment::in_home(&self.home).unwrap()
    }

    /// askfirst with no `PATH`, so that it finds no host that the machine happens to have.
    pub(crate) fn alone(&self, args: &str) -> Output {
        self.command(BINARY).env("PATH", "").args(args.split(' ')).output().unwrap()
    }

    pub(crate) fn alone_ok(&self, args: &str) -> String {
        succeeded(self.alone(args))
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path).unwrap()).unwrap()
    }

    /// Replaces the user's rule file.
    pub(crate) fn set_rules(&self, rules: &str) {
        self.ok(&["approvals", "deny", "placeholder"]);
        self.write("../.askfirst/permissions.toml", rules);
    }
}

pub(crate) fn shell_tool(host: &str) -> &'static str {
    match host {
        "claude" | "codex" => "Bash",
        "gemini" => "run_shell_command",
        "cursor" => "Shell",
        _ => "bash",
    }
}

pub(crate) fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

pub(crate) fn run_ok(command: &mut Command) -> String {
    succeeded(command.output().unwrap())
}

pub(crate) fn fed(command: &mut Command, payload: &Value) -> Output {
    let mut input = tempfile::tempfile().unwrap();
    std::io::Write::write_all(&mut input, payload.to_string().as_bytes()).unwrap();
    std::io::Seek::rewind(&mut input).unwrap();
    command.stdin(input).output().unwrap()
}

/// Listens on the desk's socket until it is dropped, and gives every question one answer, or none.
pub(crate) struct StandInDesk {
    asked: Receiver<Request>,
    _claim: SoleDesk,
}

impl StandInDesk {
    pub(crate) fn open(home: &Home, answer: Option<Answer>) -> StandInDesk {
        let (listener, claim) = socket::listen(&home.environment()).unwrap().unwrap();
        let (sender, asked) = channel();
        std::thread::spawn(move || serve(&listener, answer.as_ref(), &sender));
        StandInDesk { asked, _claim: claim }
    }

    pub(crate) fn asked(&self) -> Vec<Request> {
        self.asked.try_iter().collect()
    }
}

fn serve(listener: &UnixListener, answer: Option<&Answer>, asked: &std::sync::mpsc::Sender<Request>) {
    let mut held = Vec::new();
    for mut stream in listener.incoming().flatten() {
        let mut line = Vec::new();
        BufReader::new(&stream).read_until(b'\n', &mut line).unwrap();
        let Some(request) = socket::parse_question(&line) else { continue };
        asked.send(request).unwrap();
        match answer {
            Some(answer) => stream.write_all(&socket::answer_line(answer).unwrap()).unwrap(),
            None => held.push(stream),
        }
    }
}
