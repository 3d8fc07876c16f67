//! Gemini's tools.

use serde_json::{Value, json};

use super::{HOST, SHELL_TOOL};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, ToolUse, Translated, each};

const BOOKKEEPING: &str = "activate_skill ask_user cli_help codebase_investigator complete_task enter_plan_mode \
    exit_plan_mode get_internal_docs invoke_agent list_background_processes list_mcp_resources read_background_output \
    read_mcp_resource save_memory tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks \
    tracker_update_task tracker_visualize update_topic write_todos";

pub(super) fn envelope(payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
    let begun_in = arrival.environment.path_in("GEMINI_PROJECT_DIR");
    Ok(Envelope { begun_in, ..arrival.envelope(&HOST, payload.optional("cwd")?, payload.optional("session_id")?) })
}

pub(super) fn translate(mut payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
    arrival.expect_event(&mut payload, "BeforeTool")?;
    let (tool, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let (shell_input, runs_on) = (input.kept_if(tool == SHELL_TOOL), input.is_set("is_background"));
    let envelope = Envelope { shell_input, runs_on, ..envelope(&mut payload, arrival)? };
    if !payload.has("mcp_context") {
        return Ok((envelope, tool_uses(&tool, input)?));
    }
    let mut context = payload.object("mcp_context")?;
    let (server, tool) = (context.text("server_name")?, context.text("tool_name")?);
    let args = context.get("args").and_then(Value::as_array).into_iter().flatten();
    let is_asked_elsewhere = arrival.is_our_proxy(&server, context.get("command").into_iter().chain(args));
    Ok((Envelope { is_asked_elsewhere, ..envelope }, vec![ToolUse::connector(&server, &tool, input)]))
}

fn tool_uses(tool: &str, mut input: JsonFields) -> Result<Vec<ToolUse>, BadPayload> {
    Ok(vec![match tool {
        SHELL_TOOL => input.to("shell", &[("command", "command")]).within(input.optional("dir_path")?),
        "read_file" => input.to("read", &[("path", "file_path")]),
        "read_many_files" => return Ok(reads(&input)),
        "list_directory" => ToolUse::listing(input.optional("dir_path")?),
        "write_file" => input.to("write", &[("path", "file_path"), ("content", "content")]),
        "replace" => input.to(
            "edit",
            &[("path", "file_path"), ("old", "old_string"), ("new", "new_string"), ("all", "allow_multiple")],
        ),
        "glob" => input.to("glob", &[("pattern", "pattern"), ("path", "dir_path")]),
        "grep_search" | "search_file_content" => {
            input.to("grep", &[("pattern", "pattern"), ("path", "dir_path"), ("glob", "include_pattern")])
        }
        "google_web_search" => input.to("search", &[("query", "query")]),
        "web_fetch" => return fetches(input),
        _ => match tool.strip_prefix("mcp_").and_then(|name| name.split_once('_')) {
            Some((server, tool)) => ToolUse::connector(server, tool, input),
            None => ToolUse::other(tool, input, BOOKKEEPING),
        },
    }])
}

/// Each entry of `include` is a file, a folder or a glob, and all that it matches is shown.
fn reads(input: &JsonFields) -> Vec<ToolUse> {
    let read = |entry: &Value| match entry.as_str().and_then(|it| it.split_at_checked(it.find(['*', '?', '[', '{'])?)) {
        Some((fixed, wild)) => {
            let (folder, start) = fixed.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
            ToolUse::new("grep", json!({"pattern": "", "path": folder, "glob": format!("{start}{wild}")}))
        }
        None => ToolUse::new("grep", json!({"pattern": "", "path": entry})),
    };
    match input.get("include").or(input.get("paths")) {
        Some(Value::Array(entries)) => entries.iter().map(read).collect(),
        entry => vec![read(entry.unwrap_or(&Value::Null))],
    }
}

/// The addresses are inside the prose. Prose without any still goes to a search service.
fn fetches(mut input: JsonFields) -> Result<Vec<ToolUse>, BadPayload> {
    let prose = [input.optional("url")?, input.optional("prompt")?].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let fetches = each(prose.split_whitespace().flat_map(urls_in), |url| ToolUse::new("fetch", json!({"url": url})))?;
    Ok(if fetches.is_empty() { vec![ToolUse::new("search", json!({"query": prose}))] } else { fetches })
}

/// Every address that begins in `word`, without the punctuation of the sentence around it.
fn urls_in(word: &str) -> impl Iterator<Item = &str> {
    let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '>', '"', '\'', '`', '*']);
    word.match_indices("://").filter_map(move |(colon, _)| {
        word.get(word.get(..colon)?.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..)
    })
}
