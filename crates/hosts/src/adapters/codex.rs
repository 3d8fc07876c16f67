//! Codex CLI.

use std::path::{Path, PathBuf};

use super::{Action, BadPayload, Event, Fields, Translated};
use crate::Host;

const BOOKKEEPING: &str = "close_agent create_goal followup_task get_goal interrupt_agent list_agent_models \
    list_agents list_mcp_resource_templates list_mcp_resources read_mcp_resource request_permissions \
    request_user_input resume_agent send_input send_message spawn_agent tool_search update_goal update_plan wait \
    wait_agent";

pub(super) fn translate(mut payload: Fields) -> Translated {
    payload.expect_event("PreToolUse")?;
    let event = Event {
        begun_in: begun_in(&mut payload)?,
        call_id: payload.optional("tool_use_id")?,
        ..Event::new(Host::Codex, payload.optional("cwd")?, payload.optional("session_id")?)
    };
    Ok((event, vec![action(&payload.text("tool_name")?, payload.object("tool_input")?)]))
}

/// The payload's `cwd` is the command's, which the model picks. Codex starts the hook itself where the session began.
/// A payload that is fed in by hand has no live session behind it, and so no transcript.
fn begun_in(payload: &mut Fields) -> Result<Option<PathBuf>, BadPayload> {
    let is_live = match payload.optional("transcript_path")? {
        Some(transcript) => Path::new(&transcript).exists(),
        None => payload.has("turn_id"),
    };
    let own = is_live.then(std::env::current_dir).and_then(Result::ok);
    Ok(payload.optional("workspace_cwd")?.map(PathBuf::from).or(own))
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
