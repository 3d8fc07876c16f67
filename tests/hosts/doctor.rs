//! `doctor` finds each way in which a hook that is installed can be dead.

use crate::common::{BINARY, Home, text};

fn failure(home: &Home) -> String {
    let output = home.alone("doctor");
    let said = text(&output.stdout);
    assert!(output.status.code() == Some(1) && said.contains("Remedy:"), "{said}");
    said.lines().filter(|line| line.contains("FAIL")).collect()
}

#[test]
fn a_host_without_the_hook_fails_and_the_sample_is_not_logged() {
    let home = Home::empty();
    assert!(failure(&home).contains("no agent host"));
    home.write("../.codex/config.toml", "");
    assert!(failure(&home).contains("not installed"));
    home.alone_ok("install --yes");
    assert!(home.alone_ok("doctor").contains("came back denied"));
    assert!(!askfirst_state::log::path(&home.environment()).exists());
}

#[test]
fn an_edited_hook_fails_until_it_is_installed_again() {
    let edits = [
        ("claude", ".claude/settings.json", r#""timeout": 180"#, r#""timeout": 10"#, "stops waiting after 10 s"),
        ("claude", ".claude/settings.json", r#""*""#, r#""Bash""#, "some tools only"),
        ("claude", ".claude/settings.json", r#""onFailure": "block""#, r#""async": true"#, "does not wait"),
        ("codex", ".codex/hooks.json", "180", "200", "does not trust"),
        ("codex", ".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash", "disabled"),
        ("gemini", ".gemini/settings.json", "180000", "180", "stops waiting after 0 s"),
        ("gemini", ".gemini/settings.json", "hook gemini", "hook claude", "was not denied"),
        ("copilot", ".copilot/hooks/askfirst.json", BINARY, "/gone/askfirst", "is gone"),
        ("cursor", ".cursor/hooks.json", "true", "false", "a crash would let calls run"),
        ("cursor", ".cursor/hooks.json", "beforeMCPExecution", "afterFileEdit", "not hooked: beforeMCPExecution"),
        ("opencode", ".config/opencode/plugins/askfirst.js", "throw new", "new", "was edited"),
    ];
    for (host, path, from, to, problem) in edits {
        let (home, path) = (Home::empty(), format!("../{path}"));
        home.alone_ok(&format!("install {host} --yes"));
        home.write(&path, home.read(&path).unwrap().replace(from, to));
        let said = failure(&home);
        assert!(said.contains(problem), "{problem}: {said}");
        home.alone_ok("install --yes");
        home.alone_ok("doctor");
    }
}

#[test]
fn a_project_file_that_switches_hooks_off_is_named() {
    let switches = [
        ("claude", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["askfirst"]}}"#),
        ("copilot", ".github/copilot/settings.json", r#"{"disableAllHooks": true}"#),
    ];
    for (host, path, switch) in switches {
        let home = Home::empty();
        home.alone_ok(&format!("install {host} --yes"));
        home.write(path, switch);
        assert!(failure(&home).contains(&format!("{path} switches the hook off")));
    }
}

#[test]
fn a_file_that_the_host_passes_over_is_named() {
    for (host, path, text) in
        [("claude", ".claude/settings.json", "// why\n{}"), ("codex", ".codex/hooks.json", "\u{feff}{}")]
    {
        let home = Home::empty();
        home.write(format!("../{path}"), text);
        assert!(home.alone_ok(&format!("install {host} --yes")).contains("will not run until"));
        assert!(failure(&home).contains("reads no comment"));
    }
}

#[test]
fn a_folder_that_gemini_distrusts_fails() {
    let home = Home::empty();
    home.alone_ok("install gemini --yes");
    let trust = |level| {
        let environment = serde_json::json!({home.home.to_str().unwrap(): "DO_NOT_TRUST", home.project.join("a").to_str().unwrap(): level});
        home.write("../.gemini/trustedFolders.json", environment.to_string());
    };
    trust("TRUST_FOLDER");
    assert!(failure(&home).contains("runs no hook there"));
    trust("TRUST_PARENT");
    assert!(home.alone_ok("doctor").contains("trusts this folder"));
}

#[test]
fn a_repositorys_command_is_never_run() {
    let home = Home::empty();
    home.alone_ok("install claude --project --yes");
    home.write(
        ".claude/settings.json",
        home.read(".claude/settings.json").unwrap().replace("exit 2; }", "exit 2; }; : >ran"),
    );
    assert!(failure(&home).contains("not tried"));
    assert_eq!(home.read("ran"), None);
}

#[test]
fn broken_or_open_rule_files_fail() {
    let home = Home::empty();
    home.alone_ok("install cursor --yes");
    home.set_rules("deny = [");
    assert!(failure(&home).contains("permissions.toml"));
    home.write("../.askfirst/permissions.toml", "version = 1\n");
    crate::support::run_ok(home.command("chmod").args(["644", "../.askfirst/permissions.toml"]));
    assert!(failure(&home).contains("open to others"));
}

#[test]
fn an_unknown_tool_is_listed_until_its_remedy_is_taken() {
    let home = Home::empty();
    home.alone_ok("install claude --yes");
    home.hook("claude", &home.payload("claude", "Teleport", serde_json::json!({})));
    home.hook("claude", &home.shell_payload("claude", "rm -rf /opt/x"));
    let said = home.alone_ok("doctor");
    assert!(
        said.contains("`askfirst approvals allow tool:Teleport`") && said.matches("is unknown").count() == 1,
        "{said}"
    );
    home.alone_ok("approvals allow tool:Teleport");
    assert!(!home.alone_ok("doctor").contains("is unknown"));
}

#[test]
fn a_hook_of_the_first_release_still_judges_and_is_told_to_install_again() {
    let home = Home::new();
    let released = include_str!("payloads/settings-v1.json").replace("/usr/local/bin/askfirst", BINARY);
    home.write("../.claude/settings.json", released);
    let said = text(&home.alone("doctor").stdout);
    assert!(said.contains("came back denied") && failure(&home).contains("confines nothing"), "{said}");
    home.alone_ok("install --yes");
    home.alone_ok("doctor");
    assert!(home.read("../.claude/settings.json").unwrap().contains("--approve"));
    home.alone_ok("install --no-approve --yes");
    assert!(!home.read("../.claude/settings.json").unwrap().contains("--approve"));
}
