//! Where each host lists its MCP servers.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::{Host, path_in};
use crate::settings;

/// The user's files, or those of `project`.
pub(crate) fn files(host: Host, home: &Path, project: Option<&Path>) -> Vec<PathBuf> {
    let (in_folder, in_project): (&[&str], &[&str]) = match host {
        Host::Claude => (&[".claude.json"], &[".mcp.json"]),
        Host::Codex => (&["config.toml"], &[".codex/config.toml"]),
        Host::Gemini => (&["settings.json"], &[".gemini/settings.json"]),
        Host::Copilot => (&["mcp-config.json"], &[".github/mcp.json", ".mcp.json"]),
        Host::Cursor => (&["mcp.json"], &[".cursor/mcp.json"]),
        Host::OpenCode => (&["opencode.json", "opencode.jsonc", "config.json"], &["opencode.json", "opencode.jsonc"]),
    };
    let (folder, names) = match project {
        Some(project) => (project.to_owned(), in_project),
        None if host == Host::Claude && path_in("CLAUDE_CONFIG_DIR").is_none() => (home.to_owned(), in_folder),
        None => (host.folder(home), in_folder),
    };
    names.iter().map(|name| folder.join(name)).collect()
}

/// Each server's name and entry. Claude Code also keeps a list for each project in the user's file.
pub(crate) fn entries(host: Host, settings: &mut Value) -> Vec<(&String, &mut Value)> {
    let list = match host {
        Host::Codex => "mcp_servers",
        Host::OpenCode => "mcp",
        Host::Claude | Host::Gemini | Host::Copilot | Host::Cursor => "mcpServers",
    };
    let mut found = Vec::new();
    for (key, value) in settings.as_object_mut().into_iter().flatten() {
        let members = value.as_object_mut().into_iter().flatten();
        if key == list {
            found.extend(members);
        } else if key == "projects" && host == Host::Claude {
            found.extend(members.flat_map(|(_, project)| entries(host, project)));
        }
    }
    found
}

/// The servers that a session in `project` has, as far as its files can be read.
pub(crate) fn names(host: Host, home: &Path, project: &Path) -> Vec<String> {
    let paths = [None, Some(project)].into_iter().flat_map(|project| files(host, home, project));
    let names_in =
        |mut file: Value| entries(host, &mut file).into_iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    paths.filter_map(|path| settings::read(&path).ok()).flat_map(names_in).collect()
}
