//! Plays Claude Code's part in one shell call, as `askfirst install` sets it up: the hook, the wrapper, the hook after.

#![allow(clippy::indexing_slicing, reason = "a test fails by panicking")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::text;

pub(crate) struct PlayedClaude<F> {
    /// Makes a command with the user's environment.
    start: F,
    settings: Value,
}

impl<F: Fn(&Path) -> Command> PlayedClaude<F> {
    pub(crate) fn install(binary: &Path, home: &Path, start: F) -> Self {
        let output = start(binary).args(["install", "claude", "--yes"]).output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        PlayedClaude::installed(home, start)
    }

    pub(crate) fn installed(home: &Path, start: F) -> Self {
        let settings = serde_json::from_slice(&std::fs::read(home.join(".claude/settings.json")).unwrap()).unwrap();
        PlayedClaude { start, settings }
    }

    /// Why the hook stops `command`, if it does.
    pub(crate) fn before(&self, command: &str, cwd: &Path) -> Option<String> {
        let reply = &self.hook("PreToolUse", command, cwd)["hookSpecificOutput"];
        let is_stopped = reply["permissionDecision"].as_str().is_some_and(|it| it != "allow");
        is_stopped.then(|| reply["permissionDecisionReason"].as_str().unwrap().to_owned())
    }

    pub(crate) fn shell(&self, command: &str, cwd: &Path) -> Command {
        let quoted = format!("'{}'", command.replace('\'', r"'\''"));
        let mut shell = self.started(&self.prefix(), cwd);
        shell.arg(format!("true && eval {quoted} < /dev/null && pwd -P >| /dev/null"));
        shell
    }

    pub(crate) fn after(&self, command: &str, cwd: &Path) -> Value {
        self.hook("PostToolUse", command, cwd)
    }

    fn prefix(&self) -> PathBuf {
        self.settings["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str().unwrap().into()
    }

    fn started(&self, program: &Path, cwd: &Path) -> Command {
        let mut command = (self.start)(program);
        command.current_dir(cwd).env("CLAUDE_CODE_SHELL_PREFIX", self.prefix()).env("CLAUDE_CODE_SESSION_ID", "played");
        command
    }

    /// It runs the hook's own words, without the shell that a host puts around every hook.
    fn hook(&self, event: &str, command: &str, cwd: &Path) -> Value {
        let line = self.settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let mut words = line.split(" || ").next().unwrap().split(' ');
        let mut hook = self.started(words.next().unwrap().as_ref(), cwd);
        let mut hook = hook.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let payload = json!({
            "session_id": "played", "cwd": cwd, "permission_mode": "default", "hook_event_name": event,
            "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "1",
            "tool_response": { "stdout": "", "stderr": "" },
        });
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        serde_json::from_slice(&hook.wait_with_output().unwrap().stdout).unwrap()
    }
}
