use std::time::{Duration, SystemTime};

use askfirst_gate::{Answer, Call};
use askfirst_state::session;

use crate::assert_has;
use crate::common::Home;

fn begin(home: &Home, id: &str) {
    assert!(home.answer(home.shell("pwd").in_session(id), Answer::Nobody));
}

fn make_in(home: &Home, id: &str) -> String {
    home.verdict(&["--cautious", "--session", id, "make"])
}

fn age(path: &std::path::Path, hours: u64) {
    std::fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(hours)).unwrap();
}

#[test]
fn a_rule_reaches_the_session_last_active_in_this_workspace() {
    let home = Home::new();
    assert_has(&home.fails(&["approvals", "session", "make"]), &["no session is running"]);
    ["one", "two", "one"].into_iter().for_each(|id| begin(&home, id));
    assert!(home.answer(Call::shell("pwd", home.home.join("other")).in_session("elsewhere"), Answer::Nobody));
    assert_has(&home.ok(&["approvals", "session", "make"]), &["session one"]);
    assert!(home.answer(home.shell("make").in_session("one"), Answer::Nobody));
    assert_eq!([make_in(&home, "two"), home.cautious("make")], ["ask", "ask"]);
    assert_eq!(home.listed(), ["allow session make"]);
    home.ok(&["approvals", "session", "make", "--session", "two"]);
    assert_eq!(make_in(&home, "two"), "allow");
    home.ok(&["approvals", "remove", "session", "make"]);
    assert_eq!([make_in(&home, "one"), make_in(&home, "two")], ["ask", "ask"]);
}

#[test]
fn rules_lapse_after_twelve_idle_hours_and_the_workspace_stays() {
    let home = Home::new();
    assert!(home.answer(home.shell("make").in_session("s"), Answer::Session));
    age(&home.only_file("sessions"), 11);
    assert_eq!(make_in(&home, "s"), "allow");
    age(&home.only_file("sessions"), 13);
    assert_eq!(make_in(&home, "s"), "ask");
    assert!(home.answer(Call::shell("pwd", home.home.join("other")).in_session("s"), Answer::Nobody));
    assert_eq!(make_in(&home, "s"), "ask", "a new call must not wake old rules");
    assert_eq!(home.gate().in_force(&home.home.join("other"), Some("s")).unwrap().0, Some(home.project.clone()));
}

#[test]
fn ending_a_session_drops_its_rules_and_prunes_old_files() {
    let home = Home::empty();
    begin(&home, "old");
    age(&home.only_file("sessions"), 31 * 24);
    assert!(home.answer(home.shell("make").in_session("s"), Answer::Session));
    session::end(home.gate().environment(), "s").unwrap();
    assert_eq!(make_in(&home, "s"), "ask");
    assert!(session::live(home.gate().environment()).is_empty());
    home.only_file("sessions");
}

#[test]
fn an_id_is_only_text() {
    for id in ["../../escape", "", "a\0b\n\x1b[2J", &"x".repeat(100_000)] {
        let home = Home::empty();
        assert!(home.answer(home.shell("make").in_session(id), Answer::Session));
        assert!(home.answer(home.shell("make").in_session(id), Answer::Nobody));
        assert!(home.only_file("sessions").metadata().unwrap().len() < 1000);
        assert!(!home.ok(&["approvals", "list"]).contains('\x1b'));
    }
}

#[test]
fn the_version_1_sample_is_read_and_a_newer_file_denies() {
    let home = Home::empty();
    begin(&home, "s");
    let sample = include_str!("samples/session-v1.json");
    home.write(home.only_file("sessions"), sample);
    assert_eq!(home.listed(), ["allow session cargo test"]);
    assert_eq!(home.gate().in_force(&home.project, Some("s")).unwrap().0, Some("/srv/project".into()));
    home.write(home.only_file("sessions"), sample.replace(":1,", ":2,"));
    assert_eq!(make_in(&home, "s"), "deny");
}
