//! The parts from which each host's module turns its payloads into our calls.

mod fields;

use std::path::{Path, PathBuf};

use askfirst_gate::Call;
use askfirst_state::Environment;
use serde_json::{Map, Value};

use crate::Host;
use crate::hook::HookOptions;
pub(crate) use fields::{BadPayload, JsonFields};

/// How a payload came to us.
#[derive(Debug, Clone, Copy)]
pub struct Arrival<'a> {
    pub options: HookOptions,
    pub environment: &'a Environment,
    /// The directory in which the host started the hook.
    pub started_in: &'a Path,
}

/// What a payload says around its tool call.
#[derive(Debug)]
pub(crate) struct Envelope {
    /// Some hosts also run another's hooks, so this may not be the host on the command line.
    pub(crate) sender: &'static Host,
    pub(crate) cwd: PathBuf,
    /// Where the session began, if that may not be `cwd`.
    pub(crate) begun_in: Option<PathBuf>,
    /// The folders that the user added to the host, where the event tells of some.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) session: Option<String>,
    /// The host's id for the call, which it may also send to an MCP server.
    pub(crate) call_id: Option<String>,
    /// An `allow` would lift nothing but the host's ordinary prompt.
    pub(crate) may_approve: bool,
    /// The call is sure to meet the gate again, in `askfirst mcp` or another hook, and one question is enough.
    pub(crate) is_asked_elsewhere: bool,
    /// The host has no terminal at which a person could see its prompt.
    pub(crate) is_unattended: bool,
    /// The tool's whole input, if it is a command that the host will start in a way that can be wrapped.
    pub(crate) shell_input: Option<Map<String, Value>>,
    /// After a call: it was left to run in the background.
    pub(crate) runs_on: bool,
    /// At a prompt: its text, unless the host wrote that itself.
    pub(crate) prompt: Option<String>,
}

/// One of our calls, with only the arguments that decide what runs.
#[derive(Debug)]
pub(crate) struct ToolUse {
    pub(crate) tool: String,
    args: Value,
    /// Where it runs, from the envelope's `cwd`.
    directory: Option<String>,
    pub(crate) kind: ToolKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToolKind {
    /// One of our own tools does the same.
    Translated,
    Connector,
    /// It touches nothing but the host's own state: to-do lists, plans, subagents, questions.
    Bookkeeping,
    Unlisted,
}

pub(crate) type Translated = Result<(Envelope, Vec<ToolUse>), BadPayload>;

impl Arrival<'_> {
    pub(crate) fn translate(&self, payload: Value) -> Translated {
        let payload = JsonFields::of("the hook's input", payload)?;
        self.sender_of(&payload).adapter.translate(payload, self)
    }

    /// For a payload that is about no tool.
    pub(crate) fn envelope_of(&self, payload: Value) -> Result<Envelope, BadPayload> {
        let mut payload = JsonFields::of("the hook's input", payload)?;
        let envelope = self.sender_of(&payload).adapter.envelope(&mut payload, self)?;
        Ok(Envelope { prompt: payload.optional("prompt")?, ..envelope })
    }

    fn sender_of(&self, payload: &JsonFields) -> &'static Host {
        let addressed = self.options.host;
        Host::all().find(|host| host.adapter.sent_to(addressed, payload)).unwrap_or(addressed)
    }

    /// A hook that judges calls refuses a payload that names any event but the host's `before_call`.
    pub(crate) fn expect_event(&self, payload: &mut JsonFields, before_call: &str) -> Result<(), BadPayload> {
        let is_other = |event: &String| self.options.moment.guards_a_call() && !event.eq_ignore_ascii_case(before_call);
        payload.optional("hook_event_name")?.filter(is_other).map_or(Ok(()), |event| Err(BadPayload::Event(event)))
    }

    /// The calls in `payload`, with nothing decided or stored. It is what the fuzz target drives.
    pub fn calls_in(&self, payload: Value) -> Option<Vec<Call>> {
        let (envelope, uses) = self.translate(payload).ok()?;
        Some(uses.into_iter().map(|tool_use| envelope.call(tool_use)).collect())
    }

    /// With no `cwd`, the call runs where the host started this hook.
    pub(crate) fn envelope(&self, sender: &'static Host, cwd: Option<String>, session: Option<String>) -> Envelope {
        let cwd = cwd.map_or_else(|| self.started_in.to_owned(), PathBuf::from);
        Envelope {
            sender,
            cwd,
            begun_in: None,
            folders: Vec::new(),
            session,
            call_id: None,
            may_approve: false,
            is_asked_elsewhere: false,
            is_unattended: false,
            shell_input: None,
            runs_on: false,
            prompt: None,
        }
    }

    /// Whether a server's command line, as the host reports it, starts this very program as the proxy for `server`.
    pub(crate) fn is_our_proxy<'w>(&self, server: &str, words: impl IntoIterator<Item = &'w Value>) -> bool {
        let words: Vec<_> = words.into_iter().map(Value::as_str).collect();
        let [Some(program), Some("mcp"), Some("--name"), Some(name), Some("--" | "--url"), ..] = words[..] else {
            return false;
        };
        name == server && crate::install::program::is_this(self.environment, Path::new(program))
    }
}

impl Envelope {
    /// A folder that cannot be stored costs only questions.
    pub(crate) fn add_folders(&self, gate: &askfirst_gate::Gate) {
        _ = self.session.as_ref().map(|session| gate.add_folders(session, &self.cwd, &self.folders));
    }

    pub(crate) fn call(&self, tool_use: ToolUse) -> Call {
        let cwd = tool_use.directory.map_or_else(|| self.cwd.clone(), |directory| self.cwd.join(directory));
        let mut call = Call::new(tool_use.tool, tool_use.args, cwd);
        (call.session, call.id) = (self.session.clone(), self.call_id.clone());
        call
    }
}

impl ToolUse {
    pub(crate) fn new(tool: impl Into<String>, args: Value) -> ToolUse {
        ToolUse { tool: tool.into(), args, directory: None, kind: ToolKind::Translated }
    }

    /// A tool under the host's own name. `bookkeeping` lists names, with spaces between them.
    pub(crate) fn other(tool: &str, input: JsonFields, bookkeeping: &str) -> ToolUse {
        let is_listed = bookkeeping.split(' ').any(|name| name == tool);
        let kind = if is_listed { ToolKind::Bookkeeping } else { ToolKind::Unlisted };
        ToolUse { kind, ..ToolUse::new(tool, input.into()) }
    }

    pub(crate) fn connector(server: &str, tool: &str, input: JsonFields) -> ToolUse {
        ToolUse { kind: ToolKind::Connector, ..ToolUse::new(format!("mcp__{server}__{tool}"), input.into()) }
    }

    pub(crate) fn within(self, directory: Option<String>) -> ToolUse {
        ToolUse { directory, ..self }
    }

    /// The names in a folder.
    pub(crate) fn listing(folder: Option<String>) -> ToolUse {
        ToolUse::new("glob", serde_json::json!({"pattern": "*", "path": folder}))
    }

    pub(crate) fn is_translated(&self) -> bool {
        self.kind == ToolKind::Translated
    }
}

/// Splits a name that joins server and tool with `separator` alone, if it is the name of one of `server`'s tools.
pub(crate) fn split_at_server<'n>(name: &'n str, separator: char, server: &str) -> Option<(&'n str, &'n str)> {
    let plain = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let (head, rest) = name.split_at_checked(plain(server).len())?;
    Some((head, rest.strip_prefix(separator)?)).filter(|_| plain(head) == plain(server))
}

/// One call for each thing that a tool names, of which there may not be more than a hook has time to judge.
pub(crate) fn each<T>(
    named: impl Iterator<Item = T>,
    to_use: impl Fn(T) -> ToolUse,
) -> Result<Vec<ToolUse>, BadPayload> {
    const LIMIT: usize = 100;
    let uses: Vec<_> = named.take(LIMIT + 1).map(to_use).collect();
    if uses.len() > LIMIT { Err(BadPayload::TooMany(LIMIT)) } else { Ok(uses) }
}
