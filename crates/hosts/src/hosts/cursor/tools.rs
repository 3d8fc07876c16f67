//! Cursor's tools.

use std::path::PathBuf;

use serde_json::json;

use super::HOST;
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, ToolUse, Translated};

const BOOKKEEPING: &str = "AskQuestion Await CreatePlan FetchMcpResource ListMcpResources ReadLints SemanticSearch \
    SwitchMode Task TodoWrite";

/// Stands for the server where the event does not name it.
const UNNAMED_SERVER: &str = "unnamed";

pub(super) fn envelope(payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
    let root = payload.get("workspace_roots").and_then(|roots| roots.get(0)?.as_str()).map(str::to_owned);
    let roots = payload.get("workspace_roots").and_then(|roots| roots.as_array()).into_iter().flatten();
    Ok(Envelope {
        folders: roots.skip(1).filter_map(|root| root.as_str()).map(PathBuf::from).collect(),
        begun_in: root.as_ref().map(PathBuf::from),
        call_id: payload.optional("tool_use_id")?,
        ..arrival.envelope(&HOST, payload.optional("cwd")?.or(root), payload.optional("conversation_id")?)
    })
}

pub(super) fn translate(mut payload: JsonFields, arrival: &Arrival<'_>, except_mcp: bool) -> Translated {
    let envelope = envelope(&mut payload, arrival)?;
    let event = payload.optional("hook_event_name")?.filter(|_| arrival.options.moment.guards_a_call());
    let tool_use = match event.as_deref().unwrap_or("preToolUse") {
        "preToolUse" | "PreToolUse" => match payload.text("tool_name")? {
            tool if except_mcp && tool.starts_with("MCP:") => return Ok((envelope, Vec::new())),
            tool => tool_use(&tool, payload.object("tool_input")?)?,
        },
        "beforeMCPExecution" => {
            let server = payload.optional("mcp_server_name")?;
            let (tool, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
            ToolUse::connector(server.as_deref().unwrap_or(UNNAMED_SERVER), &tool, input)
        }
        "beforeShellExecution" => payload.to("shell", &[("command", "command")]),
        "beforeReadFile" => payload.to("read", &[("path", "file_path")]),
        other => return Err(BadPayload::Event(other.to_owned())),
    };
    Ok((envelope, vec![tool_use]))
}

fn tool_use(tool: &str, mut input: JsonFields) -> Result<ToolUse, BadPayload> {
    Ok(match tool {
        "Shell" | "Bash" => {
            let directory = input.optional("cwd")?.or(input.optional("working_directory")?);
            input.to("shell", &[("command", "command")]).within(directory)
        }
        "Read" => input.to("read", &[("path", "file_path"), ("path", "path")]),
        "Write" | "Edit" => input.to("write", &[("path", "file_path"), ("path", "path"), ("content", "content")]),
        "Delete" => match input.text("file_path")? {
            // A patch could not say this name, so the call stays an unknown tool.
            path if path.contains('\n') || path.trim() != path => {
                ToolUse::other(tool, JsonFields::of("a path", json!({"path": path}))?, "")
            }
            path => {
                let patch = format!("*** Begin Patch\n*** Delete File: {path}\n*** End Patch\n");
                ToolUse::new("edit", json!({"patch": patch}))
            }
        },
        "List" => ToolUse::listing(input.optional("file_path")?),
        "Grep" => {
            input.to("grep", &[("pattern", "pattern"), ("path", "file_path"), ("path", "path"), ("glob", "glob")])
        }
        "Fetch" | "WebFetch" => input.to("fetch", &[("url", "url")]),
        "FetchMcpResource" if input.has("download_path") => input.to("write", &[("path", "download_path")]),
        "WebSearch" => input.to("search", &[("query", "query"), ("query", "search_term")]),
        _ => match tool.strip_prefix("MCP:") {
            Some(tool) => ToolUse::connector(UNNAMED_SERVER, tool, input),
            None => ToolUse::other(tool, input, BOOKKEEPING),
        },
    })
}
