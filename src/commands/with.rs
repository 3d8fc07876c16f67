//! `askfirst with`: a command that asks for more than the sandbox's default.
//!
//! The access comes from the verdict on the call that holds these words, never from this process.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Context;
use askfirst_gate::{Sandbox, execute};

use super::exec;
use crate::flags::is_ci;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Let it change PATH and all below it
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// Let it read the credentials in PATH
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Let it connect to the Unix socket at PATH
    #[arg(long, value_name = "PATH")]
    socket: Vec<PathBuf>,
    /// Let it use your login for PROGRAM, such as aws or docker
    #[arg(long, value_name = "PROGRAM")]
    login: Vec<String>,
    /// Let it connect to HOST, though it can see a secret
    #[arg(long, value_name = "HOST")]
    host: Vec<String>,
    /// Run it outside the sandbox; this is asked about every time
    #[arg(long)]
    unconfined: bool,
    /// Bash text as one argument, or a program and its arguments
    #[arg(value_name = "COMMAND", required = true, last = true)]
    words: Vec<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gate = crate::gate()?.surface("exec").sandbox(Sandbox::On).build()?;
    if execute::is_inside_call(gate.environment()) {
        let failure = Command::new("bash").args(["--norc", "-c", "--", &exec::text_of(&args.words)]).exec();
        return Err(failure).context("could not run bash");
    }
    // Typed at a terminal, these words have not been judged yet. They are, and then come back here.
    let binary = gate.environment().binary.as_ref().and_then(|it| it.to_str()).unwrap_or("askfirst");
    let words: Vec<_> = [binary.to_owned()].into_iter().chain(std::env::args().skip(1)).collect();
    exec::judge_and_run(&gate, &exec::text_of(&words), !is_ci())
}
