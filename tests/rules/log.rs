use std::io::{BufRead, BufReader};
use std::process::Stdio;

use askfirst_gate::{Answer, Call};
use askfirst_state::log::Reader;
use serde_json::{Value, json};

use crate::assert_has;
use crate::common::{BINARY, Home};

const LOG: &str = "../.askfirst/log.jsonl";
const SAMPLE: &str = include_str!("samples/log-v1.jsonl");

fn entries(home: &Home, filters: &[&str]) -> Vec<Value> {
    home.ok(&[&["log", "--json"], filters].concat()).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_decision_is_recorded_with_its_answer() {
    let home = Home::new();
    home.ok(&["approvals", "deny", "make"]);
    home.answer(home.shell("make").in_session("s"), Answer::Once);
    home.answer(home.shell("rm notes.txt"), Answer::Once);
    let [denied, asked] = entries(&home, &[]).try_into().unwrap();
    let fields = |entry: &Value, names: [&str; 5]| names.map(|name| entry[name].as_str().unwrap().to_owned());
    assert_eq!(
        fields(&denied, ["session", "surface", "verdict", "step", "rule"]),
        ["s", "test", "deny", "deny-rule", "make"]
    );
    assert_eq!(
        fields(&asked, ["level", "verdict", "step", "answer", "by"]),
        ["write", "ask", "mode", "once", "embedder"]
    );
    assert!(asked["checkpoint"].is_string());
}

#[test]
fn the_version_1_sample_is_read_and_filtered() {
    let home = Home::empty();
    home.write(LOG, SAMPLE);
    assert_eq!(home.ok(&["log", "--json"]), SAMPLE);
    assert_has(&home.ok(&["log"]), &["make  answer: once  by: terminal  undo: c1", "read .env  rule: read:.env"]);
    for (filter, surface) in [
        (["--verdict", "Ask"], "exec"),
        (["--level", "destructive"], "claude"),
        (["--step", "deny-rule"], "claude"),
        (["--session", "s"], "exec"),
        (["--surface", "exec"], "exec"),
        (["--tool", "read"], "claude"),
        (["--since", "2026-01-31T12:00Z"], "claude"),
        (["--grep", "mak"], "exec"),
        (["-n", "1"], "claude"),
    ] {
        assert_eq!(
            entries(&home, &filter).iter().map(|it| &it["surface"]).collect::<Vec<_>>(),
            [surface],
            "{filter:?}"
        );
    }
    home.answer(home.shell("pwd"), Answer::Nobody);
    assert_eq!([entries(&home, &["--since", "2h"]).len(), entries(&home, &["--workspace"]).len()], [1, 1]);
}

#[test]
fn it_holds_no_secret_and_no_files_contents() {
    let home = Home::empty();
    for padding in 0..80 {
        let command = format!("tool {} https://me:ZZZZZZZZ@example.org", "a".repeat(padding));
        home.answer(home.shell(&command), Answer::Once);
    }
    for (tool, args) in [
        ("write", json!({ "path": "a", "content": "ZZ" })),
        ("edit", json!({ "path": "a", "old_string": "ZZ", "new_string": "ZZ" })),
        ("mcp__a__get_b", json!({ "auth": { "apiKey": "ZZ" }, "args": ["--password", "ZZ"] })),
        ("shell", json!({ "command": format!("cat > a <<E\n{}ZZ\nE", "line\n".repeat(50_000)) })),
        ("other", json!({ "many": vec!["x".repeat(1000); 1000] })),
    ] {
        home.answer(Call::new(tool, args, &home.project), Answer::Once);
    }
    let log = home.read(LOG).unwrap();
    assert_eq!(log.lines().count(), 85);
    for line in log.lines() {
        let line = line.replace(home.home.to_str().unwrap(), "");
        assert!(!line.contains("ZZ") && line.len() < 8000, "{line}");
    }
}

#[test]
fn the_table_shows_control_characters_escaped() {
    let home = Home::empty();
    home.answer(home.shell("echo '\x1b[2J\n\u{202e}'").in_session("\x1b[2J"), Answer::Nobody);
    assert_has(&home.ok(&["log"]), &[r"echo '\u{1b}[2J\n\u{202e}'"]);
}

#[test]
fn it_rotates_at_64_mib_and_a_reader_misses_nothing() {
    let home = Home::empty();
    home.write(LOG, format!("{}\n", " ".repeat((64 << 20) - 5000)));
    let (gate, mut reader) = (home.gate(), Reader::open(home.gate().environment()).unwrap());
    reader.read(0, |_| true).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..10).for_each(|_| drop(gate.authorize(home.shell("pwd"), &[]))));
        }
    });
    assert!(home.read(LOG).unwrap().len() < 100_000);
    assert_eq!(reader.read(usize::MAX, |_| true).unwrap().len(), 80);
    assert_eq!(entries(&home, &[]).len(), 80);
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let home = Home::empty();
    home.write(format!("{LOG}/in-the-way"), "");
    assert!(home.answer(home.shell("pwd"), Answer::Nobody));
    assert!(!home.answer(home.shell("make"), Answer::Nobody));
}

#[test]
fn half_a_line_from_a_full_disk_costs_no_other_entry() {
    let home = Home::empty();
    home.write(LOG, SAMPLE.get(..SAMPLE.len() - 40).unwrap());
    home.answer(home.shell("pwd"), Answer::Nobody);
    assert_eq!(entries(&home, &[]).iter().map(|it| &it["surface"]).collect::<Vec<_>>(), ["exec", "test"]);
}

#[test]
fn follow_prints_decisions_as_they_are_made() {
    let home = Home::empty();
    let mut follower = home.command(BINARY).args(["log", "--follow", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let seen = ["pwd", "true"].map(|command| {
        home.answer(home.shell(command), Answer::Nobody);
        lines.next().unwrap().unwrap().contains(command)
    });
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert_eq!(seen, [true, true]);
}

#[test]
fn suggestions_count_the_prompts_that_a_rule_would_have_saved() {
    let home = Home::new();
    for command in ["cargo test a", "cargo test b", "cargo test", "cargo build", "go vet", "git reset --hard"] {
        home.answer(home.shell(command), Answer::Once);
    }
    home.answer(home.shell("go vet"), Answer::No(String::new()));
    let suggested = || {
        let all: Vec<Value> = serde_json::from_str(&home.ok(&["approvals", "suggest", "--json"])).unwrap();
        all.iter().map(|it| format!("{} {}", it["prompts"], it["rules"])).collect::<Vec<_>>()
    };
    assert_eq!(suggested(), [r#"3 ["cargo test"]"#, r#"1 ["cargo build"]"#]);
    assert_has(&home.ok(&["approvals", "suggest"]), &["3  askfirst approvals allow --workspace 'cargo test'"]);
    home.ok(&["approvals", "allow", "--workspace", "cargo test"]);
    assert_eq!(suggested(), [r#"1 ["cargo build"]"#]);
}
