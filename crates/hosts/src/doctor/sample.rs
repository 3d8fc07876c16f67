//! Sends a call that is always refused through the installed command line. The call is only text, and never runs.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Finding, Installed};
use crate::Host;

const SAMPLE: &str = "git push --force";
const PATIENCE: Duration = Duration::from_secs(40);

/// `line` is the command as the settings have it. The plugin has none.
pub(super) fn send(installed: &Installed<'_>, line: Option<&str>) -> Finding {
    let Installed { host, invocation, scope, .. } = installed;
    let program = Path::new(&invocation.program);
    let line = line.map_or_else(|| invocation.line(), str::to_owned);
    if program.is_absolute() && !program.exists() {
        return installed.stale(format!("the hook's program is gone: {}", invocation.program));
    }
    // A repository's file must not get a command run by being examined.
    let is_this_program = program.is_absolute()
        && program.canonicalize().ok() == std::env::current_exe().and_then(std::fs::canonicalize).ok();
    let is_as_we_write =
        [Some(invocation.line().as_str()), super::handlers::command_of(&invocation.handler())].contains(&Some(&line));
    if scope.project.is_some() && !(is_this_program && is_as_we_write) {
        return installed.stale("the project's hook is not this program as `install` writes it, so it was not tried");
    }
    match reply_to_sample(*host, &line) {
        Ok(reply) => match denial(*host, &reply) {
            Some(reason) if reason.contains(SAMPLE) => {
                Finding::Good(format!("a sample call, `{SAMPLE}`, came back denied"))
            }
            Some(reason) => Finding::problem(format!("the hook denies calls unread: {reason}"), "mend what it names"),
            None => installed.stale(format!("a sample call, `{SAMPLE}`, was not denied")),
        },
        Err(error) => installed.stale(format!("the hook's command failed: {error}")),
    }
}

/// The hook gets a state folder of its own, so that the user's log shows only what agents did.
fn reply_to_sample(host: Host, line: &str) -> io::Result<Value> {
    let scratch = tempfile::tempdir()?;
    let (cwd, args) = (scratch.path().to_string_lossy(), json!({"command": SAMPLE}));
    let payload = match host {
        Host::Claude | Host::Codex => json!({"cwd": cwd, "tool_name": "Bash", "tool_input": args}),
        Host::Gemini => json!({"cwd": cwd, "tool_name": "run_shell_command", "tool_input": args}),
        Host::Copilot => json!({"cwd": cwd, "toolName": "bash", "toolArgs": args}),
        Host::Cursor => json!({"cwd": cwd, "tool_name": "Shell", "tool_input": args}),
        Host::OpenCode => json!({"directory": cwd, "input": {"tool": "bash"}, "output": {"args": args}}),
    };
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).env("ASKFIRST_HOME", scratch.path().join("state"));
    exchange(&mut shell, &format!("{payload}\n"), Input::Closed, |_| true)
}

fn denial(host: Host, reply: &Value) -> Option<&str> {
    let (decision, reason) = match host {
        Host::Claude | Host::Codex => {
            ("/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/permissionDecisionReason")
        }
        Host::Copilot => ("/permissionDecision", "/permissionDecisionReason"),
        Host::Cursor => ("/permission", "/agent_message"),
        Host::Gemini | Host::OpenCode => ("/decision", "/reason"),
    };
    reply.pointer(reason).filter(|_| reply.pointer(decision).is_some_and(|it| it == "deny"))?.as_str()
}

/// What becomes of a program's standard input once the request is written.
#[derive(PartialEq, Eq)]
pub(super) enum Input {
    Closed,
    KeptOpen,
}

/// Starts `command`, and gives the first line of JSON from it that `is_reply`.
pub(super) fn exchange(
    command: &mut Command,
    request: &str,
    input: Input,
    is_reply: fn(&Value) -> bool,
) -> io::Result<Value> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(stdout).lines().map_while(Result::ok);
        sender.send(lines.filter_map(|line| serde_json::from_str(&line).ok()).find(is_reply))
    });
    // A program that does not read is found out by giving no reply.
    let _ = stdin.write_all(request.as_bytes());
    let open = (input == Input::KeptOpen).then_some(stdin);
    let reply = receiver.recv_timeout(PATIENCE).ok().flatten();
    drop(open);
    let _ = child.kill();
    child.wait()?;
    reply.ok_or_else(|| io::Error::other("it gave no answer"))
}
