//! OpenCode's tools. Our plugin sends the two arguments of its callback, with the directory and the MCP servers' commands.

use serde_json::Value;

use super::HOST;
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, ToolUse, Translated, split_at_server};

const BOOKKEEPING: &str = "StructuredOutput invalid list_mcp_resource_templates list_mcp_resources lsp plan_enter \
    plan_exit question read_mcp_resource skill task todoread todowrite";

pub(super) fn envelope(payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
    let about = |key| Some(payload.get("input")?.get(key)?.as_str()?.to_owned());
    let (session, call_id) = (about("sessionID"), about("callID"));
    Ok(Envelope { call_id, ..arrival.envelope(&HOST, payload.optional("directory")?, session) })
}

pub(super) fn translate(mut payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
    let mut envelope = envelope(&mut payload, arrival)?;
    let (tool, mut input) = (payload.object("input")?.text("tool")?, payload.object("output")?.object("args")?);
    envelope.shell_input = input.kept_if(tool == "bash");
    if let Some(tool_use) = built_in(&tool, &mut input)? {
        return Ok((envelope, vec![tool_use]));
    }
    let servers = payload.get("servers").and_then(Value::as_object);
    let fitting: Vec<_> =
        servers.into_iter().flatten().filter(|(it, _)| split_at_server(&tool, '_', it).is_some()).collect();
    // Where the name fits two servers, it is not certain that the call goes to the one that is wrapped.
    envelope.is_asked_elsewhere =
        matches!(fitting[..], [(server, Value::Array(command))] if arrival.is_our_proxy(server, command));
    let split = match servers {
        Some(_) => fitting.iter().filter_map(|(it, _)| split_at_server(&tool, '_', it)).max_by_key(|(it, _)| it.len()),
        None => tool.split_once('_').filter(|_| !BOOKKEEPING.split(' ').any(|name| name == tool)),
    };
    let tool_use = match split {
        Some((server, tool)) => ToolUse::connector(server, tool, input),
        None => ToolUse::other(&tool, input, BOOKKEEPING),
    };
    Ok((envelope, vec![tool_use]))
}

fn built_in(tool: &str, input: &mut JsonFields) -> Result<Option<ToolUse>, BadPayload> {
    Ok(Some(match tool {
        "bash" => input.to("shell", &[("command", "command")]).within(input.optional("workdir")?),
        "read" => input.to("read", &[("path", "filePath")]),
        "list" => ToolUse::listing(input.optional("path")?),
        "write" => input.to("write", &[("path", "filePath"), ("content", "content")]),
        "edit" => {
            input.to("edit", &[("path", "filePath"), ("old", "oldString"), ("new", "newString"), ("all", "replaceAll")])
        }
        "multiedit" => input.to("edit", &[("path", "filePath"), ("edits", "edits")]),
        "apply_patch" | "patch" => input.to("edit", &[("patch", "patchText")]),
        "glob" => input.to("glob", &[("pattern", "pattern"), ("path", "path")]),
        "grep" => input.to("grep", &[("pattern", "pattern"), ("path", "path"), ("glob", "include")]),
        "webfetch" => input.to("fetch", &[("url", "url")]),
        "websearch" | "codesearch" => input.to("search", &[("query", "query")]),
        _ => return Ok(None),
    }))
}
