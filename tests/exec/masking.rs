//! What the caller of a command receives holds no secret. Every value here is made up.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::common::{BINARY, Home, text};

const VALUE: &str = "Zq8x7Lm2Vb9Kd4Tp";
const MARKER: &str = "[secret: SHOP_TOKEN]";

/// `show` is a file that holds the value, and is no secret by its name.
fn shop() -> Home {
    let home = Home::new();
    home.write(".env", format!("PORT=3000\nSHOP_TOKEN={VALUE}\n"));
    home.write("show", VALUE);
    home
}

#[test]
fn each_stream_is_masked_and_what_stays_inside_is_not() {
    let home = shop();
    let command = "grep -r SHOP_ .; cat show >&2; cat show | tee copy | wc -c; base64 < show; echo $OTHER_KEY | tr -d '\\n'; exit 3";
    let output =
        home.command(BINARY).args(["exec", "--yolo", command]).env("OTHER_KEY", "other-9-value").output().unwrap();
    let lines: Vec<_> = text(&output.stdout).lines().map(|line| line.trim().to_owned()).collect();
    assert_eq!(lines, [&format!("./.env:SHOP_TOKEN={MARKER}"), "16", &format!("{MARKER}A=="), "[secret: OTHER_KEY]"]);
    assert!(text(&output.stderr).starts_with(MARKER));
    assert_eq!((output.status.code(), home.read("copy").unwrap()), (Some(3), VALUE.into()));
}

#[test]
fn a_search_of_a_tree_knows_the_secrets_at_any_depth_in_it() {
    let home = Home::new();
    home.write("a/b/c/d/e/.env", format!("SHOP_TOKEN={VALUE}\n"));
    assert_eq!(home.exec(&["grep -rh SHOP_ . | cut -c1-24"]), (0, format!("SHOP_TOKEN={MARKER}\n")));
}

#[test]
fn only_what_was_approved_is_shown() {
    let home = shop();
    home.write(".env.local", "OTHER_KEY=other-9-value\n");
    home.write("other", "other-9-value");
    assert!(home.exec(&["--yolo", "cat .env"]).1.contains(MARKER));
    home.ok(&["approvals", "allow", "read:./.env"]);
    assert_eq!(home.exec(&["cat .env other"]), (0, format!("PORT=3000\nSHOP_TOKEN={VALUE}\n[secret: OTHER_KEY]")));
    assert_eq!(home.exec(&["cat show"]), (0, MARKER.into()));
    home.ok(&["approvals", "allow", "printenv"]);
    assert_eq!(home.exec(&["printenv OTHER_KEY; cat show # SHOP_TOKEN"]), (0, MARKER.into()));
}

#[test]
fn a_granted_credential_is_masked() {
    let home = Home::new();
    home.write("../.aws/credentials", format!("[default]\naws_secret_access_key = {VALUE}\n"));
    home.write("../bin/aws.sh", "#!/bin/sh\ncat ~/.aws/credentials\n");
    std::fs::rename(home.home.join("bin/aws.sh"), home.home.join("bin/aws")).unwrap();
    let path = format!("{}/bin:/usr/bin:/bin", home.home.display());
    let output = home.command(BINARY).args(["exec", "aws s3 ls"]).env("PATH", path).output().unwrap();
    assert!(text(&output.stdout).contains("= [secret: aws_secret_access_key]"), "{output:?}");
}

#[test]
fn a_redirect_gets_the_value_and_a_collected_file_does_not() {
    let home = shop();
    let file = |name: &str| std::fs::File::create(home.home.join(name)).unwrap();
    let run = |output: std::fs::File, errors: Stdio| {
        home.command(BINARY).args(["exec", "cat show"]).stdout(output).stderr(errors).output().unwrap();
        home.read("../out").unwrap()
    };
    assert_eq!(run(file("out"), Stdio::piped()), VALUE);
    let both = file("out");
    assert!(run(both.try_clone().unwrap(), both.into()).contains(MARKER));
    assert_eq!(run(file("out"), file("errors").into()), MARKER);
    assert!(home.read("../errors").unwrap().contains("a marker in place of SHOP_TOKEN"));
}

#[test]
fn a_prompt_is_not_held_back_and_a_background_process_stays_masked() {
    let home = shop();
    // Each half goes on only once the test has seen what comes before it.
    home.write("later.sh", "printf 'Go? Z'; read -r _; exec 3<&0; (read -r _ <&3; cat show; cat show >&2) &\n");
    let mut command = home.command(BINARY);
    command.args(["exec", "bash later.sh"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut prompt) = (child.stdin.take().unwrap(), [0; 5]);
    child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
    std::io::Write::write_all(&mut input, b"\n").unwrap();
    assert!(child.wait().unwrap().success() && &prompt == b"Go? Z");
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert!(text(&output.stdout) == MARKER && text(&output.stderr).ends_with(MARKER), "{output:?}");
}

#[test]
fn a_reader_that_leaves_ends_the_command() {
    let home = shop();
    let mut child = home.command(BINARY).args(["exec", "yes"]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(141));
}

#[test]
fn a_marker_is_not_written_in_place_of_its_value() {
    let home = shop();
    let patch = |sign: char| format!("*** Begin Patch\n*** Update File: notes.txt\n@@\n{sign}{MARKER}\n*** End Patch");
    for (tool, args, is_refused) in [
        ("write", json!({ "path": ".env", "content": format!("SHOP_TOKEN={MARKER}") }), true),
        ("edit", json!({ "path": "show", "old": "a", "new": MARKER }), true),
        ("edit", json!({ "patch": patch('+') }), true),
        ("shell", json!({ "command": format!("cat > .env <<'EOF'\nSHOP_TOKEN={MARKER}\nEOF") }), true),
        ("edit", json!({ "patch": patch('-') }), false),
        ("edit", json!({ "path": "show", "old": MARKER, "new": "a" }), false),
        ("shell", json!({ "command": format!("grep -rF '{MARKER}' src") }), false),
        ("write", json!({ "path": "docs.md", "content": "[secret: UNKNOWN_TOKEN]" }), false),
    ] {
        let decision = home.check(&["--yolo", "--tool", tool, "--args", &args.to_string()]);
        let says_why = decision["reason"].as_str().unwrap().contains("marker of the secret SHOP_TOKEN");
        assert_eq!((decision["verdict"] == "deny", says_why), (is_refused, is_refused), "{args}: {decision}");
    }
}

#[test]
fn the_log_and_the_list_of_waiting_calls_hold_no_value() {
    let home = shop();
    home.exec(&[&format!("echo {} {VALUE} | sh", "x".repeat(64))]);
    for shown in [home.read("../.askfirst/log.jsonl").unwrap(), home.ok(&["approve"])] {
        assert!(shown.contains(MARKER) && !shown.contains("Zq8"), "{shown}");
    }
}
