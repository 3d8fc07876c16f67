//! Finds out whether a host really puts its calls to the gate.

mod confinement;
pub(crate) mod sample;
mod unknown;

use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_gate::Gate;
use askfirst_state::Environment;

use crate::hook::Confining;
use crate::install::{InstallScope, Invocation, TIMEOUT_SLACK, proxy};
use crate::{Host, SettingsError, servers, settings};
use sample::Rehearsal;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    Good(String),
    /// Worth knowing, and no fault.
    Note(String),
    Problem {
        what: String,
        remedy: String,
    },
}

impl Finding {
    pub fn problem(what: impl Into<String>, remedy: impl Into<String>) -> Finding {
        Finding::Problem { what: what.into(), remedy: remedy.into() }
    }
}

/// Where the user stands.
#[derive(Debug, Clone, Copy)]
pub struct Examination<'a> {
    pub gate: &'a Gate,
    pub here: &'a Path,
    pub project: Option<&'a Path>,
    /// How long an approval stays open.
    pub approval_time: Duration,
    /// Whether this machine can keep a command from writing.
    pub can_confine: bool,
}

/// Our hook as one file has it.
pub(crate) struct Installed<'a> {
    pub(crate) host: &'static Host,
    pub(crate) scope: InstallScope<'a>,
    pub(crate) path: PathBuf,
    pub(crate) invocation: Invocation,
    /// The whole command that the host runs.
    pub(crate) line: String,
    /// Whether `line` holds nothing that `install` would not write.
    pub(crate) is_as_written: bool,
    /// The seconds that the host really waits.
    pub(crate) patience: u64,
}

impl Installed<'_> {
    /// A problem that installing afresh mends.
    pub(crate) fn stale(&self, what: impl Into<String>) -> Finding {
        let project = if self.scope.project.is_some() { " --project" } else { "" };
        let unconfined = if self.invocation.options.sandbox == Some(Confining::Off) { " --no-sandbox" } else { "" };
        Finding::problem(what, format!("run `askfirst install {}{project}{unconfined}`", self.host.name))
    }
}

impl Examination<'_> {
    /// Whether the host is on this machine, or the project has our hook for it.
    pub fn concerns(&self, host: &Host) -> bool {
        let has_hook = |scope: InstallScope<'_>| {
            settings::read_text(&scope.hook_file(host)).ok().flatten().is_some_and(|text| text.contains("askfirst"))
        };
        host.is_present(self.environment()) || self.scopes().any(has_hook)
    }

    pub fn of(&self, host: &'static Host) -> Vec<Finding> {
        let broken =
            |error: SettingsError| vec![Finding::problem(error.to_string(), "mend the file, which the host reads too")];
        let mut findings: Vec<_> = self.scopes().flat_map(|it| self.hook_in(it, host).unwrap_or_else(broken)).collect();
        if findings.is_empty() {
            return vec![Finding::problem(
                "the hook is not installed",
                format!("run `askfirst install {}`", host.name),
            )];
        }
        findings.extend(self.switches(host));
        findings.extend(self.scopes().flat_map(|scope| proxies(scope, host)));
        findings.extend(host.adapter.findings(self));
        findings.extend(unknown::tools(self.gate, host));
        findings
    }

    pub(crate) fn environment(&self) -> &Environment {
        self.gate.environment()
    }

    fn scopes(&self) -> impl Iterator<Item = InstallScope<'_>> {
        let environment = self.environment();
        std::iter::once(None).chain(self.project.map(Some)).map(move |project| InstallScope { environment, project })
    }

    /// Empty if the scope has no hook of ours.
    fn hook_in(&self, scope: InstallScope<'_>, host: &'static Host) -> Result<Vec<Finding>, SettingsError> {
        let Some(installed) = host.hookup.find(scope, host)? else { return Ok(Vec::new()) };
        let mut findings = vec![Finding::Good(format!("installed in {}", installed.path.display()))];
        if installed.invocation.options.host != host {
            findings.push(installed.stale("the hook answers in another host's form"));
        }
        findings.extend(host.hookup.faults(&installed)?);
        findings.push(self.timeout(&installed));
        match Rehearsal::of(&installed) {
            Ok(rehearsal) => findings.extend([rehearsal.refusal(), confinement::prove(self, &installed, &rehearsal)]),
            Err(obstacle) => findings.push(obstacle),
        }
        Ok(findings)
    }

    fn timeout(&self, installed: &Installed<'_>) -> Finding {
        let (real, assumed) = (installed.patience, u64::from(installed.invocation.options.patience()));
        let approval = self.approval_time.as_secs();
        if real < assumed {
            installed.stale(format!("the host stops waiting after {real} s, and the hook counts on {assumed} s"))
        } else if !installed.host.honours_ask && assumed < approval + u64::from(TIMEOUT_SLACK / 2) {
            installed.stale(format!("a timeout of {assumed} s cuts short your {approval} s for an approval"))
        } else {
            Finding::Good(format!("the hook answers before the timeout of {real} s"))
        }
    }

    /// Each file of the user's or the project's that turns our hook off.
    fn switches(&self, host: &Host) -> Vec<Finding> {
        // Hosts read a project's files where they are started, which need not be its root.
        let below_root = self.project.filter(|project| *project != self.here).map(|_| self.here);
        let below_root = below_root.map(|here| InstallScope { environment: self.environment(), project: Some(here) });
        let files: Vec<_> = self.scopes().chain(below_root).flat_map(|it| host.switch_files.of(host, it)).collect();
        let problem = |path: &PathBuf| {
            let setting = host.adapter.switch_in(&settings::read(path).ok()?)?;
            Some(Finding::problem(format!("{} switches the hook off", path.display()), format!("take out {setting}")))
        };
        let problems: Vec<_> = files.iter().filter_map(problem).collect();
        match problems.is_empty() && !files.is_empty() {
            true => vec![Finding::Good("no file of yours or this project's switches it off".into())],
            false => problems,
        }
    }
}

fn proxies(scope: InstallScope<'_>, host: &Host) -> Vec<Finding> {
    let mut findings = Vec::new();
    for mut file in servers::files(host, scope).iter().filter_map(|path| settings::read(path).ok()) {
        for (name, entry) in host.servers.entries(&mut file) {
            let project = if scope.project.is_some() { " --project" } else { "" };
            findings.extend(proxy::program_of(scope.environment, entry).map(|program| {
                match program.contains('/') && !Path::new(&program).exists() {
                    true => Finding::problem(
                        format!("MCP server {name} starts through {program}, which is gone"),
                        format!("run `askfirst install {} --mcp{project}`", host.name),
                    ),
                    false => Finding::Good(format!("MCP server {name} stands behind the proxy")),
                }
            }));
        }
    }
    findings
}
