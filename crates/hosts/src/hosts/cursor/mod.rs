//! Cursor, as its documentation and SDK describe it.

mod rules;
mod tools;

use serde_json::{Value, json};

use super::claude;
use crate::doctor::{Examination, Finding};
use crate::hook::{Moment, Remark};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::InstallScope;
use crate::install::handlers::{Blocking, HandlerList, JsonSyntax, Subscription};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};

use crate::servers::ServerLists;
use crate::settings;

pub(super) static HOST: Host = Host {
    name: "cursor",
    title: "Cursor",
    program: "cursor-agent",
    folder_option: None,
    honours_ask: false,
    may_approve: false,
    default_timeout: 60,
    hook_file: ["hooks.json", ".cursor/hooks.json"],
    hookup: &HANDLERS,
    wrapping: None,
    result_at: None,
    switch_files: HostFiles::NONE,
    servers: ServerLists::usual(HostFiles { in_folder: &["mcp.json"], in_project: &[".cursor/mcp.json"] }),
    rule_files: HostFiles {
        in_folder: &["cli-config.json", "permissions.json"],
        in_project: &[".cursor/cli.json", ".cursor/permissions.json"],
    },
    rule_format: rules::FORMAT,
    adapter: &Cursor,
};

static HANDLERS: HandlerList = HandlerList {
    // Only the second event names an MCP tool's server.
    events: &[
        Subscription { except_mcp: true, ..Subscription::to("preToolUse", Moment::BeforeCall) },
        Subscription::to("beforeMCPExecution", Moment::BeforeCall),
        Subscription::to("postToolUse", Moment::AfterCall),
        Subscription::to("postToolUseFailure", Moment::AfterCall),
        Subscription::to("beforeSubmitPrompt", Moment::Prompt),
        Subscription::to("stop", Moment::TurnEnd),
        Subscription::to("sessionStart", Moment::SessionStart),
        Subscription::to("sessionEnd", Moment::SessionEnd),
    ],
    has_groups: false,
    handler: |line, seconds| json!({"command": line, "timeout": seconds}),
    blocking: Blocking { switch: Some(("failClosed", || true.into())), by_exit_code: false },
    timeout: ("timeout", 1),
    syntax: JsonSyntax::Comments,
};

struct Cursor;

impl Adapter for Cursor {
    fn envelope(&self, payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
        tools::envelope(payload, arrival)
    }

    fn translate(&self, payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
        if *arrival.options.host == HOST {
            return tools::translate(payload, arrival, arrival.options.except_mcp);
        }
        // An approval serves once, so with Cursor's own hook in place too, two questions could never both pass.
        let own_hooks =
            settings::read(&InstallScope { environment: arrival.environment, project: None }.hook_file(&HOST));
        let has_own_hook = own_hooks.is_ok_and(|it| HANDLERS.guards_all_calls_in(arrival.environment, &it));
        let (envelope, uses) = tools::translate(payload, arrival, has_own_hook)?;
        Ok((Envelope { is_asked_elsewhere: has_own_hook, ..envelope }, uses))
    }

    fn sent_to(&self, other: &Host, payload: &JsonFields) -> bool {
        *other == claude::HOST && (payload.has("cursor_version") || payload.has("workspace_roots"))
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"permission": decision, "user_message": reason, "agent_message": reason})
    }

    fn remark(&self, remark: &Remark) -> Vec<Value> {
        vec![Remark::object([("additional_context", remark.to_model.clone().map(Value::from))]).into()]
    }

    fn shell_tool(&self) -> &'static str {
        "Shell"
    }

    fn findings(&self, _: &Examination<'_>) -> Vec<Finding> {
        vec![Finding::Note("this follows Cursor's documents, and has not been tried in it".into())]
    }
}
