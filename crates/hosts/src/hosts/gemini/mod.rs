//! Gemini CLI.

mod rules;
mod tools;

use std::path::{Path, PathBuf};

use askfirst_state::Environment;
use serde_json::{Value, json};

use crate::doctor::{Examination, Finding};
use crate::host::{Adapter, Host, HostFiles};
use crate::install::handlers::{HandlerList, JsonSyntax, OR_BLOCK, Subscription};
use crate::payload::{Arrival, Fields, Translated};
use crate::servers::ServerLists;
use crate::settings;

const SETTINGS: HostFiles = HostFiles { in_folder: &["settings.json"], in_project: &[".gemini/settings.json"] };
const SHELL_TOOL: &str = "run_shell_command";

pub(super) static HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    honours_ask: false,
    may_approve: false,
    default_timeout: 60,
    hook_file: ["settings.json", ".gemini/settings.json"],
    hookup: &HANDLERS,
    switch_files: SETTINGS,
    servers: ServerLists::usual(SETTINGS),
    rule_files: HostFiles { in_folder: &["settings.json", "policies/*.toml"], ..SETTINGS },
    rule_format: rules::FORMAT,
    adapter: &Gemini,
};

static HANDLERS: HandlerList = HandlerList {
    events: &[Subscription::to("BeforeTool")],
    has_groups: true,
    handler: |line, seconds| json!({"name": "askfirst", "type": "command", "command": line + OR_BLOCK, "timeout": u64::from(seconds) * 1000}),
    blocking_keys: &["command"],
    timeout: ("timeout", 1000),
    syntax: JsonSyntax::Comments,
};

struct Gemini;

impl Adapter for Gemini {
    fn folder(&self, environment: &Environment) -> PathBuf {
        environment.path_in("GEMINI_CLI_HOME").as_ref().unwrap_or(&environment.home).join(".gemini")
    }

    fn translate(&self, payload: Fields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"decision": decision, "reason": reason})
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
