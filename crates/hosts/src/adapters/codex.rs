//! Codex CLI.

use std::path::PathBuf;

use super::{Action, Event, Fields, Translated};
use crate::Host;

const BOOKKEEPING: &str = "close_agent create_goal followup_task get_goal interrupt_agent list_agents \
    list_mcp_resource_templates list_mcp_resources read_mcp_resource request_permissions request_user_input \
    resume_agent send_input send_message spawn_agent tool_search update_goal update_plan wait wait_agent";

pub(super) fn translate(mut payload: Fields) -> Translated {
    payload.expect_event("PreToolUse")?;
    let event = Event {
        begun_in: payload.optional("workspace_cwd")?.map(PathBuf::from),
        call_id: payload.optional("tool_use_id")?,
        ..Event::new(Host::Codex, payload.optional("cwd")?, payload.optional("session_id")?)
    };
    Ok((event, vec![action(&payload.text("tool_name")?, payload.object("tool_input")?)]))
}

fn action(tool: &str, mut input: Fields) -> Action {
    match tool {
        "Bash" => input.to("shell", &[("command", "command")]),
        "apply_patch" => input.to("edit", &[("patch", "command")]),
        "view_image" => input.to("read", &[("path", "path")]),
        // Codex joins a tool's name to its namespace with nothing between them.
        _ => Action::other(tool.strip_prefix("collaboration").unwrap_or(tool), input, BOOKKEEPING),
    }
}
