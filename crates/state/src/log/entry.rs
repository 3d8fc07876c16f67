//! One line of the log. Every text in it is masked, redacted and bounded.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Event;
use crate::Pass;
use crate::redact::{MARK, excerpt};
use askfirst_effects::{Call, Level, is_secret_name};
use askfirst_policy::{Step, Verdict};
use askfirst_secrets::Secrets;

pub(super) const VERSION: u32 = 1;
const MAX_COMMAND_BYTES: usize = 2000;
const MAX_TEXT_BYTES: usize = 400;
/// For all of a call's arguments together.
const MAX_ARGS_BYTES: usize = 4000;
/// What each argument is taken to cost beside its text, which bounds their number and depth too.
const ARGUMENT_COST: usize = 50;
/// Arguments that hold a file's text, of which only the size is kept.
const CONTENT_NAMES: &str = "content contents edits filetext newsource newstr newstring newtext old new oldstr \
    oldstring oldtext patch text";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub surface: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    pub call: LoggedCall,
    pub level: Level,
    pub verdict: Verdict,
    pub step: Step,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    pub reason: String,
    /// `once`, `session`, `always`, `disposable`, `no`, `silence` or `nobody`. An ask without one went to the host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// For an ask that went to the host, the id that `log.approved` holds if the call then ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// Who answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The narrowest rules that would have saved the prompt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<String>,
    /// The disposable globs that would have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disposable: Vec<String>,
    /// The id to give to `askfirst undo`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
    /// Only with the step `network`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hosts: Option<ContactedHosts>,
}

/// The other machines that a command tried while the sandbox watched its network.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContactedHosts {
    pub reached: Vec<String>,
    pub refused: Vec<String>,
}

/// What is kept of a call. It displays as a line for a person, which still has to be escaped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LoggedCall {
    pub tool: String,
    pub args: Value,
    pub cwd: String,
}

impl Entry {
    pub(super) fn of(
        Event { surface, call, workspace, decision, answer, grants, disposable, checkpoint, question }: &Event<'_>,
        secrets: &Secrets,
    ) -> Entry {
        let short = |text: &str| secrets.excerpt(text, MAX_TEXT_BYTES);
        Entry {
            version: VERSION,
            time: Timestamp::now(),
            session: call.session.as_deref().map(short),
            surface: short(surface),
            workspace: workspace.map(short_path),
            call: LoggedCall::of(call, secrets),
            level: decision.level,
            verdict: decision.verdict,
            step: decision.step,
            rule: decision.rule.as_deref().map(short),
            reason: short(&requoted_reason(decision, secrets)),
            answer: answer.map(|(answer, _)| answer.to_owned()),
            question: question.map(str::to_owned),
            by: answer.map(|(_, by)| short(by)),
            grants: grants.iter().map(|rule| short(rule)).collect(),
            disposable: disposable.iter().map(|glob| short(glob)).collect(),
            checkpoint: checkpoint.map(str::to_owned),
            hosts: None,
        }
    }

    pub(super) fn of_hosts(pass: &Pass, hosts: &ContactedHosts, secrets: &Secrets) -> Entry {
        let short = |text: &str| secrets.excerpt(text, MAX_TEXT_BYTES);
        let list = |hosts: &[String]| hosts.iter().map(|host| short(host)).collect();
        Entry {
            version: VERSION,
            time: Timestamp::now(),
            session: pass.call.session.as_deref().map(short),
            surface: short(&pass.surface),
            workspace: pass.workspace.as_deref().map(short_path),
            call: LoggedCall::of(&pass.call, secrets),
            level: pass.grant.level(),
            verdict: if hosts.refused.is_empty() { Verdict::Allow } else { Verdict::Deny },
            step: Step::Network,
            rule: None,
            reason: format!("hosts that it reached: {}; refused: {}", hosts.reached.len(), hosts.refused.len()),
            answer: None,
            question: None,
            by: None,
            grants: Vec::new(),
            disposable: Vec::new(),
            checkpoint: None,
            hosts: Some(ContactedHosts { reached: list(&hosts.reached), refused: list(&hosts.refused) }),
        }
    }
}

/// A reason quotes the start of a part, and may cut a secret where it can no longer be told for one. So the part is
/// quoted anew, redacted first.
fn requoted_reason(decision: &askfirst_policy::Decision, secrets: &Secrets) -> String {
    let quoted = decision.deciding_part();
    quoted.map_or_else(
        || decision.reason.clone(),
        |part| format!("`{}` {}", secrets.excerpt(&part.text, 80), part.reason),
    )
}

impl LoggedCall {
    pub(super) fn of(call: &Call, secrets: &Secrets) -> LoggedCall {
        let mut room = MAX_ARGS_BYTES;
        let mut args = bounded("", &call.args, &mut room, secrets);
        // Only a patch's length is kept, and its text alone names its files.
        if let Some((patch, fields)) = call.args.get("patch").and_then(Value::as_str).zip(args.as_object_mut()) {
            fields.entry("path").or_insert_with(|| short(&askfirst_effects::patched_paths(patch).join(", ")).into());
        }
        LoggedCall { tool: short(&call.tool), args, cwd: short_path(&call.cwd) }
    }
}

impl std::fmt::Display for LoggedCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = |name: &str| self.args.get(name)?.as_str();
        match (text("command"), ["url", "query", "pattern", "path"].into_iter().find_map(text)) {
            (Some(command), _) if self.tool == "shell" => f.write_str(command),
            (_, Some(subject)) => write!(f, "{} {subject}", self.tool),
            (_, None) => write!(f, "{} {}", self.tool, self.args),
        }
    }
}

/// The argument `name`, in no more than is left of `room`.
fn bounded(name: &str, value: &Value, room: &mut usize, secrets: &Secrets) -> Value {
    *room = room.saturating_sub(ARGUMENT_COST + name.len());
    let plain_name: String = name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    let is_content = CONTENT_NAMES.split(' ').any(|it| it == plain_name);
    match value {
        Value::String(text) if is_content => format!("[{} bytes]", text.len()).into(),
        Value::Array(items) if is_content => format!("[{} items]", items.len()).into(),
        Value::String(_) | Value::Number(_) | Value::Array(_) if is_secret_name(name) => MARK.into(),
        Value::String(text) => {
            let kept = secrets.excerpt(text, if name == "command" { MAX_COMMAND_BYTES } else { MAX_TEXT_BYTES });
            *room = room.saturating_sub(kept.len());
            kept.into()
        }
        Value::Array(items) => {
            // In a list of arguments, an option names the item after it.
            let options = items.iter().map(|item| item.as_str().filter(|it| it.starts_with("--")).unwrap_or_default());
            let named = [""].into_iter().chain(options).zip(items);
            named.map_while(|(name, item)| (*room > 0).then(|| bounded(name, item, room, secrets))).collect()
        }
        Value::Object(fields) => {
            let field = |(name, field): (&String, _)| {
                (*room > 0).then(|| (secrets.excerpt(name, MAX_TEXT_BYTES), bounded(name, field, room, secrets)))
            };
            Value::Object(fields.iter().map_while(field).collect())
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}

fn short(text: &str) -> String {
    excerpt(text, MAX_TEXT_BYTES)
}

pub fn short_path(path: &Path) -> String {
    short(&path.to_string_lossy())
}
