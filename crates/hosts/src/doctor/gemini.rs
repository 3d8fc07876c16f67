//! Gemini runs no hook, not even the user's own, in a folder that it does not trust.

use std::path::Path;

use super::Finding;
use crate::{Host, settings};

pub(super) fn folder_trust(home: &Path, here: &Path) -> Finding {
    let read = |name| settings::read(&Host::Gemini.folder(home).join(name)).unwrap_or_default();
    if read("settings.json").pointer("/security/folderTrust/enabled").is_some_and(|it| *it == false) {
        return Finding::Good("it trusts every folder, so the hook runs here".into());
    }
    let folders = read("trustedFolders.json");
    let covering = folders.as_object().into_iter().flatten().filter(|(folder, level)| {
        here.starts_with(Path::new(folder).parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(Path::new(folder)))
    });
    match covering.max_by_key(|(folder, _)| folder.len()) {
        Some((folder, level)) if level == "DO_NOT_TRUST" => Finding::problem(
            format!("it does not trust {folder}, and runs no hook there"),
            "trust the folder with `/permissions` in Gemini, or rely on its own prompts there",
        ),
        Some(_) => Finding::Good("it trusts this folder, so the hook runs here".into()),
        None => Finding::Note("it runs hooks only in a folder that you trust, and will ask about this one".into()),
    }
}
