//! Announces a call on the user's screen. That needs no page to be open, and no leave from a browser.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use askfirst_gate::ask::view::View;
use askfirst_state::Environment;

/// The program, and the arguments that come before the title and the text.
#[cfg(not(target_os = "macos"))]
const PROGRAM: (&str, &[&str]) = ("notify-send", &["--app-name=askfirst", "--"]);
#[cfg(target_os = "macos")]
const PROGRAM: (&str, &[&str]) = (
    "osascript",
    &["-e", "on run {heading, words_}", "-e", "display notification words_ with title heading", "-e", "end run", "--"],
);

pub(crate) struct Notifier {
    /// Found at the start, so that no agent can put another in its way later.
    program: Option<PathBuf>,
    has_failed: Arc<AtomicBool>,
}

impl Notifier {
    pub(crate) fn new(environment: &Environment, is_local: bool) -> Notifier {
        let folders = std::env::split_paths(environment.variables.get("PATH").unwrap_or_default());
        let mut found = folders.map(|folder| folder.join(PROGRAM.0)).filter(|it| it.is_absolute() && it.is_file());
        Notifier { program: found.next().filter(|_| is_local), has_failed: Arc::default() }
    }

    /// If not, announcing is left to the page.
    pub(crate) fn works(&self) -> bool {
        self.program.is_some() && !self.has_failed.load(Ordering::Relaxed)
    }

    /// It names no argument, because a system keeps notifications and shows them on a locked screen.
    pub(crate) fn announce(&self, View { surface, tool, level, workspace, directory, .. }: &View) {
        let Some(program) = self.program.as_ref().filter(|_| self.works()) else { return };
        // Some screens read the text as markup.
        let text = format!("{tool} ({level}) in {}", workspace.as_ref().unwrap_or(directory)).replace(['<', '&'], "_");
        let mut command = tokio::process::Command::new(program);
        command.args(PROGRAM.1).args([format!("{surface} needs your approval"), text]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let has_failed = Arc::clone(&self.has_failed);
        tokio::spawn(async move {
            has_failed.fetch_or(!command.status().await.is_ok_and(|status| status.success()), Ordering::Relaxed);
        });
    }
}
