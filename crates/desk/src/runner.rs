//! Runs a held call in a process of its own.
//!
//! The sandbox forks, and a fork of the desk would carry the desk's secrets for as long as the command lives. The desk
//! sends one line that names the call, and gets the outcome back. If it goes away, the call is ended and stays held.

use std::io::{self, Read, Write};
use std::process::Stdio;
use std::time::Duration;

use askfirst_gate::{Gate, execute};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

const ARGUMENTS: [&str; 2] = ["desk", "--runner"];
const LONGEST_RUN: Duration = Duration::from_mins(30);
const MAX_OUTPUT_BYTES: usize = 256 << 10;

/// A held call, as it was shown.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sealed {
    id: String,
    seal: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ran {
    code: u8,
    stopped: bool,
    output: String,
    notes: Vec<String>,
}

/// The desk's side. An error says why the call did not run.
pub(crate) async fn run(gate: &Gate, call: &Sealed) -> io::Result<Ran> {
    let binary =
        gate.environment().binary.as_ref().ok_or_else(|| io::Error::other("askfirst's binary is not known"))?;
    let mut runner = tokio::process::Command::new(binary);
    // In a group of its own, it outlives the desk's Ctrl-C for long enough to put the call back.
    let mut runner = runner.args(ARGUMENTS).stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn()?;
    let mut lifeline = runner.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    lifeline.write_all(format!("{}\n", serde_json::to_string(call)?).as_bytes()).await?;
    let outcome: Result<Ran, String> = serde_json::from_slice(&runner.wait_with_output().await?.stdout)?;
    outcome.map_err(io::Error::other)
}

/// The runner's side.
pub fn serve_as_runner(gate: &Gate) -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Sealed { id, seal } = serde_json::from_str(&line)?;
    let desk = std::thread::spawn(|| io::stdin().read(&mut [0]));
    let run = |permit| execute::captured(permit, LONGEST_RUN, MAX_OUTPUT_BYTES, || desk.is_finished());
    let outcome = gate.run_held(&id, &seal, run).map_err(|why| why.to_string()).map(|finished| {
        // A progress meter redraws its line, of which a terminal would show only the last state.
        let output = String::from_utf8_lossy(&finished.output).replace("\r\n", "\n");
        let output = output.split_inclusive('\n').filter_map(|line| line.rsplit('\r').next()).collect();
        let notes = finished.notes.into_iter().chain(finished.warning).collect();
        Ran { code: finished.code, stopped: finished.stopped, output, notes }
    });
    writeln!(io::stdout(), "{}", serde_json::to_string(&outcome)?)
}
