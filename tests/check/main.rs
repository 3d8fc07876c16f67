//! `askfirst check`, through the real binary. No command here is executed.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

mod cases;
#[path = "../common/mod.rs"]
mod common;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use common::{BINARY, Home, text};
use serde_json::{Value, json};

fn stream(home: &Home, input: impl AsRef<[u8]>) -> Vec<Value> {
    let output = home.feed(&["check", "--stream"], input);
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_exit_code_is_the_verdict_and_nothing_is_stored() {
    let home = Home::new();
    for (args, code) in
        [(&["ls"][..], 0), (&["rm -r src"], 10), (&["--yolo", "git push"], 20), (&[], 2), (&["--mode", "x", "ls"], 2)]
    {
        assert_eq!(home.run(&[&["check", "--session", "s"], args].concat()).status.code(), Some(code), "{args:?}");
    }
    assert!(!home.home.join(".askfirst").exists());
}

#[test]
fn plain_output_shows_each_part_and_a_safer_way() {
    let shown = text(&Home::new().run(&["check", "cargo test && git reset --hard; echo $'\\e[2J'"]).stdout);
    for expected in [
        "ask: `git reset --hard` throws away",
        "safer: `git stash`",
        "allow  write        mode        cargo test",
        r"\u{1b}[2J",
    ] {
        assert!(shown.contains(expected), "{expected} in {shown}");
    }
    assert!(!shown.contains('\x1b'));
}

#[test]
fn colour_yields_to_no_color() {
    let home = Home::empty();
    let is_coloured = |variables: &[&str]| {
        let output = home.command(BINARY).args(["check", "ls"]).envs(variables.iter().map(|name| (name, "1"))).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_bad_line_is_denied_with_its_cause_and_the_stream_goes_on() {
    let deep = format!(r#"{{"tool":"x","args":{}}}"#, r#"{"a":"#.repeat(100_000));
    let huge = vec![b' '; askfirst_gate::MAX_CALL_BYTES + 5];
    let lines: [(&[u8], &str); 9] = [
        (b"", "EOF"),
        (br#"{"tool":"shell","args":{"comm"#, "JSON"),
        (br#"{"tool":7}"#, "expected a string"),
        (br#"{"tool":"read","args":{}}"#, "`path`"),
        (br#"{"tool":"shell","args":{"command":"a\u0000b"}}"#, "NUL"),
        (br#"{"tool":"x","mode":"fast"}"#, "no mode"),
        (b"{\"tool\":\"\xff\"}", "unicode"),
        (deep.as_bytes(), "recursion limit"),
        (&huge, "64 MiB"),
    ];
    let good = b"\xef\xbb\xbf{\"tool\":\"shell\",\"args\":{\"command\":\"ls\"},\"mode\":\"Plan\"}\r";
    let answers =
        stream(&Home::empty(), lines.iter().map(|(line, _)| *line).chain([&good[..]]).collect::<Vec<_>>().join(&b'\n'));
    for ((_, cause), answer) in lines.iter().zip(&answers) {
        assert_eq!((&answer["verdict"], &answer["step"]), (&json!("deny"), &json!("error")), "{cause}");
        assert!(answer["reason"].as_str().unwrap().contains(cause), "{cause} in {answer}");
    }
    assert_eq!(answers[lines.len()]["verdict"], "allow");
}

#[test]
fn bad_arguments_are_denied() {
    let home = Home::empty();
    assert_eq!(home.check(&["--tool", "read", "--args", "[1]"])["step"], "error");
    assert_eq!(
        home.command(BINARY).arg("check").arg(OsStr::from_bytes(b"ls \xff")).output().unwrap().status.code(),
        Some(20)
    );
}

#[test]
fn a_session_keeps_the_workspace_in_which_it_began() {
    let home = Home::new();
    let touch = |cwd: &str, session: &str| json!({ "tool": "shell", "args": { "command": "touch a" }, "cwd": cwd, "session": session });
    let lines = [touch("web", "one"), touch("../other", "one"), touch("../other", "two"), touch("..", "three")];
    let answers = stream(&home, lines.map(|line| line.to_string()).join("\n"));
    assert_eq!(
        answers.iter().map(|it| it["verdict"].as_str().unwrap()).collect::<Vec<_>>(),
        ["allow", "ask", "allow", "ask"]
    );
}

#[test]
fn a_pipe_or_a_link_loop_in_place_of_a_script_hangs_nothing() {
    let home = Home::empty();
    assert!(home.command("mkfifo").arg("pipe.sh").status().unwrap().success());
    std::os::unix::fs::symlink("loop", home.project.join("loop")).unwrap();
    assert_eq!(home.check(&["sh pipe.sh; ./pipe.sh"])["verdict"], "allow");
    assert_eq!(home.check(&["echo > loop"])["verdict"], "ask");
}

#[test]
fn the_manual_and_completions_cover_the_subcommands() {
    let home = Home::empty();
    assert!(home.ok(&["completions", "zsh"]).contains("approvals"));
    home.ok(&["manual", "--into", "man"]);
    assert!(home.read("man/askfirst-check.1").unwrap().contains("stream"));
}

#[test]
fn no_answer_quotes_a_secret_or_a_file_that_a_rule_withholds() {
    let home = Home::empty();
    home.ok(&["approvals", "deny", "read:private.txt"]);
    for file in [".env", "private.txt"] {
        home.write(file, "A='do not show';\n");
        for command in [
            "git push \"$(cat FILE)\"",
            ". ./FILE; git push $A",
            "xargs git push < FILE",
            "cp FILE a; . ./a; git push $A",
        ] {
            let answer = home.check(&[&command.replace("FILE", file)]).to_string();
            assert!(answer.contains("publishe") && !answer.contains("not show"), "{answer}");
        }
    }
}

#[test]
fn withholding_a_file_does_not_hide_what_it_runs() {
    let home = Home::new();
    home.ok(&["approvals", "deny", "read:package.json"]);
    assert_eq!(home.check(&["npm run ship"])["step"], "deny-list");
}

#[test]
fn the_file_that_the_rules_link_to_is_the_gates_own() {
    let home = Home::empty();
    home.ok(&["approvals", "deny", "frob"]);
    let rules = home.home.join(".askfirst/permissions.toml");
    std::fs::rename(&rules, home.project.join("mine.toml")).unwrap();
    std::os::unix::fs::symlink(home.project.join("mine.toml"), rules).unwrap();
    assert_eq!(home.check(&["--yolo", "echo > mine.toml"])["step"], "every-time");
}

#[test]
fn the_file_that_settings_link_to_is_the_gates_own() {
    for (link, real) in [(".askfirst.toml", "shared"), ("../.claude", "shared/settings.json")] {
        let home = Home::empty();
        home.write(real, "");
        std::os::unix::fs::symlink(home.project.join("shared"), home.project.join(link)).unwrap();
        assert_eq!(home.check(&["--yolo", &format!("echo > {real}")])["step"], "every-time", "{link}");
        assert_eq!(home.check(&["echo > other"])["verdict"], "allow", "{link}");
    }
}

#[test]
fn a_directory_that_can_be_read_two_ways_is_refused() {
    let home = Home::new();
    for (directory, step) in [("gone/../../other", "error"), ("papers/../proj", "error"), ("src/../web", "mode")] {
        assert_eq!(home.check(&["--cwd", directory, "rm README.md"])["step"], step, "{directory}");
    }
}

#[test]
fn a_path_does_not_hide_a_patch() {
    let args = r#"{"path": "a", "patch": "*** Begin Patch\n*** Delete File: ~/.bashrc\n*** End Patch"}"#;
    assert_eq!(Home::new().check(&["--tool", "edit", "--args", args])["step"], "escalated");
}

#[test]
fn a_reason_names_each_path_and_quotes_what_is_to_be_typed() {
    let home = Home::new();
    let reason = |command| home.check(&[command])["reason"].as_str().unwrap().to_owned();
    assert!(reason("rm -r src web").ends_with("removes src with all that it holds; likewise web"));
    assert!(reason("rm a b c d e").ends_with("removes a; likewise b, c and 2 more"));
    assert!(home.check(&["--tool", "mcp__s__get_x;id"])["safer"].as_str().unwrap().contains("trust s 'get_x;id'"));
}

#[test]
fn an_unquoted_command_gets_a_tip() {
    let output = Home::empty().run(&["check", "rm", "-rf", "src"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(common::text(&output.stderr).contains("put a command in quotes"));
}

#[test]
fn a_hosts_settings_stay_guarded_where_a_variable_moves_them() {
    let home = Home::new();
    let code = |file: &str| {
        let mut command = home.command(BINARY);
        command.args(["check", "--yolo", &format!("echo > ~/moved/{file}")]);
        command.env("CLAUDE_CONFIG_DIR", home.home.join("moved")).output().unwrap().status.code()
    };
    assert_eq!([code("settings.json"), code(".claude.json"), code("notes.md")], [Some(10), Some(10), Some(0)]);
}
