//! The wrapper, started as each host starts it. Every command writes only in the scratch home.

use std::path::PathBuf;
use std::process::{Command, Output};

use askfirst_effects::quote;
use serde_json::{Value, json};

use crate::common::{BINARY, Home, text};
use crate::support::{Reply, fed, shell_tool};

const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const SETTINGS: &str = "../.claude/settings.json";
/// It writes outside the workspace, which only its pass allows.
const GRANTED: &str = "echo new > ../other/README.md; exit 7";

fn installed(host: &str) -> Home {
    let home = Home::new();
    home.alone_ok(&format!("install {host} --yes"));
    home.ok(&["approvals", "allow", "write:~/other/**"]);
    home
}

fn prefix(home: &Home) -> PathBuf {
    home.home.join(".askfirst/links/claude/askfirst-prefix")
}

/// As Claude Code starts its prefix for `command`.
fn claudes(home: &Home, command: &str) -> Command {
    let mut link = home.command(prefix(home));
    link.env(PREFIX, prefix(home)).env("CLAUDE_CODE_SESSION_ID", "claude-session");
    link.arg(format!("true && eval {} < /dev/null && pwd -P >| cwd", quote(command)));
    link
}

fn claudes_hook(home: &Home, prefix: impl AsRef<std::ffi::OsStr>, sandbox: &str, payload: &Value) -> Reply {
    let mut hook = home.command(BINARY);
    Reply::of("claude", &fed(hook.args(["hook", "claude", "--sandbox", sandbox]).env(PREFIX, prefix), payload))
}

/// The tool's input as the hooks of a host that rewrites leave it, or null.
fn rewritten(home: &Home, host: &str, input: Value) -> Value {
    let payload = home.payload(host, shell_tool(host), input).to_string();
    let mut reply = home.feed(&["hook", host, "--sandbox", "on"], &payload);
    if host == "copilot" {
        reply = home.feed(&["hook", host, "--on", "rewrite", "--sandbox", "on"], &payload);
    }
    let reply: Value = serde_json::from_slice(&reply.stdout).unwrap();
    let places = ["/hookSpecificOutput/updatedInput", "/hookSpecificOutput/tool_input", "/modifiedArgs"];
    places.iter().find_map(|place| reply.pointer(place)).cloned().unwrap_or_default()
}

fn in_bash(home: &Home, input: &Value) -> Output {
    home.command("bash").args(["-c", input["command"].as_str().unwrap()]).output().unwrap()
}

#[test]
fn a_first_line_runs_its_command_once_and_keeps_the_other_fields() {
    for host in ["codex", "gemini", "copilot"] {
        let home = installed(host);
        let input = rewritten(&home, host, json!({"command": GRANTED, "mode": "sync"}));
        assert!(input["command"].as_str().unwrap().ends_with(&format!("\n{GRANTED}")) && input["mode"] == "sync");
        assert_eq!(in_bash(&home, &input).status.code(), Some(7), "{host}");
        assert_eq!(home.read("../other/README.md").unwrap(), "new\n");
        assert!(text(&in_bash(&home, &input).stderr).contains("did not run"), "{host}");
    }
}

#[test]
fn a_first_line_that_the_model_wrote_earns_nothing() {
    for host in ["codex", "gemini", "copilot"] {
        let home = installed(host);
        let unused = rewritten(&home, host, json!({"command": GRANTED}));
        let line = unused["command"].as_str().unwrap().lines().next().unwrap();
        let input = rewritten(&home, host, json!({"command": format!("{line}\n{line}\necho rest")}));
        assert_eq!(text(&in_bash(&home, &input).stdout), "rest\n");
        assert_eq!(home.read("../other/README.md").unwrap(), "placeholder\n");
        for (command, reason) in [(format!("{line}\ngit push"), "git push"), (format!("true; {line}"), "approval")] {
            let reply = home.hook(&format!("{host} --sandbox on"), &home.shell_payload(host, &command));
            assert!(matches!(&reply, Reply::Deny(why) | Reply::Ask(why) if why.contains(reason)), "{reply:?}");
        }
    }
}

#[test]
fn codexs_patch_is_left_alone_only_if_it_is_nothing_else() {
    let home = installed("codex");
    let patch = "*** Begin Patch\n*** Add File: a\n+$x\n*** End Patch";
    for (command, is_wrapped) in [
        (format!("apply_patch <<'EOF'\n{patch}\nEOF\n"), false),
        (format!("cd src && apply_patch << \"EOF\"\n{patch}\nEOF"), false),
        (format!("apply_patch <<'EOF'\n{patch}\nEOF\nmake"), true),
        (format!("apply_patch <<'EOF'\n{patch}\nEOF\nmake\nEOF"), true),
        (format!("apply_patch <<'EOF'; make\n{patch}\nEOF"), true),
        (format!("make; apply_patch <<'EOF'\n{patch}\nEOF"), true),
        (format!("apply_patch <<EOF\n{patch}\nEOF"), true),
    ] {
        assert_eq!(rewritten(&home, "codex", json!({"command": command})).is_object(), is_wrapped, "{command}");
    }
}

#[test]
fn claudes_prefix_grants_only_what_a_pass_does() {
    let home = installed("claude");
    let unjudged = claudes(&home, GRANTED).output().unwrap();
    assert_eq!(home.read("../other/README.md").unwrap(), "placeholder\n", "{}", text(&unjudged.stderr));
    assert_eq!(claudes_hook(&home, prefix(&home), "on", &home.shell_payload("claude", GRANTED)), Reply::NoOpinion);
    assert_eq!(claudes(&home, GRANTED).status().unwrap().code(), Some(7));
    assert_eq!(home.read("../other/README.md").unwrap(), "new\n");

    let shown =
        claudes(&home, "echo \"[$CLAUDE_CODE_MESSAGING_TOKEN]\"").env("CLAUDE_CODE_MESSAGING_TOKEN", "t").output();
    assert_eq!(text(&shown.unwrap().stdout), "[]\n");
}

#[test]
fn only_a_line_with_no_mark_of_a_command_passes_through() {
    let home = installed("claude");
    let writes = |name: &str, tail: &str, variables: &[(&str, &str)]| {
        let mut link = home.command(prefix(&home));
        link.arg(format!("touch ../{name}{tail}")).envs(variables.iter().copied()).output().unwrap();
        home.read(format!("../{name}")).is_some()
    };
    let of_hook = ("CLAUDE_PROJECT_DIR", "/");
    assert!(writes("a", "", &[of_hook]));
    assert!(!writes("b", "", &[]));
    assert!(!writes("c", "", &[of_hook, ("AI_AGENT", "claude-code_agent")]));
    assert!(!writes("d", " && pwd -P >| cwd", &[of_hook]));
}

#[test]
fn the_users_own_prefix_stays_in_the_chain_and_comes_back() {
    let home = Home::new();
    home.write("../audit.sh", "#!/bin/sh\necho \"$1 $2\" >> ~/audit\nexec sh -c \"$2\"\n");
    let original = json!({"env": {PREFIX: format!("{}/audit.sh --all", home.home.display())}}).to_string();
    home.write(SETTINGS, &original);
    home.alone_ok("install claude --yes");
    assert!(home.alone_ok("install claude --yes").contains("Already installed"));
    let settings = home.json(SETTINGS);
    let variables = settings["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap()));
    claudes(&home, "touch inside ../outside").envs(variables).output().unwrap();
    assert!(home.read("../audit").is_some_and(|it| it.starts_with("--all") && it.contains("touch inside")));
    assert_eq!((home.read("inside").is_some(), home.read("../outside")), (true, None));
    home.alone_ok("uninstall claude --yes");
    assert_eq!(home.read(SETTINGS).unwrap(), original);
}

#[test]
fn a_project_that_clears_the_prefix_is_noticed() {
    let home = installed("claude");
    home.write("askfirst-prefix", "");
    for other in [PathBuf::new(), home.project.join("askfirst-prefix")] {
        assert!(claudes_hook(&home, &other, "on", &home.shell_payload("claude", "ls")).denies("would not be confined"));
    }
    let read = home.payload("claude", "Read", json!({"file_path": "README.md"}));
    for (sandbox, payload) in [("on", read), ("optional", home.shell_payload("claude", "ls"))] {
        assert_eq!(claudes_hook(&home, "", sandbox, &payload), Reply::NoOpinion);
    }
    home.write(".claude/settings.json", json!({"env": {PREFIX: ""}}).to_string());
    assert!(text(&home.alone("doctor").stdout).contains("over the wrapper"));
    home.alone_ok("install claude --project --yes");
    home.alone_ok("doctor");
}

#[test]
fn opencodes_shell_finds_its_pass_by_the_calls_id() {
    let home = installed("opencode");
    let link = home.home.join(".askfirst/links/opencode/bash");
    let mut payload = home.shell_payload("opencode", GRANTED);
    payload["input"]["callID"] = "call_1".into();
    assert!(home.hook("opencode --sandbox on", &payload).denies("would not be confined"));
    let mut hook = home.command(BINARY);
    hook.args(["hook", "opencode", "--sandbox", "on"]).env("ASKFIRST_HOST_WRAPPER", &link);
    assert_eq!(Reply::of("opencode", &fed(&mut hook, &payload)), Reply::NoOpinion);
    for (id, expected) in [("call_2", "placeholder\n"), ("call_1", "new\n")] {
        home.command(&link).args(["-c", GRANTED]).env("ASKFIRST_HOST_CALL", id).output().unwrap();
        assert_eq!(home.read("../other/README.md").unwrap(), expected);
    }
}

#[test]
fn no_sandbox_takes_the_wrapper_out_and_doctor_proves_it_otherwise() {
    for host in ["claude", "codex", "gemini", "copilot", "opencode"] {
        let home = Home::empty();
        home.alone_ok(&format!("install {host} --yes"));
        assert!(home.alone_ok("doctor").contains("could write in its workspace, and not outside"), "{host}");
        home.alone_ok(&format!("install {host} --no-sandbox --yes"));
        assert!(home.alone_ok("doctor").contains("are not confined"), "{host}");
        let found = home.command("grep").args(["-rlE", "links/|--on rewrite", ".."]).output().unwrap();
        assert_eq!(text(&found.stdout), "", "{host}");
    }
}
