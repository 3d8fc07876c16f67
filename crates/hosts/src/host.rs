//! The agents that the gate can stand in front of.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    OpenCode,
}

impl Host {
    pub const ALL: [Host; 6] = [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot, Host::Cursor, Host::OpenCode];

    /// Its name on our command line.
    pub fn name(self) -> &'static str {
        match self {
            Host::Claude => "claude",
            Host::Codex => "codex",
            Host::Gemini => "gemini",
            Host::Copilot => "copilot",
            Host::Cursor => "cursor",
            Host::OpenCode => "opencode",
        }
    }

    pub fn named(name: &str) -> Option<Host> {
        Host::ALL.into_iter().find(|host| host.name().eq_ignore_ascii_case(name))
    }

    /// Whether this user has its settings, or its program.
    pub fn is_present(self, home: &Path) -> bool {
        let program = if self == Host::Cursor { "cursor-agent" } else { self.name() };
        self.folder(home).is_dir() || on_path(program).is_some()
    }

    /// Whether a hook's `ask` brings up a prompt, and blocks the call where nobody is there to see one.
    pub fn honours_ask(self) -> bool {
        matches!(self, Host::Claude | Host::Copilot)
    }

    /// Whether a hook's `allow` skips the host's prompt and still leaves the user's deny rules standing.
    pub fn may_approve(self) -> bool {
        self == Host::Claude
    }

    /// The seconds after which it gives up on a hook that states no timeout, and runs the call.
    pub(crate) fn default_timeout(self) -> u32 {
        match self {
            Host::Claude | Host::Codex | Host::OpenCode => 600,
            Host::Gemini | Host::Cursor => 60,
            Host::Copilot => 30,
        }
    }

    /// Where it keeps the user's settings.
    pub fn folder(self, home: &Path) -> PathBuf {
        match self {
            Host::Claude => path_in("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
            Host::Codex => path_in("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            Host::Gemini => path_in("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini"),
            Host::Copilot => path_in("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot")),
            Host::Cursor => home.join(".cursor"),
            Host::OpenCode => path_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("opencode"),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Host::Claude => "Claude Code",
            Host::Codex => "Codex CLI",
            Host::Gemini => "Gemini CLI",
            Host::Copilot => "Copilot CLI",
            Host::Cursor => "Cursor",
            Host::OpenCode => "OpenCode",
        })
    }
}

/// The path in an environment variable that is set and not empty.
pub(crate) fn path_in(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|it| it.is_absolute() && it.is_file())
}
