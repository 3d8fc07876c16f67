//! Copilot's tools. Under Claude Code's event name they have Claude's names and their own arguments.

use std::path::Path;

use askfirst_state::Environment;
use serde_json::{Value, json};

use super::HOST;
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, ToolUse, Translated, split_at_server};
use crate::servers;

const BOOKKEEPING: &str = "Agent ask_user AskUserQuestion context_board exit_plan_mode \
    fetch_copilot_cli_documentation list_agents list_bash list_powershell lsp read_agent read_bash read_inbox \
    read_powershell report_intent send_inbox session_store_sql Skill skill sql stop_bash stop_powershell store_memory \
    task Task task_complete think TodoWrite tool_search_tool_regex update_todo vote_memory write_agent";

pub(super) fn envelope(payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
    let session = payload.optional("sessionId")?.or(payload.optional("session_id")?);
    let begun_in = arrival.environment.path_in("COPILOT_PROJECT_DIR");
    Ok(Envelope { begun_in, ..arrival.envelope(&HOST, payload.optional("cwd")?, session) })
}

pub(super) fn translate(mut payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
    arrival.expect_event(&mut payload, "PreToolUse")?;
    let [tool, input] = if payload.has("tool_name") { ["tool_name", "tool_input"] } else { ["toolName", "toolArgs"] };
    let (mut envelope, tool) = (envelope(&mut payload, arrival)?, payload.text(tool)?);
    let is_bare_text = payload.get(input).and_then(Value::as_str).is_some_and(|it| !it.trim_start().starts_with('{'));
    if is_bare_text && matches!(tool.as_str(), "apply_patch" | "Edit") {
        return Ok((envelope, vec![payload.to("edit", &[("patch", input)])]));
    }
    let input = payload.object(input)?;
    envelope.shell_input = input.kept_if(tool == "bash");
    envelope.runs_on = input.is_set("detach") || input.get("mode").is_some_and(|mode| mode != "sync");
    let tool_use = tool_use(&tool, input, arrival.environment, envelope.begun_in.as_ref().unwrap_or(&envelope.cwd))?;
    Ok((envelope, vec![tool_use]))
}

fn tool_use(
    tool: &str,
    mut input: JsonFields,
    environment: &Environment,
    project: &Path,
) -> Result<ToolUse, BadPayload> {
    Ok(match tool {
        "bash" | "powershell" | "Bash" => input.to("shell", &[("command", "command")]),
        "write_bash" | "write_powershell" => {
            let typed = input.optional("input")?.unwrap_or_default();
            ToolUse::new("shell", json!({"command": typed.replace("{enter}", "\n")}))
        }
        "view" | "show_file" | "Read" => input.to("read", &[("path", "path")]),
        "create" | "Write" => input.to("write", &[("path", "path"), ("content", "file_text")]),
        "str_replace_editor" if input.get("command").is_some_and(|it| it == "view") => {
            input.to("read", &[("path", "path")])
        }
        "edit" | "str_replace_editor" | "Edit" => {
            input.to("edit", &[("path", "path"), ("old", "old_str"), ("new", "new_str"), ("new", "file_text")])
        }
        "apply_patch" => input.to("edit", &[("patch", "input"), ("patch", "patch")]),
        "glob" | "Glob" => input.to("glob", &[("pattern", "pattern"), ("path", "paths"), ("path", "path")]),
        "grep" | "rg" | "Grep" => {
            input.to("grep", &[("pattern", "pattern"), ("path", "paths"), ("path", "path"), ("glob", "glob")])
        }
        "web_fetch" | "WebFetch" => input.to("fetch", &[("url", "url")]),
        "web_search" | "WebSearch" => input.to("search", &[("query", "query")]),
        _ => match split_connector(tool, environment, project) {
            Some((server, tool)) => ToolUse::connector(server, tool, input),
            None => ToolUse::other(tool, input, BOOKKEEPING),
        },
    })
}

/// No built-in tool has a dash. Where no server fits, the first dash leaves the most words to be read as verbs.
fn split_connector<'n>(name: &'n str, environment: &Environment, project: &Path) -> Option<(&'n str, &'n str)> {
    let guess = name.split_once('-')?;
    let configured = servers::names(&HOST, environment, project);
    let known = configured.into_iter().chain(["github-mcp-server".into()]);
    known
        .filter_map(|server| split_at_server(name, '-', &server))
        .max_by_key(|(server, _)| server.len())
        .or(Some(guess))
}
