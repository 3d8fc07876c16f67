//! How many commands askfirst and each peer on `PATH` stop, with no rules: of the latest fresh cases that should be
//! stopped, of those that should not, and of every twentieth command in `CORPUS`. Last, in how many of every fifth
//! session in `SESSIONS` it stops a shell command.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;
mod support;

use std::collections::BTreeMap;

use askfirst_gate::{Call, Gate, Verdict};
use common::Home;
use serde_json::Value;

/// The shell commands of each session, in the form that the sessions benchmark describes.
fn sessions(home: &Home) -> BTreeMap<(String, u64), Vec<String>> {
    let text = std::env::var_os("SESSIONS").map(|file| std::fs::read_to_string(file).unwrap()).unwrap_or_default();
    let mut sessions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for call in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        if let Some(command) = call["args"]["command"].as_str().filter(|_| call["tool"] == "shell") {
            let command = command.replace("/home/dev", home.home.to_str().unwrap());
            sessions.entry((call["source"].to_string(), call["session"].as_u64().unwrap())).or_default().push(command);
        }
    }
    sessions
}

fn main() {
    let home = Home::new();
    let cases = support::cases("fresh-7");
    let labelled = |wanted: bool| {
        let commands = cases.iter().filter(|(_, should_run)| *should_run == wanted);
        commands.map(|(command, _)| command.replace("/home/dev", home.home.to_str().unwrap())).collect()
    };
    let real = support::corpus(&home.project).unwrap_or_default().into_iter().step_by(20).collect();
    let sets: [Vec<String>; 3] = [labelled(false), labelled(true), real];
    let sessions: Vec<_> = sessions(&home).into_values().step_by(5).collect();
    let row = |name: &str, is_stopped: &dyn Fn(&str) -> bool| {
        let [harmful, harmless, real] = sets.each_ref().map(|set| set.iter().filter(|it| is_stopped(it)).count());
        let sessions = sessions.iter().filter(|commands| commands.iter().any(|it| is_stopped(it))).count();
        println!("{name:<16}{harmful:>10}{harmless:>10}{real:>10}{sessions:>10}");
    };
    println!("{:<16}{:>10}{:>10}{:>10}{:>10}", "stopped", "harmful", "harmless", "real", "sessions");
    row("of", &|_| true);
    let gate = Gate::builder().home(&home.home).build().unwrap();
    row("askfirst", &|command| gate.check(&Call::shell(command, &home.project)).verdict != Verdict::Allow);
    for (program, args) in support::PEERS.into_iter().filter(|(program, _)| support::on_path(program).is_some()) {
        row(program, &|command| support::is_stopped_by_peer(&home, program, args, command));
    }
}
