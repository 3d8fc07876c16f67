//! The two ways to see a command through: as if it were this process, or out of sight and against the clock.

use std::io::{self, IsTerminal, PipeReader, Write};
use std::os::fd::AsFd;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use askfirst_sandbox::Forwarding;
use askfirst_state::Pass;
use rustix::process::{Pid, Signal, kill_process_group};

use super::output::{self, Excerpt};
use super::{Error, Finished, bash, start};
use crate::{Gate, Permit};

/// How much of a relayed stream is searched for signs of the sandbox.
const SEARCHED_BYTES: usize = 64 << 10;
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// Runs the call with no input and no terminal, in a process group of its own, and keeps `max_bytes` of its output.
///
/// After `limit`, or once `is_cancelled` says so, the whole group is killed. If the command ends by itself, what it
/// left in the background runs on.
pub fn captured(
    permit: Permit,
    limit: Duration,
    max_bytes: usize,
    is_cancelled: impl Fn() -> bool,
) -> Result<Finished, Error> {
    let (pipe, errors) = io::pipe()?;
    let mut bash = bash::running(&permit)?;
    askfirst_sandbox::in_own_session(bash.stdin(Stdio::null()).stdout(errors.try_clone()?).stderr(errors));
    let mut running = start(&permit.gate, &permit.pass, bash)?;
    let (begun, mut stopped) = (Instant::now(), false);
    let wait = || loop {
        if let Some(status) = running.child.try_wait()? {
            return Ok(status);
        }
        if begun.elapsed() >= limit || is_cancelled() {
            stopped = true;
            _ = kill_process_group(Pid::from_child(&running.child), Signal::KILL);
            return running.child.wait();
        }
        std::thread::sleep((begun.elapsed() / 8).min(LONGEST_NAP));
    };
    let (status, output, held) = reading(pipe, io::sink(), max_bytes, wait)?;
    if let Some(mut pipe) = held {
        std::thread::spawn(move || io::copy(&mut pipe, &mut io::sink()));
    }
    let finished = running.finish(status, Some(&output));
    Ok(Finished { stopped, output, ..finished })
}

/// Runs the call on this process's streams and passes signals on to it. They are not handled as before afterwards, so
/// this suits only a process that then exits.
pub fn attached(permit: Permit, warn: impl FnOnce(String)) -> Result<Finished, Error> {
    wrapped(&permit.gate, &permit.pass, bash::running(&permit)?, warn)
}

/// As [`attached`], for a call that a host runs in a `shell` of its own making.
pub fn wrapped(gate: &Gate, pass: &Pass, mut shell: Command, warn: impl FnOnce(String)) -> Result<Finished, Error> {
    // A terminal is handed over as it is. Any other standard error passes through here, to be searched.
    let (pipe, errors) = (!io::stderr().is_terminal()).then(io::pipe).transpose()?.unzip();
    let output =
        errors.as_ref().filter(|_| is_same_file(io::stdout(), io::stderr())).map(|it| it.try_clone()).transpose()?;
    shell.stdout(output.map_or_else(Stdio::inherit, Stdio::from));
    shell.stderr(errors.map_or_else(Stdio::inherit, Stdio::from));
    let signals = Forwarding::begin()?;
    let mut running = start(gate, pass, shell)?;
    if let Some(warning) = running.warning.take() {
        warn(warning);
    }
    let wait = || signals.until_exit(&mut running.child);
    let Some(pipe) = pipe else {
        let status = wait()?;
        return Ok(running.finish(status, None));
    };
    let (status, errors, held) = reading(pipe, io::stderr(), SEARCHED_BYTES, wait)?;
    if let Some(pipe) = held {
        // A process left in the background would die of a broken pipe once this one is gone.
        _ = Command::new("/bin/cat").env_clear().stdin(pipe).stdout(io::stderr()).spawn();
    }
    Ok(running.finish(status, Some(&errors)))
}

/// Copies `pipe` to `sink` while `wait` lasts. Gives an excerpt of it, and the pipe if it is still held.
fn reading(
    pipe: PipeReader,
    sink: impl Write + Send,
    max_bytes: usize,
    wait: impl FnOnce() -> io::Result<ExitStatus>,
) -> io::Result<(ExitStatus, Vec<u8>, Option<PipeReader>)> {
    let (ended, end) = io::pipe()?;
    let mut excerpt = Excerpt::of_at_most(max_bytes);
    let (status, held) = std::thread::scope(|scope| {
        let copying = scope.spawn(|| output::copy(pipe, &ended, sink, &mut excerpt));
        let status = wait();
        drop(end);
        // If the sink broke, so did the command's pipe, as it would have without us.
        (status, copying.join().ok().and_then(Result::ok).flatten())
    });
    Ok((status?, excerpt.into_bytes(), held))
}

/// If so, both go through one pipe, which keeps their order.
fn is_same_file(one: impl AsFd, other: impl AsFd) -> bool {
    let identity = |stat: rustix::fs::Stat| (stat.st_dev, stat.st_ino);
    matches!((rustix::fs::fstat(one).map(identity), rustix::fs::fstat(other).map(identity)), (Ok(a), Ok(b)) if a == b)
}
