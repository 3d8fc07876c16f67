//! AGI Workforce's `permissions.toml`, and its JSON export.

use std::path::Path;

use serde_json::Value;

use super::format::Format;
use super::meaning::{Meaning, command_rule};
use super::offered::Offered;
use askfirst_policy::Verdict;

pub(super) const FORMAT: Format = Format {
    name: "AGI Workforce",
    folder: None,
    subfolder: None,
    loose_files: &[],
    resemblance: |file| is_its_format(&file.value).into(),
    read: |file| read(&file.value, file.workspace),
};

const WORKSPACE_LIST: &str = "workspace_rules";
const LISTS: [(&str, Verdict); 4] = [
    ("always_allow", Verdict::Allow),
    ("ask_list", Verdict::Ask),
    ("always_deny", Verdict::Deny),
    (WORKSPACE_LIST, Verdict::Allow),
];

fn is_its_format(file: &Value) -> bool {
    LISTS.iter().any(|(list, _)| file.get(list).is_some())
}

/// Its workspace rules name no directory, so they go to `workspace`.
fn read(file: &Value, workspace: Option<&Path>) -> Result<Vec<Offered>, String> {
    let mut all = Vec::new();
    for (list, entries) in file.as_object().into_iter().flatten().filter(|(_, entries)| !entries.is_null()) {
        let Some((_, verdict)) = LISTS.into_iter().find(|(name, _)| name == list) else {
            return Err(format!("`{list}` is not one of AGI Workforce's keys: {}", LISTS.map(|(it, _)| it).join(", ")));
        };
        for entry in entries.as_array().ok_or_else(|| format!("`{list}` is not a list"))? {
            let pattern = entry.get("pattern").unwrap_or(entry).as_str();
            let pattern = pattern.ok_or_else(|| format!("an entry of `{list}` is neither text nor has a `pattern`"))?;
            let workspace = workspace.filter(|_| list == WORKSPACE_LIST).map(Path::to_owned);
            let meaning = match list == WORKSPACE_LIST && workspace.is_none() {
                true => Meaning::none("it names no directory; import it again from inside its project"),
                false => translate(pattern.trim(), verdict),
            };
            all.push(Offered { workspace, ..Offered::new(format!("{list} {pattern}"), verdict, meaning) });
        }
    }
    Ok(all)
}

fn translate(pattern: &str, verdict: Verdict) -> Meaning {
    Meaning::of(match pattern.split_once(':') {
        Some(("domain", host)) => return Meaning::domain(host, verdict),
        Some(("file", rest)) => match rest.split_once(':') {
            Some(("write" | "edit" | "multiedit" | "patch", path)) if !path.is_empty() => write_rule(path, verdict),
            _ => Err("a file rule is file:write:PATH, or the same with edit, multiedit or patch".into()),
        },
        _ => command_rule(pattern),
    })
}

/// The path names one file, so in an allow rule it must neither act as a glob nor match at any depth.
fn write_rule(path: &str, verdict: Verdict) -> Result<String, String> {
    let is_anchored = ["/", "~/", "./"].iter().any(|start| path.starts_with(start));
    match verdict {
        Verdict::Allow if path.contains(['*', '?', '[']) => Err("its path would act as a glob here".into()),
        Verdict::Allow if path.ends_with(['/', '.']) || Path::new(path).is_dir() => {
            Err("it names a folder, and here would allow all that the folder holds".into())
        }
        _ => Ok(format!("write:{}{path}", if is_anchored { "" } else { "./" })),
    }
}
