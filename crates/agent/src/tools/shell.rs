//! `shell`: a command in the gate's sandbox, against the clock.

use std::time::Duration;

use askfirst_gate::Permit;
use askfirst_gate::execute::{self, Finished};
use serde::Deserialize;

use super::{ToolFault, parsed};
use crate::Run;

const USUAL_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 3600;

#[derive(Deserialize)]
pub(super) struct ShellArgs {
    #[expect(dead_code, reason = "it must be there, and the gate's executor reads it")]
    command: String,
    timeout: Option<u64>,
}

pub(super) fn run(permit: Permit, run: &Run<'_>, limit: usize) -> Result<String, ToolFault> {
    let ShellArgs { timeout, .. } = parsed(&permit.call().args)?;
    let seconds = timeout.unwrap_or(USUAL_SECONDS).clamp(1, MAX_SECONDS);
    let Finished { code, stopped, output, notes, .. } = finish(permit, run, seconds, limit)?;
    let ending = match code {
        _ if stopped && run.stop.is_set() => Some("Killed, because the run was stopped.".to_owned()),
        _ if stopped => Some(format!("Killed after its time limit of {seconds} s.")),
        0 => None,
        code => Some(format!("Exit code {code}.")),
    };
    let output = String::from_utf8_lossy(&output).trim_end().to_owned();
    let lines: Vec<_> = ending.iter().chain([&output]).chain(&notes).filter(|it| !it.is_empty()).cloned().collect();
    if ending.is_none() { Ok(lines.join("\n")) } else { Err(ToolFault::Failed(lines.join("\n"))) }
}

pub(super) fn finish(permit: Permit, run: &Run<'_>, seconds: u64, limit: usize) -> Result<Finished, ToolFault> {
    let finished = execute::captured(permit, Duration::from_secs(seconds), limit, || run.stop.is_set());
    let mut finished = finished.map_err(|error| ToolFault::Failed(error.to_string()))?;
    if let Some(warning) = finished.warning.take() {
        run.notice(warning);
    }
    Ok(finished)
}
