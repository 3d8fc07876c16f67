//! `askfirst approvals`: shows and changes the saved rules.

mod show;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use askfirst_gate::{Mode, escaped};
use askfirst_hosts::Host;
use askfirst_policy::Layer;
use askfirst_rules::{self as rules, Listed, Tab, import};
use askfirst_state::{Environment, workspace_of};
use clap::ValueEnum;

use crate::terminal::{confirm, print_json};

const RULE_HELP: &str = "\
A rule is one quoted argument:
  'cargo test'          a command that begins with these words
  'read:.env'           paths, as in .gitignore, through any tool
  'write:src/**'
  'domain:*.example.org'
  'tool:fetch'          a whole tool
  'access:write:~/.m2'  what the sandbox lets commands do; also read:, socket: and login:";

#[derive(clap::Args)]
#[command(after_help = RULE_HELP)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the rules that hold here, with the layer of each
    List {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Let what a rule matches run without asking
    #[command(after_help = RULE_HELP)]
    Allow {
        rule: String,
        /// In this workspace only
        #[arg(long)]
        workspace: bool,
    },
    /// Ask about what a rule matches, in every mode
    #[command(after_help = RULE_HELP)]
    Ask { rule: String },
    /// Refuse what a rule matches, in every mode
    #[command(after_help = RULE_HELP)]
    Deny { rule: String },
    /// Allow a rule until a running agent's session ends
    #[command(after_help = RULE_HELP)]
    Session {
        rule: String,
        /// The session [default: the one last active in this workspace]
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Count what a glob matches as scratch, so that removing it does not ask and saves nothing
    Disposable {
        /// As in .gitignore: `node_modules` at any depth, `./dist` at the top
        glob: String,
        /// In this workspace only
        #[arg(long)]
        workspace: bool,
    },
    /// Remove a rule or a disposable glob, from one list or from all
    #[command(override_usage = "askfirst approvals remove [allow|ask|deny|session|disposable] RULE")]
    Remove {
        /// The rule, after the name of its list if only that one is meant
        #[arg(required = true, num_args = 1..=2, value_name = "RULE")]
        words: Vec<String>,
    },
    /// Show the mode, or set yours
    Mode { mode: Option<Mode> },
    /// Print your rules and settings, for `import` on another machine
    Export,
    /// Add the rules from an export, or from the settings of Claude Code, Codex, Gemini, Copilot, Cursor or OpenCode
    Import {
        /// The files, or - for standard input. Name all of one host's files together
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Drop your own rules first, and keep a backup
        #[arg(long)]
        replace: bool,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Drop all your rules and settings, and keep a backup
    Reset {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Propose the narrowest rules that would have saved the most prompts
    Suggest {
        /// Count the prompts of every workspace
        #[arg(long)]
        all: bool,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum List {
    Allow,
    Ask,
    Deny,
    Session,
    Workspace,
    Disposable,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let environment = &crate::environment()?;
    let workspace = workspace_of(&std::env::current_dir()?, &environment.home);
    let (workspace, out) = (workspace.as_deref(), &mut anstream::stdout().lock());
    let mut add = |tab, rule: &str, place| {
        let mut added = rules::add(environment, workspace, tab, rule)?;
        added.warnings.extend(misnamed_tool(environment, &added.rule));
        anyhow::Ok(show::added(out, &added, place)?)
    };
    match args.action.unwrap_or(Action::List { json: false }) {
        Action::Allow { rule, workspace: false } => add(Tab::Allow, &rule, "your allow rules")?,
        Action::Allow { rule, workspace: true } => add(Tab::Workspace, &rule, "this workspace's allow rules")?,
        Action::Ask { rule } => add(Tab::Ask, &rule, "your ask rules")?,
        Action::Deny { rule } => add(Tab::Deny, &rule, "your deny rules")?,
        Action::Session { rule, session } => {
            let (added, session) = rules::add_to_session(environment, workspace, session.as_deref(), &rule)?;
            show::added(out, &added, &format!("the allow rules of session {} ({})", session.id, session.surface))?;
        }
        Action::List { json: true } => print_json(&rules::list(environment, workspace)?)?,
        Action::List { json: false } => show::listing(out, &rules::list(environment, workspace)?)?,
        Action::Disposable { glob, workspace: only_here } => {
            anyhow::ensure!(
                workspace.is_some() || !only_here,
                "there is no workspace here; change to the project's folder first"
            );
            let is_new =
                rules::disposable::add(environment, workspace.filter(|_| only_here), std::slice::from_ref(&glob))?;
            let place = if only_here { "this workspace's disposable paths" } else { "your disposable paths" };
            show::added(out, &rules::Added { rule: glob, is_new, warnings: Vec::new() }, place)?;
        }
        Action::Remove { words } => remove(out, environment, workspace, &words)?,
        Action::Mode { mode } => {
            mode.map(|mode| rules::set_mode(environment, mode)).transpose()?;
            show::mode(out, rules::list(environment, workspace)?.mode, mode)?;
        }
        Action::Export => io::stdout().write_all(rules::export(environment)?.as_bytes())?,
        Action::Import { files, replace, dry_run } => {
            let user_folders = &Host::all().map(|host| host.folder(environment)).collect::<Vec<_>>();
            let options = import::ImportOptions { replace, dry_run, user_folders, formats: &Host::rule_formats() };
            let report = import(environment, workspace, &files, options)?;
            anyhow::ensure!(!report.formats.is_empty(), "no rules were found in a format that askfirst reads");
            show::report(out, &report, dry_run)?;
        }
        Action::Reset { yes } => {
            anyhow::ensure!(confirm("Drop all your rules and settings?", yes)?, "nothing was changed");
            match rules::reset(environment)? {
                Some(backup) => writeln!(out, "Reset. The old file is kept as {}", escaped(&backup.to_string_lossy()))?,
                None => writeln!(out, "Reset. There was no rule file to keep.")?,
            }
        }
        Action::Suggest { all, json } => {
            let workspace = workspace.filter(|_| !all);
            let suggestions = rules::suggest(environment, workspace)?;
            match json {
                true => print_json(&suggestions)?,
                false => show::suggestions(out, &suggestions, workspace.is_some())?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A rule for a host's name of one of our tools matches nothing, and gives no sign of that later.
fn misnamed_tool(environment: &Environment, rule: &str) -> Option<String> {
    let name = rule.strip_prefix("tool:")?;
    let ours = Host::tool_for(name, environment)?;
    Some(format!("under a hook, a host's `{name}` is judged as `{ours}`, which only `tool:{ours}` matches"))
}

fn remove(
    out: &mut impl Write,
    environment: &Environment,
    workspace: Option<&Path>,
    words: &[String],
) -> anyhow::Result<()> {
    let (rule, before) = words.split_last().context("name a rule")?;
    let list = before.first().map(|name| {
        let remedy = || {
            format!("`{name}` is not allow, ask, deny, session or disposable; put a rule of several words in quotes")
        };
        List::from_str(name, true).ok().with_context(remedy)
    });
    let list = list.transpose()?;
    if matches!(list, None | Some(List::Disposable)) && rules::disposable::remove(environment, workspace, rule)? {
        return Ok(writeln!(out, "Removed `{}` from Disposable.", escaped(rule))?);
    }
    let is_meant = |listed: &Listed| match list {
        None => true,
        Some(List::Allow) => matches!(listed.tab, Tab::Allow | Tab::Workspace) && listed.layer != Layer::Session,
        Some(List::Ask) => listed.tab == Tab::Ask,
        Some(List::Deny) => listed.tab == Tab::Deny,
        Some(List::Session) => listed.layer == Layer::Session,
        Some(List::Workspace) => listed.tab == Tab::Workspace,
        Some(List::Disposable) => false,
    };
    Ok(show::removed(out, &rules::remove(environment, workspace, rule, is_meant)?)?)
}

fn import(
    environment: &Environment,
    workspace: Option<&Path>,
    files: &[PathBuf],
    options: import::ImportOptions<'_>,
) -> anyhow::Result<import::ImportReport> {
    if files != [Path::new("-")] {
        return Ok(import::files(environment, workspace, files, options)?);
    }
    let text = io::read_to_string(io::stdin().take(rules::MAX_FILE_BYTES + 1)).context("standard input")?;
    anyhow::ensure!(
        text.len() as u64 <= rules::MAX_FILE_BYTES,
        "the input is past the limit of {} MiB",
        rules::MAX_FILE_BYTES >> 20
    );
    Ok(import::texts(environment, workspace, &[(Path::new("standard input"), text)], options)?)
}
