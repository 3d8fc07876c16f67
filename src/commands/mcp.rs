//! `askfirst mcp`: stand between an MCP client and a server.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
use askfirst_mcp::{McpServer, Proxy};

use crate::flags::{GateFlags, PromptFlags};

#[derive(clap::Args)]
#[command(override_usage = "askfirst mcp [OPTIONS] --name <SERVER> -- <COMMAND>...\n       \
    askfirst mcp [OPTIONS] --name <SERVER> --url <URL>")]
pub(crate) struct Args {
    /// The server's name in prompts, in the log and for `askfirst connectors`
    #[arg(long, value_name = "SERVER")]
    name: String,
    /// Reach the server by Streamable HTTP or HTTP+SSE
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// Send this header to the URL
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// Send a header whose value is that of an environment variable
    #[arg(long, value_name = "NAME=VARIABLE", conflicts_with = "command")]
    header_env: Vec<String>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    prompt: PromptFlags,
    /// The program that is the server, and its arguments
    #[arg(last = true, required_unless_present = "url")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let server = match &args.url {
        Some(url) => McpServer::url(&args.name, url, &headers(&args)?)?,
        None => McpServer::command(&args.name, args.command, Vec::new())?,
    };
    let directory = std::env::current_dir()?;
    let gate = args.gate.builder("mcp")?.begun_in(&directory).build()?;
    Proxy { server, gate, directory, may_prompt: args.prompt.may_prompt() }.run()?;
    Ok(ExitCode::SUCCESS)
}

/// No error repeats a value, since it may be a token.
fn headers(args: &Args) -> anyhow::Result<Vec<(String, String)>> {
    let given = args.header.iter().map(|header| {
        let (name, value) = header.split_once(':').context("--header takes `NAME: VALUE`")?;
        Ok((name.to_owned(), value.to_owned()))
    });
    let from_environment = args.header_env.iter().map(|header| {
        let (name, variable) = header.split_once('=').context("--header-env takes `NAME=VARIABLE`")?;
        let value = std::env::var(variable.trim()).ok().filter(|value| !value.trim().is_empty());
        let value = value.with_context(|| format!("the variable that --header-env names for {name} is not set"))?;
        Ok((name.to_owned(), value))
    });
    given.chain(from_environment).collect()
}
