//! `askfirst serve`: the gate for an agent in another language, which starts this as a child.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use askfirst_gate::Sandbox;
use askfirst_serve::RpcServer;

use crate::flags::{GateFlags, PromptFlags};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Your agent's name, for prompts and the log
    #[arg(long, default_value = "serve")]
    name: String,
    /// Begin every session in DIR, which fixes its workspace [default: where its first call runs]
    #[arg(long, value_name = "DIR")]
    begin_in: Option<PathBuf>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    prompt: PromptFlags,
    /// Run commands with all your rights, credentials and environment
    #[arg(long)]
    no_sandbox: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Ctrl-C reaches the client too, which decides. Dying of it would leave commands running and steps open.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::new(AtomicBool::new(false)))?;
    let sandbox = if args.no_sandbox { Sandbox::Off } else { Sandbox::On };
    let (mut builder, cwd) = (args.gate.builder(&args.name)?.sandbox(sandbox), std::env::current_dir()?);
    if let Some(directory) = args.begin_in {
        builder = builder.begun_in(cwd.join(directory));
    }
    RpcServer::new(builder.build()?, cwd, args.prompt.may_prompt(), io::stdout()).serve(io::stdin().lock())?;
    Ok(ExitCode::SUCCESS)
}
