//! The official servers and inspector, and a real host. `.ci/e2e/mcp.sh` installs them, and runs this offline.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use askfirst_gate::Answer;
use serde_json::{Value, json};

use crate::common::{BINARY, Home, text};
use crate::rig::*;
use crate::web::Web;

struct Session {
    side: Side,
    _process: Running,
}

impl Session {
    fn start(home: &Home, words: &[&str]) -> Session {
        let (_process, side) = connect(home.command(words[0]).args(&words[1..]).stderr(Stdio::null()));
        Session { side, _process }
    }

    fn greeted(home: &Home, words: &[&str]) -> Session {
        let mut session = Session::start(home, words);
        session.ask(&initialize(json!({ "elicitation": {} })));
        session.side.send(notification("initialized", json!({})));
        session
    }

    /// The progress and the response that `request` gets. Any form of ours on the way is answered with yes.
    fn ask(&mut self, request: &Value) -> Vec<Value> {
        self.side.send(request);
        let mut heard = Vec::new();
        loop {
            let message = self.side.next();
            match message["method"].as_str() {
                Some("elicitation/create") => self.side.send(reply(&message, yes())),
                Some("notifications/progress") => heard.push(message),
                Some(_) => {}
                None => return [heard, vec![message]].concat(),
            }
        }
    }
}

fn proxied<'w>(server: &[&'w str]) -> Vec<&'w str> {
    [&[BINARY, "mcp", "--name", "s", "--"], server].concat()
}

/// What each of a range of requests gets from the everything server.
fn tour(home: &Home, words: &[&str]) -> Vec<Vec<Value>> {
    let mut long = call(1, "trigger-long-running-operation", json!({ "duration": 0.3, "steps": 3 }));
    long["params"]["_meta"]["progressToken"] = "t".into();
    let requests = [
        request(1, "ping", json!({})),
        request(1, "tools/list", json!({})),
        request(1, "prompts/list", json!({})),
        request(1, "resources/list", json!({})),
        request(1, "prompts/get", json!({ "name": "simple-prompt" })),
        request(1, "resources/read", json!({ "uri": "demo://nothing" })),
        request(1, "no/such/method", json!({})),
        call(1, "echo", json!({ "message": "é\n\u{1f600}" })),
        call(1, "get-tiny-image", json!({})),
        call(1, "get-sum", json!({ "a": "not a number" })),
        call(1, "unheard-of", json!({})),
        long,
    ];
    let mut session = Session::greeted(home, words);
    requests.iter().map(|request| session.ask(request)).collect()
}

#[test]
#[ignore = "needs the official servers"]
fn the_everything_server_is_the_same_direct_and_by_each_transport() {
    let home = Home::empty();
    let direct = tour(&home, &["mcp-server-everything"]);
    assert_eq!(direct.last().unwrap().len(), 4, "three reports and a response");
    assert_eq!(tour(&home, &proxied(&["mcp-server-everything"])), direct);
    for (transport, path) in [("streamableHttp", "mcp"), ("sse", "sse")] {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut server = home.command("mcp-server-everything");
        server.arg(transport).env("PORT", address.port().to_string()).stdout(Stdio::null()).stderr(Stdio::null());
        let _server = Running(server.spawn().unwrap());
        eventually(|| TcpStream::connect(address).ok());
        let words = [BINARY, "mcp", "--name", "s", "--url", &format!("http://{address}/{path}")];
        let probe = Session::start(&home, &words).ask(&stateless(request(1, "server/discover", json!({}))));
        assert_eq!(probe[0]["error"]["code"], -32601, "{transport}");
        assert_eq!(tour(&home, &words), direct, "{transport}");
    }
}

#[test]
#[ignore = "needs the official servers"]
fn the_git_server_is_gated_in_both_revisions() {
    let home = Home::new();
    let list = stateless(request(1, "tools/list", json!({})));
    let mut session = Session::start(&home, &proxied(&["mcp-server-git"]));
    assert_eq!(session.ask(&list), Session::start(&home, &["mcp-server-git"]).ask(&list));
    home.ok(&["connectors", "trust", "s", "--reads"]);
    let status = call(2, "git_status", json!({ "repo_path": "." }));
    has(&session.ask(&stateless(status.clone()))[0], "notes.txt");

    let mut add = stateless(call(3, "git_add", json!({ "repo_path": ".", "files": ["notes.txt"] })));
    has(refusal_words(&session.ask(&add)[0]), "blocked");
    home.ok(&["connectors", "ask", "s", "git_add"]);
    add["params"]["requestState"] = session.ask(&add)[0]["result"]["requestState"].clone();
    assert_eq!(home.git(&["diff", "--cached", "--name-only"]), "");
    (add["id"], add["params"]["inputResponses"]) = (4.into(), json!({ "askfirst": yes() }));
    session.ask(&add);
    assert_eq!(home.git(&["diff", "--cached", "--name-only"]), "notes.txt\n");

    let direct = Session::greeted(&home, &["mcp-server-git"]).ask(&status);
    assert_eq!(Session::greeted(&home, &proxied(&["mcp-server-git"])).ask(&status), direct);
}

const FILESYSTEM: [&str; 2] = ["mcp-server-filesystem", "."];

/// A client's settings, with `server` behind the proxy.
fn configured(server: &[&str]) -> Home {
    let home = Home::empty();
    let words = proxied(server);
    let server = json!({ "command": words[0], "args": words[1..] });
    home.write("../servers.json", json!({ "mcpServers": { "s": server } }).to_string());
    home
}

/// Sees the client's `write` of `new.txt` refused with the disk untouched, and then land after a yes at the desk.
fn is_refused_and_then_approved(home: &Home, write: impl Fn() -> String + Sync) {
    has(write(), "askfirst connectors ask s write_file");
    home.ok(&["connectors", "ask", "s", "write_file"]);
    has(write(), "askfirst approve");
    let desk = Desk::open(home);
    std::thread::scope(|scope| {
        let writing = scope.spawn(&write);
        let question = desk.question();
        assert_eq!(home.read("new.txt"), None);
        question.answer(Answer::Once);
        has(writing.join().unwrap(), "Successfully wrote");
    });
    assert_eq!(home.read("new.txt").as_deref(), Some("landed"));
}

#[test]
#[ignore = "needs the official inspector"]
fn the_inspector_writes_a_file_only_after_a_yes() {
    let home = configured(&FILESYSTEM);
    is_refused_and_then_approved(&home, || {
        let words = "--cli --config ../servers.json --server s --method tools/call --tool-name write_file \
            --tool-arg path=new.txt --tool-arg content=landed";
        let output = home.command("mcp-inspector").args(words.split(' ')).output().unwrap();
        text(&output.stdout) + &text(&output.stderr)
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_writes_a_file_only_after_a_yes() {
    let home = configured(&FILESYSTEM);
    let arguments = json!({ "path": "new.txt", "content": "landed" });
    is_refused_and_then_approved(&home, || claude_code(&home, "mcp__s__write_file", &arguments));
}

/// With this server it is stateless, and with nobody there it dismisses our form.
#[test]
#[ignore = "needs Claude Code"]
fn claude_code_calls_a_stateless_tool_once_it_is_trusted() {
    let home = configured(&["mcp-server-git"]);
    home.git(&["init", "-b", "trunk"]);
    let status = || claude_code(&home, "mcp__s__git_status", &json!({ "repo_path": "." }));
    has(status(), "askfirst approve");
    home.ok(&["connectors", "trust", "s", "--reads"]);
    has(status(), "On branch trunk");
}

/// The result that the model is given for a call to `tool`.
fn claude_code(home: &Home, tool: &str, arguments: &Value) -> String {
    let model = Web::new();
    let mut host = home.command("claude");
    host.args("-p go --strict-mcp-config --mcp-config ../servers.json --allowedTools".split(' ')).arg(tool);
    host.env("ANTHROPIC_BASE_URL", &model.origin).env("ANTHROPIC_API_KEY", "dummy").env("ENABLE_TOOL_SEARCH", "false");
    host.envs(["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"].map(|name| (name, "1")));
    let _host = Running(host.stdout(Stdio::null()).spawn().unwrap());
    eventually(|| play_the_model(&model, tool, arguments))
}

/// Answers a request with a call to `tool`, until one brings its result.
fn play_the_model(model: &Web, tool: &str, arguments: &Value) -> Option<String> {
    let visit = model.try_visit()?;
    let blocks = visit.body["messages"].as_array()?.iter().filter_map(|message| message["content"].as_array());
    if let Some(result) = blocks.flatten().find(|block| block["type"] == "tool_result") {
        return Some(result.to_string());
    }
    let delta = json!({ "type": "input_json_delta", "partial_json": arguments.to_string() });
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({ "id": "m", "type": "message", "role": "assistant", "model": visit.body["model"], "content": [], "usage": usage });
    let tool_use = json!({ "type": "tool_use", "id": "toolu_1", "name": tool, "input": {} });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": tool_use }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    let mut stream = visit.stream();
    events
        .iter()
        .for_each(|event| stream.write(&format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())));
    None
}
