//! The `permissions` in Claude Code's `settings.json`.

use askfirst_policy::Verdict;
use askfirst_rules::import::{Format, Meaning, NO_EQUAL, Owner, Resemblance, permission_lists, tool_and_detail};

pub(super) const FORMAT: Format = Format {
    name: "Claude Code",
    folder: Some(".claude"),
    subfolder: None,
    loose_files: &[],
    resemblance: |file| match file.json().is_some_and(|it| it.get("permissions").is_some()) {
        true => Resemblance::Possible,
        false => Resemblance::None,
    },
    read: |file| permission_lists(&file.value, |entry, verdict| translate(entry, verdict, &file.owner)),
};

/// Its tools, and ours that do the same.
const TOOLS: [(&str, &[&str]); 9] = [
    ("Bash", &["shell"]),
    ("Read", &["read"]),
    ("Glob", &["glob"]),
    ("Grep", &["grep"]),
    ("Edit", &["edit", "write"]),
    ("MultiEdit", &["edit"]),
    ("Write", &["write"]),
    ("WebFetch", &["fetch"]),
    ("WebSearch", &["search"]),
];

fn translate(entry: &str, verdict: Verdict, owner: &Owner) -> Meaning {
    let (tool, detail) = tool_and_detail(entry);
    match (TOOLS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(tool)), detail) {
        (None, "") if tool == "*" => Meaning::every_tool(),
        (None, "") if tool.starts_with("mcp__") => Meaning::of(Ok(format!("tool:{tool}"))),
        (Some((_, ours)), "" | "*") => Meaning::tools(ours, verdict),
        (Some(("Bash", _)), pattern) => match pattern.strip_suffix(":*") {
            Some(words) => Meaning::command(&format!("{words} *"), verdict),
            None => Meaning::command(pattern, verdict),
        },
        (Some(("Read", _)), path) => Meaning::path("read", glob(path, verdict, owner)),
        (Some(("Write" | "MultiEdit", _)), _) if verdict == Verdict::Allow => {
            Meaning::none("Claude Code itself never consults it")
        }
        (Some(("Edit" | "Write" | "MultiEdit", _)), path) => Meaning::path("write", glob(path, verdict, owner)),
        (Some(("WebFetch", _)), detail) if let Some(host) = detail.strip_prefix("domain:") => {
            Meaning::domain(host, verdict)
        }
        _ => Meaning::none(NO_EQUAL),
    }
}

fn glob(path: &str, verdict: Verdict, owner: &Owner) -> Result<String, String> {
    let is_one_folder =
        path.strip_suffix("/**").is_some_and(|folder| !folder.contains('/') && folder != "~" && folder != ".");
    Ok(match (path.strip_prefix('/'), owner) {
        _ if path.starts_with('!') => return Err("a rule here has no exceptions".into()),
        (Some(absolute), _) if absolute.starts_with('/') => absolute.to_owned(),
        (Some(rest), Owner::User { folder: start } | Owner::Project { root: start, .. }) => {
            format!("{}/{rest}", start.display())
        }
        (Some(_), Owner::Unknown) if verdict == Verdict::Allow => {
            return Err("its path starts from the folder of the settings; import the file from there".into());
        }
        (Some(rest), Owner::Unknown) => format!("./{rest}"),
        (None, _) if is_one_folder && verdict != Verdict::Allow => format!("**/{path}"),
        (None, _) => owner.confine(path),
    })
}
