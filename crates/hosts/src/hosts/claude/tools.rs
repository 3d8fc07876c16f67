//! Claude Code's tools.

use std::path::PathBuf;

use askfirst_state::Environment;
use serde_json::json;

use super::HOST;
use crate::hook::Moment;
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, ToolUse, Translated, each};
use crate::settings;

const BOOKKEEPING: &str = "Agent AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree \
    ExitPlanMode KillBash KillShell ListAgents ListMcpResourcesTool ListPlugins ListSkills LSP OfferChromeSetup \
    ProposeGoal propose_skills ProposeSkills PushNotification ReadMcpResourceDirTool ReadMcpResourceTool \
    ReadNotifications RefreshMcpTools ReportFindings ScheduleWakeup SearchPlugins SearchSkills SendMessage \
    SendUserMessage ShowOnboardingRolePicker Skill SlashCommand Sleep StructuredOutput SubagentHandback Task \
    TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch \
    WaitForMcpServers";

pub(super) fn envelope(payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
    // It reports the end of a background run as if that were a prompt.
    if payload.get("prompt").and_then(|it| it.as_str()).is_some_and(|it| it.starts_with("<task-notification>")) {
        payload.take("prompt");
    }
    let is_start = arrival.options.moment == Moment::SessionStart;
    Ok(Envelope {
        folders: if is_start { added_folders(payload, arrival.environment) } else { Vec::new() },
        begun_in: arrival.environment.path_in("CLAUDE_PROJECT_DIR"),
        call_id: payload.optional("tool_use_id")?,
        is_unattended: arrival.environment.variables.get("CLAUDE_CODE_SESSION_ATTENDED") == Some("0"),
        ..arrival.envelope(&HOST, payload.optional("cwd")?, payload.optional("session_id")?)
    })
}

/// That of `/add-dir`, and those in the user's own settings. A project's settings may come with its repository.
fn added_folders(payload: &JsonFields, environment: &Environment) -> Vec<PathBuf> {
    let own = settings::read(&HOST.folder(environment).join("settings.json")).unwrap_or_default();
    let listed = own.pointer("/permissions/additionalDirectories").and_then(|it| it.as_array()).into_iter().flatten();
    let path = |text: &str| text.strip_prefix("~/").map_or_else(|| text.into(), |rest| environment.home.join(rest));
    listed.chain(payload.get("directory")).filter_map(|it| it.as_str()).map(path).collect()
}

pub(super) fn translate(mut payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
    arrival.expect_event(&mut payload, "PreToolUse")?;
    let (tool, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let leaves_sandbox = input.is_set("dangerouslyDisableSandbox");
    let envelope = Envelope {
        may_approve: !leaves_sandbox && payload.optional("permission_mode")?.as_deref() != Some("plan"),
        shell_input: input.kept_if(matches!(tool.as_str(), "Bash" | "Monitor") && input.has("command")),
        runs_on: tool == "Monitor" || input.is_set("run_in_background"),
        ..envelope(&mut payload, arrival)?
    };
    let uses = match tool.as_str() {
        // It shows files to the user, which may be on another device.
        "SendUserFile" if input.has("files") => {
            each(input.entries("files").iter(), |file| ToolUse::new("read", json!({"path": file})))?
        }
        _ => vec![tool_use(&tool, input)?],
    };
    Ok((envelope, uses))
}

fn tool_use(tool: &str, mut input: JsonFields) -> Result<ToolUse, BadPayload> {
    Ok(match tool {
        "Monitor" if !input.has("command") => input.object("ws")?.to("fetch", &[("url", "url")]),
        "Bash" | "Monitor" | "PowerShell" => input.to("shell", &[("command", "command")]),
        "Read" | "NotebookRead" => input.to("read", &[("path", "file_path"), ("path", "notebook_path")]),
        "Write" => input.to("write", &[("path", "file_path"), ("content", "content")]),
        "Edit" => input
            .to("edit", &[("path", "file_path"), ("old", "old_string"), ("new", "new_string"), ("all", "replace_all")]),
        "MultiEdit" => input.to("edit", &[("path", "file_path"), ("edits", "edits")]),
        "NotebookEdit" => input.to("edit", &[("path", "notebook_path"), ("cell", "cell_id"), ("new", "new_source")]),
        "Glob" => input.to("glob", &[("pattern", "pattern"), ("path", "path")]),
        "Grep" => input.to("grep", &[("pattern", "pattern"), ("path", "path"), ("glob", "glob")]),
        "LS" => ToolUse::listing(input.optional("path")?),
        "WebFetch" => input.to("fetch", &[("url", "url")]),
        "WebSearch" => input.to("search", &[("query", "query")]),
        // Only with this argument does leaving a worktree throw work away, and then it stays an unknown tool.
        "ExitWorktree" if !input.is_set("discard_changes") => ToolUse::other(tool, input, tool),
        _ => ToolUse::other(tool, input, BOOKKEEPING),
    })
}
