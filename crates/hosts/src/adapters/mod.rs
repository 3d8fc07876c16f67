//! Each host's payloads and tools, turned into our calls. An adapter decides nothing.
//!
//! A tool that no adapter lists keeps its name and arguments, and the gate treats it as unknown.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod fields;
mod gemini;
mod opencode;

use std::path::PathBuf;

use askfirst_gate::Call;
use serde_json::Value;

use crate::Host;
use crate::hook::Options;
pub(crate) use fields::BadPayload;
use fields::Fields;

/// What a payload says around its tool call.
#[derive(Debug)]
pub(crate) struct Event {
    /// Copilot and Cursor also run Claude Code's hooks, so this may not be the host on the command line.
    pub(crate) sender: Host,
    pub(crate) cwd: PathBuf,
    /// Where the session began, if that may not be `cwd`.
    pub(crate) begun_in: Option<PathBuf>,
    pub(crate) session: Option<String>,
    /// The id that the host also sends to an MCP server.
    pub(crate) call_id: Option<String>,
    /// An `allow` would lift nothing but the host's ordinary prompt.
    pub(crate) may_approve: bool,
    /// The call is sure to meet the gate again, in `askfirst mcp` or another hook, and one question is enough.
    pub(crate) is_asked_elsewhere: bool,
}

/// One of our calls, with only the arguments that decide what runs.
#[derive(Debug)]
pub(crate) struct Action {
    pub(crate) tool: String,
    args: Value,
    /// Where it runs, from the event's `cwd`.
    directory: Option<String>,
    /// It touches nothing but the host's own state: to-do lists, plans, subagents, questions.
    pub(crate) is_bookkeeping: bool,
}

type Translated = Result<(Event, Vec<Action>), BadPayload>;

pub(crate) fn translate(options: &Options, payload: Value) -> Translated {
    let payload = Fields::of("the hook's input", payload)?;
    match options.host {
        Host::Claude if cursor::sent(&payload) => cursor::translate_for_claude(payload),
        Host::Claude if copilot::sent(&payload) => copilot::translate(payload),
        Host::Claude => claude::translate(payload),
        Host::Codex => codex::translate(payload),
        Host::Gemini => gemini::translate(payload),
        Host::Copilot => copilot::translate(payload),
        Host::Cursor => cursor::translate(payload, options.except_mcp),
        Host::OpenCode => opencode::translate(payload),
    }
}

impl Event {
    /// With no `cwd`, the call runs where the host started this hook.
    fn new(sender: Host, cwd: Option<String>, session: Option<String>) -> Event {
        let cwd = cwd.map_or_else(|| std::env::current_dir().unwrap_or_default(), PathBuf::from);
        Event { sender, cwd, begun_in: None, session, call_id: None, may_approve: false, is_asked_elsewhere: false }
    }

    pub(crate) fn call(&self, action: Action) -> Call {
        let cwd = action.directory.map_or_else(|| self.cwd.clone(), |directory| self.cwd.join(directory));
        let mut call = Call::new(action.tool, action.args, cwd);
        call.session.clone_from(&self.session);
        call
    }
}

impl Action {
    fn new(tool: impl Into<String>, args: Value) -> Action {
        Action { tool: tool.into(), args, directory: None, is_bookkeeping: false }
    }

    /// A tool under the host's own name. `bookkeeping` lists names, with spaces between them.
    fn other(tool: &str, input: Fields, bookkeeping: &str) -> Action {
        let is_bookkeeping = bookkeeping.split(' ').any(|name| name == tool);
        Action { is_bookkeeping, ..Action::new(tool, input.into()) }
    }

    fn connector(server: &str, tool: &str, input: Fields) -> Action {
        Action::new(format!("mcp__{server}__{tool}"), input.into())
    }

    fn within(self, directory: Option<String>) -> Action {
        Action { directory, ..self }
    }

    /// The names in a folder.
    fn listing(folder: Option<String>) -> Action {
        Action::new("glob", serde_json::json!({"pattern": "*", "path": folder}))
    }
}

/// Splits a name that joins server and tool with `separator` alone, if it is the name of one of `server`'s tools.
fn split_at_server<'n>(name: &'n str, separator: char, server: &str) -> Option<(&'n str, &'n str)> {
    let plain = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let (head, rest) = name.split_at_checked(plain(server).len())?;
    Some((head, rest.strip_prefix(separator)?)).filter(|_| plain(head) == plain(server))
}

/// Whether a server's command line, as the host reports it, starts this very program as the proxy for `server`.
fn is_our_proxy<'w>(server: &str, words: impl IntoIterator<Item = &'w Value>) -> bool {
    let words: Vec<_> = words.into_iter().map(Value::as_str).collect();
    let [Some(program), Some("mcp"), Some("--name"), Some(name), Some("--" | "--url"), ..] = words[..] else {
        return false;
    };
    let ours = std::env::current_exe().and_then(std::fs::canonicalize).ok();
    name == server && program.starts_with('/') && std::fs::canonicalize(program).is_ok_and(|it| Some(it) == ours)
}
