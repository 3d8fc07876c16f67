//! While the user is away, every question is held at once.

use std::io;
use std::path::{Path, PathBuf};

use askfirst_state::{files, resolved};

use crate::Gate;

impl Gate {
    /// Whether questions are held without being put to anybody.
    pub fn is_away(&self) -> bool {
        self.away_file().exists()
    }

    /// Begins or ends that, for all of the user's agents.
    pub fn set_away(&self, is_away: bool) -> io::Result<()> {
        if is_away {
            return files::replace_privately(&self.away_file(), b"");
        }
        std::fs::remove_file(self.away_file())
            .or_else(|error| if files::is_absence(&error) { Ok(()) } else { Err(error) })
    }

    /// One line for the user at the end of a turn, if calls wait in the session's workspace.
    pub fn waiting_line(&self, directory: &Path, session: Option<&str>) -> Option<String> {
        let (workspace, _) = self.in_force(&resolved(directory), session).ok()?;
        let calls = match self.tickets_in(workspace.as_deref()).len() {
            0 => return None,
            1 => "1 call waits".to_owned(),
            count => format!("{count} calls wait"),
        };
        let back = if self.is_away() { " To be asked again: askfirst away --off" } else { "" };
        Some(format!("{calls} for you: run `askfirst review` in a terminal of your own.{back}"))
    }

    fn away_file(&self) -> PathBuf {
        self.environment.state.join("away")
    }
}
