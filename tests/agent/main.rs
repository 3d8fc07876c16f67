//! The built-in agent: the real binary against a scripted model on loopback.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod command_line;
mod committing;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod model;
#[cfg(target_os = "linux")]
mod prompts;
mod providers;
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests of asking use the rest")]
#[path = "../ask/pty.rs"]
mod pty;
mod refusals;
mod runs;
mod secrets;
mod servers;
mod tools;

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use common::{BINARY, Home, text};
use model::{Model, Reply};

/// A run that has ended.
struct Ran {
    code: Option<i32>,
    /// Standard output, then standard error.
    shown: String,
    /// What the model was told about each call.
    results: Vec<String>,
    requests: Vec<Json>,
}

impl Ran {
    fn of(command: &mut Command, model: &Model) -> Ran {
        Ran::from(command.output().unwrap(), model)
    }

    fn from(output: Output, model: &Model) -> Ran {
        let shown = text(&output.stdout) + &text(&output.stderr);
        Ran { code: output.status.code(), shown, results: model.results(), requests: model.requests() }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{}", self.shown);
        self
    }

    #[track_caller]
    fn shows(&self, wanted: &str) -> &Ran {
        assert!(self.shown.contains(wanted), "no {wanted:?} in:\n{}", self.shown);
        self
    }

    #[track_caller]
    fn told(&self, call: usize, wanted: &str) -> &Ran {
        assert!(
            self.results.get(call).is_some_and(|it| it.contains(wanted)),
            "no {wanted:?} in {call} of {:#?}",
            self.results
        );
        self
    }

    fn offered(&self) -> Vec<&str> {
        self.requests[0]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["function"]["name"].as_str().unwrap())
            .collect()
    }
}

/// The dirty repository, with somebody to commit as.
fn repository() -> Home {
    let home = Home::new();
    home.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    home
}

/// askfirst with `args`, set to speak to `model` in OpenAI's format and to ask nobody.
fn agent(home: &Home, model: &Model, args: &[&str]) -> Command {
    let mut command = home.command(BINARY);
    command.args(args).args(["--no-prompt", "--model", "scripted", "--base-url", &model.url("/v1")]);
    command
}

/// The same in each wire format, with a task.
const IN_EACH_FORMAT: [fn(&Home, &Model) -> Command; 2] = [
    |home, model| agent(home, model, &["do the task"]),
    |home, model| {
        let mut command = home.command(BINARY);
        command.args(["--no-prompt", "--model", "claude-scripted", "do the task"]);
        command.env("ANTHROPIC_BASE_URL", model.url("")).env("ANTHROPIC_API_KEY", "made-up");
        command
    },
];

/// Runs a task in which the model follows `script` and then says that it is done.
#[track_caller]
fn play(home: &Home, flags: &[&str], script: impl IntoIterator<Item = Reply>) -> Ran {
    let model = Model::following(script);
    Ran::of(agent(home, &model, flags).arg("do the task"), &model).exits(0)
}

/// The limit is only there to end a test that has failed.
#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let begun = Instant::now();
    loop {
        match attempt() {
            Ok(found) => return found,
            Err(state) if begun.elapsed() > Duration::from_secs(120) => panic!("waited in vain {state}"),
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}
