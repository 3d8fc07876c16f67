//! A `read:` deny rule holds for a call that does not name the file.

use serde_json::json;

use crate::common::Home;

/// `private/plan.txt` was committed a moment ago, so git has to read it to know that it is unchanged.
fn with_private() -> Home {
    let home = Home::new();
    home.write("private/plan.txt", "the needle\n");
    home.git(&["add", "private"]);
    home.git(&["commit", "-m", "plan"]);
    home.ok(&["approvals", "deny", "read:private/**"]);
    home
}

#[cfg(target_os = "linux")]
#[test]
fn no_program_opens_a_denied_file_and_git_sees_no_change() {
    let home = with_private();
    home.write("certs/own.crt", "the needle\n");
    home.write("node_modules/a/roots.crt", "public\n");
    home.ok(&["approvals", "deny", "read:*.crt"]);
    std::os::unix::fs::symlink("private", home.project.join("alias")).unwrap();
    home.git(&["worktree", "add", "--detach", "inner"]);
    home.recipe("cat alias/plan.txt; cd private && cat /proc/self/cwd/plan.txt");
    for command in ["grep -r needle .", "find . -name '*.txt' -exec cat {} +", "tar cf - . | tar xOf -", "make"] {
        let (_, said) = home.exec(&[command]);
        assert!(said.contains("Permission denied") && !said.contains("needle"), "{command}: {said}");
        assert!(said.contains("A `read:` deny rule"), "{command}: {said}");
    }
    home.recipe("cat node_modules/a/*.crt; git status --short private; git add -A private; git diff --cached --stat");
    assert_eq!(home.exec(&["make"]), (0, "public\n".into()));
}

#[test]
fn where_nothing_hides_it_a_call_that_would_sweep_it_up_asks() {
    let home = with_private();
    home.ok(&["approvals", "deny", "read:.env"]);
    let asks = |args: &[&str]| {
        let decision = home.check(args);
        assert_ne!(decision["verdict"], "deny", "{args:?}: {decision}");
        decision["verdict"] == "ask" && decision["reason"].as_str().unwrap().contains("the deny rule `read:")
    };
    let sweeping = "grep -r needle .|rg needle|rg -g '*.txt' needle|find . -type f -exec cat {} +|tar cf - .|git show|\
        git log -p|git diff HEAD~1|git diff HEAD~1 -- private|git diff HEAD~1 -- '*.txt'|git grep needle|git archive HEAD|\
        git add -p|git commit -a --dry-run -v|git status -vv|rg -u -g '!private' needle|cd src && git show";
    sweeping.split('|').for_each(|command| assert!(asks(&[command]), "{command}"));
    let passing = "grep -r needle src|rg -g '*.rs' needle|rg -g '!private' needle|git diff|git diff --cached|git status|\
        git show --stat|git show HEAD~1|git show HEAD:README.md|git diff HEAD~1 -- src|git diff HEAD~1 -- . ':!private'|ls -R";
    passing.split('|').for_each(|command| assert!(!asks(&[command]), "{command}"));

    let search = |args: serde_json::Value| asks(&["--tool", "grep", "--args", &args.to_string()]);
    assert!(search(json!({ "pattern": "a" })) && search(json!({ "pattern": "a", "glob": "*.txt" })));
    assert!(!search(json!({ "pattern": "a", "path": "src" })) && !search(json!({ "pattern": "a", "glob": "*.rs" })));
    home.write("private/plan.txt", "another needle\n");
    assert!(asks(&["git diff"]));
    assert!(home.exec(&["git diff"]).1.contains("read:private/**"));
    assert!(home.exec(&["--no-sandbox", "grep -r needle ."]).1.contains("read:private/**"));
}
