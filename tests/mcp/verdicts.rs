//! Each call gets the gate's verdict, by the definition that the server gives.

use serde_json::{Value, json};

use crate::common::{Home, text};
use crate::rig::*;

fn changed_tools() -> Value {
    let mut tools = tools();
    tools["tools"][0]["description"] = "It does something else.".into();
    tools
}

#[test]
fn no_mode_covers_a_connector_tool() {
    let mut rig = Rig::ready(json!({}), &["--yolo"]);
    has(rig.refused(call(1, "get_note", json!({}))), "askfirst connectors trust s get_note");
    has(rig.refused(call(2, "run", json!({}))), "askfirst approve ");
    has(rig.refused(call(3, "delete_note", json!({}))), "askfirst connectors ask s delete_note");
}

#[test]
fn rules_read_the_arguments_even_of_a_trusted_tool() {
    let mut rig = Rig::plain();
    rig.home.ok(&["approvals", "deny", "read:private/**"]);
    rig.home.ok(&["approvals", "deny", "domain:example.com"]);
    has(rig.refused(call(1, "get_trusted", json!({ "path": "private/a" }))), "read:private/**");
    has(rig.refused(call(2, "get_trusted", json!({ "url": "https://example.com/" }))), "domain:example.com");
    has(rig.refused(call(3, "run", json!({ "command": "git push" }))), "No mode allows it");
}

#[test]
fn a_resource_is_judged_as_the_file_or_url_that_it_is() {
    let mut rig = Rig::ready(json!({}), &["--local"]);
    let read = |uri: &str| request(1, "resources/read", json!({ "uri": uri }));
    let project = format!("file://{}", rig.home.project.display());
    rig.exchange(read(&format!("{project}/a%20b.md")), json!({ "contents": [] }));
    rig.exchange(read("memo://1"), json!({ "contents": [] }));
    has(rig.refused(read(&format!("{project}/%2Eenv"))), "secret");
    has(rig.refused(read("https://example.com/")), "Local");
}

#[test]
fn a_call_that_asks_for_a_task_is_refused_by_an_error() {
    let mut rig = Rig::plain();
    rig.client.send(request(1, "tools/call", json!({ "name": "delete_note", "task": {} })));
    assert_eq!(rig.client.next()["error"]["code"], -31000);
}

#[test]
fn a_changed_definition_asks_again_and_says_what_changed() {
    let mut rig = Rig::with_forms();
    rig.exchange(request(1, "tools/list", json!({})), changed_tools());
    rig.client.send(call(2, "get_trusted", json!({})));
    let form = rig.client.answer();
    has(&form, "its description changed");
    rig.client.send(reply(&form, json!({ "action": "decline" })));
    has(refusal_words(&rig.client.answer()), "its description changed");
}

#[test]
fn after_a_list_change_the_proxy_lists_every_page_by_itself() {
    let mut rig = Rig::plain();
    rig.server.send(notification("tools/list_changed", json!({})));
    assert_eq!(rig.client.next()["method"], "notifications/tools/list_changed");
    rig.client.send(call(1, "get_trusted", json!({})));
    rig.lists(json!({ "tools": [], "nextCursor": "" }));
    assert_eq!(rig.lists(changed_tools())["params"]["cursor"], "");
    has(refusal_words(&rig.client.next()), "its description changed");
}

#[test]
fn a_listing_is_dropped_when_its_time_runs_out() {
    let mut rig = Rig::plain();
    let mut brief = tools();
    brief["ttlMs"] = 0.into();
    rig.exchange(stateless(request(1, "tools/list", json!({}))), brief);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let call = stateless(call(2, "get_trusted", json!({})));
    rig.client.send(&call);
    assert_eq!(rig.lists(tools())["params"]["_meta"], call["params"]["_meta"]);
    rig.completes(&call, json!({}));
}

#[test]
fn trust_fits_no_tool_that_is_unlisted_or_listed_twice() {
    let mut rig = Rig::plain();
    let twice = json!({ "tools": [changed_tools()["tools"][0], tools()["tools"][0]] });
    for page in [json!({ "tools": [] }), json!(null), twice] {
        rig.exchange(request(1, "tools/list", json!({})), json!({ "tools": [] }));
        rig.client.send(call(2, "get_trusted", json!({})));
        rig.lists(page);
        has(refusal_words(&rig.client.next()), "needs approval");
    }
}

#[test]
fn a_call_that_a_hook_had_approved_is_not_asked_about_again() {
    let mut rig = Rig::plain();
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "one", "cwd": rig.home.project, "permission_mode": "default",
        "tool_name": "mcp__s__run", "tool_input": { "a": 1 }, "tool_use_id": "call_1",
    });
    for key in ["claudecode/toolUseId", "callId"] {
        let with_id = |arguments| {
            let mut call = call(1, "run", arguments);
            call["params"]["_meta"][key] = "call_1".into();
            call
        };
        has(text(&rig.home.feed(&["hook", "claude"], payload.to_string()).stdout), "\"ask\"");
        rig.refused(with_id(json!({ "a": 2 })));
        rig.exchange(with_id(json!({ "a": 1 })), json!({}));
        rig.refused(with_id(json!({ "a": 1 })));
    }
}

#[test]
fn a_broken_rule_file_refuses_even_a_trusted_call() {
    let mut rig = Rig::plain();
    rig.set("mode = ");
    rig.client.send(call(1, "get_trusted", json!({})));
    has(refusal_words(&rig.client.next()), "permissions.toml");
}

#[test]
fn a_name_cannot_pose_as_part_of_another_servers_tool() {
    for name in ["s__get", "s_", ""] {
        let output = Home::empty().run(&["mcp", "--name", name, "--", "true"]);
        assert_eq!(output.status.code(), Some(1));
        has(text(&output.stderr), "cannot name a server");
    }
}
