//! `askfirst run`, and `askfirst "TASK"`: the built-in agent.

mod screen;
mod task;

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use askfirst_agent::{Ending, Model, Run, RunEvent, Stop};
use askfirst_gate::ask::{Desk, Terminal};
use askfirst_gate::{Approver, Sandbox};

use crate::flags::{GateFlags, PromptFlags};
use crate::terminal::print_json;
pub(crate) use task::refuse_subcommand;

const LIMIT_REACHED: u8 = 3;
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to do; `-` or a pipe gives it on standard input
    #[arg(value_name = "TASK")]
    words: Vec<String>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    prompt: PromptFlags,
    /// The model, whose name tells the provider; or PROVIDER::NAME [default: yours]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Use this OpenAI-compatible server, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Go on from the last run in this workspace
    #[arg(long = "continue")]
    resume: bool,
    /// Stop after this many replies from the model
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    max_turns: u32,
    /// Stop after this long: seconds, or such as 90s, 10m, 1h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    max_time: Option<Duration>,
    /// The size of the model's context
    #[arg(long, value_name = "TOKENS", default_value_t = 128_000, value_parser = clap::value_parser!(u32).range(2048..))]
    context: u32,
    /// Also open the MCP servers in FILE
    #[arg(long, value_name = "FILE")]
    mcp_config: Vec<PathBuf>,
    /// Run commands with all your rights, credentials and environment
    #[arg(long)]
    no_sandbox: bool,
    /// Print events as JSON, one a line
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let task = task::of(&args.words, args.resume)?;
    let cwd = std::env::current_dir()?;
    let sandbox = if args.no_sandbox { Sandbox::Off } else { Sandbox::On };
    let gate = args.gate.builder("agent")?.sandbox(sandbox).filters_searches().begun_in(&cwd).build()?;
    let (workspace, in_force) = gate.in_force(&cwd, None)?;

    let name = args.model.as_deref().or(in_force.agent.model.as_deref());
    // A name that spells out its provider is not meant for the saved server.
    let saved_url = in_force.agent.base_url.as_deref().filter(|_| !name.is_some_and(|name| name.contains("::")));
    let model =
        Model::choose(name, args.base_url.as_deref().or(saved_url), in_force.reach, &gate.environment().variables)?;

    let state = &gate.environment().state;
    let own_list = Some(state.join("mcp.json")).filter(|file| file.exists());
    let stop = Stop::on_signals_or_after(args.max_time)?;
    let (terminal, desk) = (Terminal::of(&gate).withdrawn_by(stop.flag()), Desk::of(&gate).withdrawn_by(stop.flag()));
    let approvers: &[&dyn Approver] = if args.prompt.may_prompt() { &[&terminal, &desk] } else { &[] };
    let (session, screen) = (askfirst_agent::new_session()?, RefCell::new(screen::Screen::default()));
    let report = |event: RunEvent| {
        let shown = if args.json { print_json(&event) } else { screen.borrow_mut().show(&event) };
        // Nobody is watching any more.
        if shown.is_err() {
            stop.flag().store(true, std::sync::atomic::Ordering::SeqCst);
        }
    };

    let ending = askfirst_agent::run(&Run {
        task: &task,
        resume: args.resume,
        gate: &gate,
        approvers,
        session: &session,
        cwd: &cwd,
        workspace: workspace.as_deref(),
        mode: in_force.mode,
        reach: in_force.reach,
        model: &model,
        context: args.context,
        max_turns: args.max_turns,
        server_lists: &own_list.into_iter().chain(args.mcp_config).collect::<Vec<_>>(),
        transcripts: &state.join("transcripts"),
        stop: &stop,
        report: &report,
    });
    gate.end_session(&session)?;
    Ok(match ending? {
        Ending::Finished => ExitCode::SUCCESS,
        Ending::Error => ExitCode::FAILURE,
        Ending::MaxTurns | Ending::MaxTime => LIMIT_REACHED.into(),
        Ending::Interrupted => INTERRUPTED.into(),
    })
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let spelled = || text.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
    let duration = text.parse().ok().map(Duration::from_secs).or_else(spelled);
    duration.filter(|it| !it.is_zero()).ok_or("give a time such as 300, 90s, 10m or 1h")
}
