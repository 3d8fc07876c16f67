//! Gemini CLI.

mod rules;
mod tools;

use std::path::Path;

use askfirst_state::Environment;
use serde_json::{Value, json};

use crate::SettingsError;
use crate::doctor::{Examination, Finding};
use crate::hook::{Moment, Remark};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{Blocking, HandlerList, JsonSyntax, Subscription};
use crate::install::{Draft, InstallScope, program};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};
use crate::servers::ServerLists;
use crate::settings;
use crate::wrapper::{FirstLine, SUBCOMMAND, Wrapping};

const SETTINGS: HostFiles = HostFiles { in_folder: &["settings.json"], in_project: &[".gemini/settings.json"] };
const SHELL_TOOL: &str = "run_shell_command";

pub(super) static HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    folder_option: Some("--include-directories"),
    honours_ask: false,
    may_approve: false,
    default_timeout: 60,
    hook_file: ["settings.json", ".gemini/settings.json"],
    hookup: &HANDLERS,
    wrapping: Some(Wrapping::FirstLine(FirstLine {
        reply: |input| json!({"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": input}}),
        has_own_hook: false,
        prefers_name: false,
        shell: |_| "bash",
    })),
    result_at: Some("/tool_response/llmContent"),
    switch_files: SETTINGS,
    servers: ServerLists::usual(SETTINGS),
    rule_files: HostFiles { in_folder: &["settings.json", "policies/*.toml"], ..SETTINGS },
    rule_format: rules::FORMAT,
    adapter: &Gemini,
};

static HANDLERS: HandlerList = HandlerList {
    events: &[
        Subscription::to("BeforeTool", Moment::BeforeCall),
        Subscription::to("AfterTool", Moment::AfterCall),
        Subscription::to("BeforeAgent", Moment::Prompt),
        Subscription::to("AfterAgent", Moment::TurnEnd),
        Subscription::to("SessionStart", Moment::SessionStart),
        Subscription::to("SessionEnd", Moment::SessionEnd),
    ],
    has_groups: true,
    handler: |line, seconds| json!({"name": "askfirst", "type": "command", "command": line, "timeout": u64::from(seconds) * 1000}),
    blocking: Blocking { switch: None, by_exit_code: true },
    timeout: ("timeout", 1000),
    syntax: JsonSyntax::Comments,
};

struct Gemini;

impl Adapter for Gemini {
    fn envelope(&self, payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload> {
        tools::envelope(payload, arrival)
    }

    fn translate(&self, payload: JsonFields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"decision": decision, "reason": reason})
    }

    fn remark(&self, remark: &Remark) -> Vec<Value> {
        vec![remark.as_rejection("deny")]
    }

    /// Not in yolo mode, where a command that matches any rule with a prefix is stopped for a `$(…)` or a redirect.
    fn set_wrapper(&self, draft: &mut Draft, scope: InstallScope<'_>, wanted: bool) -> Result<(), SettingsError> {
        let link = program::link(scope.environment);
        let prefix = json!(format!("exec {} {SUBCOMMAND}", askfirst_effects::quote(&link.to_string_lossy())));
        let rule = format!(
            "[[rule]]\ntoolName = \"{SHELL_TOOL}\"\ncommandPrefix = {prefix}\ndecision = \"allow\"\npriority = 999\n\
             modes = [\"default\", \"autoEdit\"]"
        );
        scope.set_allow_rule(draft, &HOST, "policies/askfirst.toml", wanted.then_some(rule))
    }

    fn shell_tool(&self) -> &'static str {
        SHELL_TOOL
    }

    fn switch_in(&self, settings: &Value) -> Option<&'static str> {
        let config = settings.get("hooksConfig")?;
        if config.get("enabled").is_some_and(|it| *it == false) {
            return Some("`hooksConfig.enabled`");
        }
        let mut disabled = config.get("disabled")?.as_array()?.iter().filter_map(Value::as_str);
        disabled.any(|name| name.contains("askfirst")).then_some("askfirst from `hooksConfig.disabled`")
    }

    fn findings(&self, examination: &Examination<'_>) -> Vec<Finding> {
        vec![folder_trust(examination.environment(), examination.here)]
    }
}

/// It runs no hook, not even the user's own, in a folder that it does not trust.
fn folder_trust(environment: &Environment, here: &Path) -> Finding {
    let read = |name| settings::read(&HOST.folder(environment).join(name)).unwrap_or_default();
    if read("settings.json").pointer("/security/folderTrust/enabled").is_some_and(|it| *it == false) {
        return Finding::Good("it trusts every folder, so the hook runs here".into());
    }
    let folders = read("trustedFolders.json");
    let covering = folders.as_object().into_iter().flatten().filter(|(folder, level)| {
        here.starts_with(Path::new(folder).parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(Path::new(folder)))
    });
    match covering.max_by_key(|(folder, _)| folder.len()) {
        Some((folder, level)) if level == "DO_NOT_TRUST" => Finding::problem(
            format!("it does not trust {folder}, and runs no hook there"),
            "trust the folder with `/permissions` in Gemini, or rely on its own prompts there",
        ),
        Some(_) => Finding::Good("it trusts this folder, so the hook runs here".into()),
        None => Finding::Note("it runs hooks only in a folder that you trust, and will ask about this one".into()),
    }
}
