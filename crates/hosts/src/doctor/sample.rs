//! Sends a call that is always refused through the installed command line. The call is only text, and never runs.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use askfirst_gate::{Environment, Variables};
use serde_json::{Value, json};

use super::{Finding, Installed};
use crate::Host;
use crate::install::program;
use crate::wrapper::Wrapping;

const SAMPLE: &str = "git push --force";
const PATIENCE: Duration = Duration::from_secs(40);

/// A scratch home to try the hook in, so that the user's log shows only what agents did.
pub(super) struct Rehearsal<'a> {
    installed: &'a Installed<'a>,
    home: tempfile::TempDir,
    pub(super) workspace: PathBuf,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn of(installed: &'a Installed<'a>) -> Result<Rehearsal<'a>, Finding> {
        let Installed { invocation, scope, is_as_written, .. } = installed;
        let Some(found) = program::found(scope.environment, &invocation.program) else {
            return Err(installed.stale(format!("the hook's program is gone: {}", invocation.program)));
        };
        // A repository's file must not get a command run by being examined.
        let is_users_own = invocation.program == program::NAME || program::is_this(scope.environment, &found);
        if scope.project.is_some() && !(*is_as_written && is_users_own) {
            return Err(
                installed.stale("the project's hook is not this program as `install` writes it, so it was not tried")
            );
        }
        let set_up = || {
            let home = tempfile::tempdir()?;
            let environment = Environment::new(home.path(), Variables::default()).map_err(io::Error::other)?;
            let workspace = environment.home.join("project");
            std::fs::create_dir(&workspace)?;
            program::set_link(&program::link(&environment), &found)?;
            io::Result::Ok(Rehearsal { installed, home, workspace })
        };
        set_up().map_err(|error| Finding::problem(format!("the hook cannot be tried: {error}"), "mend TMPDIR"))
    }

    pub(super) fn refusal(&self) -> Finding {
        let installed = self.installed;
        match self.put(&installed.line, SAMPLE) {
            Ok(reply) => match denial(installed.host, &reply) {
                Some(reason) if reason.contains(SAMPLE) => {
                    Finding::Good(format!("a sample call, `{SAMPLE}`, came back denied"))
                }
                Some(reason) => {
                    Finding::problem(format!("the hook denies calls unread: {reason}"), "mend what it names")
                }
                None => installed.stale(format!("a sample call, `{SAMPLE}`, was not denied")),
            },
            Err(error) => installed.stale(format!("the hook's command failed: {error}")),
        }
    }

    /// What the hook that `line` starts says about `command`.
    pub(super) fn put(&self, line: &str, command: &str) -> io::Result<Value> {
        let adapter = self.installed.host.adapter;
        let payload =
            adapter.sample(adapter.shell_tool(), json!({"command": command}), &self.workspace.to_string_lossy());
        let mut shell = Command::new("/bin/sh");
        exchange(self.stage(shell.args(["-c", line])), &format!("{payload}\n"), AfterRequest::Closed, |_| true)
    }

    /// Has `command` start as the host would start it there.
    pub(super) fn stage<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let (host, environment) = (self.installed.host, self.installed.scope.environment);
        command.env_clear().env("HOME", self.home.path()).current_dir(&self.workspace);
        command.env("PATH", format!("{}:/usr/bin:/bin", environment.variables.get("PATH").unwrap_or("/bin")));
        match &host.wrapping {
            Some(Wrapping::Setting(setting)) => command.env(setting.variable, setting.link(host, environment)),
            _ => command,
        }
    }
}

/// The reason, if `reply` is just what `host` would be sent to deny a call for one of the texts in it.
fn denial<'r>(host: &Host, reply: &'r Value) -> Option<&'r str> {
    texts_in(reply).into_iter().find(|reason| host.adapter.reply("deny", reason) == *reply)
}

pub(super) fn texts_in(reply: &Value) -> Vec<&str> {
    match reply {
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        other => Vec::from_iter(other.as_str()),
    }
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
