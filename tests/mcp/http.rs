//! A server at a URL: Streamable HTTP with and without a session, and HTTP+SSE.

use serde_json::{Value, json};

use crate::common::{BINARY, Home, text};
use crate::rig::*;
use crate::web::{Visit, Web};

struct Remote {
    web: Web,
    client: Side,
    proxy: Running,
    home: Home,
}

impl Remote {
    fn new() -> Remote {
        let (web, home) = (Web::new(), Home::empty());
        let mut command = home.command(BINARY);
        command.args(["mcp", "--name", "s", "--url", &format!("{}/mcp?key=hidden", web.origin)]);
        command.args(["--header", "X-Team:  a: b", "--header-env", "Authorization=TOKEN"]).env("TOKEN", "Bearer t");
        let (proxy, client) = connect(command.stderr(std::process::Stdio::null()));
        Remote { web, client, proxy, home }
    }

    #[track_caller]
    fn visit(&self, method: &str) -> Visit {
        let visit = self.web.visit(&format!("{method} /mcp?key=hidden"));
        assert_eq!((visit.header("x-team"), visit.header("authorization")), (Some("a: b"), Some("Bearer t")));
        visit
    }

    #[track_caller]
    fn post(&mut self, message: &Value) -> Visit {
        self.client.send(message);
        let visit = self.visit("POST");
        assert_eq!(&visit.body, message);
        visit
    }

    fn in_session() -> Remote {
        let mut it = Remote::new();
        welcome(it.post(&initialize(json!({}))), "one");
        assert_eq!(it.client.next()["result"]["protocolVersion"], "2025-06-18");
        it
    }
}

fn welcome(visit: Visit, session: &str) {
    assert_eq!((&visit.body["method"], visit.header("mcp-session-id")), (&json!("initialize"), None));
    let response = reply(&visit.body, json!({ "protocolVersion": "2025-06-18" }));
    visit.respond(&format!("200 OK\r\nmcp-session-id: {session}"), format!("{response:#}"));
}

fn ping() -> Value {
    request(1, "ping", json!({}))
}

#[test]
fn a_session_is_carried_listened_to_and_ended() {
    let mut it = Remote::in_session();
    it.post(&notification("initialized", json!({}))).respond("202 Accepted", "");
    let (mut listener, roots) = (it.visit("GET").stream(), request(1, "roots/list", json!({})));
    listener.event(&roots);
    assert_eq!(it.client.next(), roots);
    it.post(&reply(&roots, json!({}))).respond("202 Accepted", "");

    let mut slow = it.post(&ping()).stream();
    assert_eq!((slow.header("mcp-session-id"), slow.header("mcp-protocol-version")), (Some("one"), Some("2025-06-18")));
    let list = request(2, "tools/list", json!({}));
    it.post(&list).respond("200 OK", reply(&list, tools()));
    assert_eq!(it.client.next(), reply(&list, tools()));
    it.client.send(call(3, "delete_note", json!({})));
    has(refusal_words(&it.client.next()), "blocked");
    for message in [notification("progress", json!({ "progressToken": 1, "progress": 1 })), reply(&ping(), json!({}))] {
        slow.write(": alive\n\n");
        slow.event(&message);
        assert_eq!(it.client.next(), message);
    }
    it.client.close();
    assert_eq!(it.visit("DELETE").header("mcp-session-id"), Some("one"));
    assert!(it.proxy.0.wait().unwrap().success());
}

#[test]
fn a_closed_stream_is_resumed_if_it_can_be_and_fails_if_not() {
    let mut it = Remote::in_session();
    it.post(&ping()).stream().write("id: 7\nretry: 1\ndata:\n\n");
    let mut resumed = it.visit("GET").stream();
    assert_eq!(resumed.header("last-event-id"), Some("7"));
    resumed.event(&reply(&ping(), json!({})));
    assert_eq!(it.client.next(), reply(&ping(), json!({})));

    drop(it.post(&ping()).stream());
    has(&it.client.next()["error"], "before it answered");
}

#[test]
fn an_expired_session_is_made_anew() {
    let mut it = Remote::in_session();
    it.post(&ping()).respond("404 Not Found", "");
    welcome(it.visit("POST"), "two");
    it.visit("POST").respond("202 Accepted", "");
    let visits = [(); 2].map(|()| eventually(|| it.web.try_visit()));
    let again = visits.into_iter().find(|visit| visit.body == ping()).unwrap();
    assert_eq!(again.header("mcp-session-id"), Some("two"));
    again.respond("200 OK", reply(&ping(), json!({})));
    assert_eq!(it.client.next()["method"], "notifications/tools/list_changed");
    assert_eq!(it.client.next(), reply(&ping(), json!({})));
}

#[test]
fn a_stateless_call_gets_its_routing_headers() {
    let mut it = Remote::new();
    it.home.ok(&["connectors", "trust", "s", "get_row"]);
    let arguments = json!({ "region": "café", "deep": { "n": 7 }, "none": null });
    let call = stateless(call(1, "get_row", arguments));
    it.client.send(&call);
    let list = it.visit("POST");
    assert_eq!(list.header("mcp-method"), Some("tools/list"));
    let header = |name| json!({ "x-mcp-header": name });
    let properties =
        json!({ "region": header("Region"), "deep": { "properties": { "n": header("N") } }, "none": header("None") });
    let page =
        reply(&list.body, json!({ "tools": [{ "name": "get_row", "inputSchema": { "properties": properties } }] }));
    list.respond("200 OK", page);

    let visit = it.visit("POST");
    assert_eq!(visit.body, call);
    let sent = ["protocol-version", "method", "name", "param-region", "param-n", "param-none"];
    let sent = sent.map(|name| visit.header(&format!("mcp-{name}")).unwrap_or("-"));
    assert_eq!(sent, ["2026-07-28", "tools/call", "get_row", "=?base64?Y2Fmw6k=?=", "7", "-"]);
}

#[test]
fn a_cancel_is_posted_in_a_session_and_is_a_closed_stream_without_one() {
    let mut it = Remote::in_session();
    let cancel = notification("cancelled", json!({ "requestId": 1 }));
    let mut open = it.post(&stateless(ping())).stream();
    it.client.send(&cancel);
    assert!(open.is_closed());
    let _open = it.post(&ping()).stream();
    it.post(&cancel).respond("202 Accepted", "");
}

#[test]
fn an_http_error_becomes_the_response_that_a_client_can_act_on() {
    let mut it = Remote::new();
    let error =
        |code| json!({ "jsonrpc": "2.0", "id": null, "error": { "code": code, "message": "theirs" } }).to_string();
    let discover = stateless(request(1, "server/discover", json!({})));
    let cases = [
        (&discover, "400 Bad Request", error(-32000), -32601, "400"),
        (&discover, "400 Bad Request", error(-32022), -32022, "theirs"),
        (&discover, "401 Unauthorized", String::new(), -32603, "--header"),
        (&ping(), "400 Bad Request", error(-32000), -32000, "theirs"),
        (&ping(), "200 OK", "<html>".to_owned(), -32603, "not JSON"),
    ];
    for (request, head, body, code, words) in cases {
        it.post(request).respond(head, body);
        let response = it.client.next();
        assert_eq!((&response["id"], &response["error"]["code"]), (&json!(1), &json!(code)));
        has(&response["error"], words);
    }
    drop(it.post(&ping()));
    let response = it.client.next().to_string();
    assert!(response.contains("cannot be reached") && !response.contains("hidden"), "{response}");
}

fn older_server(it: &mut Remote, endpoint: &str) -> Visit {
    it.post(&initialize(json!({}))).respond("405 Method Not Allowed", "");
    let mut stream = it.visit("GET").stream();
    stream.write(&format!("event: endpoint\r\ndata: {endpoint}\r\n\r\n"));
    stream
}

#[test]
fn an_older_server_is_reached_by_its_endpoint_until_its_stream_ends() {
    let mut it = Remote::new();
    let mut stream = older_server(&mut it, "/messages?session=1");
    let visit = it.web.visit("POST /messages?session=1");
    assert_eq!(visit.header("authorization"), Some("Bearer t"));
    let response = reply(&visit.body, json!({ "protocolVersion": "2024-11-05" }));
    visit.respond("202 Accepted", "");
    stream.event(&response);
    assert_eq!(it.client.next(), response);

    it.client.send(ping());
    it.web.visit("POST /messages?session=1").respond("202 Accepted", "");
    drop(stream);
    has(&it.client.next()["error"], "closed its stream");
    assert_eq!(it.proxy.0.wait().unwrap().code(), Some(1));
}

#[test]
fn the_users_headers_go_to_no_other_origin() {
    let (mut it, other) = (Remote::new(), Web::new());
    let _stream = older_server(&mut it, &format!("{}/messages", other.origin));
    has(&it.client.next()["error"], "another origin");
    it.post(&ping()).respond("307 Temporary Redirect\r\nlocation: /mcp/", "");
    it.web.visit("POST /mcp/").respond(&format!("307 Temporary Redirect\r\nlocation: {}/mcp", other.origin), "");
    has(&it.client.next()["error"], "same origin");
    assert!(!other.was_visited());
}

#[test]
fn local_refuses_a_url_before_any_connection() {
    let (web, home) = (Web::new(), Home::empty());
    let refuses = |flags: &[&str]| {
        let output =
            home.feed(&[&["mcp", "--name", "s", "--url", &web.origin], flags].concat(), format!("{}\n", ping()));
        assert_eq!(output.status.code(), Some(1));
        has(text(&output.stderr), "only stdio");
    };
    refuses(&["--local"]);
    home.write("../.askfirst/permissions.toml", "version = 1\nreach = \"local\"\n");
    refuses(&[]);
    assert!(!web.was_visited());
}

#[test]
fn a_bad_flag_is_named_and_its_value_is_not_repeated() {
    let (web, home) = (Web::new(), Home::empty());
    let cases = [
        (["--header", "hidden"], "NAME: VALUE"),
        (["--header", "A: hidden\r\nB: c"], "HTTP does not allow"),
        (["--header-env", "A=hidden"], "is not set"),
    ];
    for (flag, words) in cases {
        let stderr = text(&home.run(&[&["mcp", "--name", "s", "--url", &web.origin], &flag[..]].concat()).stderr);
        assert!(stderr.contains(words) && !stderr.contains("hidden"), "{stderr}");
    }
    has(text(&home.run(&["mcp", "--name", "s", "--url", "localhost/mcp"]).stderr), "http://");
}
