//! Whatever goes wrong, the host gets a denial in its own shape that names the cause.

use std::process::Stdio;

use serde_json::json;

use crate::common::{BINARY, Home};
use crate::support::{HOSTS, Reply, shell_tool};

#[test]
fn input_that_is_no_call_is_denied() {
    let home = Home::empty();
    for host in HOSTS {
        let whole = home.shell_payload(host, "ls").to_string();
        let with = |input| home.payload(host, shell_tool(host), input).to_string().into_bytes();
        let inputs: [(Vec<u8>, &str); 10] = [
            (b" \n".into(), "empty"),
            (whole.as_bytes()[..40].into(), "EOF"),
            (whole.repeat(2).into(), "trailing"),
            (b"{\"cwd\": \"\xff\"}".into(), "unicode"),
            (b"[".repeat(100_000), "recursion"),
            (b"[]".into(), "must be a JSON object"),
            (b"{}".into(), "is missing"),
            (with(json!(7)), "must be a JSON object"),
            (with(json!({"command": ["ls"]})), "`command`"),
            (with(json!({})), "`command`"),
        ];
        for (input, cause) in inputs {
            let reply = Reply::of(host, &home.feed(&["hook", host], input));
            assert!(reply.denies(cause), "{host}, {cause}: {reply:?}");
        }
    }
}

#[test]
fn a_call_past_the_limit_is_denied() {
    let output = Home::empty().feed(&["hook", "codex"], vec![b'x'; askfirst_gate::MAX_CALL_BYTES + 1]);
    assert!(Reply::of("codex", &output).denies("64 MiB"));
}

#[test]
fn input_that_never_ends_is_denied() {
    let home = Home::empty();
    let mut command = home.command(BINARY);
    command.args(["hook", "gemini", "--timeout=1"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let _open = child.stdin.take();
    assert!(Reply::of("gemini", &child.wait_with_output().unwrap()).denies("did not end"));
}

#[test]
fn a_broken_rule_file_or_the_wrong_event_is_denied() {
    let home = Home::empty();
    let mut late = home.shell_payload("claude", "ls");
    late["hook_event_name"] = "PostToolUse".into();
    assert!(home.hook("claude", &late).denies("PostToolUse"));
    home.set_rules("deny = [");
    for host in HOSTS {
        assert!(home.hook(host, &home.shell_payload(host, "ls")).denies("permissions.toml"), "{host}");
    }
}

#[test]
fn a_mistyped_command_line_exits_as_hosts_block_on() {
    let output = Home::empty().run(&["hook", "clod"]);
    assert!(output.status.code() == Some(2) && output.stdout.is_empty() && !output.stderr.is_empty());
}
