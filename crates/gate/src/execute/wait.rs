//! The two ways to see a command through: as if it were this process, or out of sight and against the clock.

use std::io::{self, IsTerminal, PipeReader, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::output::{self, Excerpt};
use super::{Error, Finished, start};
use crate::Permit;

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
    let output = errors.try_clone()?;
    let mut running = start(permit, |bash| {
        askfirst_sandbox::in_own_session(bash.stdin(Stdio::null()).stdout(output).stderr(errors))
    })?;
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
    // A terminal is handed over as it is. Any other standard error passes through here, to be searched.
    let (pipe, errors) = (!io::stderr().is_terminal()).then(io::pipe).transpose()?.unzip();
    let output =
        errors.as_ref().filter(|_| is_same_file(io::stdout(), io::stderr())).map(|it| it.try_clone()).transpose()?;
    let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGCHLD, SIGTERM, SIGUSR1, SIGUSR2])?;
    let mut running = start(permit, |bash| {
        bash.stdout(output.map_or_else(Stdio::inherit, Stdio::from));
        bash.stderr(errors.map_or_else(Stdio::inherit, Stdio::from));
    })?;
    // These come only now, so that the command still ignores them if `nohup` or `&` arranged that.
    [SIGHUP, SIGINT, SIGQUIT].into_iter().try_for_each(|signal| signals.add_signal(signal))?;
    if let Some(warning) = running.warning.take() {
        warn(warning);
    }
    let mut wait = || forward_signals(&mut signals, &mut running.child);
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

fn forward_signals(signals: &mut SignalsInfo<WithRawSiginfo>, child: &mut Child) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for received in signals.wait() {
            // A key such as Ctrl-C has reached the whole process group already. Linux marks that with a positive code.
            let is_typed =
                matches!(received.si_signo, SIGINT | SIGQUIT) && cfg!(target_os = "linux") && received.si_code > 0;
            if let Some(signal) =
                Signal::from_named_raw(received.si_signo).filter(|it| *it != Signal::CHILD && !is_typed)
            {
                _ = kill_process(Pid::from_child(child), signal);
            }
        }
    }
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
