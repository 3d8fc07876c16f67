//! Each host's tools become the right calls.

use serde_json::{Value, json};

use crate::common::Home;
use crate::support::{HOSTS, Reply};

/// Feeds the recorded payloads to `hook host`, and gives each tool that was not simply let by, with its reply.
fn stopped(home: &Home, host: &str, recorded: &str) -> Vec<(String, Reply)> {
    let replay = |line: &str| {
        let payload: Value =
            serde_json::from_str(&line.replace("/home/dev/project", home.project.to_str().unwrap())).unwrap();
        let tool = ["/tool_name", "/toolName", "/input/tool"].iter().find_map(|it| payload.pointer(it)?.as_str());
        (tool.unwrap().to_owned(), home.hook(host, &payload))
    };
    recorded.lines().map(replay).filter(|(_, reply)| *reply != Reply::NoOpinion).collect()
}

#[test]
fn recorded_payloads_meet_the_same_rules_on_every_host() {
    let recorded = [
        ("claude", include_str!("payloads/claude.jsonl"), "Bash Bash Edit Read WebFetch Write mcp__my-srv__add_note"),
        ("codex", include_str!("payloads/codex.jsonl"), "Bash Bash Bash apply_patch mcp__my_srv__add_note view_image"),
        (
            "gemini",
            include_str!("payloads/gemini.jsonl"),
            "mcp_my-srv_add_note read_file replace run_shell_command web_fetch write_file",
        ),
        ("copilot", include_str!("payloads/copilot.jsonl"), "apply_patch bash bash create edit my-srv-add_note view"),
        ("claude", include_str!("payloads/copilot-as-claude.jsonl"), "Bash Bash Edit Edit Read Write my-srv-add_note"),
        (
            "opencode",
            include_str!("payloads/opencode.jsonl"),
            "apply_patch bash edit my-srv_add_note read webfetch write",
        ),
    ];
    for (host, payloads, ruled_out) in recorded {
        let home = Home::new();
        home.write("../.copilot/mcp-config.json", r#"{"mcpServers": {"my": {}, "my-srv": {}}}"#);
        let by_default = stopped(&home, host, payloads);
        assert!(
            matches!(&by_default[..], [(_, reply)] if reply.denies("srv__add_note` is blocked")),
            "{host}: {by_default:?}"
        );

        home.ok(&["approvals", "deny", "touch"]);
        for rule in ["write:new.txt", "write:notes.txt", "read:notes.txt", "domain:127.0.0.1"] {
            home.ok(&["approvals", "deny", rule]);
        }
        let searches =
            |tool: &String| ["grep", "glob", "rg", "list"].iter().any(|it| tool.to_lowercase().starts_with(it));
        let (tools, replies): (Vec<_>, Vec<_>) =
            stopped(&home, host, payloads).into_iter().filter(|it| !searches(&it.0)).unzip();
        assert_eq!(tools.join(" "), ruled_out, "{host}");
        assert!(replies.iter().all(|reply| reply.denies("deny rule") || reply.denies("blocked")), "{replies:?}");
    }
}

#[test]
fn a_shell_call_gets_one_verdict_everywhere() {
    let home = Home::new();
    for host in HOSTS {
        assert_eq!(home.hook(host, &home.shell_payload(host, "cargo test")), Reply::NoOpinion);
        assert!(home.hook(host, &home.shell_payload(host, "ls && git push")).denies("git push"), "{host}");
    }
}

#[test]
fn other_tools_reach_the_rule_that_fits_them() {
    let home = Home::new();
    for rule in ["curl", "read:vault/**", "write:vault/**", "domain:evil.example"] {
        home.ok(&["approvals", "deny", rule]);
    }
    home.write("vault/key", "");
    let calls = [
        ("claude", "Monitor", json!({"command": "curl x"})),
        ("claude", "Monitor", json!({"ws": {"url": "wss://evil.example/feed"}})),
        ("claude", "NotebookEdit", json!({"notebook_path": "vault/a.ipynb", "new_source": ""})),
        ("claude", "Grep", json!({"pattern": "a", "path": "vault/key"})),
        ("gemini", "run_shell_command", json!({"command": "cat key", "dir_path": "vault"})),
        ("gemini", "read_many_files", json!({"include": ["README.md", "vault/k*"]})),
        ("gemini", "web_fetch", json!({"prompt": "compare https://a.example/x, and [this](https://evil.example)."})),
        ("copilot", "rg", json!({"pattern": "a", "paths": ["src", "vault/key"]})),
        ("copilot", "bash", json!(r#"{"command": "curl x"}"#)),
        ("copilot", "write_bash", json!({"shellId": "1", "input": "ls{enter}curl x{enter}"})),
        ("cursor", "Shell", json!({"command": "cat key", "cwd": home.project.join("vault")})),
        ("cursor", "Read", json!({"file_path": "vault/key"})),
        ("cursor", "Write", json!({"file_path": "vault/key", "content": ""})),
        ("cursor", "Delete", json!({"file_path": "vault/key"})),
        ("cursor", "Grep", json!({"pattern": "a", "file_path": "vault/key"})),
        ("cursor", "Fetch", json!({"url": "https://evil.example"})),
        ("cursor", "FetchMcpResource", json!({"server": "a", "uri": "a://b", "download_path": "vault/key"})),
        ("claude", "SendUserFile", json!({"files": ["README.md", "vault/key"]})),
        ("codex", "webrun", json!({"search_query": [{"q": "a"}], "open": [{"ref_id": "https://evil.example/"}]})),
        ("opencode", "bash", json!({"command": "cat key", "workdir": "vault"})),
    ];
    for (host, tool, input) in calls {
        let reply = home.hook(host, &home.payload(host, tool, input));
        assert!(reply.denies("deny rule"), "{host} {tool}: {reply:?}");
    }
}

#[test]
fn bookkeeping_runs_and_an_unknown_tool_asks() {
    let home = Home::new();
    let reply = |tool, input| home.hook("claude", &home.payload("claude", tool, input));
    assert_eq!(reply("TodoWrite", json!({"todos": [{"content": "git push"}]})), Reply::NoOpinion);
    assert_eq!(reply("ExitWorktree", json!({"action": "keep"})), Reply::NoOpinion);
    assert!(matches!(reply("ExitWorktree", json!({"action": "remove", "discard_changes": true})), Reply::Ask(_)));
    assert!(matches!(reply("Teleport", json!({})), Reply::Ask(_)));
}

#[test]
fn tools_of_ordinary_work_stop_nothing() {
    let home = Home::new();
    let bare = [
        ("codex", "clocksleep clockcurr_time send_message_to_user_async request_user_input_async"),
        ("codex", "multi_agent_v1wait_agent multi_agent_v1close_agent multi_agent_v1send_input"),
        ("claude", "SubagentHandback ListSkills SearchSkills ListPlugins SearchPlugins propose_skills"),
        ("copilot", "vote_memory send_inbox context_board"),
        ("cursor", "FetchMcpResource"),
    ];
    let bare = bare.iter().flat_map(|(host, tools)| tools.split(' ').map(|tool| (*host, tool, json!({}))));
    for (host, tool, input) in bare.chain([
        ("codex", "webrun", json!({"search_query": [{"q": "rust"}]})),
        ("codex", "webrun", json!({"open": [{"ref_id": "turn0search0"}], "response_length": "short"})),
        ("claude", "SendUserFile", json!({"files": ["README.md"], "status": "normal"})),
    ]) {
        assert_eq!(home.hook(host, &home.payload(host, tool, input)), Reply::NoOpinion, "{host} {tool}");
    }
}

#[test]
fn cursors_other_events_are_judged_and_mcp_is_left_only_on_request() {
    let home = Home::new();
    let event = |name: &str, mut fields: Value| {
        fields["hook_event_name"] = name.into();
        fields["workspace_roots"] = json!([home.project]);
        home.hook("cursor", &fields)
    };
    assert!(event("beforeShellExecution", json!({"command": "git push", "cwd": ""})).denies("git push"));
    assert!(event("beforeReadFile", json!({"file_path": home.home.join(".ssh/id_ed25519")})).denies("needs approval"));
    let call = json!({"tool_name": "delete_repo", "tool_input": "{\"name\":\"x\"}", "mcp_server_name": "hub"});
    assert!(event("beforeMCPExecution", call).denies("mcp__hub__delete_repo"));
    let unnamed = home.payload("cursor", "MCP:delete_repo", json!({}));
    assert!(home.hook("cursor", &unnamed).denies("blocked"));
    assert_eq!(home.hook("cursor --except-mcp", &unnamed), Reply::NoOpinion);
}

#[test]
fn a_later_directory_does_not_move_the_workspace() {
    let home = Home::new();
    for host in ["claude", "codex", "gemini", "copilot"] {
        let mut payload = home.shell_payload(host, "touch a");
        assert_eq!(home.hook(host, &payload), Reply::NoOpinion);
        payload["cwd"] = json!(home.home.join("other"));
        assert_ne!(home.hook(host, &payload), Reply::NoOpinion, "{host}");
    }
    let first_call = home.payload("opencode", "bash", json!({"command": "touch a", "workdir": "../other"}));
    assert!(home.hook("opencode", &first_call).denies("outside the workspace"));
}

#[test]
fn codexs_first_call_cannot_choose_the_workspace() {
    let home = Home::new();
    let mut payload = home.shell_payload("codex", "touch a");
    (payload["cwd"], payload["turn_id"]) = (json!(home.home.join("other")), "turn".into());
    assert!(home.hook("codex", &payload).denies("outside the workspace"));
}
