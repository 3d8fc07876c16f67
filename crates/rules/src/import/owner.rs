//! Whose file is being imported, which decides where its paths start and how far its allow rules reach.

use std::path::{Path, PathBuf};

use askfirst_state::{resolved, workspace_of};

const HOST_FOLDERS: [&str; 5] = [".claude", ".codex", ".cursor", ".gemini", ".opencode"];
/// Files that lie in a project without a folder of the host's around them.
const LOOSE_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub(super) enum Owner {
    /// `folder` holds the file.
    User {
        folder: PathBuf,
    },
    Project {
        root: PathBuf,
        workspace: PathBuf,
    },
    Unknown,
}

impl Owner {
    pub(super) fn of(path: &Path, home: &Path, user_folders: &[PathBuf]) -> Owner {
        let path = std::path::absolute(path).unwrap_or_default();
        let Some(folder) = path.parent() else { return Owner::Unknown };
        let is_below = is_named(folder, &["rules", "policies"]);
        let host_folder = folder.parent().filter(|_| is_below).unwrap_or(folder);
        let root = match is_named(host_folder, &HOST_FOLDERS) {
            true => host_folder.parent(),
            false => is_named(&path, &LOOSE_FILES).then_some(folder),
        };
        let is_users = user_folders.iter().any(|own| resolved(own) == resolved(host_folder));
        match root.map(resolved) {
            root if is_users || root.as_deref() == Some(home) => Owner::User { folder: resolved(folder) },
            Some(root) => Owner::Project { workspace: workspace_of(&root, home).unwrap_or(root.clone()), root },
            None => Owner::Unknown,
        }
    }

    pub(super) fn workspace(&self) -> Option<&Path> {
        match self {
            Owner::Project { workspace, .. } => Some(workspace),
            Owner::User { .. } | Owner::Unknown => None,
        }
    }

    /// A relative glob in settings below the top of a repository would otherwise reach all of it.
    pub(super) fn confine(&self, glob: &str) -> String {
        match self {
            Owner::Project { root, workspace } if workspace != root && !glob.starts_with(['~', '/']) => {
                let depth = if glob.contains('/') { "" } else { "**/" };
                format!("{}/{depth}{}", root.display(), glob.trim_start_matches("./"))
            }
            _ => glob.to_owned(),
        }
    }
}

/// In any letter case, since some file systems find the file by any.
pub(super) fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}
