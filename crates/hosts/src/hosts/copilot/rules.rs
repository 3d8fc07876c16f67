//! The approvals in Copilot CLI's `permissions-config.json`, and the URL lists in its `settings.json`.

use std::path::Path;

use askfirst_policy::Verdict;
use askfirst_rules::import::{Format, Meaning, NO_EQUAL, Offered, texts_at};
use askfirst_state::{resolved, workspace_of};
use serde_json::Value;

pub(super) const FORMAT: Format = Format {
    name: "Copilot CLI",
    folder: Some(".copilot"),
    subfolder: None,
    loose_files: &[],
    resemblance: |file| file.json().is_some_and(is_its_format).into(),
    read: |file| read(&file.value, file.home),
};

const URL_LISTS: [(&str, Verdict); 2] = [("allowedUrls", Verdict::Allow), ("deniedUrls", Verdict::Deny)];

fn is_its_format(file: &Value) -> bool {
    file.get("locations").is_some_and(Value::is_object) || URL_LISTS.iter().any(|(list, _)| file.get(list).is_some())
}

fn read(file: &Value, home: &Path) -> Result<Vec<Offered>, String> {
    let mut all = Vec::new();
    for (list, verdict) in URL_LISTS {
        for url in texts_at(file, "", list)? {
            let host = url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('/');
            all.push(Offered::new(format!("{list} {url}"), verdict, Meaning::domain(host, verdict)));
        }
    }
    for (location, saved) in file.get("locations").and_then(Value::as_object).into_iter().flatten() {
        let folder = Some(Path::new(location)).filter(|it| it.is_absolute()).map(resolved);
        let workspace = folder.filter(|it| workspace_of(it, home).as_ref() == Some(it));
        for (entry, meaning) in approvals(saved)? {
            let meaning = if workspace.is_some() { meaning } else { Meaning::none("that folder is not a workspace") };
            let offered = Offered::new(format!("allow {entry} in {location}"), Verdict::Allow, meaning);
            all.push(Offered { workspace: workspace.clone(), ..offered });
        }
    }
    Ok(all)
}

fn approvals(saved: &Value) -> Result<Vec<(String, Meaning)>, String> {
    let mut found = Vec::new();
    let listed = saved.get("tool_approvals").map(|it| it.as_array().ok_or("`tool_approvals` is not a list"));
    for approval in listed.transpose()?.into_iter().flatten() {
        match approval.get("kind").and_then(Value::as_str).ok_or("an entry of `tool_approvals` has no `kind`")? {
            "commands" => found.extend(texts_at(approval, "", "commandIdentifiers")?.into_iter().map(command)),
            _ => found.push((approval.to_string(), Meaning::none("only its approvals of commands are read"))),
        }
    }
    let folders = texts_at(saved, "", "allowed_directories")?;
    found.extend(folders.into_iter().map(|folder| (folder.to_owned(), Meaning::none(NO_EQUAL))));
    Ok(found)
}

fn command(identifier: &str) -> (String, Meaning) {
    let meaning = match identifier.strip_suffix(":*") {
        Some(words) => Meaning::prefix(words),
        None => Meaning::exact(identifier, Verdict::Allow),
    };
    (identifier.to_owned(), meaning)
}
