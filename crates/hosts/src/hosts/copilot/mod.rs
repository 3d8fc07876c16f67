//! Copilot CLI.

mod rules;
mod tools;

use serde_json::{Value, json};

use super::claude;
use crate::SettingsError;
use crate::hook::{Moment, Remark};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{Blocking, HandlerList, JsonSyntax, Subscription};
use crate::install::{Draft, InstallScope};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};
use crate::servers::{CommandForm, ServerLists};
use crate::wrapper::{FirstLine, Wrapping};

pub(super) static HOST: Host = Host {
    name: "copilot",
    title: "Copilot CLI",
    program: "copilot",
    folder_option: Some("--add-dir"),
    honours_ask: true,
    may_approve: false,
    default_timeout: 30,
    hook_file: ["hooks/askfirst.json", ".github/hooks/askfirst.json"],
    hookup: &HANDLERS,
    wrapping: Some(Wrapping::FirstLine(FirstLine {
        reply: |input| json!({"modifiedArgs": input}),
        has_own_hook: true,
        prefers_name: true,
        shell: |_| "bash",
    })),
    result_at: Some("/toolResult"),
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
    events: &[
        Subscription::to("preToolUse", Moment::BeforeCall),
        Subscription::to("preToolUse", Moment::Rewrite),
        Subscription::to("postToolUse", Moment::AfterCall),
        Subscription::to("postToolUseFailure", Moment::AfterCall),
        Subscription::to("userPromptSubmitted", Moment::Prompt),
        Subscription::to("agentStop", Moment::TurnEnd),
        Subscription::to("sessionStart", Moment::SessionStart),
        Subscription::to("sessionEnd", Moment::SessionEnd),
    ],
    has_groups: false,
    handler: |line, seconds| json!({"type": "command", "bash": line, "timeoutSec": seconds}),
    blocking: Blocking { switch: None, by_exit_code: false },
    timeout: ("timeoutSec", 1),
    syntax: JsonSyntax::Comments,
};

struct Copilot;

impl Adapter for Copilot {
    fn envelope(&self, payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
        tools::envelope(payload, arrival)
    }

    fn translate(&self, payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn sent_to(&self, other: &Host, payload: &JsonFields) -> bool {
        let is_ours = payload.has("timestamp") && !payload.has("tool_use_id") && !payload.has("permission_mode");
        *other == claude::HOST && is_ours
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"permissionDecision": decision, "permissionDecisionReason": reason})
    }

    fn remark(&self, remark: &Remark) -> Vec<Value> {
        let shown = remark.to_user.iter().map(|line| json!({"type": "progress", "message": line}));
        let context = remark.to_model.clone().map(Value::from);
        shown
            .chain([Remark::object([("additionalContext", context), ("modifiedResult", remark.result.clone())]).into()])
            .collect()
    }

    /// The one rule that would let the first line by covers every `exec`, so it is offered and not added.
    fn set_wrapper(&self, draft: &mut Draft, _: InstallScope<'_>, wanted: bool) -> Result<(), SettingsError> {
        if wanted {
            draft.note("Each command now begins with `exec`, which Copilot asks about. Start it with --allow-tool 'shell(exec)', or with --allow-all-tools.");
        }
        Ok(())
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
