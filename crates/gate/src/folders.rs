//! The folders that are workspace beside the one in which a session began.
//!
//! The judge goes by this list. Those of them that a call runs in or names go into its grant, which the sandbox opens
//! and the timeline records.

use std::io;
use std::path::{Path, PathBuf};

use askfirst_state::{resolved, session, work_trees};

use crate::Gate;

impl Gate {
    /// Counts `folders` as workspace until `session` ends. Only the user's own choice may lead here, such as adding a
    /// folder to the host. Home and the folders above it never count.
    pub fn add_folders(&self, session: &str, directory: &Path, folders: &[PathBuf]) -> io::Result<()> {
        let is_fit =
            |folder: &PathBuf| folder.is_absolute() && folder.is_dir() && !self.environment.home.starts_with(folder);
        let folders: Vec<_> = folders.iter().map(|folder| resolved(folder)).filter(is_fit).collect();
        if folders.is_empty() {
            return Ok(());
        }
        let (workspace, _) = self.in_force(&resolved(directory), Some(session)).map_err(io::Error::other)?;
        session::note_activity(&self.environment, session, workspace.as_deref(), self.surface());
        session::add_folders(&self.environment, session, &folders)
    }

    pub(crate) fn folders(&self, workspace: Option<&Path>, added: &[PathBuf]) -> Vec<String> {
        let others = workspace.into_iter().flat_map(|top| work_trees(top, &self.environment.home).into_iter().skip(1));
        others.chain(added.iter().cloned()).filter_map(|folder| folder.into_os_string().into_string().ok()).collect()
    }
}
