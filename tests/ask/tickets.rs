//! `askfirst approve`, and how a write is shown.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use askfirst_gate::{Call, Ticket};
use rustix::process::Signal;
use serde_json::json;

use crate::cautious_gate;
use crate::common::{BINARY, Home, text};
use crate::pty::{Pty, QUESTION};

/// The id with which `call` is refused, or `None` if it is let through.
fn refused(home: &Home, call: &Call) -> Option<String> {
    cautious_gate(home).authorize(call.clone(), &[]).err().map(|refusal| refusal.id.unwrap())
}

fn approve(home: &Home, call: &Call) {
    let mut pty = Pty::askfirst(home, &["approve", &refused(home, call).unwrap().to_uppercase()]);
    pty.answer("y\r");
    assert_eq!(pty.exit_code(), Some(0));
}

fn prompt_for(home: &Home, tool: &str, args: serde_json::Value) -> String {
    let mut pty = Pty::askfirst(home, &["approve", &refused(home, &Call::new(tool, args, &home.project)).unwrap()]);
    pty.expect(QUESTION);
    pty.screen()
}

fn stored(home: &Home) -> Vec<PathBuf> {
    std::fs::read_dir(home.home.join(".askfirst/tickets")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn let_a_week_pass(home: &Home) {
    for path in stored(home) {
        std::fs::File::open(path).unwrap().set_modified(SystemTime::now() - Ticket::LIFETIME).unwrap();
    }
}

#[test]
fn an_approved_call_goes_through_once() {
    let home = Home::empty();
    let exec = || home.run(&["exec", "--cautious", "--no-sandbox", "--no-prompt", "echo ran >> count"]);
    let refusal = text(&exec().stderr);
    let id = refusal.split_once("askfirst approve ").unwrap().1.split_once('`').unwrap().0;
    let listing = home.ok(&["approve"]);
    assert!(listing.starts_with(id) && listing.ends_with("exec  echo ran >> count\n"), "{listing}");
    assert_eq!(stored(&home)[0].metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut pty = Pty::askfirst(&home, &["approve", id]);
    pty.expect("  echo ran >> count\n");
    pty.answer("y\r");
    assert_eq!(pty.exit_code(), Some(0));
    assert!(pty.screen().contains("always allow"));
    assert_eq!(home.ok(&["approve"]), "No call waits for approval.\n");

    assert_eq!(exec().status.code(), Some(0));
    assert!(stored(&home).is_empty());
    assert_eq!(exec().status.code(), Some(20));
    assert_eq!(home.read("count").unwrap(), "ran\n");
}

#[test]
fn an_approval_can_last_for_the_session_or_always() {
    let home = Home::empty();
    for (answer, command, is_everywhere) in [("s\r", "cargo test", false), ("a\r", "cargo build", true)] {
        let call = Call::shell(command, &home.project).in_session("s");
        let mut pty = Pty::askfirst(&home, &["approve", &refused(&home, &call).unwrap()]);
        pty.answer(answer);
        assert_eq!(pty.exit_code(), Some(0));
        assert!(refused(&home, &call).is_none() && refused(&home, &call).is_none());
        assert_eq!(refused(&home, &call.in_session("other")).is_none(), is_everywhere);
    }
}

#[test]
fn an_approval_fits_no_other_arguments_directory_or_script() {
    let home = Home::empty();
    home.write("sub/build.sh", "mkdir one\n");
    home.write("build.sh", "mkdir one\n");
    let call = Call::shell("sh build.sh", &home.project);
    approve(&home, &call);
    assert!(refused(&home, &Call::shell("sh  build.sh", &home.project)).is_some());
    assert!(refused(&home, &Call::shell("sh build.sh", home.project.join("sub"))).is_some());
    home.write("build.sh", "rm -rf sub\n");
    assert!(refused(&home, &call).is_some());
    home.write("build.sh", "mkdir one\n");
    assert!(refused(&home, &call).is_none());
}

#[test]
fn one_of_many_racing_calls_gets_the_approval() {
    let home = Home::empty();
    let call = Call::shell("mkdir made", &home.project);
    approve(&home, &call);
    let start = std::sync::Barrier::new(16);
    let race = || {
        start.wait();
        refused(&home, &call)
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..16).map(|_| scope.spawn(race)).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(outcomes.iter().filter(|id| id.is_none()).count(), 1);
}

#[test]
fn tickets_and_approvals_lapse_and_are_deleted() {
    let home = Home::empty();
    let call = Call::shell("mkdir made", &home.project);
    approve(&home, &call);
    let pass = std::fs::read_dir(home.home.join(".askfirst/passes")).unwrap().next().unwrap().unwrap().path();
    let mut aged: serde_json::Value = serde_json::from_str(&home.read(&pass).unwrap()).unwrap();
    let expires: jiff::Timestamp = aged["expires"].as_str().unwrap().parse().unwrap();
    aged["expires"] = (expires - Duration::from_secs(3601)).to_string().into();
    home.write(&pass, aged.to_string());
    let id = refused(&home, &call).unwrap();
    let_a_week_pass(&home);
    assert!(text(&home.run(&["approve", &id]).stderr).contains("no call waits under the id"));
    assert!(stored(&home).is_empty() && !pass.exists());
}

#[test]
fn only_a_yes_at_a_terminal_approves() {
    let home = Home::empty();
    let call = Call::shell("mkdir made", &home.project);
    let id = refused(&home, &call).unwrap();
    let piped = home.command("setsid").args(["bash", "-c", &format!("echo y | '{BINARY}' approve {id}")]).output();
    assert!(text(&piped.unwrap().stderr).contains("no terminal to confirm on"));
    assert_eq!(home.run(&["approve", &id, "--yes"]).status.code(), Some(2));
    assert_eq!(home.run(&["approve", &format!("../tickets/{id}")]).status.code(), Some(1));

    let mut declined = Pty::askfirst(&home, &["approve", &id]);
    declined.answer("\r");
    assert_eq!(declined.exit_code(), Some(20));

    let mut ended = Pty::askfirst(&home, &["approve", &id]);
    ended.answer("y");
    ended.signal(Signal::TERM);
    assert_eq!(ended.exit_code(), Some(20));
    assert_eq!(ended.settings(), Pty::open().settings());
    assert!(refused(&home, &call).is_some());
}

#[test]
fn a_ticket_of_version_1_opens_and_a_later_one_does_not() {
    let home = Home::empty();
    let sample = include_str!("ticket-v1.json");
    home.write("../.askfirst/tickets/0000000001.json", sample);
    home.write("../.askfirst/tickets/0000000002.json", sample.replacen("\"version\": 1", "\"version\": 2", 1));
    let listing = home.ok(&["approve"]);
    assert!(listing.starts_with("0000000001") && listing.ends_with("exec  mkdir made\n"), "{listing}");
    assert_eq!(listing.lines().count(), 1);
}

#[test]
fn approving_a_ticket_of_version_1_lets_its_call_through_once() {
    let home = Home::empty();
    let mut ticket: serde_json::Value = serde_json::from_str(include_str!("ticket-v1.json")).unwrap();
    ticket["request"]["call"]["cwd"] = json!(home.project);
    ticket["request"]["workspace"] = json!(home.project);
    home.write("../.askfirst/tickets/0000000001.json", ticket.to_string());
    let mut pty = Pty::askfirst(&home, &["approve", "0000000001"]);
    pty.answer("y\r");
    assert_eq!(pty.exit_code(), Some(0));
    let call = Call::shell("mkdir made", &home.project);
    assert!(refused(&home, &call).is_none() && refused(&home, &call).is_some());
}

#[test]
fn a_write_an_edit_and_a_patch_show_their_diff() {
    let home = Home::empty();
    home.write("a.txt", "one\ntwo\nthree\n");
    let cases = [
        (
            "write",
            json!({"path": "a.txt", "content": "one\n2\r\nthree\n"}),
            "path: a.txt|@@ -1,3 +1,3 @@| one|-two|+2\\r| three",
        ),
        ("write", json!({"path": "b.txt", "content": "b"}), "path: b.txt|a new file|+b|\\ no newline at the end"),
        (
            "edit",
            json!({"path": "a.txt", "old": "two", "new": "2", "all": true}),
            "path: a.txt|@@ -1,3 +1,3 @@| one|-two|+2| three",
        ),
        ("edit", json!({"patch": "*** Update File: a.txt\n-two\n+2\n"}), "*** Update File: a.txt|-two|+2"),
        ("deploy", json!({"to": "a\nforce: false", "force": true}), "to: |    a|    force: false|force: true"),
    ];
    for (tool, args, lines) in cases {
        let prompt = prompt_for(&home, tool, args);
        let body: Vec<_> = prompt.lines().filter_map(|line| line.strip_prefix("  │ ")).collect();
        assert_eq!(body.join("|"), lines, "{prompt}");
    }
}

#[test]
fn a_secret_files_old_text_is_never_shown() {
    let home = Home::empty();
    home.write(".env", "KEY=old-value\n");
    home.write("../.aws/credentials", "old-value\n");
    std::os::unix::fs::symlink(".env", home.project.join("harmless.txt")).unwrap();
    for path in [".env", "harmless.txt", "~/.aws/credentials"] {
        let prompt = prompt_for(&home, "write", json!({"path": path, "content": "KEY=new\n"}));
        assert!(prompt.contains("+KEY=new") && !prompt.contains("old-value"), "{prompt}");
    }
    assert!(stored(&home).iter().all(|path| !std::fs::read_to_string(path).unwrap().contains("old-value")));
}
