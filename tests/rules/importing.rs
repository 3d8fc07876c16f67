use crate::common::{BINARY, Home};
use crate::{SAMPLE, USER_FILE, assert_has};

const CLAUDE: &str = include_str!("samples/claude-settings.json");

fn not_carried(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.strip_prefix("not carried over: ")).collect()
}

/// Imports `text` from `path`, saved as Windows would. Gives the entries that were left behind, and the rules.
fn imported(path: &str, text: &str) -> (Vec<String>, Vec<String>) {
    let home = Home::empty();
    home.write(path, format!("\u{feff}\r\n{}", text.replace('\n', "\r\n")));
    let report = home.ok(&["approvals", "import", path]);
    (not_carried(&report).into_iter().map(str::to_owned).collect(), home.listed())
}

#[test]
fn an_export_moves_to_another_home() {
    let (old, new) = (Home::new(), Home::new());
    let own = old.home.display();
    old.write(USER_FILE, SAMPLE.replace("write:~", &format!("write:{own}")).replace("~/proj", &format!("{own}/proj")));
    old.ok(&["approvals", "allow", &format!("{own}/bin/tool")]);
    let export = old.ok(&["approvals", "export"]);
    assert!(!export.contains(&own.to_string()), "{export}");
    assert!(new.feed(&["approvals", "import", "-"], &export).status.success());
    assert_eq!(new.ok(&["approvals", "export"]), export);
    assert_eq!(new.verdict(&["make && ~/bin/tool && echo x > ~/other/a"]), "allow");
    assert_eq!(new.verdict(&["touch a"]), "ask");
}

#[test]
fn import_merges_replaces_or_previews() {
    let home = Home::empty();
    home.write("in.toml", "allow = ['make', 'git push']\n[connectors.a]\nget_b = 'trust'\n");
    home.ok(&["approvals", "import", "in.toml", "--dry-run"]);
    assert!(!home.home.join(".askfirst").exists());
    home.ok(&["approvals", "deny", "mine"]);
    home.ok(&["connectors", "block", "a"]);
    let before = home.read(USER_FILE);
    assert_has(
        &home.ok(&["approvals", "import", "in.toml", "--replace", "--dry-run"]),
        &["- deny mine", "+ allow make"],
    );
    assert_eq!(home.read(USER_FILE), before);
    assert_eq!(not_carried(&home.ok(&["approvals", "import", "in.toml"])), ["trust a get_b", "allow git push"]);
    assert_eq!(home.listed(), ["allow user make", "deny user mine"]);
    assert_has(&home.ok(&["approvals", "import", "in.toml", "--replace"]), &["The old file is kept"]);
    assert_eq!(home.listed(), ["allow user make"]);
}

#[test]
fn a_file_that_is_not_understood_changes_nothing() {
    let home = Home::empty();
    home.write(USER_FILE, SAMPLE);
    let files = [
        "",
        "{}",
        "{\"permissions\": {\"deny\": \"Bash\"}}",
        "{\"permissions\":",
        "always_allow = []\nalways_dney = ['a']",
        "prose",
    ];
    for text in files {
        home.write("in", text);
        assert_has(&home.fails(&["approvals", "import", "in", "--replace"]), &["error: in"]);
    }
    assert_eq!(home.read(USER_FILE).unwrap(), SAMPLE);
}

#[test]
fn claude_codes_rules_come_over_and_no_allow_is_widened() {
    let home = Home::new();
    home.write(".claude/settings.json", format!("\u{feff}{}", CLAUDE.replace('\n', "\r\n")));
    let report = home.ok(&["approvals", "import", ".claude/settings.json"]);
    assert_eq!(
        not_carried(&report),
        [
            "allow Bash(make)",
            "allow Bash(git * main)",
            "allow Bash(git push:*)",
            "allow Bash",
            "allow Write(docs/**)",
            "allow WebFetch(domain:docs.rs)",
            "allow mcp__github__get_issue",
            "deny WebSearch",
            "deny Agent(Explore)",
            "defaultMode \"acceptEdits\"",
        ]
    );
    assert_eq!(
        home.listed(),
        [
            "ask workspace git commit",
            "ask workspace tool:mcp__github",
            "deny workspace curl",
            "deny workspace make clean",
            "deny workspace read:./.env",
            "deny workspace write:**/secrets/**",
            "deny workspace domain:*.example.org",
            "workspace workspace npm run test",
            "workspace workspace cargo build",
            "workspace workspace write:~/proj/src/**",
            "workspace workspace read:/var/log/**",
        ]
    );
    assert_has(&home.ok(&["approvals", "import", ".claude/settings.json"]), &["0 new, 11 saved already"]);
}

#[test]
fn a_slash_in_the_users_claude_settings_starts_from_their_folder() {
    let home = Home::empty();
    home.write("../.claude/settings.json", CLAUDE);
    home.ok(&["approvals", "import", "../.claude/settings.json"]);
    assert!(home.listed().contains(&"allow user write:~/.claude/src/**".to_owned()));
}

#[test]
fn both_of_agi_workforces_formats_give_the_same_rules() {
    for text in [include_str!("samples/agi-workforce.toml"), include_str!("samples/agi-workforce.json")] {
        let home = Home::empty();
        home.write("theirs", text);
        let report = home.ok(&["approvals", "import", "theirs"]);
        assert_eq!(
            not_carried(&report),
            ["always_allow git push", "always_allow file:edit:src/*", "always_allow domain:docs.rs"]
        );
        assert_eq!(
            home.listed(),
            [
                "allow user cargo test",
                "allow user write:./notes.txt",
                "ask user git commit",
                "deny user npm install",
                "deny user domain:example.org",
                "deny user write:/etc/hosts",
                "workspace workspace make",
            ]
        );
    }
}

#[test]
fn codexs_rules_come_over_with_their_alternatives() {
    let (left, rules) = imported("../.codex/rules/default.rules", include_str!("samples/codex.rules"));
    assert_eq!(left, ["allow go vet", "allow git push", "host_executable go", "allow docs.rs"]);
    assert_eq!(
        rules,
        [
            "allow user cargo test",
            "allow user rg -n 'a \"b\" *'",
            "ask user gh pr merge",
            "ask user gh pr close",
            "deny user terraform",
            "deny user domain:example.org",
        ]
    );
}

#[test]
fn geminis_policies_come_over_without_their_conditions() {
    let (left, rules) = imported("../.gemini/policies/mine.toml", include_str!("samples/gemini-policy.toml"));
    assert_eq!(
        left,
        [
            "ask_user run_shell_command",
            "allow run_shell_command npm",
            "deny run_shell_command npm (install|exec)",
            "allow run_shell_command just",
            "deny google_web_search",
        ]
    );
    assert_eq!(
        rules,
        [
            "allow user cargo test",
            "allow user make",
            "deny user make deploy",
            "deny user tool:mcp__jira",
            "deny user tool:mcp__github__delete_repo",
        ]
    );
}

#[test]
fn geminis_settings_are_not_taken_for_claude_codes() {
    let (left, rules) = imported(".gemini/settings.json", include_str!("samples/gemini-settings.json"));
    assert_eq!(
        left,
        [
            "tools.allowed run_shell_command",
            "tools.exclude web_fetch",
            "tools.exclude save_memory",
            "tools.core read_file"
        ]
    );
    assert_eq!(rules, ["ask workspace git commit", "workspace workspace cargo build"]);
}

#[test]
fn opencodes_catch_alls_stay_behind() {
    let (left, rules) = imported("../.config/opencode/opencode.jsonc", include_str!("samples/opencode.jsonc"));
    assert_eq!(
        left,
        [
            "tools.websearch false",
            "ask * *",
            "ask bash *",
            "allow bash npm run *",
            "allow bash docker *",
            "ask bash docker * --privileged *",
            "allow bash make",
            "deny edit *",
            "allow edit ~/notes/*",
            "deny webfetch *",
            "ask doom_loop *",
            "deny bash * for plan",
        ]
    );
    assert_eq!(
        rules,
        [
            "allow user cargo",
            "allow user write:docs/**/*.md",
            "ask user read:~/private/**",
            "deny user cargo install",
            "deny user npm run deploy",
            "deny user read:**/*.pem",
        ]
    );
}

#[test]
fn cursors_rules_are_known_by_name_or_by_their_tools() {
    for path in ["../.cursor/cli-config.json", "../copy.json"] {
        let (left, rules) = imported(path, include_str!("samples/cursor-cli.json"));
        assert_eq!(left, ["allow Shell(npm:ci)", "allow Write(docs)", "allow WebFetch(docs.rs)"]);
        assert_eq!(
            rules,
            [
                "allow user make",
                "allow user cargo test",
                "allow user read:/var/log/**",
                "allow user write:src/**",
                "allow user write:./package.json",
                "deny user curl",
                "deny user read:.env*",
                "deny user write:/etc/**",
                "deny user domain:*.example.org",
                "deny user tool:mcp__jira",
            ]
        );
    }
    let either = r#"{"permissions": {"deny": ["Read(/etc/x)"]}}"#;
    assert_eq!(imported(".cursor/cli.json", either).1, ["deny workspace read:/etc/x"]);
    assert_eq!(imported(".claude/settings.json", either).1, ["deny workspace read:~/proj/etc/x"]);

    let (left, rules) = imported(".cursor/permissions.json", include_str!("samples/cursor-permissions.json"));
    assert_eq!(left, ["mcpAllowlist github:get_issue"]);
    assert_eq!(rules, ["workspace workspace npm run test:unit", "workspace workspace cargo build"]);
}

#[test]
fn copilots_approvals_go_to_the_workspace_that_they_name() {
    let home = Home::empty();
    let saved = include_str!("samples/copilot-permissions.json").replace("/srv/shop", home.project.to_str().unwrap());
    home.write("../saved.json", saved);
    home.write("../settings.json", r#"{"allowedUrls": ["docs.rs"], "deniedUrls": ["https://*.example.org/"]}"#);
    let report = home.ok(&["approvals", "import", "../saved.json", "../settings.json"]);
    assert_has(&report, &["Copilot CLI", "allow make in", "allow npm:* in /\n", "5 not carried over"]);
    assert_eq!(home.listed(), ["deny user domain:*.example.org", "workspace workspace cargo test"]);
}

#[test]
fn an_allow_rule_never_comes_without_its_exception() {
    let opencode = |bash: &str| format!(r#"{{"permission": {{"bash": {{{bash}}}}}}}"#);
    let gemini = |regex: &str, priority: u32| {
        let rule = "[[rule]]\ntoolName = 'run_shell_command'";
        format!(
            "{rule}\ncommandPrefix = 'make'\ndecision = 'allow'\npriority = 5\n\
             {rule}\ncommandRegex = '{regex}'\ndecision = 'deny'\npriority = {priority}"
        )
    };
    for (text, is_carried) in [
        (opencode(r#""*": "ask", "make *": "allow""#), true),
        (opencode(r#""make *": "allow", "*": "ask""#), false),
        (opencode(r#""make *": "allow", "*prod*": "deny""#), false),
        (opencode(r#""make *": "allow", "ma?e x": "deny""#), false),
        (opencode(r#""make *": "allow", "maker * x": "deny""#), true),
        (r#"{"permission": {"bash": {"make *": "allow"}, "b*": "deny"}}"#.into(), false),
        (r#"{"permission": {"bash": {"make *": "allow"}}, "agent": {"build": {"permission": "ask"}}}"#.into(), false),
        (r#"{"permissions": {"allow": ["Bash(make:*)"], "deny": ["Bash(make * prod)"]}}"#.into(), false),
        (gemini("make .*prod", 4), true),
        (gemini("make .*prod", 5), false),
        (gemini("rm (a|b)", 9), true),
        (gemini("rm (a)|make", 9), false),
        (gemini("x?make", 9), false),
    ] {
        assert_eq!(imported("theirs", &text).1.contains(&"allow user make".to_owned()), is_carried, "{text}");
    }
}

#[test]
fn an_allow_rule_that_a_restriction_now_beats_is_warned_of() {
    let text = r#"{"permission": {"bash": {"make *": "ask", "make test *": "allow"}}}"#;
    let output = Home::empty().feed(&["approvals", "import", "-"], text);
    assert_has(&crate::common::text(&output.stderr), &["allow `make test`: the ask rule `make` is checked first"]);
}

#[test]
fn a_projects_allow_rules_stay_in_it() {
    let opencode = r#"{"permission": {"bash": {"make *": "allow"}}}"#;
    let codex = "# mine\rprefix_rule(['make'])";
    for (path, text) in
        [("opencode.JSON", opencode), (".opencode/opencode.json", opencode), (".codex/rules/a.rules", codex)]
    {
        assert_eq!(imported(path, text).1, ["workspace workspace make"], "{path}");
    }
    let home = Home::new();
    home.write("web/opencode.json", r#"{"permission": {"edit": {"*.md": "allow"}}}"#);
    home.ok(&["approvals", "import", "web/opencode.json"]);
    assert_eq!(home.listed(), ["workspace workspace write:~/proj/web/**/*.md"]);
}

#[test]
fn a_projects_ban_holds_in_it_only_and_can_be_removed() {
    let home = Home::new();
    home.write(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(npm:*)"]}}"#);
    home.ok(&["approvals", "import", ".claude/settings.json"]);
    assert_eq!(home.verdict(&["npm test"]), "deny");
    let elsewhere = home.command(BINARY).current_dir(home.home.join("other")).args(["check", "npm test"]).output();
    assert!(elsewhere.unwrap().status.success());
    home.ok(&["approvals", "remove", "npm"]);
    assert_eq!(home.verdict(&["npm test"]), "allow");
}

#[test]
fn a_ban_of_one_hosts_tool_stays_behind() {
    for (path, text) in [
        ("../.config/opencode/opencode.json", r#"{"permission": {"bash": "deny"}}"#),
        ("../.config/opencode/opencode.json", r#"{"tools": {"bash": false}}"#),
        ("../.claude/settings.json", r#"{"permissions": {"ask": ["Bash"]}}"#),
        ("../.gemini/settings.json", r#"{"tools": {"exclude": ["run_shell_command"]}}"#),
    ] {
        let (left, rules) = imported(path, text);
        assert_eq!((left.len(), rules), (1, vec![]), "{text}");
    }
}

#[test]
fn one_file_that_is_not_understood_stops_them_all() {
    let home = Home::empty();
    home.write("good.rules", "prefix_rule(['make'])");
    let too_many = format!("prefix_rule([{}])", "['a', 'b'],".repeat(40));
    for (text, cause) in [
        ("prefix_rule(['a'])\nfor x in y:\n  prefix_rule([x])", "line 2"),
        ("prefix_rule(['a'], decison='forbidden')", "takes pattern, decision"),
        ("prefix_rule(['a'], decision='deny')", "allow, prompt, forbidden"),
        ("prefix_rule(['a'", "line 1"),
        (&too_many, "1000 commands"),
        ("[[rule]]\ntoolName = 'glob'\ndecision = 'deny'", "rule 1: it has no `priority`"),
        (r#"{"permission": {"bash": "never"}}"#, "`never` is not one of"),
        (r#"{"tools": {"exclude": "glob"}}"#, "`tools.exclude` is not a list"),
    ] {
        home.write("bad", text);
        assert_has(&home.fails(&["approvals", "import", "good.rules", "bad"]), &["error: bad", cause]);
    }
    home.write("bad", r#"{"name": "shop"}"#);
    assert_has(&home.fails(&["approvals", "import", "bad"]), &["no rules were found"]);
    assert_eq!(home.read(USER_FILE), None);
}
