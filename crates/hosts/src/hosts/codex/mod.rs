//! Codex CLI.

mod doctor;
mod rules;
mod starlark;
mod tools;
mod trust;

use std::path::PathBuf;

use askfirst_state::Environment;
use serde_json::{Value, json};

use super::claude;
use crate::doctor::{Finding, Installed};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{HandlerList, JsonSyntax, Subscription};
use crate::install::{Draft, Hookup, Invocation, Scope};
use crate::payload::{Arrival, Fields, Translated};
use crate::servers::ServerLists;
use crate::{SettingsError, settings};

const CONFIG: HostFiles = HostFiles { in_folder: &["config.toml"], in_project: &[".codex/config.toml"] };

pub(super) static HOST: Host = Host {
    name: "codex",
    title: "Codex CLI",
    program: "codex",
    honours_ask: false,
    may_approve: false,
    default_timeout: 600,
    hook_file: ["hooks.json", ".codex/hooks.json"],
    hookup: &Codex,
    switch_files: CONFIG,
    servers: ServerLists { key: "mcp_servers", headers_key: "http_headers", ..ServerLists::usual(CONFIG) },
    rule_files: HostFiles { in_folder: &["rules/*.rules"], in_project: &[".codex/rules/*.rules"] },
    rule_format: rules::FORMAT,
    adapter: &Codex,
};

static HANDLERS: HandlerList = HandlerList {
    events: &[Subscription::to("PreToolUse")],
    has_groups: true,
    handler: |line, seconds| json!({"type": "command", "command": line, "timeout": seconds, "onFailure": "block"}),
    blocking_keys: &["onFailure"],
    timeout: ("timeout", 1),
    syntax: JsonSyntax::Plain,
};

struct Codex;

impl Adapter for Codex {
    fn folder(&self, environment: &Environment) -> PathBuf {
        environment.path_in("CODEX_HOME").unwrap_or_else(|| environment.home.join(".codex"))
    }

    fn translate(&self, payload: Fields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    /// It runs the call if it sees one key more than these.
    fn reply(&self, decision: &str, reason: &str) -> Value {
        claude::HOST.adapter.reply(decision, reason)
    }

    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    fn switch_in(&self, settings: &Value) -> Option<&'static str> {
        let switches = [
            ("hooks", "`hooks = false` under `[features]`"),
            ("codex_hooks", "`codex_hooks = false` under `[features]`"),
        ];
        switches.into_iter().find_map(|(key, shown)| (settings.get("features")?.get(key)? == false).then_some(shown))
    }
}

/// The list of handlers, and the record that Codex trusts ours.
impl Hookup for Codex {
    fn set(
        &self,
        draft: &mut Draft,
        scope: Scope<'_>,
        host: &Host,
        hook: Option<&Invocation>,
    ) -> Result<(), SettingsError> {
        let path = scope.hook_file(host);
        let before = draft.value(&path)?;
        HANDLERS.set(draft, scope, host, hook)?;
        trust::follow(draft, scope.environment, &path, &before)
    }

    fn find<'a>(&self, scope: Scope<'a>, host: &'static Host) -> Result<Option<Installed<'a>>, SettingsError> {
        HANDLERS.find(scope, host)
    }

    fn faults(&self, installed: &Installed<'_>) -> Result<Vec<Finding>, SettingsError> {
        let settings = settings::read(&installed.path)?;
        let trust = HANDLERS.main(installed.scope.environment, &settings).map(|it| doctor::trust(installed, &it));
        Ok(HANDLERS.faults(installed)?.into_iter().chain(trust).collect())
    }
}
