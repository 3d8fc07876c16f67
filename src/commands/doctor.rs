//! `askfirst doctor`.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use askfirst_gate::ask::Desk;
use askfirst_gate::{Gate, escaped};
use askfirst_hosts::Host;
use askfirst_hosts::doctor::{Examination, Finding};
use askfirst_rules::{self as rules, InForce};
use askfirst_sandbox::{Protection, Support};
use askfirst_state::{Environment, workspace_of};

use super::hook::host_parser;
use crate::terminal::{BOLD, DIM, GREEN, RED};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// [default: every host that is present]
    #[arg(ignore_case = true, value_parser = host_parser())]
    host: Option<&'static Host>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (gate, here) = (crate::gate()?.build()?, std::env::current_dir()?);
    let (environment, in_force) = (gate.environment(), gate.in_force(&here, None));
    let project = workspace_of(&here, &environment.home);
    let approval_time = in_force.as_ref().map_or(Duration::ZERO, |(_, rules)| rules.timeout);
    let can_confine = Support::probe().enforces(Protection::Writes);
    let examination = Examination { gate: &gate, here: &here, project: project.as_deref(), approval_time, can_confine };
    let is_meant = |host: &&Host| args.host.map_or_else(|| examination.concerns(host), |named| named == *host);
    let hosts: Vec<_> = Host::all().filter(is_meant).collect();

    let mut problems = 0;
    for host in &hosts {
        problems += show(&host.to_string(), &examination.of(host))?;
    }
    if hosts.is_empty() {
        problems += show("Hosts", &[Finding::problem("no agent host was found", "run `askfirst install HOST`")])?;
    }
    problems += show("Rules", &rule_findings(environment, in_force))?;
    problems += show("Sandbox", &sandbox_findings())?;
    if let Some(workspace) = &project {
        problems += show("Undo", &undo_findings(&gate, workspace))?;
    }
    problems += show("Desk", &[desk_finding(&gate)])?;
    match problems {
        0 => writeln!(anstream::stdout(), "\n{GREEN}Protection is live.{GREEN:#}")?,
        1 => writeln!(anstream::stdout(), "\n{RED}1 problem.{RED:#}")?,
        _ => writeln!(anstream::stdout(), "\n{RED}{problems} problems.{RED:#}")?,
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Gives the number of problems.
fn show(title: &str, findings: &[Finding]) -> std::io::Result<usize> {
    let mut out = anstream::stdout().lock();
    writeln!(out, "{BOLD}{title}{BOLD:#}")?;
    for finding in findings {
        match finding {
            Finding::Good(what) => writeln!(out, "  {GREEN}ok{GREEN:#}    {}", escaped(what))?,
            Finding::Note(what) => writeln!(out, "  {DIM}note{DIM:#}  {}", escaped(what))?,
            Finding::Problem { what, remedy } => {
                writeln!(out, "  {RED}FAIL{RED:#}  {}\n        Remedy: {}", escaped(what), escaped(remedy))?;
            }
        }
    }
    Ok(findings.iter().filter(|finding| matches!(finding, Finding::Problem { .. })).count())
}

fn rule_findings(
    environment: &Environment,
    in_force: Result<(Option<PathBuf>, InForce), rules::Error>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    match in_force {
        Err(error) => findings.push(Finding::problem(error.to_string(), "mend that; every call is denied until then")),
        Ok((workspace, rules)) => {
            let of_project = workspace.map(|folder| folder.join(".askfirst.toml"));
            let files = [environment.managed.clone(), rules::user_file(environment)].into_iter().chain(of_project);
            findings.push(Finding::Good(format!("{} mode; saved rules: {}", rules.mode.name(), rules.rules.len())));
            findings.extend(files.filter(|it| it.exists()).map(|it| Finding::Good(format!("read {}", it.display()))));
            findings.extend(rules.ignored.into_iter().map(Finding::Note));
        }
    }
    for (path, private) in [(environment.state.clone(), 0o700), (rules::user_file(environment), 0o600)] {
        let Ok(mode) = path.metadata().map(|metadata| metadata.permissions().mode() & 0o777) else { continue };
        findings.push(match (mode & 0o077, path.display()) {
            (0, path) => Finding::Good(format!("{path} is yours alone")),
            (_, path) => Finding::problem(
                format!("{path} is open to others ({mode:o})"),
                format!("run `chmod {private:o} {path}`"),
            ),
        });
    }
    findings
}

fn sandbox_findings() -> Vec<Finding> {
    let missing = Support::probe().missing();
    let extent = if missing.is_empty() { "in full" } else { "as far as this machine allows" };
    let scope = Finding::Note(format!("commands are confined {extent}"));
    [scope].into_iter().chain(missing.iter().map(|it| Finding::Note(format!("here it does not stop {it}")))).collect()
}

fn undo_findings(gate: &Gate, workspace: &Path) -> Vec<Finding> {
    const SHOWN: usize = 10;
    match gate.undo_store().uncovered(workspace) {
        Err(error) => vec![Finding::problem(format!("this workspace cannot be recorded: {error}"), "mend that")],
        Ok(paths) if paths.is_empty() => vec![Finding::Good("it covers the work in this workspace".into())],
        Ok(paths) => {
            let named = paths.iter().take(SHOWN).map(|it| format!("{} is too large or unreadable", it.display()));
            let more = (paths.len() > SHOWN).then(|| format!("so are {} more", paths.len() - SHOWN));
            named.chain(more).map(|what| Finding::Note(format!("not covered: {what}"))).collect()
        }
    }
}

fn desk_finding(gate: &Gate) -> Finding {
    match Desk::of(gate).is_running() {
        true => Finding::Good("running".into()),
        false => Finding::Note(
            "not running: where a host cannot ask, the call is refused with an id; `askfirst desk` opens it".into(),
        ),
    }
}
