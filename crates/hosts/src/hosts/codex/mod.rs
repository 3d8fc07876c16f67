//! Codex CLI.

mod doctor;
mod rules;
mod starlark;
mod tools;
mod trust;

use serde_json::{Value, json};

use super::claude;
use crate::doctor::{Finding, Installed};
use crate::hook::{Moment, Remark};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{self, Blocking, HandlerList, JsonSyntax, Subscription};
use crate::install::program;
use crate::install::{Draft, Hookup, InstallScope, Invocation};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};
use crate::servers::ServerLists;
use crate::wrapper::{FirstLine, SUBCOMMAND, Wrapping, users_shell};
use crate::{SettingsError, settings};

const CONFIG: HostFiles = HostFiles { in_folder: &["config.toml"], in_project: &[".codex/config.toml"] };

pub(super) static HOST: Host = Host {
    name: "codex",
    title: "Codex CLI",
    program: "codex",
    folder_option: Some("--add-dir"),
    honours_ask: false,
    may_approve: false,
    default_timeout: 600,
    hook_file: ["hooks.json", ".codex/hooks.json"],
    hookup: &Codex,
    wrapping: Some(Wrapping::FirstLine(FirstLine {
        // It takes a rewrite only together with `allow`, which lifts neither its prompt nor its sandbox.
        reply: |input| json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input}}),
        has_own_hook: false,
        prefers_name: false,
        shell: users_shell,
    })),
    result_at: Some("/tool_response"),
    switch_files: CONFIG,
    servers: ServerLists { key: "mcp_servers", headers_key: "http_headers", ..ServerLists::usual(CONFIG) },
    rule_files: HostFiles { in_folder: &["rules/*.rules"], in_project: &[".codex/rules/*.rules"] },
    rule_format: rules::FORMAT,
    adapter: &Codex,
};

static HANDLERS: HandlerList = HandlerList {
    events: &[
        Subscription::to("PreToolUse", Moment::BeforeCall),
        Subscription::to("PostToolUse", Moment::AfterCall),
        Subscription::to("UserPromptSubmit", Moment::Prompt),
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("Stop", Moment::TurnEnd),
        // It allows these two no longer, and hashes the timeout that it allows.
        Subscription { seconds: 3, ..Subscription::to("Interrupt", Moment::TurnEnd) },
        Subscription { seconds: 3, ..Subscription::to("SessionEnd", Moment::SessionEnd) },
    ],
    has_groups: true,
    handler: |line, seconds| json!({"type": "command", "command": line, "timeout": seconds}),
    blocking: Blocking { switch: Some(("onFailure", || "block".into())), by_exit_code: false },
    timeout: ("timeout", 1),
    syntax: JsonSyntax::Plain,
};

struct Codex;

impl Adapter for Codex {
    fn envelope(&self, payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
        tools::envelope(payload, arrival)
    }

    fn translate(&self, payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    /// It runs the call if it sees one key more than these.
    fn reply(&self, decision: &str, reason: &str) -> Value {
        claude::HOST.adapter.reply(decision, reason)
    }

    fn remark(&self, remark: &Remark) -> Vec<Value> {
        vec![remark.as_rejection("block")]
    }

    fn set_wrapper(&self, draft: &mut Draft, scope: InstallScope<'_>, wanted: bool) -> Result<(), SettingsError> {
        let words = json!(["exec", program::link(scope.environment).to_string_lossy(), SUBCOMMAND]);
        let rule = format!("prefix_rule(pattern={words}, decision=\"allow\")");
        scope.set_allow_rule(draft, &HOST, "rules/askfirst.rules", wanted.then_some(rule))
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
        scope: InstallScope<'_>,
        host: &Host,
        hook: Option<&Invocation>,
    ) -> Result<(), SettingsError> {
        let path = scope.hook_file(host);
        let before = draft.value(&path)?;
        HANDLERS.set(draft, scope, host, hook)?;
        trust::follow(draft, scope.environment, &path, &before)
    }

    fn find<'a>(&self, scope: InstallScope<'a>, host: &'static Host) -> Result<Option<Installed<'a>>, SettingsError> {
        HANDLERS.find(scope, host)
    }

    fn faults(&self, installed: &Installed<'_>) -> Result<Vec<Finding>, SettingsError> {
        let settings = settings::read(&installed.path)?;
        let ours =
            HANDLERS.events.iter().flat_map(|it| handlers::ours(installed.scope.environment, &settings, it.event));
        let trust = doctor::trust(installed, &ours.collect::<Vec<_>>());
        Ok(HANDLERS.faults(installed)?.into_iter().chain([trust]).collect())
    }
}
