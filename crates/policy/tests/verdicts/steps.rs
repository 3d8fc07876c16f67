//! The steps, settings and limits that no shell example shows.

use askfirst_effects::{Call, Level, ToolDefinition};
use askfirst_policy::Verdict::{Allow, Ask, Deny};
use askfirst_policy::{Confinement, ConnectorRuling, GitPush, Mode, NINETEEN, Policy, Reach, Ruling, Step};
use serde_json::json;

use crate::machine::{PROJECT, judge, judge_call, policy};

#[test]
fn the_nineteen_are_these_and_ask_in_yolo() {
    let pinned = "set_auto_approve_all set_agent_mode:autopilot set_tool_approval_policy execute_code code_execute \
        file_write file_write_text file_write_binary file_open_with_default_app terminal_execute folder_access \
        playwright_evaluate email_send git_push cloud_upload db_execute browser_execute_async_js browser_evaluate \
        browser_execute_in_frame";
    assert_eq!(NINETEEN.to_vec(), pinned.split(' ').collect::<Vec<_>>());
    let step = |tool, args| judge_call(&Call::new(tool, args, PROJECT), &policy(Mode::Yolo)).step;
    for tool in NINETEEN {
        assert_eq!(step(tool, json!({})), Step::EveryTime, "{tool}");
    }
    assert_eq!(step("set_agent_mode", json!({ "mode": "YOLO" })), Step::EveryTime);
    assert_eq!(step("set_agent_mode", json!({ "mode": "plan" })), Step::Mode);
    assert_eq!(step("execute_code", json!({ "language": "bash", "code": "sudo ls" })), Step::DenyList);
    assert_eq!(step("terminal_execute", json!({ "command": "git", "args": ["push"] })), Step::DenyList);
    assert_eq!(step("file_write", json!({ "filePath": "/etc/sudoers" })), Step::DenyList);
}

#[test]
fn the_mode_table() {
    let table = [
        [Allow, Deny, Deny],
        [Allow, Deny, Deny],
        [Allow, Ask, Ask],
        [Allow, Ask, Ask],
        [Allow, Allow, Ask],
        [Allow; 3],
        [Allow; 3],
    ];
    for (mode, row) in Mode::ALL.iter().zip(table) {
        assert_eq!(["ls", "make", "cat .env"].map(|command| judge(command, &policy(*mode)).verdict), row, "{mode}");
    }
    let confined = Policy { confinement: Confinement::Offline, ..policy(Mode::SkipApprovals) };
    assert_eq!(["make", "cat .env"].map(|command| judge(command, &confined).verdict), [Allow, Ask]);
}

#[test]
fn git_push_can_be_moved_to_every_time_unless_it_forces() {
    let policy = Policy { git_push: GitPush::Ask, ..policy(Mode::Yolo) };
    assert_eq!(judge("git push origin main", &policy).step, Step::EveryTime);
    for command in [
        "git push -f",
        "git push origin +main",
        "git push origin :main",
        "git push --mirror",
        "git push $X",
        "npm publish",
    ] {
        assert_eq!(judge(command, &policy).step, Step::DenyList, "{command}");
    }
}

#[test]
fn local_refuses_the_network() {
    let local = Policy { reach: Reach::Local, ..policy(Mode::Yolo) };
    for (tool, args) in [("fetch", json!({ "url": "http://localhost/" })), ("search", json!({ "query": "x" }))] {
        assert_eq!(judge_call(&Call::new(tool, args, PROJECT), &local).verdict, Deny);
    }
    assert_eq!(
        ["curl example.org", "curl localhost", "make"].map(|command| judge(command, &local).verdict),
        [Deny, Allow, Allow]
    );
    assert_eq!(judge("make", &Policy { confinement: Confinement::Incomplete, ..local }).verdict, Ask);
}

#[test]
fn trust_holds_for_one_definition_of_a_reading_tool() {
    let rulings = ["get_x", "frob", "delete_x"].map(|tool| ConnectorRuling {
        server: "my-srv".into(),
        tool: Some(tool.into()),
        ruling: Ruling::Trust(Some("pinned".into())),
    });
    let verdict = |tool: &str, fingerprint: Option<&str>, path: &str| {
        let mut call = Call::new(format!("mcp__my_srv__{tool}"), json!({ "path": path }), PROJECT);
        call.definition = fingerprint.map(|fingerprint| {
            let mut definition = ToolDefinition::default();
            definition.fingerprint = fingerprint.into();
            definition
        });
        judge_call(&call, &Policy { connectors: &rulings, ..policy(Mode::Auto) }).verdict
    };
    assert_eq!(verdict("get_x", Some("pinned"), "a"), Allow);
    assert_eq!(verdict("get_x", None, "a"), Allow);
    assert_eq!(verdict("get_x", Some("other"), "a"), Ask);
    assert_eq!(verdict("get_x", Some("pinned"), "~/.ssh/id_ed25519"), Ask);
    assert_eq!(verdict("frob", Some("pinned"), "a"), Ask);
    assert_eq!(verdict("delete_x", Some("pinned"), "a"), Deny);
}

#[test]
fn removing_is_a_write_only_while_it_can_be_saved() {
    assert_eq!(judge("rm f{1..100}", &policy(Mode::Auto)).level, Level::Write);
    assert_eq!(judge("rm f{1..60}; rm g{1..41}", &policy(Mode::Auto)).step, Step::Escalated);
    assert_eq!(judge("rm notes.txt", &Policy { can_save: false, ..policy(Mode::Auto) }).step, Step::Escalated);
}

#[test]
fn past_a_limit_the_call_is_denied_and_the_limit_named() {
    let doubling: String =
        (0..40).map(|level| format!("f{level}() {{ f{next}; f{next}; }}; ", next = level + 1)).collect();
    for (command, named) in [
        (format!("echo {}", "a".repeat(1 << 20)), "1 MiB"),
        (format!("{}ls{}", "echo $(".repeat(10_000), ")".repeat(10_000)), "64"),
        (format!("{}ls", "env ".repeat(10_000)), "64"),
        (format!("{}ls", "eval ".repeat(1_000)), "64"),
        (format!("{doubling} f0"), "steps"),
    ] {
        let decision = judge(&command, &policy(Mode::Yolo));
        assert_eq!((decision.verdict, decision.step), (Deny, Step::Error), "{named}");
        assert!(decision.reason.contains(named), "{}", decision.reason);
    }
}

#[test]
fn text_that_doubles_is_dropped_and_not_followed() {
    assert_eq!(judge(&format!("x=a; {} rm $x", "x=$x$x; ".repeat(60)), &policy(Mode::Auto)).step, Step::Escalated);
}
