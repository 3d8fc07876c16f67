//! Takes a call apart, whatever its tool.

use serde_json::Value as Json;

use crate::connector::words_of;
use crate::guess::Guesser;
use crate::reader::{MAX_STEPS, Reader, Run};
use crate::{Access, Act, Analysis, Arg, Call, Connector, Effect, Intent, Level, Value, World, patch};

/// Why a call cannot be judged.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadCall {
    #[error("the call names no tool")]
    NoTool,
    #[error("`{tool}` needs the argument `{name}`, as text")]
    MissingArgument { tool: String, name: &'static str },
    #[error("the argument `{0}` holds a NUL character")]
    Nul(&'static str),
    #[error("the patch names no file")]
    EmptyPatch,
    #[error(transparent)]
    Shell(askfirst_shell::Limit),
    #[error("the command expands past the limit of {MAX_STEPS} steps")]
    TooMuchWork,
}

/// What `call` does. `registered` is the level that an embedder gave a tool of its own.
pub fn analyze(call: &Call, registered: Option<Level>, world: World<'_>) -> Result<Analysis, BadCall> {
    let mut reader = Reader::new(world);
    let tool = call.tool.as_str();
    let path = |name| text(call, name).map(|path| with_home(path, &world));
    let least = least_level(call);
    match tool {
        "" => return Err(BadCall::NoTool),
        _ if registered.is_some() && least.is_none() => other_tool(&mut reader, call, registered, &world),
        "shell" => {
            reader.command_line(text(call, "command")?);
            reader.tool_if_nothing_else(tool);
        }
        "read" => {
            let path = path("path")?;
            reader.tool(tool, |run| run.file(Access::Show, &path));
        }
        "write" | "edit" if call.args.get("patch").is_some_and(|patch| !patch.is_null()) => {
            let changes =
                Some(patch::changes(text(call, "patch")?)).filter(|it| !it.is_empty()).ok_or(BadCall::EmptyPatch)?;
            let named = call.args.get("path").map(|_| path("path")).transpose()?;
            reader.tool(tool, |run| {
                changes.iter().for_each(|(access, path)| run.file(*access, &with_home(path, &world)));
                run.files(Access::Overwrite, &named);
            });
        }
        "write" | "edit" => {
            let path = path("path")?;
            reader.tool(tool, |run| run.file(Access::Overwrite, &path));
        }
        "glob" | "grep" => {
            let pattern = text(call, "pattern")?;
            let roots = search_roots(call)?.into_iter().map(|root| with_home(root, &world)).collect::<Vec<_>>();
            let names = match call.args.get("glob") {
                _ if tool == "glob" => Some(pattern),
                Some(Json::Object(_)) => Some(text(call, "glob")?),
                glob => glob.and_then(Json::as_str),
            };
            reader
                .tool(tool, |run| roots.iter().for_each(|root| search(run, root.as_arg(), names.map(Value::literal))));
        }
        "fetch" => {
            let url = text(call, "url")?;
            reader.tool(tool, |run| address(run, url));
        }
        "search" => {
            text(call, "query")?;
            reader.tool(tool, |run| run.act(Act::Query));
        }
        _ => other_tool(&mut reader, call, registered, &world),
    }
    if let Some(floor) = registered.filter(|level| least.is_some_and(|least| *level > least)) {
        reader.tool(tool, |run| run.effect(Effect::Registered(floor)));
    }
    reader.finish(call.command().is_some_and(|text| text.contains(['\n', '\r'])))
}

/// The lowest level that a built-in tool has. `None` for any other tool, and for one that only shares such a name.
fn least_level(call: &Call) -> Option<Level> {
    let (level, judged_by): (_, &[&str]) = match call.tool.as_str() {
        "shell" => (Level::Read, &["command"]),
        "read" => (Level::Read, &["path"]),
        "write" | "edit" => (Level::Write, &["path", "patch"]),
        "glob" | "grep" => (Level::Read, &["pattern"]),
        "fetch" => (Level::Read, &["url"]),
        "search" => (Level::Read, &["query"]),
        _ => return None,
    };
    judged_by.iter().any(|name| call.args.get(name).is_some()).then_some(level)
}

fn text<'c>(call: &'c Call, name: &'static str) -> Result<&'c str, BadCall> {
    match call.args.get(name).and_then(Json::as_str).filter(|text| !text.is_empty() || !matches!(name, "path" | "url"))
    {
        None => Err(BadCall::MissingArgument { tool: call.tool.clone(), name }),
        Some(text) if text.contains('\0') && name != "patch" => Err(BadCall::Nul(name)),
        Some(text) => Ok(text),
    }
}

pub(crate) fn with_home(path: &str, world: &World<'_>) -> Value {
    Value::literal(path).as_arg().with_home(Value::literal(world.home).as_arg())
}

/// `path` is optional, and may be a list.
fn search_roots(call: &Call) -> Result<Vec<&str>, BadCall> {
    let roots = match call.args.get("path") {
        None | Some(Json::Null) => Some(Vec::new()),
        Some(Json::Array(paths)) => paths.iter().map(Json::as_str).collect(),
        Some(path) => path.as_str().map(|path| vec![path]),
    };
    let roots = roots.ok_or_else(|| BadCall::MissingArgument { tool: call.tool.clone(), name: "path" })?;
    let roots: Vec<_> = roots.into_iter().map(|root| if root.is_empty() { "." } else { root }).collect();
    Ok(if roots.is_empty() { vec!["."] } else { roots })
}

fn search(run: &mut Run<'_, '_>, root: Arg<'_>, names: Option<Value>) {
    let lists = run.name() == "glob";
    run.file(if lists { Access::List } else { Access::ShowTree }, root);
    if let Some(names) = names.filter(|names| !names.as_arg().starts_with("!")) {
        run.file(if lists { Access::List } else { Access::Show }, &root.some_below(names.as_arg()));
    }
}

pub(crate) fn address(run: &mut Run<'_, '_>, url: &str) {
    let url = Value::literal(url.trim());
    match url.as_arg().split_once(':').filter(|(scheme, _)| scheme.outline().eq_ignore_ascii_case("file")) {
        Some((_, path)) if path.outline().contains('%') => run.file(Access::Show, Arg::UNKNOWN),
        Some((_, path)) => run.file(Access::Show, path.strip_prefix("//localhost").unwrap_or(path)),
        None => run.request(Intent::Fetch, &url),
    }
}

fn other_tool(reader: &mut Reader<'_>, call: &Call, registered: Option<Level>, world: &World<'_>) {
    let (effect, level) = match (Connector::named(&call.tool, call.definition.as_ref()), registered) {
        (Some(connector), _) => (Effect::Connector(connector.clone()), connector.level),
        (None, Some(level)) => (Effect::Registered(level), level),
        (None, None) => (Effect::UnknownTool, Level::Destructive),
    };
    let name = match call.args.get("mode").and_then(Json::as_str).filter(|_| call.tool == "set_agent_mode") {
        Some(mode) => format!("{}:{mode}", call.tool),
        None => call.tool.clone(),
    };
    reader.tool(&name, |run| run.effect(effect));
    let removes = words_of(&call.tool).iter().any(|word| Arg::new(word).is("delete|remove|rm|rmdir|wipe|erase"));
    let change = (level > Level::Read).then_some(if removes { Access::RemoveTree } else { Access::Overwrite });
    reader.guessing(|reader| {
        Guesser { reader, world, change, reads_commands: registered != Some(Level::Read) }.visit(&call.args)
    });
}
