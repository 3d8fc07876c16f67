//! The entry that each host needs in its `hooks`, and how ours is told from the user's.

use std::path::Path;

use serde_json::{Value, json};

use crate::hook::Options;
use crate::{Host, settings};

/// Turns a crash or a missing program into a block, on hosts and versions with no switch for that.
const OR_BLOCK: &str = " || { echo 'askfirst is missing or failed: run askfirst doctor' >&2; exit 2; }";

/// A command line that starts our hook.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Invocation {
    pub(crate) program: String,
    pub(crate) options: Options,
}

impl Invocation {
    pub(crate) fn from_words(words: &[String]) -> Option<Invocation> {
        let [program, subcommand, rest @ ..] = words else { return None };
        let is_ours = subcommand == "hook" && is_askfirst(program);
        let options = Options::from_words(rest.iter().map(String::as_str).take_while(|word| *word != "||"))?;
        is_ours.then(|| Invocation { program: program.clone(), options })
    }

    /// Ours, if `handler` holds one.
    pub(crate) fn of(handler: &Value) -> Option<Invocation> {
        Invocation::from_words(&shlex::split(command_of(handler)?)?)
    }

    pub(crate) fn words(&self) -> Vec<String> {
        [self.program.clone(), "hook".into()].into_iter().chain(self.options.words()).collect()
    }

    /// For a shell, without anything that a host needs around it.
    pub(crate) fn line(&self) -> String {
        shlex::try_join(self.words().iter().map(String::as_str)).unwrap_or_default()
    }

    pub(crate) fn handler(&self) -> Value {
        let (line, host) = (self.line(), self.options.host);
        let seconds = self.options.timeout.unwrap_or(host.default_timeout());
        match host {
            Host::Claude => {
                json!({"type": "command", "command": line + OR_BLOCK, "timeout": seconds, "onFailure": "block"})
            }
            Host::Codex => json!({"type": "command", "command": line, "timeout": seconds, "onFailure": "block"}),
            Host::Gemini => {
                json!({"name": "askfirst", "type": "command", "command": line + OR_BLOCK, "timeout": u64::from(seconds) * 1000})
            }
            Host::Copilot => json!({"type": "command", "bash": line, "timeoutSec": seconds}),
            Host::Cursor | Host::OpenCode => json!({"command": line, "timeout": seconds, "failClosed": true}),
        }
    }
}

pub(crate) fn is_askfirst(program: &str) -> bool {
    let is_named_so = Path::new(program).file_name().is_some_and(|name| name.to_string_lossy().starts_with("askfirst"));
    is_named_so || std::env::current_exe().is_ok_and(|ours| ours == Path::new(program))
}

pub(crate) fn command_of(handler: &Value) -> Option<&str> {
    handler.get("bash").or(handler.get("command"))?.as_str()
}

/// The events that we hook, the main one first.
pub(crate) fn events(host: Host) -> &'static [&'static str] {
    match host {
        Host::Claude | Host::Codex => &["PreToolUse"],
        Host::Gemini => &["BeforeTool"],
        Host::Copilot => &["preToolUse"],
        Host::Cursor => &["preToolUse", "beforeMCPExecution"],
        Host::OpenCode => &[],
    }
}

/// Whether an event lists groups, each with a matcher and handlers, rather than handlers.
fn has_groups(host: Host) -> bool {
    matches!(host, Host::Claude | Host::Codex | Host::Gemini)
}

/// A handler, and where it stands under its event.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placed<'v> {
    pub(crate) place: (usize, usize),
    pub(crate) matcher: Option<&'v Value>,
    pub(crate) handler: &'v Value,
}

impl Placed<'_> {
    /// Whether some tools pass it by.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.matcher.is_some_and(|it| !matches!(it.as_str(), Some("" | "*" | ".*"))) || self.handler.get("if").is_some()
    }
}

pub(crate) fn ours<'v>(settings: &'v Value, event: &str) -> Option<Placed<'v>> {
    all(settings, event).into_iter().find(|placed| Invocation::of(placed.handler).is_some())
}

/// Why the host passes over a whole file that we can read, hook and all.
pub(crate) fn unreadable_by(host: Host, text: &str) -> Option<String> {
    let (text, extras) = match host {
        Host::Claude => (text.trim_start_matches('\u{feff}'), "comment or trailing comma"),
        Host::Codex => (text, "comment, trailing comma or byte-order mark"),
        Host::Gemini | Host::Copilot | Host::Cursor | Host::OpenCode => return None,
    };
    let error = serde_json::from_str::<Value>(text).err()?;
    Some(format!("{host} reads no {extras} (line {})", error.line()))
}

pub(crate) fn all<'v>(settings: &'v Value, event: &str) -> Vec<Placed<'v>> {
    let entries = settings.get("hooks").and_then(|hooks| hooks.get(event)?.as_array()).into_iter().flatten();
    let placed = entries.enumerate().flat_map(|(group, entry)| {
        let handlers = entry.get("hooks").and_then(Value::as_array).map_or(std::slice::from_ref(entry), Vec::as_slice);
        let matcher = entry.get("matcher");
        handlers.iter().enumerate().map(move |(index, handler)| Placed { place: (group, index), matcher, handler })
    });
    placed.collect()
}

/// Makes `hook` our only handler for each event, or with none takes ours out. Gives the lines that say so.
pub(super) fn set(settings: &mut Value, host: Host, hook: Option<(&str, Options)>) -> Result<Vec<String>, String> {
    let mut lines = Vec::new();
    if hook.is_some() && !has_groups(host) {
        settings::object_at(settings, &[])?.entry("version").or_insert(1.into());
    }
    for event in events(host) {
        let wanted = hook.map(|(program, options)| {
            let options = Options { except_mcp: host == Host::Cursor && *event == "preToolUse", ..options };
            let handler = Invocation { program: program.to_owned(), options }.handler();
            if has_groups(host) { json!({"matcher": "*", "hooks": [handler]}) } else { handler }
        });
        let ours: Vec<_> = all(settings, event).iter().filter_map(|it| Invocation::of(it.handler)).collect();
        let list = settings.get("hooks").and_then(|hooks| hooks.get(event)?.as_array());
        let is_as_wanted = match &wanted {
            Some(wanted) => ours.len() == 1 && list.is_some_and(|list| list.contains(wanted)),
            None => ours.is_empty(),
        };
        if !is_as_wanted {
            lines.extend(ours.iter().map(|it| format!("- hooks.{event}: {}", it.line())));
            lines.extend(wanted.iter().map(|wanted| format!("+ hooks.{event}: {wanted}")));
            replace(settings, event, wanted)?;
        }
    }
    if hook.is_none() && !lines.is_empty() && *settings == json!({"version": 1}) {
        *settings = json!({});
    }
    Ok(lines)
}

fn replace(settings: &mut Value, event: &str, wanted: Option<Value>) -> Result<(), String> {
    let list = settings::object_at(settings, &["hooks"])?.entry(event).or_insert_with(|| json!([]));
    let list = list.as_array_mut().ok_or_else(|| format!("`hooks.{event}` is not a list"))?;
    list.retain_mut(|entry| match entry.get_mut("hooks").and_then(Value::as_array_mut) {
        Some(handlers) if !handlers.is_empty() => {
            handlers.retain(|handler| Invocation::of(handler).is_none());
            !handlers.is_empty()
        }
        _ => Invocation::of(entry).is_none(),
    });
    list.extend(wanted);
    settings.get_mut("hooks").into_iter().for_each(|hooks| settings::drop_if_empty(hooks, event));
    settings::drop_if_empty(settings, "hooks");
    Ok(())
}
