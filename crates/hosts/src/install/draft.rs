//! Files as they would be after a series of edits.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{InstallPlan, LayoutNote};
use crate::{SettingsError, settings};

/// One file, before and after. `None` stands for no file.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: PathBuf,
    /// What is put in (`+`) and taken out (`-`). It quotes nothing of the user's, whose settings hold secrets.
    pub lines: Vec<String>,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    pub(super) layout: Option<LayoutNote>,
}

impl FileChange {
    pub(super) fn check(&self) -> Result<(), SettingsError> {
        let is_as_read = settings::read_text(&self.path)? == self.before;
        is_as_read.then_some(()).ok_or_else(|| SettingsError::new(&self.path, "it changed meanwhile; run this again"))
    }

    pub(super) fn write(&self) -> Result<(), SettingsError> {
        match &self.after {
            Some(text) => settings::write(&self.path, text),
            None => std::fs::remove_file(&self.path),
        }
        .map_err(|error| SettingsError::new(&self.path, error))
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Draft {
    changes: Vec<FileChange>,
    notes: Vec<String>,
}

impl Draft {
    pub(crate) fn text(&self, path: &Path) -> Result<Option<String>, SettingsError> {
        match self.changes.iter().find(|change| change.path == path) {
            Some(change) => Ok(change.after.clone()),
            None => settings::read_text(path),
        }
    }

    pub(crate) fn value(&self, path: &Path) -> Result<Value, SettingsError> {
        settings::parse(path, &self.text(path)?.unwrap_or_default())
    }

    pub(crate) fn replace(
        &mut self,
        path: &Path,
        after: Option<String>,
        lines: Vec<String>,
    ) -> Result<(), SettingsError> {
        let before = self.text(path)?;
        self.record(path, before, after, lines);
        Ok(())
    }

    /// `change` gives the lines that describe it, or why the settings cannot take it. A file left empty is removed.
    pub(crate) fn edit(
        &mut self,
        path: &Path,
        change: impl FnOnce(&mut Value) -> Result<Vec<String>, String>,
    ) -> Result<(), SettingsError> {
        let before = self.text(path)?;
        let old = settings::parse(path, before.as_deref().unwrap_or_default())?;
        let mut new = old.clone();
        let lines = change(&mut new).map_err(|cause| SettingsError::new(path, cause))?;
        if new != old {
            let text = settings::rewritten(path, before.as_deref().unwrap_or_default(), &old, &new)?;
            let is_empty = text.chars().all(|c| c.is_whitespace() || matches!(c, '{' | '}'));
            self.record(path, before, (!is_empty || path.is_symlink()).then_some(text), lines);
        }
        Ok(())
    }

    fn record(&mut self, path: &Path, before: Option<String>, after: Option<String>, lines: Vec<String>) {
        match self.changes.iter_mut().find(|change| change.path == path) {
            Some(change) => {
                change.after = after;
                change.lines.extend(lines);
            }
            None => self.changes.push(FileChange { path: path.to_owned(), lines, before, after, layout: None }),
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(crate) fn into_plan(mut self) -> InstallPlan {
        self.changes.retain(|change| change.before != change.after);
        InstallPlan { changes: self.changes, links: Vec::new(), notes: self.notes }
    }
}
