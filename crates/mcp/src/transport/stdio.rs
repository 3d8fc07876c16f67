//! A server as a child process, which does not outlive us however we end.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{Ends, FromServer, lines};
use crate::McpError;
use crate::message::{About, Message};

/// How long a server has to leave after its input is closed, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);

/// Leads the server's process group and waits on a pipe from us. If we are killed the pipe closes, and it ends the
/// group. While it lives, the group's number cannot pass to another process.
const WATCHER: &str = "trap '' TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";

pub(super) struct Process {
    group: Group,
    server: Child,
    input: ChildStdin,
    output: ChildStdout,
}

struct Group {
    id: Pid,
    watcher: Child,
}

impl Process {
    pub(super) fn start(words: &[OsString], env: &[(String, String)], directory: &Path) -> Result<Process, McpError> {
        let (program, arguments) = words.split_first().ok_or(McpError::NoCommand)?;
        let failed = |cause| McpError::Start { program: program.to_string_lossy().into_owned(), cause };
        let group = Group::new().map_err(|cause| McpError::Start { program: "/bin/sh".to_owned(), cause })?;
        let mut command = Command::new(program);
        command.args(arguments).envs(env.iter().cloned()).current_dir(directory);
        command.process_group(group.id.as_raw_nonzero().get()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().map_err(failed)?;
        let pipes = server.stdin.take().zip(server.stdout.take());
        let (input, output) = pipes.ok_or_else(|| failed(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Process { group, server, input, output })
    }

    pub(super) async fn carry(self, Ends { outgoing, incoming, stop }: Ends) {
        let Process { mut group, mut server, input, output } = self;
        let mut writer = tokio::spawn(lines::write(outgoing, input));
        let mut reader = tokio::spawn(read(output, incoming.clone()));
        let stopped = async {
            _ = stop.await;
            timeout(GRACE, &mut writer).await
        };
        let has_more_output = tokio::select! {
            _ = &mut reader => false,
            _ = server.wait() => true,
            _ = stopped => false,
        };
        writer.abort();
        if timeout(GRACE, server.wait()).await.is_err() {
            group.signal(Signal::TERM);
            _ = timeout(GRACE, server.wait()).await;
        }
        group.signal(Signal::KILL);
        // It may have moved to a group of its own.
        _ = server.start_kill();
        let status = server.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        _ = group.watcher.wait().await;
        if has_more_output {
            _ = timeout(GRACE, reader).await;
        }
        // Whoever closed the link may have stopped reading it.
        tokio::spawn(async move { incoming.send(FromServer::Closed(format!("the server ended ({status})"))).await });
    }
}

async fn read(output: ChildStdout, incoming: mpsc::Sender<FromServer>) {
    let mut reader = lines::LineReader::new(output);
    while let Some(line) = reader.next().await {
        let parsed = line.and_then(|line| {
            Message::parse(&line).map_err(|mut fault| {
                // Most often it is a log line, whose words say more than our complaint.
                if matches!(fault.about, About::Nothing) {
                    fault.reason += &format!(": {:.200}", String::from_utf8_lossy(line.trim_ascii()));
                }
                fault
            })
        });
        if incoming.send(parsed.into()).await.is_err() {
            return;
        }
    }
}

impl Group {
    fn new() -> io::Result<Group> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHER]).env_clear().current_dir("/").process_group(0);
        let watcher = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let id = watcher.id().and_then(|id| Pid::from_raw(id.cast_signed())).ok_or(io::ErrorKind::NotFound)?;
        Ok(Group { id, watcher })
    }

    fn signal(&self, signal: Signal) {
        _ = kill_process_group(self.id, signal);
    }
}
