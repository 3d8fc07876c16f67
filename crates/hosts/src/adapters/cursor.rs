//! Cursor, as its documentation and SDK describe it.

use std::path::PathBuf;

use askfirst_state::Environment;
use serde_json::json;

use super::{Action, BadPayload, Event, Fields, Translated};
use crate::Host;
use crate::install::Scope;

const BOOKKEEPING: &str = "AskQuestion Await CreatePlan FetchMcpResource ListMcpResources ReadLints SemanticSearch \
    SwitchMode Task TodoWrite";

/// Stands for the server where the event does not name it.
const UNNAMED_SERVER: &str = "unnamed";

/// Whether a payload that came to Claude Code's hook is Cursor's.
pub(super) fn sent(payload: &Fields) -> bool {
    payload.has("cursor_version") || payload.has("workspace_roots")
}

/// An approval serves once, so with Cursor's own hook in place too, two questions about one call could never both pass.
pub(super) fn translate_for_claude(payload: Fields) -> Translated {
    let has_own_hook =
        Environment::of_process().is_ok_and(|it| Scope { environment: &it, project: None }.has_hook(Host::Cursor));
    let (event, actions) = translate(payload, has_own_hook)?;
    Ok((Event { is_asked_elsewhere: has_own_hook, ..event }, actions))
}

pub(super) fn translate(mut payload: Fields, except_mcp: bool) -> Translated {
    let root = payload.get("workspace_roots").and_then(|roots| roots.get(0)?.as_str()).map(str::to_owned);
    let event = Event {
        begun_in: root.as_ref().map(PathBuf::from),
        ..Event::new(Host::Cursor, payload.optional("cwd")?.or(root), payload.optional("conversation_id")?)
    };
    let action = match payload.optional("hook_event_name")?.as_deref().unwrap_or("preToolUse") {
        "preToolUse" | "PreToolUse" => match payload.text("tool_name")? {
            tool if except_mcp && tool.starts_with("MCP:") => return Ok((event, Vec::new())),
            tool => action(&tool, payload.object("tool_input")?)?,
        },
        "beforeMCPExecution" => {
            let server = payload.optional("mcp_server_name")?;
            let (tool, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
            Action::connector(server.as_deref().unwrap_or(UNNAMED_SERVER), &tool, input)
        }
        "beforeShellExecution" => payload.to("shell", &[("command", "command")]),
        "beforeReadFile" => payload.to("read", &[("path", "file_path")]),
        other => return Err(BadPayload::Event(other.to_owned())),
    };
    Ok((event, vec![action]))
}

fn action(tool: &str, mut input: Fields) -> Result<Action, BadPayload> {
    Ok(match tool {
        "Shell" | "Bash" => {
            let directory = input.optional("cwd")?.or(input.optional("working_directory")?);
            input.to("shell", &[("command", "command")]).within(directory)
        }
        "Read" => input.to("read", &[("path", "file_path"), ("path", "path")]),
        "Write" | "Edit" => input.to("write", &[("path", "file_path"), ("path", "path"), ("content", "content")]),
        "Delete" => match input.text("file_path")? {
            // A patch could not say this name, so the call stays an unknown tool.
            path if path.contains('\n') || path.trim() != path => Action::new(tool, json!({"path": path})),
            path => {
                let patch = format!("*** Begin Patch\n*** Delete File: {path}\n*** End Patch\n");
                Action::new("edit", json!({"patch": patch}))
            }
        },
        "List" => Action::listing(input.optional("file_path")?),
        "Grep" => {
            input.to("grep", &[("pattern", "pattern"), ("path", "file_path"), ("path", "path"), ("glob", "glob")])
        }
        "Fetch" | "WebFetch" => input.to("fetch", &[("url", "url")]),
        "WebSearch" => input.to("search", &[("query", "query"), ("query", "search_term")]),
        _ => match tool.strip_prefix("MCP:") {
            Some(tool) => Action::connector(UNNAMED_SERVER, tool, input),
            None => Action::other(tool, input, BOOKKEEPING),
        },
    })
}
