//! The `permission` in OpenCode's `opencode.json`. The last match wins, and `*` is any text, slashes included.

use askfirst_policy::Verdict;
use askfirst_rules::import::{Fit, Format, Meaning, NO_EQUAL, Offered, Owner, allowed_files, verdict_named};
use serde_json::Value;

pub(super) const FORMAT: Format = Format {
    name: "OpenCode",
    folder: Some(".opencode"),
    subfolder: None,
    loose_files: super::PROJECT_CONFIG,
    resemblance: |file| file.json().is_some_and(is_its_format).into(),
    read: |file| read(&file.value, &file.owner, file.first_rank),
};

/// Its keys, and our tools that do the same.
const TOOLS: [(&str, &[&str]); 8] = [
    ("bash", &["shell"]),
    ("read", &["read"]),
    ("edit", &["edit", "write"]),
    ("write", &["write"]),
    ("glob", &["glob"]),
    ("grep", &["grep"]),
    ("webfetch", &["fetch"]),
    ("websearch", &["search"]),
];
/// The agent that runs unless another is chosen, so that its rules are exceptions to the general ones.
const USUAL_AGENT: &str = "build";

fn is_its_format(file: &Value) -> bool {
    file.get("permission").is_some() || switched_off(file).next().is_some() || agents(file).next().is_some()
}

/// `first_rank` is above that of every rule in the files before this one.
fn read(file: &Value, owner: &Owner, first_rank: usize) -> Result<Vec<Offered>, String> {
    let deny =
        |tool| Offered::new(format!("tools.{tool} false"), Verdict::Deny, translate(tool, "*", Verdict::Deny, owner));
    let mut all: Vec<_> = switched_off(file).map(deny).collect();
    all.extend(file.get("permission").map(|it| entries(it, owner)).transpose()?.into_iter().flatten());
    for (agent, permission) in agents(file) {
        let why = "it holds for one agent only";
        for Offered { original, verdict, meaning, .. } in entries(permission, owner)? {
            let meaning = if agent == USUAL_AGENT { meaning.left_behind(why) } else { Meaning::none(why) };
            all.push(Offered::new(format!("{original} for {agent}"), verdict, meaning));
        }
    }
    Ok(all.into_iter().zip(first_rank..).map(|(offered, rank)| offered.ranked(rank)).collect())
}

fn members<'v>(file: &'v Value, key: &str) -> impl Iterator<Item = (&'v str, &'v Value)> {
    file.get(key).and_then(Value::as_object).into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

fn switched_off(file: &Value) -> impl Iterator<Item = &str> {
    members(file, "tools").filter(|(_, is_on)| **is_on == false).map(|(tool, _)| tool)
}

fn agents(file: &Value) -> impl Iterator<Item = (&str, &Value)> {
    members(file, "agent").filter_map(|(name, agent)| Some((name, agent.get("permission")?)))
}

fn entries(permission: &Value, owner: &Owner) -> Result<Vec<Offered>, String> {
    let mut all = Vec::new();
    for (tool, patterns) in by_pattern(permission) {
        for (pattern, action) in by_pattern(patterns) {
            let action = action.as_str().map_or_else(|| action.to_string(), str::to_owned);
            let verdict = verdict_named(&action, ["allow", "ask", "deny"]);
            let verdict = verdict.map_err(|why| format!("in `permission`, {why}"))?;
            let meaning = translate(tool, pattern, verdict, owner);
            all.push(Offered::new(format!("{verdict} {tool} {pattern}"), verdict, meaning));
        }
    }
    Ok(all)
}

/// A bare action is short for `{"*": action}`.
fn by_pattern(value: &Value) -> Vec<(&str, &Value)> {
    match value {
        Value::Object(members) => members.iter().map(|(pattern, it)| (pattern.trim(), it)).collect(),
        action => vec![("*", action)],
    }
}

fn translate(tool: &str, pattern: &str, verdict: Verdict, owner: &Owner) -> Meaning {
    let known = TOOLS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(tool));
    let could_be_known = |(start, _)| TOOLS.iter().any(|(name, _)| name.starts_with(start));
    match (known, pattern) {
        (None, "*") if tool == "*" => Meaning::every_tool(),
        (None, _) if tool.split_once(['*', '?']).is_some_and(could_be_known) => {
            Meaning::every_tool().left_behind(NO_EQUAL)
        }
        (Some((_, ours)), "*" | "**") => Meaning::tools(ours, verdict),
        (Some(("bash", _)), _) => match pattern.split_once('?') {
            Some((start, _)) => Meaning::some_commands(start.split('*').next().unwrap_or(start), NO_EQUAL),
            None => Meaning::command(pattern, verdict),
        },
        (Some(("read", _)), _) => path("read", pattern, verdict, owner),
        (Some(("edit", _)), _) => path("write", pattern, verdict, owner),
        _ => Meaning::none(NO_EQUAL),
    }
}

fn path(kind: &str, pattern: &str, verdict: Verdict, owner: &Owner) -> Meaning {
    let pattern = pattern.strip_prefix("$HOME").map_or_else(|| pattern.to_owned(), |rest| format!("~{rest}"));
    let pattern = pattern.replace("**", "*").replace('[', "[[]");
    let at_any_depth = |name: &str| match name {
        "*" if verdict != Verdict::Allow => "**".to_owned(),
        _ if name.starts_with('*') && name != "*" => format!("**/{name}"),
        _ => name.to_owned(),
    };
    let glob = pattern.split('/').map(at_any_depth).collect::<Vec<_>>().join("/");
    let glob = match verdict {
        Verdict::Allow if glob.starts_with(['/', '~']) => Err("there it also depends on `external_directory`".into()),
        Verdict::Allow => allowed_files(&glob).map(|glob| owner.confine(&glob)),
        _ => Ok(glob),
    };
    let mut names = pattern.trim_end_matches('*').split('/');
    let is_narrower = verdict != Verdict::Allow && names.any(|name| name.trim_start_matches('*').contains('*'));
    let fit = if is_narrower { Fit::Narrower("has a `*` that stops at a slash") } else { Fit::Close };
    Meaning::path(kind, glob).fitting(fit)
}
