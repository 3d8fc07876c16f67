//! Claude Code.

use super::{Action, BadPayload, Event, Fields, Translated};
use crate::host::{Host, path_in};

const BOOKKEEPING: &str = "Agent AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree \
    ExitPlanMode KillBash KillShell ListAgents ListMcpResourcesTool LSP OfferChromeSetup ProposeGoal ProposeSkills \
    PushNotification ReadMcpResourceDirTool ReadMcpResourceTool ReadNotifications RefreshMcpTools ReportFindings \
    ScheduleWakeup SendMessage SendUserMessage ShowOnboardingRolePicker Skill SlashCommand Sleep StructuredOutput Task \
    TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch \
    WaitForMcpServers";

pub(super) fn translate(mut payload: Fields) -> Translated {
    payload.expect_event("PreToolUse")?;
    let (tool, input) = (payload.text("tool_name")?, payload.object("tool_input")?);
    let leaves_sandbox = input.is_set("dangerouslyDisableSandbox");
    let event = Event {
        begun_in: path_in("CLAUDE_PROJECT_DIR"),
        call_id: payload.optional("tool_use_id")?,
        may_approve: !leaves_sandbox && payload.optional("permission_mode")?.as_deref() != Some("plan"),
        ..Event::new(Host::Claude, payload.optional("cwd")?, payload.optional("session_id")?)
    };
    Ok((event, vec![action(&tool, input)?]))
}

fn action(tool: &str, mut input: Fields) -> Result<Action, BadPayload> {
    Ok(match tool {
        "Monitor" if !input.has("command") => input.object("ws")?.to("fetch", &[("url", "url")]),
        "Bash" | "Monitor" | "PowerShell" => input.to("shell", &[("command", "command")]),
        "Read" | "NotebookRead" => input.to("read", &[("path", "file_path"), ("path", "notebook_path")]),
        "Write" => input.to("write", &[("path", "file_path"), ("content", "content")]),
        "Edit" => input.to("edit", &[("path", "file_path"), ("old", "old_string"), ("new", "new_string")]),
        "MultiEdit" => input.to("edit", &[("path", "file_path"), ("edits", "edits")]),
        "NotebookEdit" => input.to("edit", &[("path", "notebook_path"), ("cell", "cell_id"), ("new", "new_source")]),
        "Glob" => input.to("glob", &[("pattern", "pattern"), ("path", "path")]),
        "Grep" => input.to("grep", &[("pattern", "pattern"), ("path", "path"), ("glob", "glob")]),
        "LS" => Action::listing(input.optional("path")?),
        "WebFetch" => input.to("fetch", &[("url", "url")]),
        "WebSearch" => input.to("search", &[("query", "query")]),
        // Only with this argument does leaving a worktree throw work away, and then it stays an unknown tool.
        "ExitWorktree" if !input.is_set("discard_changes") => Action::other(tool, input, tool),
        _ => Action::other(tool, input, BOOKKEEPING),
    })
}
