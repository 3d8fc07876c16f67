//! Sends a call that is always refused through the installed command line. The call is only text, and never runs.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Finding, Installed};
use crate::Host;
use crate::install::program;

const SAMPLE: &str = "git push --force";
const PATIENCE: Duration = Duration::from_secs(40);

pub(super) fn send(installed: &Installed<'_>) -> Finding {
    let Installed { host, invocation, scope, line, is_as_written, .. } = installed;
    let program = Path::new(&invocation.program);
    if program.is_absolute() && !program.exists() {
        return installed.stale(format!("the hook's program is gone: {}", invocation.program));
    }
    // A repository's file must not get a command run by being examined.
    if scope.project.is_some() && !(*is_as_written && program::is_this(scope.environment, program)) {
        return installed.stale("the project's hook is not this program as `install` writes it, so it was not tried");
    }
    match reply_to_sample(host, line) {
        Ok(reply) => match denial(host, &reply) {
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
fn reply_to_sample(host: &Host, line: &str) -> io::Result<Value> {
    let scratch = tempfile::tempdir()?;
    let (tool, cwd) = (host.adapter.shell_tool(), scratch.path().to_string_lossy());
    let payload = host.adapter.sample(tool, json!({"command": SAMPLE}), &cwd);
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).env("ASKFIRST_HOME", scratch.path().join("state"));
    exchange(&mut shell, &format!("{payload}\n"), AfterRequest::Closed, |_| true)
}

/// The reason, if `reply` is just what `host` would be sent to deny a call for one of the texts in it.
fn denial<'r>(host: &Host, reply: &'r Value) -> Option<&'r str> {
    let fields = |value: &'r Value| value.as_object().into_iter().flat_map(|it| it.values());
    let mut texts = fields(reply).chain(fields(reply).flat_map(fields)).filter_map(Value::as_str);
    texts.find(|reason| host.adapter.reply("deny", reason) == *reply)
}

/// What becomes of a program's standard input once the request is written.
#[derive(PartialEq, Eq)]
pub(crate) enum AfterRequest {
    Closed,
    KeptOpen,
}

/// Starts `command`, and gives the first line of JSON from it that `is_reply`.
pub(crate) fn exchange(
    command: &mut Command,
    request: &str,
    input: AfterRequest,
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
    let open = (input == AfterRequest::KeptOpen).then_some(stdin);
    let reply = receiver.recv_timeout(PATIENCE).ok().flatten();
    drop(open);
    let _ = child.kill();
    child.wait()?;
    reply.ok_or_else(|| io::Error::other("it gave no answer"))
}
