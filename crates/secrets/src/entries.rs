//! The names and values in a file of settings: dotenv, shell, INI, TOML, YAML, properties, JSON, netrc or pgpass.

use serde_json::Value as Json;

/// `file` is its name, which also names a value that has none.
pub(crate) fn of(file: &str, text: &str) -> Vec<(String, String)> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let as_password = |value: &str| (format!("{file}-password"), value.to_owned());
    let mut entries = Vec::new();
    if let Ok(json @ Json::Object(_)) = serde_json::from_str(text) {
        add_json(file, &json, &mut entries);
    } else if file.ends_with("netrc") {
        let words: Vec<_> = text.split_whitespace().collect();
        entries.extend(words.array_windows().filter(|[key, _]| *key == "password").map(|[_, it]| as_password(it)));
    } else if file.ends_with("pgpass") {
        entries.extend(text.lines().filter_map(|line| line.splitn(5, ':').nth(4)).map(as_password));
    } else if !text.trim_end_matches('=').contains([' ', '\n', '=', ':']) {
        entries.push((format!("{file}-secret"), text.to_owned()));
    } else {
        let mut rest = text;
        while !rest.is_empty() {
            let (entry, after) = first_entry(rest);
            entries.extend(entry);
            rest = after;
        }
    }
    entries
}

fn add_json(name: &str, json: &Json, entries: &mut Vec<(String, String)>) {
    match json {
        Json::String(value) => entries.push((name.to_owned(), value.clone())),
        Json::Array(items) => items.iter().for_each(|item| add_json(name, item, entries)),
        Json::Object(fields) => fields.iter().for_each(|(name, field)| add_json(name, field, entries)),
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}

/// What the first line of `text` sets, in each way that it may be read, and the text after that.
fn first_entry(text: &str) -> (Vec<(String, String)>, &str) {
    let (line, later_lines) = text.split_once('\n').unwrap_or((text, ""));
    let separator = line.find(": ").into_iter().chain(line.find('=')).min();
    let Some((before, _)) = separator.map(|place| line.split_at(place)) else { return (Vec::new(), later_lines) };
    // What comes before the name is `export`, npm's registry, or a `#`: a value that is commented out is often live.
    let name = before.trim_end().trim_end_matches(['"', '\'']).rsplit([' ', '\t', '#', ':', '"', '\'']).next();
    let onward = text.split_at(before.len() + 1).1.trim_start_matches([' ', '\t']);
    // A quote that a comment opens must not take in the lines below it.
    let reach = if before.contains('#') { onward.lines().next().unwrap_or_default() } else { onward };
    let (values, rest) = match quoted(reach) {
        Some(inside) => {
            let unescaped = inside.replace("\\n", "\n").replace("\\\"", "\"").replace("\\$", "$").replace("\\\\", "\\");
            (vec![inside.to_owned(), unescaped], onward.split_at(inside.len() + 2).1)
        }
        None => {
            let value = onward.lines().next().unwrap_or_default();
            (vec![value.split(" #").next().unwrap_or(value).trim().to_owned()], later_lines)
        }
    };
    (values.into_iter().map(|value| (name.unwrap_or_default().to_owned(), value)).collect(), rest)
}

/// What lies within the quotes with which `text` begins. They may hold several lines.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.bytes().next().filter(|byte| b"\"'`".contains(byte))?;
    let (inside, mut is_escaped) = (text.get(1..)?, false);
    let length = inside.bytes().position(|byte| {
        let closes = byte == quote && !is_escaped;
        is_escaped = quote == b'"' && byte == b'\\' && !is_escaped;
        closes
    })?;
    // In a file with a quote missing, the next one opens another value, and so more than a comment follows it.
    let after = inside.get(length + 1..)?.lines().next().unwrap_or_default().trim();
    inside.get(..length).filter(|value| !value.contains('\n') || after.is_empty() || after.starts_with('#'))
}
