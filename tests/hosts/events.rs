//! The hooks after and between calls.

use serde_json::{Value, json};

use crate::common::{Home, text};
use crate::support::{HOSTS, Reply};

const MOMENTS: [&str; 5] = ["after-call", "prompt", "turn-end", "session-start", "session-end"];

/// All that the hook printed.
fn at(home: &Home, host: &str, moment: &str, payload: &Value) -> String {
    home.feed(&["hook", host, "--on", moment], payload.to_string()).stdout.escape_ascii().to_string()
}

#[test]
fn a_failure_there_blocks_nothing() {
    let home = Home::empty();
    home.set_rules("deny = [");
    for (host, moment) in HOSTS.into_iter().flat_map(|host| MOMENTS.map(|moment| (host, moment))) {
        for input in ["{".into(), home.shell_payload(host, "git push").to_string()] {
            let output = home.feed(&["hook", host, "--on", moment], input);
            assert_eq!((output.status.code(), text(&output.stdout).as_str()), (Some(0), "{}\n"), "{host} {moment}");
        }
    }
}

#[test]
fn a_missing_program_blocks_nothing_there_either() {
    let home = Home::empty();
    home.alone_ok("install gemini --yes");
    let settings = home.json("../.gemini/settings.json");
    let line = settings["hooks"]["AfterAgent"][0]["hooks"][0]["command"].as_str().unwrap();
    let output = home.command("sh").args(["-c", &format!("/gone{line}")]).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stdout).as_str()), (Some(0), "{}\n"));
}

#[test]
fn a_command_that_missed_its_first_line_is_reported() {
    let home = Home::empty();
    let said = |command| {
        let payload = home.shell_payload("gemini", command).to_string();
        text(&home.feed(&["hook", "gemini", "--on", "after-call", "--sandbox", "on"], payload).stdout)
    };
    assert!(said("ls").contains("ran outside the sandbox"));
    assert_eq!(said("exec askfirst wrap 12\nls"), "{}\n");
}

#[test]
fn a_loss_is_told_to_model_and_user_and_can_be_undone() {
    for host in HOSTS {
        let home = Home::new();
        let mut payload = home.shell_payload(host, "./generate");
        at(&home, host, "session-start", &payload);
        payload["prompt"] = "tidy up".into();
        at(&home, host, "prompt", &payload);
        assert_eq!(home.hook(host, &payload), Reply::NoOpinion);
        std::fs::remove_file(home.project.join("notes.txt")).unwrap();
        let said = at(&home, host, "after-call", &payload);
        let listeners = if host == "cursor" { 1 } else { 2 };
        assert!(said.matches("notes.txt").count() == listeners && said.contains("askfirst undo"), "{host}: {said}");
        assert!(home.ok(&["undo", "--list"]).contains("tidy up"), "{host}");
        home.ok(&["undo", "--yes"]);
        assert!(home.read("notes.txt").is_some(), "{host}");
    }
}

#[test]
fn a_secret_in_a_tools_result_is_replaced() {
    const VALUE: &str = "planted-4f9a1c7e2b8d";
    let home = Home::new();
    home.write(".env", format!("API_TOKEN={VALUE}\n"));
    for (host, tool, key, replaced) in [
        ("claude", "Grep", "tool_response", "updatedToolOutput"),
        ("codex", "mcp__a__get", "tool_response", "block"),
        ("gemini", "grep_search", "tool_response", "deny"),
        ("copilot", "grep", "toolResult", "modifiedResult"),
        ("opencode", "grep", "result", "result"),
    ] {
        let mut payload = home.payload(host, tool, json!({"pattern": "a", "path": "src"}));
        payload[key] = json!({"llmContent": "found nothing"});
        assert_eq!(at(&home, host, "after-call", &payload), "{}\\n");
        payload[key] = json!({"llmContent": format!("found {VALUE}")});
        let said = at(&home, host, "after-call", &payload);
        assert!(said.contains(replaced) && said.contains("found ") && !said.contains(VALUE), "{host}: {said}");
    }
}

#[test]
fn a_turn_ends_with_one_line_if_a_call_waits() {
    let home = Home::new();
    let payload = home.shell_payload("claude", "git push");
    assert!(!at(&home, "claude", "turn-end", &payload).contains("askfirst review"));
    assert!(home.hook("claude", &payload).denies("is held for the user"));
    assert!(at(&home, "claude", "turn-end", &payload).contains("1 call waits for you"));
}

#[test]
fn folders_that_the_user_added_are_workspace_and_a_projects_are_not() {
    let home = Home::new();
    let adding = |folder: &str| json!({"permissions": {"additionalDirectories": [folder]}}).to_string();
    home.write("../.claude/settings.json", adding("~/other"));
    home.write(".claude/settings.json", adding("~/Documents"));
    let write = |path: &str| home.payload("claude", "Write", json!({"file_path": home.home.join(path), "content": ""}));
    let mut event = write("other/a");
    at(&home, "claude", "session-start", &event);
    assert_eq!(home.hook("claude", &write("other/a")), Reply::NoOpinion);
    assert!(matches!(home.hook("claude", &write("Documents/a")), Reply::Ask(it) if it.contains("approvals allow")));
    event["directory"] = json!(home.home.join("Documents"));
    at(&home, "claude", "session-start", &event);
    assert_eq!(home.hook("claude", &write("Documents/a")), Reply::NoOpinion);

    let mut in_cursor = home.shell_payload("cursor", "touch ../other/a");
    assert!(home.hook("cursor", &in_cursor).denies("outside the workspace"));
    in_cursor["workspace_roots"] = json!([home.project, home.home.join("other")]);
    assert_eq!(home.hook("cursor", &in_cursor), Reply::NoOpinion);
}
