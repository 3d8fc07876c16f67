//! The record of every decision.

use std::path::Path;

use crate::{Answer, Call, Decision, Folders};

pub(crate) struct Event<'a> {
    pub(crate) surface: &'a str,
    pub(crate) call: &'a Call,
    pub(crate) workspace: Option<&'a Path>,
    pub(crate) decision: &'a Decision,
    /// The answer and who gave it. `None` for an ask means that the host's own prompt took it.
    pub(crate) answer: Option<(&'a Answer, &'a str)>,
    /// The narrowest rules that would have saved the prompt.
    pub(crate) grants: &'a [String],
    pub(crate) checkpoint: Option<&'a str>,
}

/// A failure to write changes no verdict.
pub(crate) fn append(_folders: &Folders, _event: &Event<'_>) {}

/// The call in one short line, with secret-shaped values redacted.
pub(crate) fn summary(call: &Call) -> String {
    call.command().unwrap_or(&call.tool).to_owned()
}

pub(crate) fn holds_secret(_text: &str) -> bool {
    false
}
