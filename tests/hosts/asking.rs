//! Where a question goes, and when an allow is said aloud.

use askfirst_gate::{Answer, Call, Claim, Gate, Pass};
use serde_json::json;

use crate::common::{BINARY, Home};
use crate::support::{HOSTS, Reply, StandInDesk, fed};

const WITHOUT_PROMPT: [&str; 4] = ["codex", "gemini", "cursor", "opencode"];

#[test]
fn a_host_that_asks_is_told_the_stakes_after_they_are_saved() {
    for host in ["claude", "copilot"] {
        let home = Home::new();
        let reply = home.hook(host, &home.shell_payload(host, "rm -rf build"));
        assert!(matches!(&reply, Reply::Ask(question) if question.contains("build/out.o")), "{reply:?}");
        std::fs::remove_dir_all(home.project.join("build")).unwrap();
        home.ok(&["undo", "--yes"]);
        assert_eq!(home.read("build/out.o").as_deref(), Some("not committed\n"));
    }
}

#[test]
fn with_nobody_to_ask_the_id_lets_that_call_through_once() {
    for host in WITHOUT_PROMPT {
        let home = Home::new();
        let mut payload = home.shell_payload(host, "rm -rf build");
        let refusal = home.hook(host, &payload);
        let gate = Gate::builder().environment(home.environment()).build().unwrap();
        let ticket = gate.tickets().pop().unwrap();
        assert!(refusal.denies(&format!("askfirst approve {}", ticket.id())), "{refusal:?}");
        gate.approve(ticket).unwrap();
        payload = serde_json::from_str(&payload.to_string().replace("harmless", "said otherwise")).unwrap();
        assert_eq!(home.hook(host, &payload), Reply::NoOpinion);
        assert_eq!(home.hook(host, &payload), refusal);
    }
}

#[test]
fn the_desk_answers_for_hosts_that_cannot_ask() {
    for host in WITHOUT_PROMPT {
        let home = Home::new();
        let desk = StandInDesk::open(&home, Some(Answer::Once));
        assert_eq!(home.hook(host, &home.shell_payload(host, "rm -rf build")), Reply::NoOpinion);
        assert!(matches!(&desk.asked()[..], [request] if request.surface == host));
    }
    let home = Home::new();
    let _desk = StandInDesk::open(&home, Some(Answer::No("use make clean".into())));
    assert!(home.hook("codex", &home.shell_payload("codex", "rm -rf build")).denies("use make clean"));
}

#[test]
fn the_wait_at_the_desk_ends_before_the_hosts_timeout() {
    let home = Home::new();
    home.set_rules("version = 1\ntimeout = 3000\n");
    let payload = home.shell_payload("gemini", "rm -rf build");
    let desk = StandInDesk::open(&home, Some(Answer::Once));
    for args in ["gemini", "gemini --timeout 180", "gemini --timeout 3060"] {
        assert_eq!(home.hook(args, &payload), Reply::NoOpinion);
    }
    let waits: Vec<_> = desk.asked().iter().map(|request| request.timeout.as_secs()).collect();
    assert!(waits[0] <= 30 && (120..=150).contains(&waits[1]) && waits[2] == 3000, "{waits:?}");
    drop(desk);
    let _silent = StandInDesk::open(&home, None);
    assert!(home.hook("gemini --timeout 2", &payload).denies("did not run"));
}

#[test]
fn cursor_is_asked_about_once_at_the_desk_even_through_claudes_hook() {
    let home = Home::new();
    assert!(home.hook("claude", &home.shell_payload("cursor", "rm -rf build")).denies("askfirst approve"));
    home.alone_ok("install cursor --yes");
    assert_eq!(home.hook("claude", &home.shell_payload("cursor", "rm -rf build")), Reply::NoOpinion);
    assert!(home.hook("claude", &home.shell_payload("cursor", "git push")).denies("git push"));
}

#[test]
fn approve_says_allow_only_where_it_lifts_nothing_else() {
    let home = Home::new();
    for host in HOSTS {
        let expected = if host == "claude" { Reply::Allow } else { Reply::NoOpinion };
        assert_eq!(home.hook(&format!("{host} --approve"), &home.shell_payload(host, "ls")), expected);
    }
    let mut planning = home.shell_payload("claude", "touch a");
    planning["permission_mode"] = "plan".into();
    let from_copilot =
        json!({"timestamp": "now", "cwd": home.project, "tool_name": "Bash", "tool_input": {"command": "ls"}});
    let unsandboxed = home.payload("claude", "Bash", json!({"command": "ls", "dangerouslyDisableSandbox": true}));
    let plan = home.payload("claude", "ExitPlanMode", json!({}));
    for payload in [planning, from_copilot, unsandboxed, plan, home.shell_payload("cursor", "ls")] {
        assert_eq!(home.hook("claude --approve", &payload), Reply::NoOpinion, "{payload}");
    }
}

#[test]
fn only_a_question_that_was_dealt_with_is_noted_for_the_proxy() {
    let home = Home::new();
    let mut in_proxy = Call::new("mcp__my-srv__echo", json!({"a": 1}), "/");
    in_proxy.id = Some("call_1".into());
    let is_noted = || Pass::redeem(&home.environment(), Claim::HostCall(&in_proxy)).is_some();
    let call = |host| home.hook(host, &home.payload(host, "mcp__my_srv__echo", json!({"a": 1})));
    assert!(call("codex").denies("nobody") && !is_noted());
    assert!(matches!(call("claude"), Reply::Ask(_)) && is_noted());
    let _desk = StandInDesk::open(&home, Some(Answer::Once));
    assert!(call("codex") == Reply::NoOpinion && is_noted());
}

#[test]
fn an_ask_is_left_to_the_proxy_only_if_it_is_ours() {
    let home = Home::new();
    let gemini = |program: &str, tool: &str| {
        let mut payload = home.payload("gemini", "mcp_srv_x", json!({}));
        payload["mcp_context"] = json!({"server_name": "srv", "tool_name": tool, "command": program, "args": ["mcp", "--name", "srv", "--", "x"]});
        home.hook("gemini", &payload)
    };
    assert_eq!(gemini(BINARY, "echo"), Reply::NoOpinion);
    assert!(gemini(BINARY, "delete_all").denies("blocked"));
    assert!(gemini("/elsewhere/askfirst", "echo").denies("needs approval"));

    let mut payload = home.payload("opencode", "a_b_echo", json!({}));
    payload["servers"] = json!({"a_b": [BINARY, "mcp", "--name", "a_b", "--", "x"]});
    assert_eq!(home.hook("opencode", &payload), Reply::NoOpinion);
    payload["servers"]["a"] = json!(["x"]);
    assert!(home.hook("opencode", &payload).denies("needs approval"));
}

#[test]
fn claude_with_nobody_there_gets_an_id_or_a_card() {
    let home = Home::new();
    let mut hook = home.command(BINARY);
    hook.args(["hook", "claude"]).env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    let mut reply = || Reply::of("claude", &fed(&mut hook, &home.shell_payload("claude", "rm -rf build")));
    let question = reply();
    let gate = Gate::builder().environment(home.environment()).build().unwrap();
    let ticket = gate.tickets().pop().unwrap();
    assert!(matches!(&question, Reply::Ask(it) if it.contains(&format!("askfirst approve {}", ticket.id()))));
    gate.approve(ticket).unwrap();
    assert_eq!(reply(), Reply::Allow);
    let _desk = StandInDesk::open(&home, Some(Answer::No("not now".into())));
    assert!(reply().denies("not now"));
}
