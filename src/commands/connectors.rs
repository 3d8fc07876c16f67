//! `askfirst connectors`: shows and changes the rulings on MCP tools.

use std::io::{self, Write};
use std::process::ExitCode;

use askfirst_gate::{Verdict, escaped};
use askfirst_policy::{ConnectorRuling, Ruling};
use askfirst_rules::connectors::{self, Choice, Listed};

use crate::terminal::{BOLD, DIM, colour, confirm, print_json, warn};

const ALL_TOOLS: &str = "(all tools)";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each server's tools, with their level and what happens to a call
    List {
        /// Only this server
        server: Option<String>,
        /// Only this tool
        tool: Option<String>,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Ask before every call, which also unblocks a tool
    Ask(Names),
    /// Refuse every call
    Block(Names),
    /// Let a tool that only reads run without asking, until its definition changes
    Trust {
        /// The server's name
        server: String,
        /// One of its tools
        #[arg(required_unless_present = "reads")]
        tool: Option<String>,
        /// All of its tools that only read
        #[arg(long, conflicts_with = "tool")]
        reads: bool,
    },
    /// Let a tool run without asking though it may change things, until its definition changes
    ///
    /// For a whole server, tools with write-shaped names stay blocked until you name them. A tool that runs code always
    /// asks.
    Allow {
        #[command(flatten)]
        names: Names,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Drop your ruling
    Forget(Names),
}

#[derive(clap::Args)]
struct Names {
    /// The server's name
    server: String,
    /// One of its tools [default: all]
    tool: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (environment, out) = (&crate::environment()?, &mut anstream::stdout().lock());
    let mut set = |names: Names, choice| {
        let known = connectors::list(environment)?;
        show_stored(out, &connectors::set(environment, &names.server, names.tool.as_deref(), choice)?)?;
        anyhow::Ok(warn(misspelling(&names, &known).as_slice())?)
    };
    match args.action.unwrap_or(Action::List { server: None, tool: None, json: false }) {
        Action::Ask(names) => set(names, Choice::Ask)?,
        Action::Block(names) => set(names, Choice::Block)?,
        Action::Trust { server, tool, .. } => set(Names { server, tool }, Choice::Trust)?,
        Action::Allow { names, yes } => {
            let tools = names.tool.as_deref().unwrap_or("the tools");
            let question = format!("Let agents use {tools} of {} unasked? Undo does not cover it.", names.server);
            anyhow::ensure!(confirm(&escaped(&question), yes)?, "nothing was changed");
            set(names, Choice::Allow)?;
        }
        Action::Forget(Names { server, tool }) => {
            let count = connectors::forget(environment, &server, tool.as_deref())?;
            anyhow::ensure!(count > 0, "there is no such ruling; `askfirst connectors list` shows them");
            writeln!(out, "Forgot {count} ruling{}.", if count == 1 { "" } else { "s" })?;
        }
        Action::List { server, tool, json } => {
            let mut listed = connectors::list(environment)?;
            let fits = |wanted: &Option<String>, name: &str| {
                wanted.as_ref().is_none_or(|it| connectors::is_same_name(it, name))
            };
            listed.retain(|it| fits(&server, &it.server) && it.tool.as_ref().is_none_or(|name| fits(&tool, name)));
            if json { print_json(&listed)? } else { show_list(out, &listed)? }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A name that was never seen may be right, since only the proxy lists tools. One close to a known name may not be.
fn misspelling(Names { server, tool }: &Names, known: &[Listed]) -> Option<String> {
    let near = |typed: &str, names: Vec<&String>| {
        let slips = |name: &&String| strsim::osa_distance(&name.to_lowercase(), &typed.to_lowercase());
        let nearest = names.into_iter().min_by_key(slips).filter(|name| slips(name) <= 2)?;
        let is_new = !connectors::is_same_name(nearest, typed);
        is_new.then(|| format!("`{typed}` has not been seen; did you mean `{nearest}`?"))
    };
    let its_tools = known.iter().filter(|it| connectors::is_same_name(&it.server, server)).flat_map(|it| &it.tool);
    near(server, known.iter().map(|it| &it.server).collect()).or_else(|| near(tool.as_ref()?, its_tools.collect()))
}

fn show_stored(out: &mut impl Write, rulings: &[ConnectorRuling]) -> io::Result<()> {
    if rulings.is_empty() {
        writeln!(
            out,
            "Nothing was trusted or allowed: this covers none of its tools, or those are set to ask or block."
        )?;
    }
    for ConnectorRuling { server, tool, ruling } in rulings {
        let outcome = match (ruling, tool) {
            (Ruling::Block, _) => "blocked",
            (Ruling::Ask, _) => "asks before every call",
            (Ruling::Trust(Some(_)), _) => "trusted until its definition or the server's command changes",
            (Ruling::Trust(None), Some(_)) => "trusted by name; the proxy pins the first definition that it sees",
            (Ruling::Trust(None), None) => "those that only read are trusted by name; the proxy pins its first listing",
            (Ruling::Allow(Some(_)), _) => "allowed until its definition or the server's command changes",
            (Ruling::Allow(None), Some(_)) => "allowed by name; the proxy pins the first definition that it sees",
            (Ruling::Allow(None), None) => "allowed, except those that run code or have write-shaped names",
        };
        writeln!(out, "{} {}: {outcome}.", escaped(server), escaped(tool.as_deref().unwrap_or(ALL_TOOLS)))?;
    }
    Ok(())
}

fn show_list(out: &mut impl Write, listed: &[Listed]) -> io::Result<()> {
    if listed.is_empty() {
        return writeln!(
            out,
            "No rulings, and no tools seen. A server's tools appear once it has run behind `askfirst mcp`."
        );
    }
    let name = |it: &Listed| escaped(it.tool.as_deref().unwrap_or(ALL_TOOLS)).into_owned();
    let width = listed.iter().map(|it| name(it).chars().count()).max().unwrap_or_default();
    let mut server = None;
    for it in listed {
        if server.replace(&it.server) != Some(&it.server) {
            writeln!(out, "{BOLD}{}{BOLD:#}", escaped(&it.server))?;
        }
        let (style, level) = (colour(it.verdict), it.level.map(|level| level.to_string()).unwrap_or_default());
        writeln!(
            out,
            "  {:width$}  {level:<11}  {style}{:<5}{style:#}  {DIM}{}{DIM:#}",
            name(it),
            it.verdict,
            ground(it)
        )?;
    }
    Ok(())
}

fn ground(listed: &Listed) -> String {
    match (listed.ruling, listed.verdict, &listed.changed) {
        (Some(Choice::Block), ..) => "blocked by you".into(),
        (_, Verdict::Deny, _) => "blocked by its name".into(),
        (Some(Choice::Trust), _, Some(change)) => format!("not trusted now: {change}"),
        (Some(Choice::Trust), Verdict::Allow, _) if listed.tool.is_none() => "trusted, where a tool only reads".into(),
        (Some(Choice::Trust), Verdict::Allow, _) => "trusted".into(),
        (Some(Choice::Allow), _, Some(change)) => format!("not allowed now: {change}"),
        (Some(Choice::Allow), Verdict::Allow, _) => "allowed by you".into(),
        (Some(Choice::Ask), ..) => "set to ask".into(),
        _ => "needs approval".into(),
    }
}
