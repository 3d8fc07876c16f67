//! A module a host.

use crate::Host;

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

pub(crate) static ALL: &[&Host] =
    &[&claude::HOST, &codex::HOST, &gemini::HOST, &copilot::HOST, &cursor::HOST, &opencode::HOST];
