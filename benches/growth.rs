//! Time and memory at ten and a hundred times a usual size, and past each limit. It needs GNU time.
//!
//! It fails if ten times the size costs more than fifteen times as much, or if a limit is not refused under the caps.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::fs::File;
use std::time::Instant;

use askfirst_gate::{Call, Gate, MAX_CALL_BYTES};
use common::{BINARY, Home, text};
use serde_json::json;

const ROUNDS: usize = 7;
const MOST_GROWTH: f64 = 15.0;
/// 512 MiB of address space, and 8 seconds of processor time.
const CAPS: &str = "ulimit -v 524288 -t 8";
const HOOK: &[&str] = &["hook", "claude"];
const INPUT: &str = "../input.json";

/// Lays out something of the given size in a home.
type Layout = fn(&Home, usize);

const SUBJECTS: [(&str, usize, Layout, &[&str]); 10] = [
    ("command: lines", 200, |home, n| command(home, "grep -n todo src/*.rs | head -3\n".repeat(n)), HOOK),
    ("command: words", 1000, |home, n| command(home, format!("wc -l{}", each(n, |i| format!(" src/{i}")))), HOOK),
    ("command: substitutions", 200, |home, n| command(home, each(n, |i| format!("v{i}=$(cat f{i}); "))), HOOK),
    ("command: heredoc lines", 500, |home, n| command(home, heredoc("cat >a", "text $HOME\n", n)), HOOK),
    ("command: Python lines", 300, |home, n| command(home, heredoc("python3", "print(open('a').read())\n", n)), HOOK),
    ("rules", 1000, rules, HOOK),
    ("log entries: a hook", 250, log, HOOK),
    ("log entries: listing", 250, log, &["log", "--json"]),
    ("checkpoints: a save", 90, checkpoints, HOOK),
    ("checkpoints: listing", 90, checkpoints, &["undo", "--list"]),
];

/// Each with the words of its refusal.
const PAST_LIMITS: [(&str, Layout, &str); 6] = [
    ("a command of 10 MiB", |home, _| command(home, "ls;".repeat((10 << 20) / 3)), "1 MiB"),
    ("100,000 substitutions deep", |home, _| command(home, "$(".repeat(100_000) + &")".repeat(100_000)), "64"),
    ("100,000 groups deep", |home, _| command(home, "{ ".repeat(100_000) + "ls" + &"; }".repeat(100_000)), "64"),
    ("a billion calls", |home, _| command(home, multiplying_functions()), "steps"),
    ("a call of 640 MiB", |home, _| sparse(home, INPUT, MAX_CALL_BYTES * 10), "64 MiB"),
    ("a rule file of 1 GiB", |home, _| huge_rule_file(home), "4 MiB"),
];

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn heredoc(program: &str, line: &str, count: usize) -> String {
    format!("{program} <<END\n{}END", line.repeat(count))
}

fn multiplying_functions() -> String {
    let function = |level: usize| format!("f{}() {{ {} }}; ", level + 1, format!("f{level};").repeat(10));
    format!("f0() {{ ls; }}; {}f9", each(9, function))
}

fn command(home: &Home, command: String) {
    let call = json!({
        "session_id": "bench", "cwd": home.project, "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": { "command": command },
    });
    home.write(INPUT, call.to_string());
}

fn sparse(home: &Home, path: &str, length: usize) {
    home.write(path, "");
    File::options().write(true).open(home.project.join(path)).unwrap().set_len(length as u64).unwrap();
}

fn huge_rule_file(home: &Home) {
    command(home, "ls".into());
    sparse(home, ".askfirst.toml", 1 << 30);
}

fn rules(home: &Home, count: usize) {
    let rules = each(count, |i| format!("'{}{i}',\n", ["tool", "write:gen", "domain:host"].get(i % 3).unwrap()));
    home.write(".askfirst.toml", format!("deny = [{rules}]"));
    command(home, "cargo test > out.txt".into());
}

fn authorize(home: &Home, count: usize, command: &str, before: impl Fn(usize)) {
    let gate = Gate::builder().home(&home.home).build().unwrap();
    for round in 0..count {
        before(round);
        drop(gate.authorize(Call::shell(command, &home.project), &[]).unwrap());
    }
    self::command(home, command.into());
}

fn log(home: &Home, count: usize) {
    authorize(home, count, "git status", drop);
}

fn checkpoints(home: &Home, count: usize) {
    authorize(home, count, "rm notes.txt", |round| home.write("notes.txt", round.to_string()));
}

struct Cost {
    milliseconds: f64,
    mebibytes: f64,
    output: String,
}

/// The quickest of several runs under the caps.
fn cost(home: &Home, args: &[&str]) -> Cost {
    let run = |_| {
        let mut bash = home.command("bash");
        bash.args(["-c", &format!("{CAPS}; exec /usr/bin/time -f %M \"$@\""), "-", BINARY]).args(args);
        bash.stdin(File::open(home.project.join(INPUT)).unwrap());
        let start = Instant::now();
        let (output, milliseconds) = (bash.output().unwrap(), start.elapsed().as_secs_f64() * 1e3);
        assert!(output.status.success(), "{}", text(&output.stderr));
        let mebibytes = text(&output.stderr).lines().last().unwrap().parse::<f64>().unwrap() / 1024.0;
        Cost { milliseconds, mebibytes, output: text(&output.stdout) }
    };
    (0..ROUNDS).map(run).min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds)).unwrap()
}

fn cost_of(layout: Layout, size: usize, args: &[&str]) -> Cost {
    let home = Home::new();
    layout(&home, size);
    cost(&home, args)
}

fn main() {
    let shown = |cost: &Cost| format!("{:>9.1} ms{:>6.1} MiB", cost.milliseconds, cost.mebibytes);
    let mut misses = Vec::new();
    println!("{:<28}{:>6}{:>22}{:>22}{:>22}", "", "n", "n", "10 n", "100 n");
    for (name, size, layout, args) in SUBJECTS {
        let costs = [1, 10, 100].map(|times| cost_of(layout, size * times, args));
        println!("{name:<28}{size:>6}{}", costs.iter().map(shown).collect::<String>());
        let grows_in_step = |[small, large]: &[Cost; 2]| {
            large.milliseconds <= small.milliseconds * MOST_GROWTH && large.mebibytes <= small.mebibytes * MOST_GROWTH
        };
        let was_allowed = args != HOOK || costs.iter().all(|cost| cost.output == "{}\n");
        misses.extend((!was_allowed || !costs.array_windows().all(grows_in_step)).then_some(name));
    }
    for (name, layout, limit) in PAST_LIMITS {
        let cost = cost_of(layout, 0, HOOK);
        println!("{name:<34}{}", shown(&cost));
        misses.extend((!cost.output.contains("\"deny\"") || !cost.output.contains(limit)).then_some(name));
    }
    assert!(misses.is_empty(), "missed: {misses:?}");
}
