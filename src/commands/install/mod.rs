//! `askfirst install` and `askfirst uninstall`.

mod offer;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use askfirst_gate::{Mode, escaped};
use askfirst_hosts::install::{InstallPlan, InstallScope, Wishes, program};
use askfirst_hosts::{Host, SettingsError};
use askfirst_policy::GitPush;
use askfirst_rules::InForce;
use askfirst_state::{Environment, workspace_of};

use super::hook::host_parser;
use crate::terminal::{BOLD, DIM, GREEN, RED, confirm, warn};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    target: UninstallArgs,
    /// Skip the host's own prompts for calls that askfirst allows, where that is safe (Claude Code). It is kept when you install again
    #[arg(long)]
    approve: bool,
    /// Take --approve back
    #[arg(long, conflicts_with = "approve")]
    no_approve: bool,
    /// Judge and record shell commands, and do not confine them
    #[arg(long)]
    no_sandbox: bool,
    /// Also put the proxy in front of the host's MCP servers
    #[arg(long)]
    mcp: bool,
}

#[derive(clap::Args)]
pub(crate) struct UninstallArgs {
    /// [default: every host that is present]
    #[arg(ignore_case = true, value_parser = host_parser())]
    host: Option<&'static Host>,
    /// Change this project's settings in place of your own
    #[arg(long)]
    project: bool,
    /// Show the change, and make none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
}

pub(crate) fn run(Args { target, approve, no_approve, no_sandbox, mcp }: Args) -> anyhow::Result<ExitCode> {
    let gate = crate::gate()?.build()?;
    let (environment, project) = (gate.environment(), target.project(gate.environment())?);
    let (_, rules) =
        gate.in_force(project.as_ref().unwrap_or(&environment.home), None).context("the hook would deny every call")?;
    let hosts = target.hosts(|host| host.is_present(environment));
    let names = Host::all().map(|host| host.name).collect::<Vec<_>>().join(", ");
    anyhow::ensure!(!hosts.is_empty(), "no agent host was found; name one of {names}");

    let scope = InstallScope { environment, project: project.as_deref() };
    let approve = (approve || no_approve).then_some(approve);
    let wishes = Wishes {
        program: program::lasting_path(scope)?,
        approve,
        sandbox: !no_sandbox,
        mcp,
        approval_time: rules.timeout,
    };
    let handled = target.carry_out(&scope, &hosts, "Already installed.", |host| scope.plan_install(host, &wishes))?;
    if !handled.changed.is_empty() {
        explain(&handled.changed, &rules, &scope, &wishes)?;
    }
    handled.changed.iter().try_for_each(|&host| offer::import_rules(&scope, host, target.yes))?;
    Ok(handled.exit_code())
}

pub(crate) fn uninstall(target: UninstallArgs) -> anyhow::Result<ExitCode> {
    let environment = crate::environment()?;
    let project = target.project(&environment)?;
    let scope = InstallScope { environment: &environment, project: project.as_deref() };
    let hosts = target.hosts(|host| !scope.plan_uninstall(host).is_ok_and(|plan| plan.is_empty()));
    if hosts.is_empty() {
        writeln!(
            anstream::stdout(),
            "Nothing is installed in {} settings.",
            if target.project { "this project's" } else { "your own" }
        )?;
    }
    let handled = target.carry_out(&scope, &hosts, "Not installed.", |host| scope.plan_uninstall(host))?;
    if !handled.changed.is_empty() {
        writeln!(
            anstream::stdout(),
            "Removed. Your rules, log and saved files stay in {}.",
            shown(&environment.state, &environment)
        )?;
    }
    let here = std::env::current_dir().ok().and_then(|here| workspace_of(&here, &environment.home));
    let other = InstallScope { project: here.as_deref().filter(|_| !target.project), ..scope };
    let is_left = |host: &'static Host| other.plan_uninstall(host).is_ok_and(|plan| !plan.is_empty());
    let flag =
        if target.project { "your own settings; drop --project" } else { "this project's settings; add --project" };
    let left = target.hosts(|_| true).into_iter().filter(|host| other.project != scope.project && is_left(host));
    warn(&left.map(|host| format!("{host} also has askfirst in {flag}")).collect::<Vec<_>>())?;
    Ok(handled.exit_code())
}

#[derive(Default)]
struct Handled {
    changed: Vec<&'static Host>,
    has_failed: bool,
}

impl Handled {
    fn exit_code(&self) -> ExitCode {
        if self.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    fn fail(&mut self, host: &Host, error: &SettingsError) -> std::io::Result<()> {
        self.has_failed = true;
        writeln!(
            anstream::stderr(),
            "{RED}error:{RED:#} {host}: {}. The file is untouched.",
            escaped(&error.to_string())
        )
    }
}

impl UninstallArgs {
    fn project(&self, environment: &Environment) -> anyhow::Result<Option<PathBuf>> {
        let workspace = || {
            workspace_of(&std::env::current_dir()?, &environment.home)
                .context("--project needs a project, and this folder is none")
        };
        self.project.then(workspace).transpose()
    }

    fn hosts(&self, by_default: impl Fn(&'static Host) -> bool) -> Vec<&'static Host> {
        self.host.map_or_else(|| Host::all().filter(|host| by_default(host)).collect(), |host| vec![host])
    }

    /// Shows each host's plan, confirms them all at once, and applies them. One host's trouble stops no other.
    fn carry_out(
        &self,
        scope: &InstallScope<'_>,
        hosts: &[&'static Host],
        if_no_change: &str,
        plan: impl Fn(&'static Host) -> Result<InstallPlan, SettingsError>,
    ) -> anyhow::Result<Handled> {
        let (mut handled, mut to_change) = (Handled::default(), Vec::new());
        for &host in hosts {
            match plan(host) {
                Ok(plan) => {
                    show(host, &plan, if_no_change, scope.environment)?;
                    to_change.extend((!plan.is_empty()).then_some(host));
                }
                Err(error) => handled.fail(host, &error)?,
            }
        }
        if to_change.is_empty() {
            return Ok(handled);
        }
        if self.dry_run || !confirm("Make these changes?", self.yes)? {
            writeln!(anstream::stdout(), "Nothing was changed.")?;
            return Ok(Handled { has_failed: handled.has_failed || !self.dry_run, ..handled });
        }
        // Planned afresh, since a running host may have saved its settings while the question was open.
        for host in to_change {
            match plan(host).and_then(|plan| scope.apply(&plan)) {
                Ok(()) => handled.changed.push(host),
                Err(error) => handled.fail(host, &error)?,
            }
        }
        Ok(handled)
    }
}

fn show(host: &Host, plan: &InstallPlan, if_no_change: &str, environment: &Environment) -> std::io::Result<()> {
    let mut out = anstream::stdout().lock();
    writeln!(out, "{BOLD}{host}{BOLD:#}")?;
    if plan.is_empty() {
        writeln!(out, "  {if_no_change}")?;
    }
    for change in &plan.changes {
        writeln!(out, "  {}", shown(&change.path, environment))?;
        for line in &change.lines {
            let style = if line.starts_with('+') { GREEN } else { RED }.effects(anstyle::Effects::new());
            writeln!(out, "    {style}{}{style:#}", escaped(line))?;
        }
    }
    for (link, target) in &plan.links {
        writeln!(
            out,
            "  {}\n    {GREEN}+ a link to {}{GREEN:#}",
            shown(link, environment),
            shown(target, environment)
        )?;
    }
    plan.notes.iter().try_for_each(|note| writeln!(out, "  {DIM}{}{DIM:#}", escaped(note)))
}

fn shown(path: &Path, environment: &Environment) -> String {
    let short = path.strip_prefix(&environment.home).map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest));
    escaped(&short.to_string_lossy()).into_owned()
}

fn explain(hosts: &[&'static Host], rules: &InForce, scope: &InstallScope<'_>, wishes: &Wishes) -> std::io::Result<()> {
    let asks = match rules.mode {
        Mode::Auto => {
            "what cannot be taken back: rm -rf, git reset --hard, writes outside the project, secrets, deploys"
        }
        Mode::Autopilot => "bulk removal, git throwing work away, dropping data, piping a download into a shell",
        Mode::Yolo => "only your ask rules, and changes to the gate's own settings",
        Mode::Cautious | Mode::SkipApprovals => "every change",
        _ => "nothing: every change is refused",
    };
    let push = if rules.git_push == GitPush::Refuse { "git push" } else { "a forced git push" };
    let mut out = anstream::stdout().lock();
    writeln!(out, "\n{GREEN}Installed.{GREEN:#} Restart any agent that is running. In {} mode:", rules.mode.name())?;
    writeln!(out, "  Asks       {asks}")?;
    writeln!(out, "  Refuses    sudo, {push}, publishing, wrecking the machine")?;
    if wishes.sandbox && hosts.iter().any(|host| host.can_be_wrapped()) {
        writeln!(out, "  Confines   each shell command, to the project and what its verdict grants")?;
    }
    writeln!(out, "  MCP tools  ask every time, and are blocked if named for a change; see `askfirst connectors`")?;
    let at_desk: Vec<_> = hosts.iter().filter(|host| !host.honours_ask).map(ToString::to_string).collect();
    if !at_desk.is_empty() {
        writeln!(out, "Questions from {} go to `askfirst desk`.", at_desk.join(", "))?;
        writeln!(out, "With no desk open, the call is refused with an id for `askfirst approve`.")?;
    }
    for host in hosts.iter().filter(|host| host.may_approve && !scope.approves(host)) {
        writeln!(
            out,
            "{host} still shows its own prompts too, as for `npm test`. To be asked only what askfirst asks:"
        )?;
        writeln!(
            out,
            "  askfirst install {} --approve{}",
            host.name,
            if scope.project.is_some() { " --project" } else { "" }
        )?;
    }
    if scope.project.is_some() {
        writeln!(out, "The hooks can be committed. Hosts load them only in a trusted project.")?;
        writeln!(
            out,
            "Each teammate needs askfirst, and runs `askfirst install --project` once to set up the sandbox."
        )?;
    }
    for host in hosts.iter().filter(|host| !(wishes.sandbox && host.can_be_wrapped())) {
        writeln!(out, "{host}'s commands are not confined: nothing bounds what a program does outside the project.")?;
    }
    writeln!(out, "`askfirst doctor` proves that it is live.")
}
