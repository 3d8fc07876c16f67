//! `install` adds one thing, and `uninstall` takes exactly that away.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::common::{BINARY, Home, text};
use crate::support::{HOSTS, Reply, fed, run_ok};

const CLAUDE: &str = "../.claude/settings.json";

#[test]
fn settings_keep_their_form_and_come_back_byte_for_byte() {
    let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}"#;
    let originals = [
        String::new(),
        "{}".into(),
        r#"{"z":1,"hooks":{},"a":[]}"#.into(),
        "\u{feff}{\r\n\t// why\r\n\t\"z\": 1.50, /* é */\r\n\t\"a\": \"\\u00e9\",\r\n}\r\n".into(),
        format!("{{\n    \"hooks\": {{\n        \"PreToolUse\": [{theirs}],\n        \"BeforeTool\": []\n    }}\n}}\n"),
    ];
    for (host, path) in
        [("claude", CLAUDE), ("gemini", "../.gemini/settings.json"), ("cursor", "../.cursor/hooks.json")]
    {
        for original in &originals {
            let home = Home::empty();
            home.write(path, original);
            home.alone_ok("install --yes");
            let installed = home.read(path).unwrap();
            let mut rest = installed.chars();
            assert!(original.chars().filter(|c| !c.is_whitespace()).all(|c| rest.any(|it| it == c)), "{installed}");
            assert!(installed.contains(&format!("{BINARY} hook {host}")));
            assert!(!original.contains('\r') || !installed.replace("\r\n", "").contains('\n'), "{installed:?}");
            assert!(home.alone_ok("install").contains("Already installed"));
            home.alone_ok("install --approve --yes");
            home.alone_ok("uninstall --yes");
            assert_eq!(home.read(path).as_ref(), Some(original), "{host}");
        }
    }
}

#[test]
fn what_the_user_added_later_survives_uninstall() {
    let home = Home::empty();
    home.alone_ok("install claude --yes");
    let (mut settings, theirs) =
        (home.json(CLAUDE), json!({"type": "command", "command": "echo askfirst hook claude"}));
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    home.write(CLAUDE, settings.to_string());
    home.alone_ok("uninstall --yes");
    assert_eq!(home.json(CLAUDE), json!({"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [theirs]}]}}));
}

#[test]
fn files_that_install_made_are_removed_again() {
    let home = Home::empty();
    let files = || {
        run_ok(home.command("find").args([home.home.to_str().unwrap(), "-type", "f", "!", "-path", "*/.askfirst/*"]))
    };
    for scope in ["", " --project"] {
        HOSTS.iter().for_each(|host| drop(home.alone_ok(&format!("install {host} --yes{scope}"))));
        assert_eq!(files().lines().filter(|it| it.contains("/proj/")).count(), if scope.is_empty() { 0 } else { 7 });
        assert!(home.alone_ok("doctor").contains("Protection is live"));
        home.alone_ok(&format!("uninstall --yes{scope}"));
        assert_eq!(files(), "");
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_named_and_left() {
    let broken: [(&[u8], &str); 6] = [
        (b"{\n\"a\": 1\n\"b\": 2}", "line 2"),
        (b"[]", "JSON object"),
        (b"{\"hooks\": []}", "`hooks` is not an object"),
        (b"{\"hooks\": {\"PreToolUse\": {}}}", "not a list"),
        (b"{\"hooks\": {}, \"hooks\": {}}", "twice"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ];
    for (bytes, cause) in broken {
        let home = Home::empty();
        home.write(CLAUDE, bytes);
        home.write("../.gemini/settings.json", "{}");
        let output = home.alone("install --yes");
        let error = text(&output.stderr);
        assert!(!output.status.success() && error.contains("settings.json") && error.contains(cause), "{error}");
        assert_eq!(std::fs::read(home.project.join(CLAUDE)).unwrap(), bytes);
        assert!(home.read("../.gemini/settings.json").unwrap().contains("askfirst"));
    }
}

#[test]
fn nothing_changes_without_a_yes() {
    let home = Home::empty();
    assert!(text(&home.alone("install").stderr).contains("no agent host"));
    assert!(home.alone_ok("install codex --dry-run --yes").contains("hook codex"));
    assert!(text(&home.alone("install codex").stderr).contains("--yes"));
    assert_eq!(std::fs::read_dir(&home.home).unwrap().count(), 1);
}

#[test]
fn a_linked_file_stays_linked_with_its_permissions() {
    let home = Home::empty();
    home.write("dotfiles.json", "{}");
    let (real, link) = (home.project.join("dotfiles.json"), home.project.join(CLAUDE));
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    std::fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    home.alone_ok("install --yes");
    assert!(link.is_symlink() && home.read(&real).unwrap().contains("askfirst"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_timeout_follows_the_users() {
    let home = Home::empty();
    home.alone_ok("install gemini --yes");
    home.set_rules("version = 1\ntimeout = 600\n");
    assert!(text(&home.alone("doctor").stdout).contains("cuts short"));
    home.alone_ok("install --yes");
    let groups = &home.json("../.gemini/settings.json")["hooks"]["BeforeTool"];
    assert_eq!((groups.as_array().unwrap().len(), &groups[0]["hooks"][0]["timeout"]), (1, &json!(660_000)));
}

#[test]
fn an_awkward_path_is_quoted_and_a_missing_program_blocks() {
    let home = Home::empty();
    let program = home.home.join("it's $(here)/askfirst");
    std::fs::create_dir(program.parent().unwrap()).unwrap();
    run_ok(home.command("cp").arg(BINARY).arg(&program));
    run_ok(home.command(&program).args(["install", "gemini", "--yes"]));
    let settings = home.json("../.gemini/settings.json");
    let line = settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"].as_str().unwrap();
    let run = || home.command("sh").args(["-c", line]).output().unwrap();
    assert!(Reply::of("gemini", &run()).denies("empty"));
    std::fs::remove_file(&program).unwrap();
    assert_eq!(run().status.code(), Some(2));
    assert!(text(&home.alone("doctor").stdout).contains("is gone"));
}

#[test]
fn trust_in_the_users_other_codex_hooks_moves_with_them() {
    let home = Home::empty();
    home.alone_ok("install codex --yes");
    let mut hooks = home.json("../.codex/hooks.json");
    hooks["hooks"]["PreToolUse"]
        .as_array_mut()
        .unwrap()
        .push(json!({"hooks": [{"type": "command", "command": "mine"}]}));
    home.write("../.codex/hooks.json", hooks.to_string());
    let record = |group| {
        format!(
            "[hooks.state.\"{}/.codex/hooks.json:pre_tool_use:{group}:0\"]\ntrusted_hash = \"mine\"\n",
            home.home.display()
        )
    };
    home.write("../.codex/config.toml", home.read("../.codex/config.toml").unwrap() + &record(1));
    home.alone_ok("uninstall --yes");
    assert_eq!(home.read("../.codex/config.toml").unwrap().trim(), record(0).trim());
}

#[test]
fn the_hosts_rules_are_offered_and_not_taken_unasked() {
    let home = Home::empty();
    let files = [
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(make a *)"]}}"#, "allow make a"),
        (".codex/rules/default.rules", "prefix_rule(['make', 'b'])", "allow make b"),
        (".gemini/settings.json", r#"{"tools": {"allowed": ["run_shell_command(make c)"]}}"#, "allow make c"),
        (".copilot/settings.json", r#"{"deniedUrls": ["example.org"]}"#, "deny domain:example.org"),
        (".cursor/permissions.json", r#"{"terminalAllowlist": ["make d"]}"#, "allow make d"),
        (".config/opencode/opencode.json", r#"{"permission": {"bash": {"make e *": "allow"}}}"#, "allow make e"),
    ];
    files.iter().for_each(|(path, text, _)| home.write(format!("../{path}"), text));
    let said = home.alone_ok("install --yes");
    for (path, _, rule) in files {
        assert!(said.contains(&format!("  {rule}\nTo import them: askfirst approvals import ~/{path}\n")), "{said}");
    }
    assert_eq!(home.read("../.askfirst/permissions.toml"), None);
}

#[test]
fn a_hosts_files_are_offered_as_one_set_wherever_its_folder_is() {
    let home = Home::empty();
    let allowed = r#"{"tools": {"allowed": ["run_shell_command(make)", "run_shell_command(just)"]}}"#;
    home.write("../moved/.gemini/settings.json", allowed);
    let exception = "[[rule]]\ncommandRegex = 'just .*prod'\ndecision = 'deny'\npriority = 900";
    home.write("../moved/.gemini/policies/my rules.toml", exception);
    let said =
        run_ok(home.command(BINARY).env("GEMINI_CLI_HOME", home.home.join("moved")).args(["install", "gemini", "-y"]));
    assert!(said.contains("  allow make\n") && said.contains("not tools.allowed run_shell_command(just)"), "{said}");
    assert!(said.contains("settings.json ~/'moved/.gemini/policies/my rules.toml'"), "{said}");
}

#[test]
fn rules_that_cannot_be_read_are_named_and_do_not_stop_the_install() {
    let home = Home::empty();
    home.write(".codex/rules/team.rules", "TOOLS = ['make']");
    let said = home.alone_ok("install codex --project --yes");
    assert!(said.contains("cannot be imported") && said.contains("team.rules: line 1"), "{said}");
    assert!(home.read(".codex/hooks.json").is_some());
}

#[test]
fn uninstall_points_to_a_hook_in_the_other_settings() {
    let home = Home::empty();
    assert!(home.alone_ok("install claude --project --yes").contains("Do not commit .claude/settings.local.json"));
    assert!(crate::common::text(&home.alone("uninstall claude --yes").stderr).contains("add --project"));
    assert_eq!(home.alone("uninstall claude --project --yes").stderr, b"");
}

#[test]
fn a_projects_hooks_name_no_path_of_this_machine() {
    let (home, teammate) = (Home::empty(), Home::empty());
    HOSTS.iter().for_each(|host| drop(home.alone_ok(&format!("install {host} --project --yes"))));
    let naming = home.command("grep").args(["-rlF", "-e", BINARY, "-e", home.home.to_str().unwrap(), "."]).output();
    assert_eq!(text(&naming.unwrap().stdout), "./.claude/settings.local.json\n");

    let settings = home.json(".claude/settings.json");
    let mut shell = teammate.command("/bin/sh");
    shell.args(["-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap()]);
    shell.env("PATH", std::path::Path::new(BINARY).parent().unwrap());
    let mut reply = |command| Reply::of("claude", &fed(&mut shell, &teammate.shell_payload("claude", command)));
    assert!(reply("ls") == Reply::NoOpinion && reply("git push").denies("git push"));
}

#[test]
fn a_hook_names_the_binary_by_a_path_that_outlives_an_upgrade() {
    for (real, alias, target) in [
        ("uv/tools/askfirst/bin/askfirst", "bin/askfirst", "../uv/tools/askfirst/bin/askfirst"),
        ("node_modules/.pnpm/a@0.1.0/node_modules/a/askfirst", "node_modules/a", ".pnpm/a@0.1.0/node_modules/a"),
    ] {
        let home = Home::empty();
        let (real, alias) = (home.home.join(real), home.home.join(alias));
        [&real, &alias].iter().for_each(|it| std::fs::create_dir_all(it.parent().unwrap()).unwrap());
        run_ok(home.command("cp").arg(BINARY).arg(&real));
        std::os::unix::fs::symlink(target, &alias).unwrap();
        home.write("../launchers/askfirst", "#!/usr/bin/env node\n");
        let path = format!("{0}/launchers:{0}/bin", home.home.display());
        run_ok(home.command(&real).env("PATH", path).args(["install", "claude", "--yes"]));
        let link = home.home.join(".askfirst/links/claude/askfirst-prefix").read_link().unwrap();
        assert!(link.starts_with(&alias) && home.read(CLAUDE).unwrap().contains(&format!("{} hook", link.display())));
    }
}

/// A copy of the binary, with `files` around it. All paths are from home.
fn binary_at(home: &Home, path: &str, files: &[&str]) -> std::path::PathBuf {
    files.iter().for_each(|file| home.write(home.home.join(file), ""));
    let program = home.home.join(path).join("askfirst");
    std::fs::create_dir_all(program.parent().unwrap()).unwrap();
    run_ok(home.command("cp").arg(BINARY).arg(&program));
    program
}

#[test]
fn a_binary_that_may_soon_be_gone_is_not_installed() {
    let places: [(&str, &[&str], [bool; 2]); 8] = [
        (
            ".cache/uv/a/bin",
            &[".cache/uv/CACHEDIR.TAG", ".cache/uv/a/CACHEDIR.TAG", ".cache/uv/a/pyvenv.cfg"],
            [false; 2],
        ),
        (".npm/_npx/1f/node_modules/askfirst/bin", &[], [false; 2]),
        ("proj/node_modules/askfirst/bin", &["proj/package.json"], [false, true]),
        ("proj/env/bin", &["proj/env/pyvenv.cfg", "proj/pyproject.toml"], [false, true]),
        ("proj/.venv/bin", &["proj/.venv/pyvenv.cfg", "proj/.venv/CACHEDIR.TAG"], [false, true]),
        ("tools/askfirst/bin", &["tools/askfirst/pyvenv.cfg", "tools/askfirst/CACHEDIR.TAG"], [true; 2]),
        (".nvm/v22/lib/node_modules/askfirst/bin", &[".nvm/.git/HEAD", ".nvm/package.json"], [true; 2]),
        ("pnpm/global/5/node_modules/askfirst/bin", &["pnpm/global/5/package.json"], [true; 2]),
    ];
    for (path, files, is_installed) in places {
        let home = Home::empty();
        let program = binary_at(&home, path, files);
        for (scope, is_installed) in [None, Some("--project")].into_iter().zip(is_installed) {
            let output = home.command(&program).args(["install", "claude", "--yes"]).args(scope).output().unwrap();
            assert_eq!(output.status.success(), is_installed, "{path} {scope:?}");
            assert_eq!(text(&output.stderr).contains("npm install -g"), !is_installed);
        }
    }
}

#[test]
fn a_projects_own_binary_leaves_the_shared_links_alone() {
    let home = Home::empty();
    home.alone_ok("install codex --yes");
    let program = binary_at(&home, "proj/node_modules/askfirst/bin", &["proj/package.json"]);
    run_ok(home.command(&program).env("PATH", "").args(["install", "gemini", "--project", "--yes"]));
    assert_eq!(home.home.join(".askfirst/links/askfirst").read_link().unwrap().to_str(), Some(BINARY));
    run_ok(home.command(&program).env("PATH", "").args(["doctor", "gemini"]));
}

#[test]
fn the_link_that_hooks_name_is_the_gates_own() {
    let home = Home::empty();
    let real = binary_at(&home, "proj/node_modules/askfirst/bin", &[]);
    let link = home.project.join("node_modules/.bin/askfirst");
    home.write("node_modules/.bin/other", "");
    std::os::unix::fs::symlink("../askfirst/bin/askfirst", &link).unwrap();
    let assert_guarded = |program: &std::path::Path| {
        for (command, is_guarded) in [
            ("ln -sf /bin/true node_modules/.bin/askfirst", true),
            ("rm node_modules/.bin/askfirst", true),
            ("mv node_modules/.bin old", true),
            ("rm node_modules/.bin/other", false),
        ] {
            let said = text(&home.command(program).args(["check", "--yolo", command]).output().unwrap().stdout);
            assert_eq!(said.contains("every-time"), is_guarded, "{said}");
        }
    };
    assert_guarded(&link);
    run_ok(home.command(&real).env("PATH", link.parent().unwrap()).args(["install", "claude", "--project", "--yes"]));
    assert_guarded(&real);
    if cfg!(target_os = "linux") {
        // The judge does not know this program, so only the sandbox stands in the way.
        run_ok(home.command("cp").args(["/bin/rm", "tidy"]));
        home.command(&real).args(["exec", "./tidy node_modules/.bin/*"]).output().unwrap();
        assert!(link.is_symlink() && home.read("node_modules/.bin/other").is_none());
    }
}

#[test]
fn the_wrappers_allow_rule_stays_while_any_install_needs_it() {
    for (host, rule) in [("codex", "../.codex/rules/askfirst.rules"), ("gemini", "../.gemini/policies/askfirst.toml")] {
        let home = Home::empty();
        home.write("../other/README.md", "");
        let in_other = |verb| {
            run_ok(home.command(BINARY).current_dir(home.home.join("other")).args([verb, host, "--project", "--yes"]))
        };
        in_other("install");
        for scope in [" --project", ""] {
            home.alone_ok(&format!("install {host} --yes{scope}"));
            home.alone_ok(&format!("uninstall {host} --yes{scope}"));
            assert!(home.read(rule).is_some(), "{host}{scope}");
        }
        in_other("uninstall");
        assert_eq!(home.read(rule), None);
    }
}
