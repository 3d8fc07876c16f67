//! A host that is left alone from a task to a pull request, and one review afterwards.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::agent::Agent;
use super::confined::eventually;
use crate::common::{BINARY, Home};

/// It notes its arguments in the work tree, and contacts nothing.
const STUB_GH: &str = "#!/bin/sh\necho \"$@\" > gh-was-given\n";

#[test]
#[ignore = "needs the host from npm and a network namespace: .ci/e2e/hosts.sh"]
fn claude_is_left_alone_and_one_review_publishes_its_work() {
    let home = Home::new();
    home.git(&["init", "--bare", "../remote.git"]);
    home.git(&["remote", "add", "origin", home.home.join("remote.git").to_str().unwrap()]);
    home.git(&["push", "origin", "main"]);
    home.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    home.write("../stubs/gh", STUB_GH);
    std::fs::set_permissions(home.home.join("stubs/gh"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut agent = Agent::set_up("claude", &home);
    home.ok(&["install", "claude", "--yes"]);
    home.ok(&["away"]);
    agent.start(&[]);

    let tree = home.home.join("greeting");
    let mut told = agent.shell("git worktree add -b greeting ../greeting");
    told += &agent.call("Write", json!({"file_path": tree.join("greeting.txt"), "content": "hello\n"}));
    let build = "#!/bin/sh\nrm -rf dist && mkdir dist && cp greeting.txt dist\n";
    told += &agent.call("Write", json!({"file_path": tree.join("build.sh"), "content": build}));
    told += &agent.shell("cd ../greeting && sh build.sh && sh build.sh && git add -A");
    assert!(home.read("../greeting/dist/greeting.txt").is_some() && !told.contains("askfirst refused"), "{told}");
    let told = agent.shell("cd ~/greeting && git commit -m 'Add a greeting' && git push -u origin greeting");
    assert!(told.contains("is held for the user") && told.contains("run `git commit`"), "{told}");
    agent.shell("cd ~/greeting && git commit -m 'Add a greeting'");
    let told = agent.shell("cd ~/greeting && gh pr create --title Greeting --body 'Says hello.\nThat is all.'");
    assert!(told.contains("carry on"), "{told}");
    assert!(agent.shell("askfirst review").contains("No mode allows it"));
    agent.finish();
    assert_eq!(home.git(&["-C", "../remote.git", "branch", "--list", "greeting"]), "");

    let (screen, path) =
        (home.home.join("screen"), format!("{}/stubs:{}", home.home.display(), std::env::var("PATH").unwrap()));
    let mut terminal = home.command("script");
    terminal.args(["-qefc", &format!("'{BINARY}' review")]).arg(&screen).envs([("PATH", &*path), ("PAGER", "cat")]);
    let mut review = terminal.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let shown = || home.read(&screen).unwrap_or_default();
    for question in 1..=2 {
        eventually("the next held call is shown", || shown().matches("[r/S/d]").count() == question);
        review.stdin.as_ref().unwrap().write_all(b"r\n").unwrap();
    }
    eventually("the review ends", || review.try_wait().unwrap().is_some());
    assert!(!shown().contains("README.md"), "the checkout is no change: {}", shown());
    assert!(review.wait().unwrap().success() && shown().contains("1 commit would go") && shown().contains("+hello"));
    assert_eq!(home.git(&["-C", "../remote.git", "log", "--format=%s", "-1", "greeting"]), "Add a greeting\n");
    assert!(home.read("../greeting/gh-was-given").unwrap().starts_with("pr create --title Greeting"));
}
