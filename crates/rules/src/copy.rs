//! Writes what one rule file says into another, for `export` and `import`.

use std::collections::BTreeMap;
use std::path::Path;

use askfirst_policy::{GitPush, SavedRule};

use super::connectors::Choice;
use super::document::Document;
use super::file::{ALL_TOOLS, RuleFile};
use super::{Error, portable};
use askfirst_state::redact;

/// Writes all that `file` says into `document`, in portable form.
pub(super) fn copy(file: RuleFile, document: &mut Document<'_>, home: &Path) -> Result<(), Error> {
    copy_settings(&file, document, home)?;
    let mut lists: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (workspace, saved) in rules_of(&file) {
        lists.entry((workspace, saved.verdict)).or_default().push(portable::text(&saved.rule, home));
    }
    lists.iter().try_for_each(|((workspace, verdict), rules)| document.add_rules(*verdict, *workspace, rules).map(drop))
}

/// Copies all but the rules, and gives a line for each thing that was different before.
pub(super) fn copy_settings(file: &RuleFile, document: &mut Document<'_>, home: &Path) -> Result<Vec<String>, Error> {
    let settings: [(&[&str], &str, Option<toml_edit::Value>); 6] = [
        (&[], "mode", file.mode.map(|mode| mode.name().into())),
        (
            &[],
            "reach",
            crate::file::REACHES.iter().find(|(_, reach)| file.reach == Some(*reach)).map(|(name, _)| (*name).into()),
        ),
        (&[], "git_push", file.git_push.map(|push| if push == GitPush::Ask { "ask" } else { "refuse" }.into())),
        (&[], "timeout", file.timeout.map(|timeout| timeout.as_secs().cast_signed().into())),
        (&["agent"], "model", file.agent.model.as_ref().map(Into::into)),
        (&["agent"], "base_url", file.agent.base_url.as_ref().map(Into::into)),
    ];
    let mut changed = Vec::new();
    for (tables, key, value) in settings.into_iter().filter_map(|(tables, key, value)| Some((tables, key, value?))) {
        let line = redact::redacted(&format!("{key} = {value}"));
        changed.extend(document.set(tables, key, value)?.then_some(line));
    }
    let of_workspaces = file.workspaces.iter().map(|it| (Some(it.folder.as_path()), &it.disposable));
    for (workspace, globs) in of_workspaces.chain([(None, &file.disposable)]) {
        for glob in globs.iter().map(|it| portable::shorten(&it.text, home)) {
            let is_new = document.add_disposable(workspace, &glob)?;
            changed.extend(is_new.then(|| describe("disposable", &glob, workspace)));
        }
    }
    for it in &file.connectors {
        let line = format!("{} {} {}", Choice::of(&it.ruling), it.server, it.tool.as_deref().unwrap_or(ALL_TOOLS));
        changed.extend(document.set_ruling(it)?.then_some(line));
    }
    if let Some(described) = &file.programs {
        changed.extend(document.set_programs(&described.text)?.iter().map(|name| format!("program {name}")));
    }
    Ok(changed)
}

pub(super) fn rules_of(file: &RuleFile) -> impl Iterator<Item = (Option<&Path>, &SavedRule)> {
    let of_workspaces = file.workspaces.iter().flat_map(|it| it.rules.iter().map(|rule| (Some(&*it.folder), rule)));
    file.rules.iter().map(|rule| (None, rule)).chain(of_workspaces)
}

pub(super) fn describe(list: impl std::fmt::Display, entry: &str, workspace: Option<&Path>) -> String {
    format!("{list} {entry}{}", workspace.map(|folder| format!(" (in {})", folder.display())).unwrap_or_default())
}
