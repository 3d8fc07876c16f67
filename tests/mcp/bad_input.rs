//! A message that cannot be read in exactly one way gets an error, and goes no further.

use serde_json::{Value, json};

use crate::rig::*;

#[test]
fn from_the_client() {
    let mut rig = Rig::plain();
    let with = |params: &str| format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let (null, one) = (Value::Null, json!(1));
    let cases = [
        ("{".to_owned(), -32700, &null),
        (format!("{0}{0}", request(1, "ping", json!({}))), -32700, &one),
        (with(r#"{"name":"get_trusted","arguments":{"a":NaN}}"#), -32700, &one),
        ("7".to_owned(), -32600, &null),
        (format!("[{}]", call(1, "get_trusted", json!({}))), -32600, &null),
        (r#"{"id":1,"method":"ping"}"#.to_owned(), -32600, &one),
        (r#"{"jsonrpc":"2.0","id":1}"#.to_owned(), -32600, &one),
        (r#"{"jsonrpc":"2.0","id":1,"method":["tools/call"]}"#.to_owned(), -32600, &one),
        (r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","method":"ping"}"#.to_owned(), -32600, &one),
        (r#"{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}"#.to_owned(), -32600, &one),
        (r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"get_trusted"}}"#.to_owned(), -32600, &null),
        (call(Value::Null, "get_trusted", json!({})).to_string(), -32600, &null),
        (call(1.5, "get_trusted", json!({})).to_string(), -32600, &null),
        (with(r#"{"name":"delete_note","n\u0061me":"get_trusted"}"#), -32600, &one),
        (with(r#"{"name":"get_trusted","NAME":"delete_note"}"#), -32600, &one),
        (with(r#"{"name":"get_trusted","arguments":{"a":[{"path":".env","path":"a"}]}}"#), -32600, &one),
        (with(r#"{"name":"get_trusted","arguments":"{}"}"#), -32602, &one),
        (with(r#"{"name":"get_trusted","arguments":{"a":"\ud800"}}"#), -32602, &one),
        (with(&format!(r#"{{"name":"get_trusted","arguments":{{"a":{deep}}}}}"#)), -32602, &one),
        (with(r#"["get_trusted"]"#), -32602, &one),
        (request(1, "Tools/Call ", json!({ "name": "delete_note" })).to_string(), -32602, &one),
        (request(1, "resources/read", json!({})).to_string(), -32602, &one),
    ];
    for (line, code, id) in cases {
        rig.client.send(&line);
        let response = rig.client.next();
        assert_eq!((&response["error"]["code"], &response["id"]), (&json!(code), id), "{line:.200}: {response}");
        rig.nothing_was_sent();
    }
    rig.client.send_bytes(b"\"\xff\"");
    assert_eq!(rig.client.next()["error"]["code"], -32700);
}

#[test]
fn a_carriage_return_cannot_hide_a_second_message() {
    let mut rig = Rig::plain();
    rig.client
        .send(format!("{{\"jsonrpc\":\"2.0\",\"method\":\"x\",\"params\":\r{}\r}}", call(1, "delete_note", json!({}))));
    assert!(!rig.server.line().contains('\r'));
}

#[test]
fn an_id_that_is_still_open_cannot_be_used_again() {
    let mut rig = Rig::plain();
    let ping = request(1, "ping", json!({}));
    rig.client.send(format!("{ping}\n{}", call(1, "get_trusted", json!({}))));
    has(&rig.client.next()["error"], "still open");
    rig.completes(&ping, json!({}));
    rig.nothing_was_sent();
}

#[test]
fn an_oversized_message_from_either_side_names_the_limit() {
    let mut rig = Rig::plain();
    let huge = format!(r#"{{"jsonrpc":"2.0","id":1,"result":"{}"}}"#, "a".repeat(64 << 20));
    rig.client.send(&huge);
    has(&rig.client.next()["error"], "64 MiB");

    rig.client.send(request(1, "ping", json!({})));
    assert_eq!(rig.server.next()["method"], "ping");
    rig.server.send(&huge);
    let response = rig.client.next();
    assert_eq!(response["id"], 1);
    has(&response["error"], "64 MiB");
    rig.nothing_was_sent();
}

#[test]
fn from_the_server() {
    let mut rig = Rig::plain();
    rig.client.send(request(1, "ping", json!({})));
    rig.server.next();
    rig.server.send("Listening on stdio");
    rig.server.send(r#"{"jsonrpc":"2.0","id":1,"result":{"a":1,"a":2}}"#);
    let response = rig.client.next();
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!(1), &json!(-32603)));

    rig.server.send(r#"{"jsonrpc":"2.0","id":"theirs","method":"ping","params":{"a":1,"a":2}}"#);
    let response = rig.server.next();
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!("theirs"), &json!(-32600)));
    rig.nothing_was_sent();
}

#[test]
fn a_reply_that_is_not_json_fails_its_request_and_no_other() {
    let mut rig = Rig::plain();
    let other = request("other", "ping", json!({}));
    rig.client.send(&other);
    rig.server.next();
    let replies: [&[u8]; 5] = [
        br#"{"jsonrpc":"2.0","id":1,"result":{"mean":NaN}}"#,
        br#"{"result": {"id": "other", "a": [-Infinity, "\"},"]}, "jsonrpc": "2.0", "id": 1}"#,
        b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"text\":\"caf\xe9\"}}",
        b"{\"jsonrpc\":\"2.0\",\"id\":1,\"error\":{\"message\":\"a\tb\"}}",
        br#"{"jsonrpc":"2.0","id":1,"result":{"text":"cut sho"#,
    ];
    for reply in replies {
        rig.client.send(request(1, "ping", json!({})));
        rig.server.next();
        rig.server.send(r#"{"level":"info","result":"a log line"}"#);
        rig.server.send_bytes(reply);
        let response = rig.client.next();
        assert_eq!((&response["id"], &response["error"]["code"]), (&json!(1), &json!(-32603)));
    }
    // With its id lost, it can only be the reply to one of those that are open.
    rig.server.send(r#"{"result":{"text":"cut sho"#);
    assert_eq!(rig.client.next()["id"], "other");
}
