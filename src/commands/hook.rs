//! `askfirst hook`.

use std::process::ExitCode;

use askfirst_hosts::Host;
use askfirst_hosts::hook::{Confining, HookOptions, Moment, named, serve};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::flags::is_ci;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The host whose payload is on standard input
    #[arg(ignore_case = true, value_parser = host_parser())]
    host: &'static Host,
    /// When the host runs this hook
    #[arg(long = "on", value_name = "MOMENT", default_value = "before-call", value_parser = one_of(&Moment::NAMES))]
    moment: Moment,
    /// Whether shell commands go through the wrapper
    #[arg(long, value_parser = one_of(&Confining::NAMES))]
    sandbox: Option<Confining>,
    /// Answer "allow" in place of no opinion, where the host's deny rules still stand (Claude Code)
    #[arg(long)]
    approve: bool,
    /// The hook's timeout in the host's settings; the answer comes before it [default: the host's own]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Leave MCP calls to the hook on beforeMCPExecution (Cursor)
    #[arg(long)]
    except_mcp: bool,
}

pub(crate) fn host_parser() -> impl TypedValueParser<Value = &'static Host> {
    PossibleValuesParser::new(Host::all().map(|host| host.name))
        .try_map(|name| Host::named(&name).ok_or("no such host"))
}

fn one_of<T: Copy + Send + Sync>(names: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|(name, _)| *name))
        .try_map(|name| named(names, &name).ok_or("no such value"))
}

pub(crate) fn run(Args { host, moment, sandbox, approve, timeout, except_mcp }: Args) -> anyhow::Result<ExitCode> {
    answer(HookOptions { host, moment, sandbox, approve, timeout, except_mcp })
}

/// Answers the call if the arguments are in the form that `install` writes.
pub(crate) fn as_installed() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    args.next().filter(|subcommand| subcommand == "hook")?;
    let words: Vec<_> = args.map(|word| word.into_string().ok()).collect::<Option<_>>()?;
    answer(HookOptions::from_words(words.iter().map(String::as_str))?)
}

fn answer(options: HookOptions) -> ! {
    serve(options, !is_ci(), crate::environment(), &std::env::current_dir().unwrap_or_default())
}
