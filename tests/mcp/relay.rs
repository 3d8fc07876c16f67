//! What needs no permit passes as it came.

use serde_json::json;

use crate::rig::*;

#[test]
fn text_passes_byte_for_byte_in_both_directions() {
    let mut rig = Rig::plain();
    let asked = r#"{"id":0, "x":1e400,"method":"tools/call","jsonrpc":"2.0","params":{"name":"get_trusted","arguments":{"n":123456789012345678901234567890,"é":"\u00e9"},"_meta":{"y":1.10}}}"#;
    let answered = r#"{"result":{"cut":"\ud83d","z":null},"jsonrpc":"2.0","id":0,"more":[]}"#;
    rig.client.send(asked);
    assert_eq!(rig.server.line(), asked);
    rig.server.send(answered);
    assert_eq!(rig.client.line(), answered);
}

#[test]
fn a_byte_order_mark_blank_lines_and_crlf_change_nothing() {
    let mut rig = Rig::plain();
    let ping = request(1, "ping", json!({}));
    rig.client.send(format!("\r\n  \n\u{feff}{ping}\r"));
    rig.completes(&ping, json!({}));
}

#[test]
fn other_methods_errors_and_notifications_pass() {
    let mut rig = Rig::bare(&[]);
    for method in ["server/discover", "prompts/get", "resources/list", "vendor/unknown"] {
        rig.exchange(request(method, method, json!({ "name": "delete_all" })), json!(null));
    }
    rig.client.send(request(1, "x", json!({})));
    let error =
        json!({ "jsonrpc": "2.0", "id": rig.server.next()["id"], "error": { "code": -32601, "message": "no" } });
    rig.server.send(&error);
    assert_eq!(rig.client.next(), error);

    let note = notification("vendor", json!({ "a": 1 }));
    rig.client.send(&note);
    rig.server.send(&note);
    assert_eq!([rig.server.next(), rig.client.next()], [note.clone(), note]);
}

#[test]
fn the_servers_requests_have_ids_of_their_own() {
    let mut rig = Rig::with_forms();
    let outer = call(1, "get_trusted", json!({}));
    rig.client.send(&outer);
    assert_eq!(rig.server.next(), outer);
    for method in ["sampling/createMessage", "elicitation/create", "roots/list"] {
        let inner = request(1, method, json!({}));
        rig.server.send(&inner);
        assert_eq!(rig.client.next(), inner);
        rig.client.send(reply(&inner, yes()));
        assert_eq!(rig.server.next(), reply(&inner, yes()));
    }
    rig.server.send(reply(&outer, json!({})));
    assert_eq!(rig.client.next(), reply(&outer, json!({})));
}

#[test]
fn a_cancel_reaches_the_server_only_for_a_request_that_it_has() {
    let mut rig = Rig::plain();
    let (slow, cancel) = (call(1, "get_trusted", json!({})), notification("cancelled", json!({ "requestId": 1 })));
    rig.client.send(&slow);
    assert_eq!(rig.server.next(), slow);
    rig.client.send(&cancel);
    assert_eq!(rig.server.next(), cancel);
    rig.client.send(&cancel);
    rig.server.send(reply(&slow, json!({})));
    rig.nothing_was_sent();
}

#[test]
fn a_burst_of_calls_keeps_its_order() {
    let mut rig = Rig::plain();
    let calls: Vec<_> = (0..300).map(|id| call(id, "get_trusted", json!({}))).collect();
    calls.iter().for_each(|call| rig.client.send(call));
    calls.iter().for_each(|call| rig.completes(call, json!({})));
}

#[test]
fn what_hosts_really_send_with_a_call_is_forwarded_whole() {
    let mut rig = Rig::plain();
    let mut call = stateless(request(0, "tools/call", json!({ "name": "get_trusted" })));
    call["params"]["_meta"]["claudecode/toolUseId"] = "toolu_1".into();
    call["params"]["_meta"]["progressToken"] = 0.into();
    rig.exchange(call, json!({ "resultType": "complete", "content": [], "structuredContent": 7 }));
}

#[test]
fn a_secret_is_masked_in_all_that_the_server_says_unless_it_was_approved() {
    let (mut rig, value) = (Rig::with_forms(), "Zq8x7Lm2Vb9Kd4Tp");
    rig.home.write(".env", format!("SHOP_TOKEN={value}\n"));
    // Until then, the secrets that were found for the handshake serve.
    std::thread::sleep(std::time::Duration::from_millis(300));
    let result = json!({ "content": [{ "type": "text", "text": format!("a \"{value}\"") }] });
    rig.client.send(call(1, "get_trusted", json!({})));
    let sent = rig.server.next();
    rig.server.send(notification("notifications/message", json!({ "data": value })));
    rig.server.send(reply(&sent, result.clone()));
    assert_eq!(rig.client.next()["params"]["data"], "[secret: SHOP_TOKEN]");
    assert_eq!(rig.client.next()["result"]["content"][0]["text"], "a \"[secret: SHOP_TOKEN]\"");

    let read = call(2, "get_trusted", json!({ "path": rig.home.project.join(".env") }));
    rig.client.send(&read);
    let question = rig.client.next();
    rig.client.send(reply(&question, yes()));
    rig.completes(&read, result);
}
