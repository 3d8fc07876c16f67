//! Cursor's `cli-config.json` and `cli.json`, and its editor's `permissions.json`.

use std::path::Path;

use askfirst_policy::Verdict;
use askfirst_rules::import::{
    Format, Meaning, NO_EQUAL, Offered, Owner, allowed_files, is_named, permission_lists, texts_at, tool_and_detail,
};
use serde_json::Value;

pub(super) const FORMAT: Format = Format {
    name: "Cursor",
    folder: Some(".cursor"),
    subfolder: None,
    loose_files: &[],
    resemblance: |file| file.json().is_some_and(|it| is_its_format(it, file.path)).into(),
    read: |file| read(&file.value, &file.owner),
};

/// The editor's lists, and the tool that the command line would name for each.
const ALLOWLISTS: [(&str, &str); 2] = [("terminalAllowlist", "Shell"), ("mcpAllowlist", "Mcp")];

/// Its `permissions` look like Claude Code's, so the file's name decides, and failing that the tools in it.
fn is_its_format(file: &Value, path: &Path) -> bool {
    let Some(permissions) = file.get("permissions") else {
        return ALLOWLISTS.iter().any(|(list, _)| file.get(list).is_some());
    };
    let entries = ["allow", "deny"].into_iter().flat_map(|list| texts_at(permissions, "", list).unwrap_or_default());
    let tools: Vec<_> = entries.map(|entry| tool_and_detail(entry).0).collect();
    let names_its_tools = tools.iter().any(|tool| ["Shell", "Mcp"].contains(tool)) && !tools.contains(&"Bash");
    let is_claudes = path.parent().is_some_and(|folder| is_named(folder, &[".claude"]));
    is_named(path, &["cli.json", "cli-config.json"]) || names_its_tools && !is_claudes
}

fn read(file: &Value, owner: &Owner) -> Result<Vec<Offered>, String> {
    let mut all = permission_lists(file, |entry, verdict| translate(tool_and_detail(entry), verdict, owner))?;
    for (list, tool) in ALLOWLISTS {
        for entry in texts_at(file, "", list)? {
            let meaning = translate((tool, entry), Verdict::Allow, owner);
            all.push(Offered::new(format!("{list} {entry}"), Verdict::Allow, meaning));
        }
    }
    Ok(all)
}

fn translate((tool, detail): (&str, &str), verdict: Verdict, owner: &Owner) -> Meaning {
    match (tool.to_ascii_lowercase().as_str(), detail) {
        (_, "") => Meaning::none(NO_EQUAL),
        ("shell", _) => match detail.split_once(':').filter(|(program, _)| !program.contains(' ')) {
            Some((program, arguments)) => Meaning::command(&format!("{program} {arguments}"), verdict),
            None if detail.contains('*') => Meaning::command(detail, verdict),
            None => Meaning::prefix(detail),
        },
        (kind @ ("read" | "write"), _) => Meaning::path(kind, glob(detail, verdict).map(|it| owner.confine(&it))),
        ("webfetch", "*") => Meaning::tools(&["fetch"], verdict),
        ("webfetch", host) => Meaning::domain(host, verdict),
        ("mcp", _) => {
            let (server, tool) = detail.split_once([':', ',']).unwrap_or((detail, "*"));
            Meaning::connector(server.trim(), tool.trim())
        }
        _ => Meaning::none(NO_EQUAL),
    }
}

fn glob(path: &str, verdict: Verdict) -> Result<String, String> {
    match verdict {
        _ if path.starts_with('!') || path.contains('{') => Err("a glob here has no `!` and no braces".into()),
        Verdict::Allow if path.ends_with('*') && !path.trim_end_matches("/*").ends_with("**") => {
            Err("its last `*` would take in the folders below too".into())
        }
        Verdict::Allow => allowed_files(path),
        _ => Ok(path.to_owned()),
    }
}
