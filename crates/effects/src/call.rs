//! A tool call as an agent makes it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A tool name, the arguments as the model wrote them, a working directory and a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// `shell`, `read`, `write`, `edit`, `glob`, `grep`, `fetch`, `search`, `mcp__SERVER__TOOL` or any other name.
    pub tool: String,
    /// A JSON object.
    pub args: serde_json::Value,
    /// The absolute directory in which the call runs.
    pub cwd: PathBuf,
    /// Calls of one session share a workspace and session rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The host's own id for this call, if it gives one. It links what comes before the call to what comes after.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// For an MCP tool, what its server says about it. This comes from the server, never from the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<ToolDefinition>,
}

impl Call {
    /// A call to `tool`, in no session.
    pub fn new(tool: impl Into<String>, args: serde_json::Value, cwd: impl Into<PathBuf>) -> Self {
        Call { tool: tool.into(), args, cwd: cwd.into(), session: None, id: None, definition: None }
    }

    /// A call that runs `command` in bash.
    pub fn shell(command: &str, cwd: impl Into<PathBuf>) -> Self {
        Call::new("shell", serde_json::json!({ "command": command }), cwd)
    }

    /// The same call as part of `session`.
    #[must_use]
    pub fn in_session(self, session: impl Into<String>) -> Self {
        Call { session: Some(session.into()), ..self }
    }

    /// The text of a `shell` call.
    pub fn command(&self) -> Option<&str> {
        self.args.get("command").filter(|_| self.tool == "shell")?.as_str()
    }
}

/// What an MCP server's listing says about one tool.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolDefinition {
    /// The `readOnlyHint` annotation, if present.
    pub read_only: Option<bool>,
    /// The `destructiveHint` annotation, if present.
    pub destructive: Option<bool>,
    /// A digest of the server's command and the tool's definition. Trust holds only while it stays the same.
    pub fingerprint: String,
}
