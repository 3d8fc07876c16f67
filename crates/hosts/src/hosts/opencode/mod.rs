//! OpenCode.

mod plugin;
mod rules;
mod shell;
mod tools;

use serde_json::{Value, json};

use crate::hook::Remark;
use crate::host::{Adapter, Host, HostFiles};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};
use crate::servers::{CommandForm, ServerLists};
use crate::wrapper::Wrapping;

const USER_CONFIG: &[&str] = &["config.json", "opencode.json", "opencode.jsonc"];
const PROJECT_CONFIG: &[&str] = &["opencode.json", "opencode.jsonc"];

pub(super) static HOST: Host = Host {
    name: "opencode",
    title: "OpenCode",
    program: "opencode",
    folder_option: None,
    honours_ask: false,
    may_approve: false,
    default_timeout: 600,
    hook_file: ["plugins/askfirst.js", ".opencode/plugins/askfirst.js"],
    hookup: &plugin::Plugin,
    wrapping: Some(Wrapping::Setting(shell::SETTING)),
    result_at: Some("/result"),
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
        let [to_model, to_user] = [&remark.to_model, &remark.to_user].map(|text| text.clone().map(Value::from));
        vec![Remark::object([("toModel", to_model), ("toUser", to_user), ("result", remark.result.clone())]).into()]
    }

    fn shell_tool(&self) -> &'static str {
        "bash"
    }

    fn sample(&self, tool: &str, args: Value, cwd: &str) -> Value {
        json!({"directory": cwd, "input": {"tool": tool}, "output": {"args": args}})
    }
}
