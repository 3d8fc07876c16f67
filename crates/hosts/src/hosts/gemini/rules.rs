//! Gemini CLI's `policies/*.toml`, and the `tools` lists in its `settings.json`. The highest priority wins.

use std::path::Path;

use askfirst_policy::Verdict;
use askfirst_rules::import::{Format, Meaning, NO_EQUAL, Offered, texts_at, tool_and_detail, verdict_named};
use serde_json::Value;

use super::SHELL_TOOL;

pub(super) const FORMAT: Format = Format {
    name: "Gemini CLI",
    folder: Some(".gemini"),
    subfolder: Some("policies"),
    loose_files: &[],
    resemblance: |file| file.json().map_or_else(|| is_its_policy(&file.value, file.path), is_its_settings).into(),
    read: |file| file.json().map_or_else(|| read_policy(&file.value), read_settings),
};

/// Its tools, and ours that do the same.
const TOOLS: [(&str, &str); 10] = [
    (SHELL_TOOL, "shell"),
    ("ShellTool", "shell"),
    ("read_file", "read"),
    ("write_file", "write"),
    ("replace", "edit"),
    ("glob", "glob"),
    ("grep_search", "grep"),
    ("search_file_content", "grep"),
    ("web_fetch", "fetch"),
    ("google_web_search", "search"),
];
/// With the priority that Gemini gives each among the user's policies.
const LISTS: [(&str, Verdict, usize); 3] =
    [("allowed", Verdict::Allow, 300), ("confirmationRequired", Verdict::Ask, 350), ("exclude", Verdict::Deny, 400)];
/// Any other key of a rule is taken for a condition.
const UNDERSTOOD: &str = "toolName mcpName commandPrefix decision priority modes name description denyMessage \
    deny_message allowRedirection allow_redirection allowCommandSubstitution allow_command_substitution";

fn is_its_settings(file: &Value) -> bool {
    let mut lists = LISTS.iter().map(|(list, ..)| *list).chain(["core"]);
    lists.any(|list| file.pointer(&format!("/tools/{list}")).is_some_and(|it| !it.is_boolean()))
}

fn is_its_policy(file: &Value, path: &Path) -> bool {
    file.get("rule").is_some() || file.is_object() && path.parent().is_some_and(|it| it.ends_with("policies"))
}

fn read_settings(file: &Value) -> Result<Vec<Offered>, String> {
    let (tools, mut all) = (file.get("tools").unwrap_or(&Value::Null), Vec::new());
    for (list, verdict, priority) in LISTS {
        for entry in texts_at(tools, "tools.", list)? {
            let (tool, prefix) = tool_and_detail(entry);
            let meaning = translate(None, tool, Some(prefix).filter(|it| !it.is_empty()), verdict);
            all.push(Offered::new(format!("tools.{list} {entry}"), verdict, meaning).ranked(priority));
        }
    }
    let offered_tool = |entry| Offered::unread(format!("tools.core {entry}"), "it chooses the tools that Gemini has");
    all.extend(texts_at(tools, "tools.", "core")?.into_iter().map(offered_tool));
    Ok(all)
}

fn read_policy(file: &Value) -> Result<Vec<Offered>, String> {
    let mut all = Vec::new();
    let rules = file.get("rule").map(|rules| rules.as_array().ok_or("each rule needs the heading `[[rule]]`"));
    for (number, rule) in (1..).zip(rules.transpose()?.into_iter().flatten()) {
        all.extend(policy_rule(rule).map_err(|why| format!("rule {number}: {why}"))?);
    }
    let others = file.as_object().into_iter().flatten().filter(|(key, _)| *key != "rule");
    all.extend(others.map(|(key, _)| Offered::unread(key.clone(), "only `[[rule]]` tables are read")));
    Ok(all)
}

fn policy_rule(rule: &Value) -> Result<Vec<Offered>, String> {
    let text = |key| rule.get(key).and_then(Value::as_str);
    let decision = text("decision").ok_or("it has no `decision`")?;
    let verdict = verdict_named(decision, ["allow", "ask_user", "deny"])?;
    let priority = rule.get("priority").and_then(Value::as_u64).and_then(|it| usize::try_from(it).ok());
    let priority = priority.ok_or("it has no `priority` from 0 to 999")?;
    let (server, regex, condition) = (text("mcpName"), text("commandRegex"), condition(rule)?);
    let prefixes = one_or_many(rule, "commandPrefix")?;
    let implied = if prefixes == [None] && regex.is_none() { "*" } else { SHELL_TOOL };

    let mut all = Vec::new();
    for tool in one_or_many(rule, "toolName")?.into_iter().map(|tool| tool.unwrap_or(implied)) {
        for &prefix in &prefixes {
            let meaning = match regex.filter(|_| prefix.is_none()) {
                Some(regex) => Meaning::some_commands(literal_start(regex), NO_EQUAL),
                None => translate(server, tool, prefix, verdict),
            };
            let meaning = condition.iter().fold(meaning, Meaning::left_behind);
            let parts = [Some(decision), server, Some(tool), prefix.or(regex).or(text("argsPattern"))];
            let original = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
            all.push(Offered::new(original, verdict, meaning).ranked(priority));
        }
    }
    Ok(all)
}

/// Why the rule holds for only some of the calls that it names.
fn condition(rule: &Value) -> Result<Option<String>, String> {
    let mut keys = rule.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let is_everyday = rule.get("modes").is_none() || texts_at(rule, "", "modes")?.contains(&"default");
    let key = keys.find(|key| !UNDERSTOOD.split(' ').any(|it| it == *key)).or((!is_everyday).then_some("modes"));
    Ok(key.map(|key| format!("it depends on `{key}`, which has no equal here")))
}

/// A key that is missing gives one `None`.
fn one_or_many<'v>(rule: &'v Value, key: &str) -> Result<Vec<Option<&'v str>>, String> {
    match rule.get(key) {
        None => Ok(vec![None]),
        Some(Value::String(one)) => Ok(vec![Some(one.trim())]),
        Some(_) => Ok(texts_at(rule, "", key)?.into_iter().map(Some).collect()),
    }
}

fn translate(server: Option<&str>, tool: &str, prefix: Option<&str>, verdict: Verdict) -> Meaning {
    let ours = TOOLS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(tool)).map(|(_, ours)| ours);
    match (server, ours, prefix) {
        (Some(server), _, None) => Meaning::connector(server, tool),
        (None, Some("shell"), Some(prefix)) => Meaning::prefix(prefix),
        (None, None, Some(prefix)) if tool == "*" => Meaning::prefix(prefix),
        (None, Some(ours), None) => Meaning::tools(&[ours], verdict),
        (None, None, None) if tool == "*" => Meaning::every_tool(),
        (None, None, None) if let Some(name) = tool.strip_prefix("mcp_") => {
            let (server, tool) = name.split_once('_').unwrap_or((name, "*"));
            Meaning::connector(server, tool)
        }
        _ => Meaning::none(NO_EQUAL),
    }
}

/// Text with which every match of `regex` begins.
fn literal_start(regex: &str) -> &str {
    let is_special = |c: char| !c.is_ascii_alphanumeric() && !" -_/".contains(c);
    let (start, rest) = regex.split_at(regex.find(is_special).unwrap_or(regex.len()));
    let outside_group = rest.strip_prefix('(').and_then(|it| it.split_once(')')).map_or(rest, |(_, after)| after);
    match rest.starts_with(['?', '*', '{']) {
        _ if outside_group.contains('|') => "",
        true => start.strip_suffix(|_| true).unwrap_or(start),
        false => start,
    }
}
