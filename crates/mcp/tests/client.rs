//! The agent's client, against a server that is a few lines of bash.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use askfirst_gate::{Answer, Call, Gate, Permit, Request};
use askfirst_mcp::{McpClient, McpError, McpServer};
use serde_json::json;

/// It answers a line only if that holds `$NEEDS`, which is how it turns the handshake away.
const SERVER: &str = r#"
while read -r line; do
    [[ $line =~ \"id\":([0-9]+) ]] && id=${BASH_REMATCH[1]} || continue
    reply() { echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$1}"; }
    [[ $line == *"$NEEDS"* ]] || { reply '"error":{"code":-32601,"message":"no"}'; continue; }
    case $line in
    *'"name":"quit"'*) exit 3 ;;
    *tools/call*) reply '"result":{"content":[{"type":"text","text":"one"},{"type":"image"}],"isError":true}' ;;
    *cursor*) reply '"result":{"tools":[{"name":"quit"}]}' ;;
    *tools/list*) reply '"result":{"tools":[{"name":"get_note","description":"Gets."}],"nextCursor":""}' ;;
    *) reply '"result":{}' ;;
    esac
done"#;

fn permit(gate: &Gate, call: Call) -> Permit {
    gate.authorize(call, &[&|_: &Request| Answer::Once]).unwrap()
}

#[tokio::test]
async fn it_lists_and_calls_in_either_revision() {
    for needs in ["jsonrpc", "2026-07-28"] {
        let home = tempfile::tempdir().unwrap();
        let gate = Gate::builder().home(home.path()).build().unwrap();
        let words = ["bash", "-c", SERVER].map(Into::into).into();
        let server = McpServer::command("s", words, vec![("NEEDS".into(), needs.into())]).unwrap();
        let mut client = McpClient::connect(server, &gate, home.path()).await.unwrap();
        let [get, quit] = client.tools().await.unwrap().try_into().unwrap();
        assert_eq!((&*get.name, &*get.description), ("mcp__s__get_note", "Gets."));

        let outcome = client.call(permit(&gate, get.call(json!({})))).await.unwrap();
        assert_eq!((&*outcome.text, outcome.is_error), ("one\n[image]", true));
        for tool in ["mcp__other__get_note", "mcp__s__get_note"] {
            let undefined = permit(&gate, Call::new(tool, json!({}), home.path()));
            assert!(matches!(client.call(undefined).await, Err(McpError::OtherTool(_))));
        }
        let error = client.call(permit(&gate, quit.call(json!({})))).await.unwrap_err();
        assert_eq!(error.to_string(), "the server ended (exit status: 3)");
        client.shut_down().await;
    }
}

#[tokio::test]
async fn local_opens_no_url() {
    let (home, listener) = (tempfile::tempdir().unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let gate = Gate::builder().home(home.path()).local().build().unwrap();
    let server = McpServer::url("s", &format!("http://{}", listener.local_addr().unwrap()), &[]).unwrap();
    assert!(matches!(McpClient::connect(server, &gate, home.path()).await, Err(McpError::Local)));
}
