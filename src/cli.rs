//! The command line.

use std::process::ExitCode;

use askfirst_gate::execute;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::timeline::{diff, review, undo};
use crate::commands::{
    approvals, approve, away, check, connectors, desk, doctor, exec, hook, install, log, manual, mcp, programs, run,
    serve, with, wrap,
};

/// A permission gate for AI agents: it refuses what is never right, asks only about what cannot be taken back, and
/// saves it first
#[derive(Parser)]
#[command(name = "askfirst", version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "The built-in agent")]
    run: run::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Say what would happen to a command or a tool call, without running it
    Check(check::Args),
    /// Decide, ask, save what would be lost, and run a command in the sandbox
    Exec(exec::Args),
    /// Run a command with more access than the sandbox gives, after asking for it
    With(with::Args),
    /// Give a task to the built-in agent
    Run(run::Args),
    /// Put the gate in front of the agents on this machine
    Install(install::Args),
    /// Take out what `install` put in
    Uninstall(install::UninstallArgs),
    /// Prove that protection is live
    Doctor(doctor::Args),
    /// Show and change the saved rules
    Approvals(approvals::Args),
    /// Show and change the rulings on MCP tools
    Connectors(connectors::Args),
    /// Show what the gate knows about programs
    Programs(programs::Args),
    /// Open the page on which you answer your agents, review their work and publish it
    Desk(desk::Args),
    /// Show what agents did here since you last looked, and run or discard the calls that wait
    Review(review::Args),
    /// Hold every question for `review`, so that agents carry on without you
    Away(away::Args),
    /// Let a call that found nobody to ask through once
    Approve(approve::Args),
    /// Show what was decided
    Log(log::Args),
    /// Show what a call changed
    Diff(diff::Args),
    /// Take back what a call changed, and keep later edits
    Undo(undo::Args),
    /// Take back the last undo
    Redo(undo::RedoArgs),
    /// Stand between an MCP client and a server
    Mcp(mcp::Args),
    /// Speak JSON-RPC on standard input and output, for an agent in another language
    Serve(serve::Args),
    /// Answer one hook call from an agent host
    Hook(hook::Args),
    /// Mask the output of a process that outlives its call
    #[command(name = execute::MASKING_SUBCOMMAND, hide = true)]
    MaskBackground,
    /// Run a command that a hook has let through; hosts start this
    Wrap(wrap::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for each subcommand
    Manual(manual::Args),
}

pub(crate) fn run() -> anyhow::Result<ExitCode> {
    let cli = Cli::try_parse().unwrap_or_else(|error| explain(error));
    match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Check(args) => check::run(args),
        Command::Exec(args) => exec::run(args),
        Command::With(args) => with::run(args),
        Command::Run(args) => run::run(args),
        Command::Install(args) => install::run(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Approvals(args) => approvals::run(args),
        Command::Connectors(args) => connectors::run(args),
        Command::Programs(args) => programs::run(args),
        Command::Desk(args) => desk::run(args),
        Command::Review(args) => review::run(args),
        Command::Away(args) => away::run(args),
        Command::Approve(args) => approve::run(args),
        Command::Log(args) => log::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Undo(args) => undo::run(args),
        Command::Redo(args) => undo::redo(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Hook(args) => hook::run(args),
        Command::MaskBackground => Ok(execute::mask_for_background().map(|()| ExitCode::SUCCESS)?),
        Command::Wrap(args) => wrap::run(args),
        Command::Completions { shell } => manual::completions(shell, Cli::command()),
        Command::Manual(args) => manual::run(args, Cli::command()),
    }
}

/// The parser stumbles on what follows a mistake: a mistyped subcommand's flags, or an unquoted command's words.
fn explain(mut error: clap::Error) -> ! {
    let first = std::env::args_os().nth(1).and_then(|word| word.into_string().ok()).unwrap_or_default();
    if !first.starts_with('-') && first != "help" && Cli::command().find_subcommand(&first).is_none() {
        run::refuse_subcommand(&first);
    }
    if error.kind() == ErrorKind::UnknownArgument && error.get(ContextKind::SuggestedArg).is_none() {
        let tip = match first.as_str() {
            "check" => "put a command in quotes: askfirst check 'git status'",
            "approvals" => "put a rule in quotes: askfirst approvals allow 'cargo test'",
            _ => error.exit(),
        };
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error.exit()
}
