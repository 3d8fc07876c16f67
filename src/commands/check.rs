//! `askfirst check`: a dry run with no side effects.

use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use askfirst_gate::{Call, Decision, Gate, MAX_CALL_BYTES, Mode, Verdict, escaped};
use serde::Deserialize;

use crate::flags::GateFlags;
use crate::terminal::{BOLD, DIM, REFUSED, colour, print_json};

const ASKS: u8 = 10;

#[derive(clap::Args)]
#[command(after_help = "Exits 0 for allow, 10 for ask and 20 for deny.")]
#[command(group = clap::ArgGroup::new("call").required(true).args(["command", "tool", "stream"]))]
pub(crate) struct Args {
    /// The bash text, as one quoted argument
    command: Option<OsString>,
    /// Judge a call to this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The tool's arguments
    #[arg(long, value_name = "JSON", requires = "tool", conflicts_with_all = ["command", "stream"])]
    args: Option<OsString>,
    /// Read one call a line as JSON, and write one verdict a line
    #[arg(long)]
    stream: bool,
    /// The directory in which the call would run
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Judge it in this session, with its workspace and rules
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    gate: GateFlags,
}

/// One line of `--stream`.
#[derive(Deserialize)]
struct Line {
    tool: String,
    #[serde(default)]
    args: serde_json::Map<String, serde_json::Value>,
    cwd: Option<PathBuf>,
    mode: Option<Mode>,
    session: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let ready = set_up(&args).map_err(|error| error.to_string());
    if args.stream {
        stream(|line| match &ready {
            Ok((gate, cwd)) => check_line(gate, cwd, args.session.as_ref(), line),
            Err(failure) => Decision::error(failure),
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let decision = ready.and_then(|(gate, cwd)| Ok(gate.check(&call(&args, cwd)?))).unwrap_or_else(Decision::error);
    if args.json {
        print_json(&decision)?
    } else {
        show(&mut anstream::stdout().lock(), &decision)?
    }
    Ok(ExitCode::from(match decision.verdict {
        Verdict::Allow => 0,
        Verdict::Ask => ASKS,
        Verdict::Deny => REFUSED,
    }))
}

fn set_up(args: &Args) -> anyhow::Result<(Gate, PathBuf)> {
    Ok((args.gate.builder("check")?.build()?, std::path::absolute(args.cwd.as_deref().unwrap_or(".".as_ref()))?))
}

fn call(args: &Args, cwd: PathBuf) -> Result<Call, String> {
    let mut call = match (&args.command, &args.tool) {
        (Some(command), _) => Call::shell(command.to_str().ok_or("the command is not valid UTF-8")?, cwd),
        (None, tool) => {
            let json = args.args.as_ref().map_or(b"{}".as_slice(), |json| json.as_encoded_bytes());
            let fields =
                serde_json::from_slice(json).map_err(|error| format!("--args is not a JSON object: {error}"))?;
            Call::new(tool.clone().unwrap_or_default(), serde_json::Value::Object(fields), cwd)
        }
    };
    call.session.clone_from(&args.session);
    Ok(call)
}

fn stream(check: impl Fn(&[u8]) -> Decision) -> io::Result<()> {
    let mut input = io::stdin().lock();
    let mut line = Vec::new();
    while input.by_ref().take(MAX_CALL_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        let is_cut_off = line.len() > MAX_CALL_BYTES && !line.ends_with(b"\n");
        let too_long = || Decision::error(format!("the call is past the limit of {} MiB", MAX_CALL_BYTES >> 20));
        print_json(&if is_cut_off { too_long() } else { check(&line) })?;
        if is_cut_off {
            input.skip_until(b'\n')?;
        }
        line.clear();
    }
    Ok(())
}

fn check_line(gate: &Gate, cwd: &Path, session: Option<&String>, line: &[u8]) -> Decision {
    let line: Line = match serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)) {
        Ok(line) => line,
        Err(error) => return Decision::error(format!("the line is not a call in JSON: {error}")),
    };
    let mut call = Call::new(line.tool, line.args.into(), line.cwd.map_or_else(|| cwd.to_owned(), |own| cwd.join(own)));
    call.session = line.session.or(session.cloned());
    line.mode.map_or_else(|| gate.check(&call), |mode| gate.in_mode(mode).check(&call))
}

fn show(output: &mut impl Write, decision: &Decision) -> io::Result<()> {
    let style = colour(decision.verdict);
    writeln!(output, "{style}{}{style:#}: {}", decision.verdict, escaped(&decision.reason))?;
    if let Some(safer) = &decision.safer {
        writeln!(output, "{BOLD}safer{BOLD:#}: {}", escaped(safer))?;
    }
    if !decision.parts.is_empty() {
        writeln!(output)?;
    }
    for part in &decision.parts {
        let style = colour(part.verdict);
        writeln!(
            output,
            "  {style}{:<5}{style:#}  {:<11}  {:<10}  {BOLD}{}{BOLD:#}",
            part.verdict,
            part.level,
            part.step,
            escaped(&part.text)
        )?;
        writeln!(output, "{:34}{DIM}{}{DIM:#}", "", escaped(&part.reason))?;
    }
    Ok(())
}
