//! OpenCode takes no hook command, so it gets a plugin that starts one.

use std::path::Path;

use serde_json::json;

use super::Draft;
use super::handlers::Invocation;
use crate::Error;
use crate::hook::Options;

const TEMPLATE: &str = include_str!("plugin.js");
const COMMAND: &str = "const COMMAND = ";

pub(crate) fn text(invocation: &Invocation) -> String {
    let seconds = invocation.options.timeout.unwrap_or(invocation.options.host.default_timeout());
    TEMPLATE.replacen("TIMEOUT_SECONDS = 0", &format!("TIMEOUT_SECONDS = {seconds}"), 1).replacen(
        &format!("{COMMAND}[]"),
        &format!("{COMMAND}{}", json!(invocation.words())),
        1,
    )
}

/// The command of a plugin that we wrote.
pub(crate) fn invocation(text: &str) -> Option<Invocation> {
    let words = text.lines().find_map(|line| line.strip_prefix(COMMAND)?.strip_suffix(';'))?;
    Invocation::from_words(&serde_json::from_str::<Vec<String>>(words).ok()?)
}

/// With no `hook`, takes ours out.
pub(super) fn set(draft: &mut Draft, path: &Path, hook: Option<(&str, Options)>) -> Result<(), Error> {
    let wanted = hook.map(|(program, options)| Invocation { program: program.to_owned(), options });
    let existing = match draft.text(path)?.as_deref().map(invocation) {
        Some(None) if wanted.is_some() => return Err(Error::new(path, "askfirst did not write it; move it away")),
        Some(None) => return Ok(()),
        existing => existing.flatten(),
    };
    let lines = [('-', &existing), ('+', &wanted)].into_iter();
    let lines = lines.filter_map(|(sign, it)| Some(format!("{sign} a plugin that runs {}", it.as_ref()?.line())));
    draft.replace(path, wanted.as_ref().map(text), lines.collect())
}
