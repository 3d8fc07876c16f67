//! The MCP tools that the proxy has seen, so that trust can be pinned to their definitions.
//!
//! Only names, annotations and digests are kept: a server's command may hold a secret.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use askfirst_policy::Ruling;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Error;
use super::connectors::{self, is_same_name};
use super::store;
use askfirst_effects::ToolDefinition;
use askfirst_policy::plain_name;
use askfirst_state::Lock;
use askfirst_state::{Environment, files};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;
/// Of one server. Those past it are judged all the same, and cannot be trusted.
const MAX_TOOLS: usize = 5000;
const MAX_NAME_BYTES: usize = 256;
/// The fields of a definition, and what a person calls them.
const FIELDS: [(&str, &str); 5] = [
    ("title", "its title"),
    ("description", "its description"),
    ("inputSchema", "its arguments"),
    ("outputSchema", "its result"),
    ("annotations", "its annotations"),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Server {
    version: u32,
    pub(super) name: String,
    pub(super) tools: BTreeMap<String, Seen>,
    /// Each trusted tool as it was then.
    trusted: BTreeMap<String, Seen>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Seen {
    pub(super) definition: ToolDefinition,
    /// Short digests of the command and of each field, which serve only to say what changed.
    parts: BTreeMap<String, String>,
}

/// What the gate needs of `tool`, one entry of the `tools/list` result from the server that `command` starts.
pub fn definition(command: &str, tool: &Value) -> ToolDefinition {
    let hint = |name| tool.get("annotations")?.get(name)?.as_bool();
    let mut definition = ToolDefinition::default();
    (definition.read_only, definition.destructive) = (hint("readOnlyHint"), hint("destructiveHint"));
    definition.fingerprint = format!("{:.32}", canonical_digest(json!([command, tool])));
    definition
}

/// Notes tools that `server` listed, beside any from earlier pages. What was trusted by name alone is pinned to the
/// first definition seen.
pub fn record(environment: &Environment, server: &str, command: &str, tools: &[Value]) -> Result<(), Error> {
    let lock = Lock::take(environment)?;
    let before = read(environment, server)?;
    let blank =
        || Server { version: VERSION, name: server.to_owned(), tools: BTreeMap::new(), trusted: BTreeMap::new() };
    let mut now = before.clone().unwrap_or_else(blank);
    let mut first_seen = Vec::new();
    for tool in tools {
        let Some(name) = tool.get("name").and_then(Value::as_str).filter(|it| it.len() <= MAX_NAME_BYTES) else {
            continue;
        };
        let has_room = now.tools.len() < MAX_TOOLS || now.tools.contains_key(name);
        if has_room && now.tools.insert(name.to_owned(), Seen::of(command, tool)).is_none() {
            first_seen.push(name);
        }
    }
    connectors::pin_at_first_sight(environment, &mut now, &first_seen, before.is_none(), &lock)?;
    if before.as_ref() == Some(&now) { Ok(()) } else { now.save(environment, &lock) }
}

/// How a trusted tool now differs, as in "its description changed". `None` if it is not trusted or is the same.
pub fn what_changed(environment: &Environment, server: &str, tool: &str) -> Option<String> {
    let rulings = store::read_user(environment).ok()?.connectors;
    read(environment, server).ok()??.what_changed(tool, connectors::ruling_on(&rulings, server, tool)?)
}

impl Seen {
    fn of(command: &str, tool: &Value) -> Seen {
        let fields = FIELDS.iter().filter_map(|(field, _)| Some((*field, tool.get(field)?.clone())));
        let short = |(name, value): (&str, Value)| (name.to_owned(), format!("{:.6}", canonical_digest(value)));
        let parts = fields.chain([("command", command.into())]).map(short).collect();
        Seen { definition: definition(command, tool), parts }
    }
}

impl Server {
    pub(super) fn find(&self, tool: &str) -> Option<(&String, &Seen)> {
        self.tools.get_key_value(tool).or_else(|| self.tools.iter().find(|(name, _)| is_same_name(name, tool)))
    }

    /// Remembers `tool` as it is now, and gives the fingerprint to pin a ruling to.
    pub(super) fn pin(&mut self, tool: &str) -> Option<String> {
        let (name, seen) = self.find(tool).map(|(name, seen)| (name.clone(), seen.clone()))?;
        let fingerprint = seen.definition.fingerprint.clone();
        self.trusted.insert(name, seen);
        Some(fingerprint)
    }

    pub(super) fn what_changed(&self, tool: &str, ruling: &Ruling) -> Option<String> {
        let (Ruling::Trust(pinned) | Ruling::Allow(pinned), (name, now)) = (ruling, self.find(tool)?) else {
            return None;
        };
        let Some(pinned) = pinned else { return Some("it was not offered when the trust was given".into()) };
        if *pinned == now.definition.fingerprint {
            return None;
        }
        let then = self.trusted.get(name).filter(|then| then.definition.fingerprint == *pinned);
        let differs =
            |(part, _): &&(&str, &str)| then.is_some_and(|then| then.parts.get(*part) != now.parts.get(*part));
        let parts = [("command", "the server's command")].iter().chain(&FIELDS);
        let changed: Vec<_> = parts.filter(differs).map(|(_, words)| *words).collect();
        Some(format!("{} changed", if changed.is_empty() { "its definition".into() } else { changed.join(" and ") }))
    }

    pub(super) fn save(&self, environment: &Environment, _: &Lock) -> Result<(), Error> {
        let path = path_of(environment, &self.name);
        let write = || files::replace_privately(&path, &serde_json::to_vec(self)?);
        write().map_err(|why| Error::in_file(&path, why))
    }
}

pub(super) fn read(environment: &Environment, server: &str) -> Result<Option<Server>, Error> {
    read_file(&path_of(environment, server))
}

pub(super) fn all(environment: &Environment) -> Result<Vec<Server>, Error> {
    let paths = environment.state.join("catalog").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let paths: BTreeSet<_> = paths.filter(|path| path.extension() == Some("json".as_ref())).collect();
    paths.iter().filter_map(|path| read_file(path).transpose()).collect()
}

fn read_file(path: &Path) -> Result<Option<Server>, Error> {
    let read = || match serde_json::from_slice(&files::read_regular(path, MAX_BYTES)?)? {
        server @ Server { version: VERSION, .. } => Ok(server),
        Server { version, .. } => Err(io::Error::other(format!("it has version {version}, not {VERSION}"))),
    };
    match read() {
        Ok(server) => Ok(Some(server)),
        Err(error) if files::is_absence(&error) => Ok(None),
        Err(why) => Err(Error::in_file(path, format!("{why}; remove it, and the proxy will write it again"))),
    }
}

fn canonical_digest(mut value: Value) -> String {
    value.sort_all_objects();
    files::digest(value.to_string().as_bytes())
}

fn path_of(environment: &Environment, server: &str) -> PathBuf {
    environment.state.join(format!("catalog/{:.32}.json", files::digest(&plain_name(server).collect::<Vec<_>>())))
}
