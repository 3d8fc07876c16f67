//! Claude Code's own prompt, in a terminal.

use serde_json::json;

use super::agent::Agent;
use super::confined::eventually;
use crate::common::Home;

#[test]
#[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
fn no_and_yes_at_claudes_prompt() {
    let home = Home::new();
    let mut agent = Agent::set_up("claude", &home);
    let trusted = json!({home.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}});
    let seen =
        json!({"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["dummy"]}, "projects": trusted});
    home.write("../.claude.json", seen.to_string());
    let status = json!({"type": "command", "command": "touch ~/status-ran"});
    home.write("../.claude/settings.json", json!({"statusLine": status}).to_string());
    home.ok(&["install", "claude", "--approve", "--yes"]);
    let terminal = agent.start_in_terminal();
    let reset = json!({"command": "git reset --hard", "description": "x"});

    agent.begin_call("Bash", &reset);
    terminal.expect("Do you want to proceed");
    terminal.expect("askfirst needs approval");
    terminal.press("Escape");
    terminal.expect("Interrupted");
    assert_eq!(home.read("src/main.rs").as_deref(), Some("not committed\n"));
    eventually("the status line runs unconfined", || home.read("../status-ran").is_some());

    terminal.type_line("again");
    agent.told();
    agent.begin_call("Bash", &reset);
    terminal.expect("Do you want to proceed");
    home.write("src/lib.rs", "typed while the prompt was open\n");
    terminal.press("Enter");
    let told = agent.told();
    assert_eq!(home.read("src/lib.rs").as_deref(), Some("committed\n"), "{told}");
    home.ok(&["undo", "--yes"]);
    assert_eq!(home.read("src/lib.rs").as_deref(), Some("typed while the prompt was open\n"));
    assert_eq!(home.read("src/main.rs").as_deref(), Some("not committed\n"));

    home.ok(&["approvals", "allow", "write:~/notes"]);
    agent.begin_call("Bash", &json!({"command": "echo 'two\nlines' > ~/notes"}));
    terminal.expect("Do you want to proceed");
    terminal.press("Enter");
    let told = agent.told();
    assert!(told.contains("Put it on one line"), "{told}");

    agent.end_turn();
    terminal.expect(" done");
    terminal.command().args(["send-keys", "!"]).status().unwrap();
    terminal.type_line("touch ../typed");
    terminal.expect("own terminal");
    assert_eq!(home.read("../typed"), None);
}

/// A tmux server of the test's own.
pub(super) struct Tmux<'a>(pub(super) &'a Home);

impl Tmux<'_> {
    pub(super) fn command(&self) -> std::process::Command {
        let mut tmux = self.0.command("tmux");
        tmux.arg("-S").arg(self.0.home.join("tmux")).args(["-f", "/dev/null"]);
        tmux
    }

    fn screen(&self) -> String {
        crate::common::text(&self.command().args(["capture-pane", "-pJ"]).output().unwrap().stdout)
    }

    fn expect(&self, wanted: &str) {
        eventually(wanted, || self.screen().contains(wanted));
    }

    /// A dialog ignores keys for a moment after it opens, so the key is pressed until the dialog is gone.
    fn press(&self, key: &str) {
        eventually("the prompt closes", || {
            std::thread::sleep(std::time::Duration::from_millis(700));
            let is_open = self.screen().contains("Do you want to proceed");
            !is_open || !self.command().args(["send-keys", key]).status().unwrap().success()
        });
    }

    fn type_line(&self, line: &str) {
        self.command().args(["send-keys", "-l", line]).status().unwrap();
        self.expect(line);
        self.command().args(["send-keys", "Enter"]).status().unwrap();
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.screen());
        }
        let _ = self.command().arg("kill-server").status();
    }
}
