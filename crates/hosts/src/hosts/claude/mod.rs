//! Claude Code.

mod prefix;
mod rules;
mod tools;

use serde_json::{Value, json};

use crate::SettingsError;
use crate::doctor::{Examination, Finding};
use crate::hook::{Moment, Remark};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{Blocking, HandlerList, JsonSyntax, Subscription};
use crate::install::{Draft, InstallScope};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};
use crate::servers::ServerLists;
use crate::wrapper::Wrapping;

const SETTINGS: HostFiles =
    HostFiles { in_folder: &["settings.json"], in_project: &[".claude/settings.json", ".claude/settings.local.json"] };

pub(super) static HOST: Host = Host {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    folder_option: Some("--add-dir"),
    honours_ask: true,
    may_approve: true,
    default_timeout: 600,
    hook_file: ["settings.json", ".claude/settings.json"],
    hookup: &HANDLERS,
    wrapping: Some(Wrapping::Setting(prefix::SETTING)),
    result_at: Some("/tool_response"),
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
    events: &[
        Subscription::to("PreToolUse", Moment::BeforeCall),
        Subscription::to("PostToolUse", Moment::AfterCall),
        Subscription::to("PostToolUseFailure", Moment::AfterCall),
        Subscription::to("UserPromptSubmit", Moment::Prompt),
        Subscription::to("Stop", Moment::TurnEnd),
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("DirectoryAdded", Moment::SessionStart),
        Subscription::to("SessionEnd", Moment::SessionEnd),
    ],
    has_groups: true,
    handler: |line, seconds| json!({"type": "command", "command": line, "timeout": seconds}),
    blocking: Blocking { switch: Some(("onFailure", || "block".into())), by_exit_code: true },
    timeout: ("timeout", 1),
    syntax: JsonSyntax::ByteOrderMark,
};

struct Claude;

impl Adapter for Claude {
    fn envelope(&self, payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
        tools::envelope(payload, arrival)
    }

    fn translate(&self, payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
        }})
    }

    fn ask(&self, question: &str, advice: Option<&str>) -> Value {
        let mut reply = self.reply("ask", question);
        if let Some(fields) = reply.get_mut("hookSpecificOutput").and_then(Value::as_object_mut) {
            fields.extend(Remark::object([("additionalContext", advice.map(Value::from))]));
        }
        reply
    }

    fn remark(&self, remark: &Remark) -> Vec<Value> {
        vec![remark.as_hook_output(remark.result.clone().map(|it| ("updatedToolOutput", it))).into()]
    }

    fn set_wrapper(&self, draft: &mut Draft, scope: InstallScope<'_>, wanted: bool) -> Result<(), SettingsError> {
        prefix::set(draft, scope, wanted)
    }

    fn findings(&self, examination: &Examination<'_>) -> Vec<Finding> {
        Vec::from_iter(prefix::displaced(examination))
    }

    fn shell_tool(&self) -> &'static str {
        "Bash"
    }

    fn switch_in(&self, settings: &Value) -> Option<&'static str> {
        (settings.get("disableAllHooks")? == true).then_some("`disableAllHooks`")
    }
}
