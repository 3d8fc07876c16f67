//! The tools that ask every time, in every mode.

use askfirst_effects::{Connector, words_of};

use crate::Mode;

/// The tools that ask every time, in every mode. No grant answers for them.
pub const NINETEEN: [&str; 19] = [
    "set_auto_approve_all",
    "set_agent_mode:autopilot",
    "set_tool_approval_policy",
    "execute_code",
    "code_execute",
    "file_write",
    "file_write_text",
    "file_write_binary",
    "file_open_with_default_app",
    "terminal_execute",
    "folder_access",
    "playwright_evaluate",
    "email_send",
    "git_push",
    "cloud_upload",
    "db_execute",
    "browser_execute_async_js",
    "browser_evaluate",
    "browser_execute_in_frame",
];

/// Whether `tool` is one of the nineteen. A mode that is not one of ours may be looser than any.
pub fn is_always_asked(tool: &str) -> bool {
    let loosens = |mode: &str| !mode.parse::<Mode>().is_ok_and(|mode| mode < Mode::Autopilot);
    NINETEEN.iter().any(|name| name.eq_ignore_ascii_case(tool))
        || tool.strip_prefix("set_agent_mode:").is_some_and(loosens)
}

/// Whether a connector tool has the words of one of the nineteen, or runs code as they do. No ruling frees it.
pub fn is_like_the_nineteen(connector: &Connector) -> bool {
    let words = words_of(&connector.tool);
    connector.runs_code || NINETEEN.iter().any(|name| words_of(name).iter().all(|word| words.contains(word)))
}
