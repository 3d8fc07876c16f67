//! Calls as lines of JSON, which `check --stream` reads too.

use std::fmt;
use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use askfirst_gate::{Call, Decision, Gate, Level, MAX_CALL_BYTES, Mode};
use serde::Deserialize;

/// A call, and how to judge it.
#[derive(Deserialize)]
pub struct CallLine {
    tool: String,
    #[serde(default)]
    args: serde_json::Map<String, serde_json::Value>,
    cwd: Option<PathBuf>,
    mode: Option<Mode>,
    session: Option<String>,
    /// For a tool of the client's own, which the client runs itself.
    pub(crate) level: Option<Level>,
}

/// What holds for a line that does not say.
pub struct CallDefaults {
    pub cwd: PathBuf,
    pub session: Option<String>,
}

impl CallDefaults {
    /// A line that is no call is denied.
    pub fn check(&self, gate: &Gate, line: serde_json::Result<CallLine>) -> Decision {
        match line.map(|line| self.call(gate, line)) {
            Ok((gate, call)) => gate.check(&call),
            Err(error) => Decision::error(format!("the line is not a call in JSON: {error}")),
        }
    }

    pub(crate) fn call(&self, gate: &Gate, line: CallLine) -> (Gate, Call) {
        let gate = line.mode.map_or_else(|| gate.clone(), |mode| gate.in_mode(mode));
        let gate = line.level.map(|level| gate.with_tool(&line.tool, level).unconfined()).unwrap_or(gate);
        let mut call = Call::new(line.tool, line.args.into(), self.directory(line.cwd.as_ref()));
        call.session = line.session.or_else(|| self.session.clone());
        (gate, call)
    }

    pub(crate) fn directory(&self, own: Option<&PathBuf>) -> PathBuf {
        own.map_or_else(|| self.cwd.clone(), |own| self.cwd.join(own))
    }
}

/// The start of a line that is too long to be read.
pub struct CutOff<'l>(pub(crate) &'l [u8]);

impl fmt::Display for CutOff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the call is past the limit of {} MiB", MAX_CALL_BYTES >> 20)
    }
}

/// Hands `take` each line, without a byte-order mark.
pub fn for_each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(Result<&[u8], CutOff<'_>>) -> io::Result<()>,
) -> io::Result<()> {
    let mut line = Vec::new();
    while input.by_ref().take(MAX_CALL_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() > MAX_CALL_BYTES && !line.ends_with(b"\n") {
            take(Err(CutOff(&line)))?;
            input.skip_until(b'\n')?;
        } else {
            take(Ok(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)))?;
        }
        line.clear();
    }
    Ok(())
}
