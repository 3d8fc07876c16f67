//! The `permissions` in Claude Code's `settings.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FETCH_NEEDS_NO_RULE, Incoming, Offered, command_rule};
use crate::Verdict;
use crate::folders::{resolved, workspace_of};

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

/// Whose settings they are, which decides where `/path` starts and how far an allow rule reaches.
enum Owner {
    User,
    Project { root: PathBuf, workspace: Option<PathBuf> },
    Unknown,
}

pub(super) fn read(settings: &Value, path: &Path, home: &Path) -> Result<Incoming, String> {
    let (mut incoming, owner) = (Incoming::default(), Owner::of(path, home));
    let Some(permissions) = settings.get("permissions") else { return Ok(incoming) };
    for (key, entries) in permissions.as_object().ok_or("`permissions` is not an object")? {
        let lists = [Verdict::Allow, Verdict::Ask, Verdict::Deny];
        let Some(verdict) = lists.into_iter().find(|verdict| verdict.to_string().eq_ignore_ascii_case(key)) else {
            let (original, rule) = (format!("{key} {entries}"), Err("only allow, ask and deny are read".into()));
            incoming.rules.push(Offered { original, verdict: Verdict::Allow, workspace: None, rule });
            continue;
        };
        let workspace = match &owner {
            Owner::Project { workspace, .. } if verdict == Verdict::Allow => workspace.clone(),
            _ => None,
        };
        for entry in entries.as_array().ok_or_else(|| format!("`permissions.{key}` is not a list"))? {
            let entry = entry.as_str().ok_or_else(|| format!("an entry of `permissions.{key}` is not text"))?.trim();
            let original = format!("{verdict} {entry}");
            let offer = |rule| Offered { original: original.clone(), verdict, workspace: workspace.clone(), rule };
            let rules = translate(entry, verdict, &owner, &mut incoming.warnings);
            incoming.rules.extend(rules.into_iter().map(offer));
        }
    }
    Ok(incoming)
}

impl Owner {
    fn of(path: &Path, home: &Path) -> Owner {
        let path = std::path::absolute(path).unwrap_or_default();
        match path.parent().filter(|folder| folder.ends_with(".claude")).and_then(Path::parent).map(resolved) {
            Some(root) if root == home => Owner::User,
            Some(root) => Owner::Project { workspace: Some(workspace_of(&root, home).unwrap_or(root.clone())), root },
            None => Owner::Unknown,
        }
    }
}

fn translate(entry: &str, verdict: Verdict, owner: &Owner, warnings: &mut Vec<String>) -> Vec<Result<String, String>> {
    let with_detail = entry.strip_suffix(')').and_then(|entry| entry.split_once('('));
    let (tool, detail) = with_detail.map_or((entry, ""), |(tool, detail)| (tool.trim(), detail.trim()));
    let known = TOOLS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(tool));
    let is_allow = verdict == Verdict::Allow;
    vec![match (known, detail) {
        (None, "") if tool == "*" || tool.starts_with("mcp__") => Ok(format!("tool:{tool}")),
        (Some((_, ours)), "" | "*") if !is_allow => return ours.iter().map(|it| Ok(format!("tool:{it}"))).collect(),
        (Some((_, [ours, ..])), "" | "*") => Ok(format!("tool:{ours}")),
        (Some(("Bash", _)), pattern) => command(pattern, verdict, warnings),
        (Some(("Read", _)), glob) => path_rule("read", glob, verdict, owner),
        (Some(("Write" | "MultiEdit", _)), _) if is_allow => Err("Claude Code itself never consults it".into()),
        (Some(("Edit" | "Write" | "MultiEdit", _)), glob) => path_rule("write", glob, verdict, owner),
        (Some(("WebFetch", _)), _) if is_allow => Err(FETCH_NEEDS_NO_RULE.into()),
        (Some(("WebFetch", _)), domain) if domain.starts_with("domain:") => Ok(domain.to_owned()),
        _ => Err("no rule here matches the same calls".into()),
    }]
}

fn command(pattern: &str, verdict: Verdict, warnings: &mut Vec<String>) -> Result<String, String> {
    let whole_words = pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *"));
    let prefix = whole_words.or_else(|| pattern.strip_suffix('*'));
    let words = prefix.unwrap_or(pattern);
    if words.contains('*') {
        return Err("it has a wildcard before its end, and a rule here is a command's first words".into());
    }
    if verdict == Verdict::Allow && prefix.is_none() {
        return Err("it allows that exact command, and a rule here would allow any arguments after it too".into());
    }
    let rule = command_rule(words)?;
    if verdict != Verdict::Allow && whole_words.is_none() {
        let reach = if prefix.is_some() { "matches whole words only" } else { "also matches with more arguments" };
        warnings.push(crate::log::redacted(&format!("{verdict} `{rule}`, from Bash({pattern}), {reach}")));
    }
    Ok(rule)
}

fn path_rule(kind: &str, glob: &str, verdict: Verdict, owner: &Owner) -> Result<String, String> {
    let is_one_folder =
        glob.strip_suffix("/**").is_some_and(|folder| !folder.contains('/') && folder != "~" && folder != ".");
    let glob = match (glob.strip_prefix('/'), owner) {
        _ if glob.starts_with('!') => return Err("a rule here has no exceptions".into()),
        (Some(absolute), _) if absolute.starts_with('/') => absolute.to_owned(),
        (Some(rest), Owner::User) => format!("~/.claude/{rest}"),
        (Some(rest), Owner::Project { root, .. }) => format!("{}/{rest}", root.display()),
        (Some(_), Owner::Unknown) if verdict == Verdict::Allow => {
            return Err("its path starts from the folder of the settings; import the file from there".into());
        }
        (Some(rest), Owner::Unknown) => format!("./{rest}"),
        (None, _) if is_one_folder && verdict != Verdict::Allow => format!("**/{glob}"),
        // Settings below the top of a repository would otherwise reach all of it.
        (None, Owner::Project { root, workspace }) if workspace.as_ref() != Some(root) && !glob.starts_with('~') => {
            format!(
                "{}/{}{}",
                root.display(),
                if glob.contains('/') { "" } else { "**/" },
                glob.trim_start_matches("./")
            )
        }
        (None, _) => glob.to_owned(),
    };
    Ok(format!("{kind}:{glob}"))
}
