//! Claude Code.

mod rules;
mod tools;

use std::path::PathBuf;

use askfirst_state::Environment;
use serde_json::{Value, json};

use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{HandlerList, JsonSyntax, OR_BLOCK, Subscription};
use crate::payload::{Arrival, Fields, Translated};
use crate::servers::ServerLists;

const SETTINGS: HostFiles =
    HostFiles { in_folder: &["settings.json"], in_project: &[".claude/settings.json", ".claude/settings.local.json"] };

pub(super) static HOST: Host = Host {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    honours_ask: true,
    may_approve: true,
    default_timeout: 600,
    hook_file: ["settings.json", ".claude/settings.json"],
    hookup: &HANDLERS,
    switch_files: SETTINGS,
    servers: ServerLists {
        user_file: Some(|it| it.path_in("CLAUDE_CONFIG_DIR").unwrap_or_else(|| it.home.clone()).join(".claude.json")),
        projects_key: Some("projects"),
        ..ServerLists::usual(HostFiles { in_folder: &[], in_project: &[".mcp.json"] })
    },
    rule_files: SETTINGS,
    rule_format: rules::FORMAT,
    adapter: &Claude,
};

static HANDLERS: HandlerList = HandlerList {
    events: &[Subscription::to("PreToolUse")],
    has_groups: true,
    handler: |line, seconds| json!({"type": "command", "command": line + OR_BLOCK, "timeout": seconds, "onFailure": "block"}),
    blocking_keys: &["onFailure"],
    timeout: ("timeout", 1),
    syntax: JsonSyntax::ByteOrderMark,
};

struct Claude;

impl Adapter for Claude {
    fn folder(&self, environment: &Environment) -> PathBuf {
        environment.path_in("CLAUDE_CONFIG_DIR").unwrap_or_else(|| environment.home.join(".claude"))
    }

    fn translate(&self, payload: Fields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
        }})
    }

    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    fn switch_in(&self, settings: &Value) -> Option<&'static str> {
        (settings.get("disableAllHooks")? == true).then_some("`disableAllHooks`")
    }
}
