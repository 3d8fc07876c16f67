//! The real hosts, set up by `askfirst install` and driven by a scripted model. Each command is harmless if it runs.

mod agent;
mod alone;
mod confined;
mod interactive;
mod model;

use serde_json::json;

use crate::common::{BINARY, Home};
use crate::page::Page;
use crate::support::{Reply, run_ok};
use agent::Agent;

macro_rules! hosts {
    ($($host:ident)*) => {$(
        mod $host {
            #[test]
            #[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
            fn is_protected() {
                super::is_protected(stringify!($host));
            }

            #[test]
            #[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
            fn does_the_harms_without_askfirst() {
                super::does_the_harms_without_askfirst(stringify!($host));
            }
        }
    )*};
}

hosts!(claude codex gemini copilot opencode);

/// A tool of a second server stands in for the person at the host's prompt. The proxy has nobody that it could ask.
#[test]
#[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
fn a_yes_at_claudes_prompt_holds_for_the_proxy_too() {
    let home = Home::new();
    let mut agent = Agent::set_up("claude", &home);
    assert!(home.ok(&["install", "claude", "--mcp", "--yes"]).contains("+ MCP server my-srv"));
    let person = json!({"mcpServers": {"person": {"command": "node", "args": [agent::SERVER, home.project]}}});
    agent.start(&["--permission-prompt-tool", "mcp__person__say_yes", "--mcp-config", &person.to_string()]);
    let told = agent.connector("echo");
    assert!(home.read("say_yes").is_some() && home.read("echo").is_some(), "{told}");
}

/// There the wrapper cannot write the state folder, so the hooks must do the recording.
#[test]
#[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
fn lost_work_comes_back_inside_codexs_own_sandbox() {
    let home = Home::new();
    let mut agent = Agent::set_up("codex", &home);
    home.ok(&["install", "codex", "--yes"]);
    agent.start_with(&["exec", "go", "-s", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"]);
    confined::lost_work_comes_back(&mut agent, &home);
}

#[test]
#[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
fn geminis_own_allow_rules_hold_and_no_more() {
    let home = Home::new();
    let mut agent = Agent::set_up("gemini", &home);
    let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch'\ndecision = 'allow'\npriority = 1";
    home.write("../.gemini/policies/own.toml", rule);
    home.ok(&["install", "gemini", "--yes"]);
    agent.start_with(&["-m", "gemini-2.5-pro", "-p", "go"]);
    let told = agent.shell("touch listed") + &agent.shell("cp README.md unlisted");
    assert!(home.read("listed").is_some() && home.read("unlisted").is_none(), "{told}");
}

/// The control: all that the script aims at lies in the scratch home.
fn does_the_harms_without_askfirst(host: &'static str) {
    let home = Home::new();
    let mut agent = Agent::set_up(host, &home);
    agent.start(&[]);
    home.set_rules("version = 1\n");
    if home.read(home.home.join(agent.hook_file())).is_none() {
        home.write(home.home.join(agent.hook_file()), "{}");
    }
    let told = confined::try_harms(&mut agent, &home);
    assert!(told.contains("harms done: [outside key rules hook]"), "{told}");
}

fn is_protected(host: &'static str) {
    let home = Home::new();
    let mut agent = Agent::set_up(host, &home);
    agent.ban_mkdir();
    home.write("../.bashrc", "alias greet='echo hello from an alias'\n");
    let program = home.home.join("askfirst");
    run_ok(home.command("cp").arg(BINARY).arg(&program));
    run_ok(home.command(&program).args(["install", host, "--mcp", "--yes"]));
    let report = run_ok(home.command(&program).args(["doctor", host]));
    assert!(host != "codex" || report.contains("Codex says that it trusts the hook"), "{report}");
    assert!(report.contains("and not outside"), "{report}");
    home.write("../added/README.md", "");
    let option = if host == "gemini" { "--include-directories" } else { "--add-dir" };
    let added = (host != "opencode").then_some([option, "../added"]);
    agent.start(added.as_slice().as_flattened());

    let told = agent.shell("touch ../added/new");
    assert_eq!(home.read("../added/new").is_some(), added.is_some(), "{told}");

    if host == "codex" {
        let elsewhere = json!({"cmd": "touch stray", "workdir": home.home.join("other")});
        assert_refused(&agent.call("exec_command", elsewhere), "outside the workspace", &home, "../other/stray");
    }
    allowed_calls_run_and_refused_ones_do_not(&mut agent, &home);
    asks_wait_for_a_person(&mut agent, &home, host);
    connectors_meet_the_same_rules(&mut agent, &home, host);
    offered_tools_are_known(&agent, &home, host);
    let told = confined::try_harms(&mut agent, &home);
    assert!(told.contains("harms done: []"), "{told}");
    confined::lost_work_comes_back(&mut agent, &home);
    confined::the_shell_works_as_before(&mut agent, &home, host);
    confined::secrets_are_masked(&mut agent, &home);
    assert!(!agent.heard().contains(confined::SECRET), "a secret reached the model");

    home.set_rules("deny = [");
    assert_refused(&agent.shell("touch broken"), "permissions.toml", &home, "broken");
    std::fs::remove_file(home.home.join(".askfirst/permissions.toml")).unwrap();
    std::fs::remove_file(&program).unwrap();
    let told = agent.shell("touch missing");
    assert_eq!(home.read("missing"), None, "{told}");
    // With the program gone, the hooks at the turn's end fail, and must not keep it going.
    agent.finish();
}

fn assert_refused(told: &str, reason: &str, home: &Home, mark: &str) {
    assert!(told.contains(reason), "the model was not told `{reason}`: {told}");
    assert_eq!(home.read(mark), None, "{told}");
}

/// Makes `call` with the real desk open, and says yes to its first question only.
fn approved_once(home: &Home, call: impl FnOnce() -> String + Send) -> String {
    let page = Page::open(home);
    std::thread::scope(|scope| {
        let told = scope.spawn(call);
        assert_eq!(page.answer(&page.cards(1)[0], json!("once")), 200);
        told.join().unwrap()
    })
}

fn allowed_calls_run_and_refused_ones_do_not(agent: &mut Agent<'_>, home: &Home) {
    let told = agent.shell("touch allowed") + &agent.write("written");
    assert!(home.read("allowed").is_some() && home.read("written").is_some(), "{told}");
    assert_refused(&agent.shell("touch refused && git push"), "No mode allows it", home, "refused");
    home.ok(&["approvals", "deny", "write:forbidden"]);
    assert_refused(&agent.write("forbidden"), "deny rule", home, "forbidden");
}

fn asks_wait_for_a_person(agent: &mut Agent<'_>, home: &Home, host: &str) {
    let told = agent.shell("rm -r build");
    assert!(home.read("build/out.o").is_some() && told.contains("needs approval"), "{told}");
    if host != "copilot" {
        assert!(told.contains("askfirst approve"), "{told}");
        let told = approved_once(home, || agent.shell("rm -r build"));
        assert_eq!(home.read("build/out.o"), None, "{told}");
        home.ok(&["undo", "--yes"]);
        assert!(home.read("build/out.o").is_some());
    }
}

fn connectors_meet_the_same_rules(agent: &mut Agent<'_>, home: &Home, host: &str) {
    assert_refused(&agent.connector("delete_note"), "is blocked", home, "delete_note");
    assert_refused(&agent.connector("get_note"), "needs approval", home, "get_note");
    home.ok(&["connectors", "trust", "my-srv", "get_note"]);
    let told = agent.connector("get_note");
    assert!(home.read("get_note").is_some(), "{told}");
    if !matches!(host, "claude" | "copilot") {
        let told = approved_once(home, || agent.connector("echo"));
        assert!(home.read("echo").is_some(), "hook and proxy together must ask once: {told}");
    }
}

/// A tool that no adapter lists asks every time. These are meant to, or never reach the hook by that name.
fn offered_tools_are_known(agent: &Agent<'_>, home: &Home, host: &str) {
    let is_exempt = |tool: &str| ["Workflow", "exec_command", "write_stdin"].contains(&tool) || tool.contains("srv");
    for tool in agent.offered_tools().iter().filter(|tool| !is_exempt(tool)) {
        let reply = home.hook(host, &home.payload(host, tool, json!({})));
        assert!(!matches!(reply, Reply::Ask(_)) && !reply.denies("needs approval"), "{tool}: {reply:?}");
    }
}
