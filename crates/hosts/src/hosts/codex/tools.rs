//! Codex's tools.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::HOST;
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, ToolUse, Translated, each};

const BOOKKEEPING: &str = "close_agent create_goal curr_time followup_task get_context_remaining get_goal \
    interrupt_agent list_agent_models list_agents list_mcp_resource_templates list_mcp_resources new_context \
    read_mcp_resource request_permissions request_user_input request_user_input_async resume_agent send_input \
    send_message send_message_to_user_async sleep spawn_agent tool_search update_goal update_plan wait wait_agent";
/// Codex joins a tool's name to its namespace with nothing between them.
const NAMESPACES: [&str; 3] = ["clock", "collaboration", "multi_agent_v1"];

pub(super) fn envelope(payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
    Ok(Envelope {
        begun_in: begun_in(payload, arrival.started_in)?,
        call_id: payload.optional("tool_use_id")?,
        ..arrival.envelope(&HOST, payload.optional("cwd")?, payload.optional("session_id")?)
    })
}

pub(super) fn translate(mut payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
    arrival.expect_event(&mut payload, "PreToolUse")?;
    let (tool, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let is_patch = input.get("command").and_then(Value::as_str).is_some_and(is_only_a_patch);
    let shell_input = input.kept_if(tool == "Bash" && !is_patch && !payload.is_set("tool_target_is_remote"));
    Ok((Envelope { shell_input, ..envelope(&mut payload, arrival)? }, tool_uses(&tool, input)?))
}

/// Codex applies `[cd FOLDER &&] apply_patch <<'END'` itself, and no longer would after a first line. Since that
/// leaves the text unconfined, it must hold nothing else that a shell would run.
fn is_only_a_patch(command: &str) -> bool {
    let is_plain = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let mut lines = command.trim().split('\n');
    let Some((start, marker)) = lines.next().and_then(|first| first.split_once("<<")) else { return false };
    let starts_so = match start.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["apply_patch" | "applypatch"] => true,
        ["cd", folder, "&&", "apply_patch" | "applypatch"] => is_plain(folder),
        _ => false,
    };
    let marker = marker.trim_matches(' ');
    let quoted = ['\'', '"'].into_iter().find_map(|quote| marker.strip_prefix(quote)?.strip_suffix(quote));
    let (end, expands) = (quoted.unwrap_or(marker), quoted.is_none() && command.contains(['$', '`', '\\']));
    let is_end = is_plain(end) && !end.starts_with('-');
    starts_so && is_end && !expands && lines.next_back() == Some(end) && lines.all(|line| line != end)
}

/// The payload's `cwd` is the command's, which the model picks. Codex starts the hook itself where the session began.
/// A payload that is fed in by hand has no live session behind it, and so no transcript.
fn begun_in(payload: &mut JsonFields, started_in: &Path) -> Result<Option<PathBuf>, BadPayload> {
    let is_live = match payload.optional("transcript_path")? {
        Some(transcript) => Path::new(&transcript).exists(),
        None => payload.has("turn_id"),
    };
    let own = is_live.then(|| started_in.to_owned());
    Ok(payload.optional("workspace_cwd")?.map(PathBuf::from).or(own))
}

fn tool_uses(tool: &str, mut input: JsonFields) -> Result<Vec<ToolUse>, BadPayload> {
    Ok(vec![match tool {
        "Bash" => input.to("shell", &[("command", "command")]),
        "apply_patch" => input.to("edit", &[("patch", "command")]),
        "view_image" => input.to("read", &[("path", "path")]),
        "webrun" => return web_requests(input),
        _ => {
            let bare = NAMESPACES.iter().find_map(|namespace| tool.strip_prefix(namespace));
            ToolUse::other(bare.unwrap_or(tool), input, BOOKKEEPING)
        }
    }])
}

/// One call lists searches and pages to look at. A page is named by its address, or by the id of an earlier result.
fn web_requests(input: JsonFields) -> Result<Vec<ToolUse>, BadPayload> {
    let input = Value::from(input);
    let commands = input.as_object().into_iter().flatten().filter_map(|(_, list)| list.as_array()).flatten();
    let urls = commands.clone().filter_map(|it| it.get("ref_id")?.as_str()).filter(|page| page.contains("://"));
    let mut uses = each(urls, |url| ToolUse::new("fetch", json!({"url": url})))?;
    let queries: Vec<_> = commands.filter_map(|it| it.get("q")?.as_str()).collect();
    if uses.is_empty() || !queries.is_empty() {
        let query = if queries.is_empty() { input.to_string() } else { queries.join("\n") };
        uses.push(ToolUse::new("search", json!({"query": query})));
    }
    Ok(uses)
}
