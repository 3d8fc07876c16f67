//! The built-in tools as the model sees them. Names and arguments are the gate's.

use askfirst_gate::Reach;
use genai::chat::Tool;
use serde_json::{Map, json};

use crate::Run;

/// A name, which ends in `?` if it is optional, a JSON type and a description.
type Parameter = (&'static str, &'static str, &'static str);

const FILE: Parameter = ("path", "string", "The file");
const FOLDER: Parameter = ("path?", "string", "Where to look; by default the current folder");

const TOOLS: [(&str, &str, &[Parameter]); 8] = [
    (
        "shell",
        "Run a bash command, with no input. Each call starts afresh in the current folder.",
        &[("command", "string", "The command"), ("timeout?", "integer", "Seconds; by default 120")],
    ),
    (
        "read",
        "Read a text file.",
        &[FILE, ("offset?", "integer", "The first line, from 1"), ("limit?", "integer", "How many lines")],
    ),
    ("write", "Create or replace a file, and its folders.", &[FILE, ("content", "string", "All of its text")]),
    (
        "edit",
        "Replace exact text in a file.",
        &[
            FILE,
            ("old", "string", "Text that occurs once"),
            ("new", "string", "What replaces it"),
            ("all?", "boolean", "Replace every occurrence"),
        ],
    ),
    (
        "glob",
        "List files by name. Ignored, secret and denied files are left out.",
        &[("pattern", "string", "Such as *.rs or src/**/*.ts"), FOLDER],
    ),
    (
        "grep",
        "Search the lines of files. Ignored, secret and denied files are left out.",
        &[("pattern", "string", "A regular expression"), FOLDER, ("glob?", "string", "Only files so named")],
    ),
    ("fetch", "Get a web page as text.", &[("url", "string", "An http or https address")]),
    (
        "commit",
        "Commit the files that you changed, and none of the user's uncommitted work.",
        &[("message", "string", "The commit message"), ("paths?", "array", "Only these files or folders")],
    ),
];

/// Leaving a tool out only spares the model a refusal: a call to it is still judged.
pub(super) fn offered(run: &Run<'_>, can_commit: bool) -> impl Iterator<Item = Tool> {
    let (may_write, may_fetch) = (!run.is_read_only(), run.reach != Reach::Local);
    let is_offered = move |name: &str| match name {
        "write" | "edit" => may_write,
        "fetch" => may_fetch,
        "commit" => can_commit,
        _ => true,
    };
    TOOLS.into_iter().filter(move |(name, ..)| is_offered(name)).map(|(name, description, parameters)| {
        let properties: Map<_, _> = parameters.iter().map(property).collect();
        let required: Vec<_> = parameters.iter().map(|(name, ..)| name).filter(|name| !name.ends_with('?')).collect();
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        Tool::new(name).with_description(description).with_schema(schema)
    })
}

fn property((name, kind, description): &Parameter) -> (String, serde_json::Value) {
    let schema = match *kind {
        "array" => json!({ "type": kind, "items": { "type": "string" }, "description": description }),
        _ => json!({ "type": kind, "description": description }),
    };
    (name.trim_end_matches('?').to_owned(), schema)
}
