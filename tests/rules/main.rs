//! Saved rules and the log, through the real binary and the library.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

#[path = "../common/mod.rs"]
mod common;

mod connectors;
mod editing;
mod importing;
mod layers;
mod log;
mod matching;
mod programs;
mod sessions;
mod storage;

use askfirst_gate::{Answer, Call, Gate, Mode, Request};
use common::{Home, text};

const USER_FILE: &str = "../.askfirst/permissions.toml";
const SAMPLE: &str = include_str!("samples/permissions-v1.toml");

impl Home {
    fn gate(&self) -> Gate {
        Gate::builder().home(&self.home).mode(Mode::Cautious).surface("test").build().unwrap()
    }

    fn shell(&self, command: &str) -> Call {
        Call::shell(command, &self.project)
    }

    /// Puts `call` through the gate, which runs nothing, and gives whether it was permitted.
    fn answer(&self, call: Call, answer: Answer) -> bool {
        self.gate().authorize(call, &[&|_: &Request| answer.clone()]).is_ok()
    }

    fn verdict(&self, args: &[&str]) -> String {
        self.check(args)["verdict"].as_str().unwrap().to_owned()
    }

    fn cautious(&self, command: &str) -> String {
        self.verdict(&["--cautious", command])
    }

    /// Runs askfirst, expects failure, and gives its message.
    fn fails(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(!output.status.success(), "askfirst {args:?}: {}", text(&output.stdout));
        text(&output.stderr)
    }

    /// Each rule of `approvals list`, as "tab layer rule".
    fn listed(&self) -> Vec<String> {
        let listing: serde_json::Value = serde_json::from_str(&self.ok(&["approvals", "list", "--json"])).unwrap();
        let line = |it: &serde_json::Value| ["tab", "layer", "rule"].map(|key| it[key].as_str().unwrap()).join(" ");
        listing["rules"].as_array().unwrap().iter().map(line).collect()
    }

    /// The only file in a folder of the state folder.
    fn only_file(&self, folder: &str) -> std::path::PathBuf {
        let files: Vec<_> = self.home.join(".askfirst").join(folder).read_dir().unwrap().collect();
        assert_eq!(files.len(), 1);
        files[0].as_ref().unwrap().path()
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}
