//! What `askfirst mcp` adds to a trusted call, beside the direct connection to the same server.
//!
//! Run it with `cargo bench --bench mcp`. The server is this program again. The two connections take turns, so a busy
//! machine slows both alike, and one call is held at a form throughout.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use common::{BINARY, Home, text};
use serde_json::{Value, json};

const BUDGET: &str = "0.3 ms added, in under 15 MiB";
const STAGES: usize = 5;

fn main() {
    if std::env::args().any(|arg| arg == "--serve") {
        return serve();
    }
    let calls = if std::env::args().any(|arg| arg == "--bench") { 100_000 } else { 1000 };
    let (home, server) = (Home::new(), std::env::current_exe().unwrap());
    home.write("../.askfirst/permissions.toml", "version = 1\ntimeout = 3600\n");
    let mut direct = Connection::open(home.command(&server).arg("--serve"));
    let mut proxied =
        Connection::open(home.command(BINARY).args(["mcp", "--name", "echo", "--"]).arg(&server).arg("--serve"));
    home.ok(&["connectors", "trust", "echo", "get_echo"]);
    let (form, _) = proxied.ask("tools/call", json!({ "name": "held" }));
    assert_eq!(form["method"], "elicitation/create");

    println!(
        "{:>8}{:>10}{:>10}{:>10}{:>10}   median ms; the budget is {BUDGET}",
        "calls", "direct", "proxied", "added", "MiB"
    );
    for stage in 1..=STAGES {
        let (bare, gated): (Vec<_>, Vec<_>) = (0..calls / STAGES).map(|_| (direct.echo(), proxied.echo())).unzip();
        let [bare, gated] = [bare, gated].map(|mut times| {
            let middle = times.len() / 2;
            times.select_nth_unstable(middle).1.as_secs_f64() * 1e3
        });
        let (done, added, memory) = (calls / STAGES * stage, gated - bare, proxied.resident_mib());
        println!("{done:>8}{bare:>10.3}{gated:>10.3}{added:>10.3}{memory:>10.1}");
    }
    direct.close();
    proxied.close();
}

struct Connection {
    process: Child,
    output: BufReader<ChildStdout>,
    requests: u64,
}

impl Connection {
    fn open(command: &mut Command) -> Connection {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut it = Connection { output: BufReader::new(process.stdout.take().unwrap()), process, requests: 0 };
        it.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": { "elicitation": {} } }));
        it.ask("tools/list", json!({}));
        it
    }

    fn ask(&mut self, method: &str, params: Value) -> (Value, Duration) {
        self.requests += 1;
        let request =
            format!("{}\n", json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }));
        let (mut line, start) = (String::new(), Instant::now());
        self.process.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
        self.output.read_line(&mut line).unwrap();
        let took = start.elapsed();
        (serde_json::from_str(&line).unwrap(), took)
    }

    fn echo(&mut self) -> Duration {
        let message = format!("call {}", self.requests);
        let (response, took) =
            self.ask("tools/call", json!({ "name": "get_echo", "arguments": { "message": message } }));
        assert_eq!(response["result"]["content"][0]["text"], message);
        took
    }

    fn resident_mib(&self) -> f64 {
        let output = Command::new("ps").args(["-o", "rss=", "-p", &self.process.id().to_string()]).output().unwrap();
        text(&output.stdout).trim().parse::<f64>().unwrap() / 1024.0
    }

    fn close(mut self) {
        assert!(self.process.wait().unwrap().success());
    }
}

fn serve() {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let result = match request["method"].as_str() {
            Some("tools/list") => json!({ "tools": [{ "name": "get_echo" }, { "name": "held" }] }),
            _ => json!({ "content": [{ "type": "text", "text": request["params"]["arguments"]["message"] }] }),
        };
        let response = format!("{}\n", json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
        std::io::stdout().write_all(response.as_bytes()).unwrap();
    }
}
