//! `askfirst check`: a dry run with no side effects.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use askfirst_gate::{Call, Decision, Gate, Verdict, escaped};
use askfirst_serve::{CallDefaults, for_each_line};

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

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let ready = set_up(&args).map_err(|error| error.to_string());
    if args.stream {
        let ready = ready.map(|(gate, cwd)| (gate, CallDefaults { cwd, session: args.session }));
        for_each_line(io::stdin().lock(), |line| {
            print_json(&match (line, &ready) {
                (Ok(line), Ok((gate, defaults))) => defaults.check(gate, serde_json::from_slice(line)),
                (Err(cut_off), _) => Decision::error(cut_off),
                (_, Err(failure)) => Decision::error(failure),
            })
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
