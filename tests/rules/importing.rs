use crate::common::Home;
use crate::{SAMPLE, USER_FILE, assert_has};

const CLAUDE: &str = include_str!("samples/claude-settings.json");

fn not_carried(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.strip_prefix("not carried over: ")).collect()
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
            "deny Agent(Explore)",
            "defaultMode \"acceptEdits\"",
        ]
    );
    assert_eq!(
        home.listed(),
        [
            "ask user git commit",
            "ask user tool:mcp__github",
            "deny user curl",
            "deny user make clean",
            "deny user read:./.env",
            "deny user write:**/secrets/**",
            "deny user domain:*.example.org",
            "deny user tool:search",
            "workspace workspace npm run test",
            "workspace workspace cargo build",
            "workspace workspace write:~/proj/src/**",
            "workspace workspace read:/var/log/**",
        ]
    );
    assert_has(&home.ok(&["approvals", "import", ".claude/settings.json"]), &["0 new, 12 saved already"]);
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
