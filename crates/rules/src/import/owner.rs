//! Whose file is being imported, which decides where its paths start and how far its rules reach.

use std::path::{Path, PathBuf};

use askfirst_state::{resolved, workspace_of};

use super::format::{Format, Whereabouts};

pub enum Owner {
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
    pub(super) fn of(path: &Path, &Whereabouts { home, user_folders, formats, .. }: &Whereabouts<'_>) -> Owner {
        let path = std::path::absolute(path).unwrap_or_default();
        let Some(folder) = path.parent() else { return Owner::Unknown };
        let any = |is_its: &dyn Fn(&Format) -> bool| formats.iter().any(|format| is_its(format));
        let is_below = any(&|format| is_named(folder, format.subfolder.as_slice()));
        let host_folder = folder.parent().filter(|_| is_below).unwrap_or(folder);
        let root = match any(&|format| is_named(host_folder, format.folder.as_slice())) {
            true => host_folder.parent(),
            false => any(&|format| is_named(&path, format.loose_files)).then_some(folder),
        };
        let is_users = user_folders.iter().any(|own| resolved(own) == resolved(host_folder));
        match root.map(resolved) {
            root if is_users || root.as_deref() == Some(home) => Owner::User { folder: resolved(folder) },
            Some(root) => Owner::Project { workspace: workspace_of(&root, home).unwrap_or(root.clone()), root },
            None => Owner::Unknown,
        }
    }

    pub fn workspace(&self) -> Option<&Path> {
        match self {
            Owner::Project { workspace, .. } => Some(workspace),
            Owner::User { .. } | Owner::Unknown => None,
        }
    }

    /// A relative glob in settings below the top of a repository would otherwise reach all of it.
    pub fn confine(&self, glob: &str) -> String {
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
pub fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}
