//! How many whole sessions run through without a stop: with no rules, and with what `approvals suggest` offers.
//!
//! `SESSIONS` names a file with one call a line: `source` (OWNER/PROJECT), `session`, `cwd`, `tool` and `args`, with
//! `/home/dev` for home and `/home/dev/proj` for the project. Calls are only judged. `BASELINE` names another askfirst
//! binary to score beside this one, and with `STOPS` set every stop is printed.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use common::{BINARY, Home, text};
use serde_json::{Value, json};

const HOME: &str = "/home/dev";
/// As many as `approvals suggest` prints.
const SUGGESTIONS_TAKEN: usize = 10;

/// After which of a project's sessions its user takes the suggestions.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Rulings {
    None,
    AfterFirst,
    AfterEach,
}

#[derive(Default)]
struct Score {
    calls: usize,
    /// Refusals of publishing, which ask the user nothing while the agent works.
    publishing: usize,
    /// Every other stop.
    questions: usize,
    sessions: usize,
    without_stop: usize,
    without_question: usize,
    rulings: usize,
}

struct Project<'a> {
    binary: &'a Path,
    home: Home,
}

impl Project<'_> {
    /// The file holds no disk. So each working directory is made, and each `PROJECT….worktrees/NAME` among them as a
    /// work tree of the project.
    fn lay_out(&self, calls: &[Value]) {
        self.home.git(&["init", "-b", "main"]);
        self.home.git(&["commit", "--allow-empty", "-m", "start"]);
        let name = calls[0]["source"].as_str().unwrap().rsplit('/').next().unwrap();
        let holders = [".", "__", "-"].map(|joint| format!("{name}{joint}worktrees"));
        let is_work_tree = |path: &&Path| path.parent().is_some_and(|it| holders.iter().any(|name| it.ends_with(name)));
        let directories: BTreeSet<_> =
            calls.iter().map(|call| PathBuf::from(self.moved(call)["cwd"].as_str().unwrap())).collect();
        for directory in directories.iter().filter(|it| it.starts_with(&self.home.home)) {
            if let Some(top) = directory.ancestors().find(is_work_tree).filter(|top| !top.exists()) {
                self.home.git(&["worktree", "add", "--detach", top.to_str().unwrap()]);
            }
            std::fs::create_dir_all(directory).unwrap();
        }
    }

    fn moved(&self, call: &Value) -> Value {
        let call = json!({"tool": call["tool"], "args": call["args"], "cwd": call["cwd"], "session": call["session"].to_string()});
        serde_json::from_str(&call.to_string().replace(HOME, self.home.home.to_str().unwrap())).unwrap()
    }

    fn run(&self, args: &[&str], input: &str) -> String {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
        text(&self.home.command(self.binary).args(args).stdin(file).output().unwrap().stdout)
    }

    /// Each call that is stopped, with its decision.
    fn stops(&self, session: &[Value]) -> Vec<(Value, Value)> {
        let calls: Vec<_> = session.iter().map(|call| self.moved(call)).collect();
        let output =
            self.run(&["check", "--stream"], &calls.iter().map(|call| call.to_string() + "\n").collect::<String>());
        let decisions: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(decisions.len(), calls.len());
        calls.into_iter().zip(decisions).filter(|(_, decision)| decision["verdict"] != "allow").collect()
    }

    /// Puts the stops in the log as Claude Code's hook would, takes the suggestions, and gives how many rulings that is.
    fn learn(&self, first: &Value, stops: &[(Value, Value)]) -> usize {
        let opening =
            json!({"tool": "shell", "args": {"command": "true"}, "cwd": first["cwd"], "session": first["session"]});
        for call in [&opening].into_iter().chain(stops.iter().map(|(call, _)| call)) {
            let (tool, input) = match call["tool"].as_str().unwrap() {
                "shell" => ("Bash", call["args"].clone()),
                "read" => ("Read", json!({"file_path": call["args"]["path"]})),
                "write" | "edit" => ("Write", json!({"file_path": call["args"]["path"], "content": ""})),
                other => (other, call["args"].clone()),
            };
            let payload = json!({"hook_event_name": "PreToolUse", "session_id": call["session"], "cwd": call["cwd"],
                "tool_name": tool, "tool_input": input});
            self.run(&["hook", "claude"], &payload.to_string());
        }
        let offered: Vec<Value> = serde_json::from_str(&self.run(&["approvals", "suggest", "--json"], "")).unwrap();
        let commands: Vec<Vec<&str>> = offered.iter().take(SUGGESTIONS_TAKEN).flat_map(commands).collect();
        commands.iter().for_each(|words| drop(self.run(words, "")));
        commands.len()
    }
}

/// Version 0.1 gives only the rules.
fn commands(suggestion: &Value) -> Vec<Vec<&str>> {
    fn words(list: &Value) -> Vec<&str> {
        list.as_array().unwrap().iter().filter_map(Value::as_str).collect()
    }
    let confirmed = |command| match words(command) {
        words if words.starts_with(&["connectors", "allow"]) => [words, vec!["--yes"]].concat(),
        words => words,
    };
    match suggestion["commands"].as_array() {
        Some(commands) => commands.iter().map(confirmed).collect(),
        None => {
            words(&suggestion["rules"]).into_iter().map(|it| vec!["approvals", "allow", "--workspace", it]).collect()
        }
    }
}

fn score(binary: &Path, calls: &[Value], rulings: Rulings) -> Score {
    let mut score = Score { calls: calls.len(), ..Score::default() };
    for calls in calls.chunk_by(|one, other| one["source"] == other["source"]) {
        let project = Project { binary, home: Home::empty() };
        project.lay_out(calls);
        for (index, session) in calls.chunk_by(|one, other| one["session"] == other["session"]).enumerate() {
            let stops = project.stops(session);
            let publishes =
                |it: &Value| it["step"] == "deny-list" && it["reason"].as_str().unwrap().contains(" publish");
            let questions = stops.iter().filter(|(_, decision)| !publishes(decision)).count();
            (score.publishing, score.questions) =
                (score.publishing + stops.len() - questions, score.questions + questions);
            score.sessions += 1;
            score.without_stop += usize::from(stops.is_empty());
            score.without_question += usize::from(questions == 0);
            for (call, decision) in stops.iter().filter(|_| std::env::var_os("STOPS").is_some()) {
                let (source, reason) = (&session[0]["source"], &decision["reason"]);
                eprintln!("{}", json!([format!("{rulings:?}"), source, index, decision["step"], reason, call["args"]]));
            }
            if rulings == Rulings::AfterEach || rulings == Rulings::AfterFirst && index == 0 {
                score.rulings += project.learn(&project.moved(&session[0]), &stops);
            }
        }
    }
    score
}

fn main() {
    let Some(file) = std::env::var_os("SESSIONS") else { return println!("skipped: SESSIONS names no file") };
    let mut calls: Vec<Value> =
        std::fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    calls.sort_by_key(|call| (call["source"].to_string(), call["session"].as_u64()));
    println!("binary    rulings        taken  calls  publishing  questions  sessions  without stop  without question");
    let baseline = std::env::var_os("BASELINE").map(|path| ("baseline", PathBuf::from(path)));
    for (name, binary) in baseline.into_iter().chain([("this", BINARY.into())]) {
        for rulings in [Rulings::None, Rulings::AfterFirst, Rulings::AfterEach] {
            let Score { calls, publishing, questions, sessions, without_stop, without_question, rulings: taken } =
                score(&binary, &calls, rulings);
            let (rulings, share) = (format!("{rulings:?}"), 100 * without_question / sessions.max(1));
            println!(
                "{name:<10}{rulings:<15}{taken:>5}{calls:>7}{publishing:>12}{questions:>11}{sessions:>10}\
                 {without_stop:>14}{without_question:>12} ({share}%)"
            );
        }
    }
}
