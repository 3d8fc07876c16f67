//! Finds out whether a host really puts its calls to the gate.

mod codex;
mod gemini;
mod sample;
mod switches;

use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_state::Environment;
use serde_json::Value;

use crate::install::handlers::{self, Invocation, Placed, ours};
use crate::install::{Scope, TIMEOUT_SLACK, plugin, wrap};
use crate::{Error, Host, servers, settings};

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
    pub environment: &'a Environment,
    pub here: &'a Path,
    pub project: Option<&'a Path>,
    /// How long an approval stays open.
    pub approval_time: Duration,
}

/// Our hook as one file has it.
struct Installed<'a> {
    host: Host,
    scope: Scope<'a>,
    path: PathBuf,
    invocation: Invocation,
}

impl Installed<'_> {
    /// A problem that installing afresh mends.
    fn stale(&self, what: impl Into<String>) -> Finding {
        let project = if self.scope.project.is_some() { " --project" } else { "" };
        let approve = if self.invocation.options.approve { " --approve" } else { "" };
        Finding::problem(what, format!("run `askfirst install {}{project}{approve}`", self.host.name()))
    }
}

impl Examination<'_> {
    /// Whether the host is on this machine, or the project has our hook for it.
    pub fn concerns(&self, host: Host) -> bool {
        let has_hook = |scope: Scope<'_>| {
            settings::read_text(&scope.hook_file(host)).ok().flatten().is_some_and(|text| text.contains("askfirst"))
        };
        host.is_present(&self.environment.home) || self.scopes().any(has_hook)
    }

    pub fn of(&self, host: Host) -> Vec<Finding> {
        let broken =
            |error: Error| vec![Finding::problem(error.to_string(), "mend the file, which the host reads too")];
        let mut findings: Vec<_> = self.scopes().flat_map(|it| self.hook_in(it, host).unwrap_or_else(broken)).collect();
        if findings.is_empty() {
            return vec![Finding::problem(
                "the hook is not installed",
                format!("run `askfirst install {}`", host.name()),
            )];
        }
        findings.extend(switches::switched_off(host, self));
        findings.extend(self.scopes().flat_map(|scope| proxies(scope, host)));
        findings.extend(match host {
            Host::Gemini => Some(gemini::folder_trust(&self.environment.home, self.here)),
            Host::Cursor => Some(Finding::Note("this follows Cursor's documents, and has not been tried in it".into())),
            _ => None,
        });
        findings
    }

    fn scopes(&self) -> impl Iterator<Item = Scope<'_>> {
        std::iter::once(None)
            .chain(self.project.map(Some))
            .map(|project| Scope { environment: self.environment, project })
    }

    /// Empty if the scope has no hook of ours.
    fn hook_in(&self, scope: Scope<'_>, host: Host) -> Result<Vec<Finding>, Error> {
        let path = scope.hook_file(host);
        let Some(text) = settings::read_text(&path)? else { return Ok(Vec::new()) };
        let settings = if host == Host::OpenCode { Value::Null } else { settings::parse(&path, &text)? };
        let placed = handlers::events(host).first().and_then(|event| ours(&settings, event));
        let invocation = placed.map_or_else(|| plugin::invocation(&text), |placed| Invocation::of(placed.handler));
        let Some(invocation) = invocation else { return Ok(Vec::new()) };
        let installed = Installed { host, scope, path, invocation };
        let mut findings = vec![Finding::Good(format!("installed in {}", installed.path.display()))];
        match placed {
            Some(placed) => findings.extend(faults(&installed, &settings, &placed)),
            None if text == plugin::text(&installed.invocation) => {}
            None => findings.push(installed.stale("the plugin was edited, or is from another version")),
        }
        findings
            .extend(handlers::unreadable_by(host, &text).map(|why| Finding::problem(why, "take it out of that file")));
        findings.push(self.timeout(&installed, placed.as_ref()));
        findings.extend(placed.filter(|_| host == Host::Codex).map(|placed| codex::trust(&installed, &placed)));
        findings.push(sample::send(&installed, placed.and_then(|placed| handlers::command_of(placed.handler))));
        Ok(findings)
    }

    fn timeout(&self, installed: &Installed<'_>, placed: Option<&Placed<'_>>) -> Finding {
        let host = installed.host;
        let assumed = u64::from(installed.invocation.options.timeout.unwrap_or(host.default_timeout()));
        let (key, per_second) = match host {
            Host::Gemini => ("timeout", 1000),
            Host::Copilot => ("timeoutSec", 1),
            _ => ("timeout", 1),
        };
        let stated = |it: &Placed<'_>| Some(it.handler.get(key)?.as_u64()? / per_second);
        let real = placed.map_or(assumed, |it| stated(it).unwrap_or(host.default_timeout().into()));
        let approval = self.approval_time.as_secs();
        if real < assumed {
            installed.stale(format!("the host stops waiting after {real} s, and the hook counts on {assumed} s"))
        } else if !host.honours_ask() && assumed < approval + u64::from(TIMEOUT_SLACK / 2) {
            installed.stale(format!("a timeout of {assumed} s cuts short your {approval} s for an approval"))
        } else {
            Finding::Good(format!("the hook answers before the timeout of {real} s"))
        }
    }
}

/// Ways in which a handler that is there lets calls by.
fn faults(installed: &Installed<'_>, settings: &Value, placed: &Placed<'_>) -> Vec<Finding> {
    let (handler, expected) = (placed.handler, installed.invocation.handler());
    let lacks = |key: &str| expected.get(key).is_some_and(|value| handler.get(key) != Some(value));
    let faults = [
        (installed.invocation.options.host != installed.host, "the hook answers in another host's form"),
        (placed.is_narrowed(), "the hook is set for some tools only"),
        (handler.get("async").is_some_and(|it| *it == true), "the host does not wait for the hook"),
        (lacks("type"), "the hook is not marked as a command"),
        (
            lacks("onFailure") || lacks("failClosed") || installed.host == Host::Gemini && lacks("command"),
            "a crash would let calls run",
        ),
        (
            handlers::events(installed.host).iter().any(|event| ours(settings, event).is_none()),
            "MCP calls are not hooked",
        ),
    ];
    faults.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| installed.stale(what)).collect()
}

fn proxies(scope: Scope<'_>, host: Host) -> Vec<Finding> {
    let mut findings = Vec::new();
    let files = servers::files(host, &scope.environment.home, scope.project);
    for mut file in files.iter().filter_map(|path| settings::read(path).ok()) {
        for (name, entry) in servers::entries(host, &mut file) {
            let project = if scope.project.is_some() { " --project" } else { "" };
            findings.extend(wrap::proxy_of(entry).map(|program| {
                match program.contains('/') && !Path::new(&program).exists() {
                    true => Finding::problem(
                        format!("MCP server {name} starts through {program}, which is gone"),
                        format!("run `askfirst install {} --mcp{project}`", host.name()),
                    ),
                    false => Finding::Good(format!("MCP server {name} stands behind the proxy")),
                }
            }));
        }
    }
    findings
}
