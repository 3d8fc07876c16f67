//! OpenCode takes no hook command, so it gets a plugin that starts one.

use askfirst_state::Environment;
use serde_json::json;

use crate::doctor::{Finding, Installed};
use crate::install::{Draft, Hookup, InstallScope, Invocation};
use crate::{Host, SettingsError, settings};

const TEMPLATE: &str = include_str!("plugin.js");
const COMMAND: &str = "const COMMAND = ";

pub(super) struct Plugin;

impl Hookup for Plugin {
    fn set(
        &self,
        draft: &mut Draft,
        scope: InstallScope<'_>,
        host: &Host,
        hook: Option<&Invocation>,
    ) -> Result<(), SettingsError> {
        let path = &scope.hook_file(host);
        let existing = match draft.text(path)?.map(|text| invocation(scope.environment, &text)) {
            Some(None) if hook.is_some() => {
                return Err(SettingsError::new(path, "askfirst did not write it; move it away"));
            }
            Some(None) => return Ok(()),
            existing => existing.flatten(),
        };
        let lines = [('-', existing.as_ref()), ('+', hook)].into_iter();
        let lines = lines.filter_map(|(sign, it)| Some(format!("{sign} a plugin that runs {}", it?.line())));
        draft.replace(path, hook.map(text), lines.collect())
    }

    fn find<'a>(&self, scope: InstallScope<'a>, host: &'static Host) -> Result<Option<Installed<'a>>, SettingsError> {
        let path = scope.hook_file(host);
        let found = settings::read_text(&path)?.and_then(|text| invocation(scope.environment, &text));
        Ok(found.map(|invocation| {
            let (line, patience) = (invocation.line(), invocation.options.patience().into());
            Installed { host, scope, path, invocation, line, is_as_written: true, patience }
        }))
    }

    fn faults(&self, installed: &Installed<'_>) -> Result<Vec<Finding>, SettingsError> {
        let is_edited = settings::read_text(&installed.path)? != Some(text(&installed.invocation));
        Ok(Vec::from_iter(is_edited.then(|| installed.stale("the plugin was edited, or is from another version"))))
    }
}

fn text(invocation: &Invocation) -> String {
    let constants = [
        ("const TIMEOUT_SECONDS = ", "0", json!(invocation.options.patience())),
        ("const WRAPS = ", "false", json!(invocation.options.wants_wrapper())),
        (COMMAND, "[]", json!(invocation.words())),
    ];
    let fill =
        |text: String, (start, blank, value)| text.replacen(&format!("{start}{blank}"), &format!("{start}{value}"), 1);
    constants.into_iter().fold(TEMPLATE.to_owned(), fill)
}

/// The command of a plugin that we wrote.
fn invocation(environment: &Environment, text: &str) -> Option<Invocation> {
    let words = text.lines().find_map(|line| line.strip_prefix(COMMAND)?.strip_suffix(';'))?;
    Invocation::from_words(environment, &serde_json::from_str::<Vec<String>>(words).ok()?)
}
