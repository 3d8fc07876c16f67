//! The two ways to see a command through: as if it were this process, or out of sight and against the clock.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use askfirst_sandbox::Forwarding;
use askfirst_secrets::Masker;
use askfirst_state::Pass;
use rustix::process::{Pid, Signal, kill_process_group};

use super::output::{Excerpt, Outlet, Relay};
use super::streams::{Caller, Detours};
use super::{Error, Finished, bash, start};
use crate::{Gate, Permit};

const LONGEST_NAP: Duration = Duration::from_millis(20);

/// Runs the call with no input and no terminal, in a process group of its own, and keeps `max_bytes` of its output,
/// with secrets masked.
///
/// After `limit`, or once `is_cancelled` says so, the whole group is killed. If the command ends by itself, what it
/// left in the background runs on.
pub fn captured(
    permit: Permit,
    limit: Duration,
    max_bytes: usize,
    is_cancelled: impl Fn() -> bool,
) -> Result<Finished, Error> {
    let ((pipe, errors), secrets) = (io::pipe()?, permit.gate.secrets(&permit.pass));
    let mut bash = bash::running(&permit)?;
    askfirst_sandbox::in_own_session(bash.stdin(Stdio::null()).stdout(errors.try_clone()?).stderr(errors));
    let mut running = start(&permit.gate, &permit.pass, bash, &secrets)?;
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
    let outlet = Outlet { stream: None, excerpt: Excerpt::of_at_most(max_bytes) };
    let relay = Relay::new(OwnedFd::from(pipe).into(), Masker::new(&secrets, outlet));
    let (status, [relay]) = relaying([Some(relay)], io::pipe()?, wait);
    let (status, output) = (status?, relay.map(Relay::finish).transpose()?.unwrap_or_default());
    let finished = running.finish(status, Some(&output));
    Ok(Finished { stopped, output, ..finished })
}

/// Runs the call on this process's streams, with secrets masked, and passes signals on to it. They are not handled as
/// before afterwards, so this suits only a process that then exits.
pub fn attached(permit: Permit, warn: impl FnOnce(String)) -> Result<Finished, Error> {
    in_place(&permit.gate, &permit.pass, bash::running(&permit)?, Caller::Anyone, warn)
}

/// As [`attached`], for a call that a host runs in a `shell` of its own making.
pub fn wrapped(gate: &Gate, pass: &Pass, shell: Command, warn: impl FnOnce(String)) -> Result<Finished, Error> {
    in_place(gate, pass, shell, Caller::Host, warn)
}

fn in_place(
    gate: &Gate,
    pass: &Pass,
    mut shell: Command,
    caller: Caller,
    warn: impl FnOnce(String),
) -> Result<Finished, Error> {
    let secrets = gate.secrets(pass);
    let Detours { errors, output, terminal, output_is_unseen } = Detours::for_command(&mut shell, &secrets, caller)?;
    let (signals, (ended, end)) = (Forwarding::begin()?, io::pipe()?);
    let mut running = start(gate, pass, shell, &secrets)?;
    if let Some(warning) = running.warning.take() {
        warn(warning);
    }
    let raw_mode = terminal.map(|terminal| terminal.follow(ended.try_clone()?)).transpose()?;
    let (status, [output, errors]) =
        relaying([output, errors], (ended, end), || signals.until_exit(&mut running.child));
    drop(raw_mode);
    let unseen = output.as_ref().and_then(|relay| relay.masker.masked()).filter(|_| output_is_unseen);
    let hand_over = |relay: Option<Relay<'_>>| relay?.hand_over(&secrets, gate.environment.binary.as_deref()).ok();
    hand_over(output);
    let mut finished = running.finish(status?, hand_over(errors).as_deref());
    finished.notes.extend(unseen.map(|name| {
        format!(
            "the output has a marker in place of {name}; to keep the value, put the pipe or redirect inside the command"
        )
    }));
    Ok(finished)
}

/// Runs `relays` while `wait` lasts, and then closes `end`. A relay whose outlet broke is dropped at once, which breaks
/// the command's pipe as would have happened without us.
fn relaying<'s, const N: usize>(
    relays: [Option<Relay<'s>>; N],
    (ended, end): (PipeReader, PipeWriter),
    wait: impl FnOnce() -> io::Result<ExitStatus>,
) -> (io::Result<ExitStatus>, [Option<Relay<'s>>; N]) {
    let run = |mut relay: Relay<'s>| relay.run(Some(&ended)).ok().map(|()| relay);
    std::thread::scope(|scope| {
        let threads = relays.map(|relay| relay.map(|relay| scope.spawn(move || run(relay))));
        let status = wait();
        drop(end);
        (status, threads.map(|thread| thread?.join().ok()?))
    })
}
