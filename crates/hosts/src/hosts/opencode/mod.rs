//! OpenCode.

mod plugin;
mod rules;
mod tools;

use std::path::PathBuf;

use askfirst_state::Environment;
use serde_json::{Value, json};

use crate::host::{Adapter, Host, HostFiles};
use crate::payload::{Arrival, Fields, Translated};
use crate::servers::{CommandForm, ServerLists};

const USER_CONFIG: &[&str] = &["config.json", "opencode.json", "opencode.jsonc"];
const PROJECT_CONFIG: &[&str] = &["opencode.json", "opencode.jsonc"];

pub(super) static HOST: Host = Host {
    name: "opencode",
    title: "OpenCode",
    program: "opencode",
    honours_ask: false,
    may_approve: false,
    default_timeout: 600,
    hook_file: ["plugins/askfirst.js", ".opencode/plugins/askfirst.js"],
    hookup: &plugin::Plugin,
    switch_files: HostFiles::NONE,
    servers: ServerLists {
        key: "mcp",
        environment_key: "environment",
        local_type: "local",
        command: CommandForm::OneList,
        ..ServerLists::usual(HostFiles { in_folder: USER_CONFIG, in_project: PROJECT_CONFIG })
    },
    rule_files: HostFiles {
        in_folder: USER_CONFIG,
        in_project: &["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
    },
    rule_format: rules::FORMAT,
    adapter: &OpenCode,
};

struct OpenCode;

impl Adapter for OpenCode {
    fn folder(&self, environment: &Environment) -> PathBuf {
        environment.path_in("XDG_CONFIG_HOME").unwrap_or_else(|| environment.home.join(".config")).join("opencode")
    }

    fn translate(&self, payload: Fields, arrival: &Arrival<'_>) -> Translated {
        tools::translate(payload, arrival)
    }

    fn reply(&self, decision: &str, reason: &str) -> Value {
        json!({"decision": decision, "reason": reason})
    }

    fn shell_tool(&self) -> &'static str {
        "bash"
    }

    fn sample(&self, tool: &str, args: Value, cwd: &str) -> Value {
        json!({"directory": cwd, "input": {"tool": tool}, "output": {"args": args}})
    }
}
