//! Copilot CLI.

mod rules;
mod tools;

use std::path::PathBuf;

use askfirst_state::Environment;
use serde_json::{Value, json};

use super::claude;
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{HandlerList, JsonSyntax, Subscription};
use crate::payload::{Arrival, Fields, Translated};
use crate::servers::{CommandForm, ServerLists};

pub(super) static HOST: Host = Host {
    name: "copilot",
    title: "Copilot CLI",
    program: "copilot",
    honours_ask: true,
    may_approve: false,
    default_timeout: 30,
    hook_file: ["hooks/askfirst.json", ".github/hooks/askfirst.json"],
    hookup: &HANDLERS,
    switch_files: HostFiles {
        in_folder: &["settings.json", "config.json", "hooks/askfirst.json"],
        in_project: &[
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
        ],
    },
    servers: ServerLists {
        command: CommandForm::RequiredArgs,
        ..ServerLists::usual(HostFiles {
            in_folder: &["mcp-config.json"],
            in_project: &[".github/mcp.json", ".mcp.json"],
        })
    },
    rule_files: HostFiles { in_folder: &["settings.json", "permissions-config.json"], in_project: &[] },
    rule_format: rules::FORMAT,
    adapter: &Copilot,
};

static HANDLERS: HandlerList = HandlerList {
    events: &[Subscription::to("preToolUse")],
    has_groups: false,
    handler: |line, seconds| json!({"type": "command", "bash": line, "timeoutSec": seconds}),
    blocking_keys: &[],
    timeout: ("timeoutSec", 1),
    syntax: JsonSyntax::Comments,
};

struct Copilot;

impl Adapter for Copilot {
    fn folder(&self, environment: &Environment) -> PathBuf {
        environment.path_in("COPILOT_HOME").unwrap_or_else(|| environment.home.join(".copilot"))
    }

    fn translate(&self, payload: Fields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn sent_to(&self, other: &Host, payload: &Fields) -> bool {
        let is_ours = payload.has("timestamp") && !payload.has("tool_use_id") && !payload.has("permission_mode");
        *other == claude::HOST && is_ours
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"permissionDecision": decision, "permissionDecisionReason": reason})
    }

    fn shell_tool(&self) -> &'static str {
        "bash"
    }

    fn sample(&self, tool: &str, args: Value, cwd: &str) -> Value {
        json!({"cwd": cwd, "toolName": tool, "toolArgs": args})
    }

    fn switch_in(&self, settings: &Value) -> Option<&'static str> {
        claude::HOST.adapter.switch_in(settings)
    }
}
