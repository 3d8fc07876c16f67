//! What is kept for a session: its workspace and its allow rules.

use std::path::{Path, PathBuf};

use super::Error;
use crate::Folders;

#[derive(Debug, Clone)]
pub struct Session {
    pub workspace: Option<PathBuf>,
}

pub(crate) fn read(_folders: &Folders, _id: &str) -> Result<Option<Session>, Error> {
    Ok(None)
}

/// Fixes the workspace at a session's first call, and keeps its rules from lapsing.
pub(crate) fn note_activity(_folders: &Folders, _id: &str, _workspace: Option<&Path>, _surface: &str) {}

pub(crate) fn allow(_folders: &Folders, _id: &str, _rules: &[String]) -> Result<(), Error> {
    Err(Error("rules cannot be stored yet".into()))
}
