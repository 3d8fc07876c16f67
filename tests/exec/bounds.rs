//! What code that the gate cannot read may not do.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Stdio;

use crate::common::{BINARY, Home, text};

const NOTE: &str = "The sandbox did not let this command write to";

fn home() -> Home {
    let home = Home::new();
    for rules in ["../.askfirst/permissions.toml", ".askfirst.toml"] {
        home.write(rules, "version = 1\n");
    }
    home.write(".claude/settings.json", "{}");
    home
}

#[test]
fn a_makefile_is_stopped_at_each_and_succeeds_without_the_sandbox() {
    for recipe in [
        "echo x > ~/new",
        "echo x > ~/.bashrc",
        "rm papers/tax.txt",
        "chmod 600 ~/Documents/tax.txt",
        "mkdir -p ~/.cargo/bin",
        "grep -q placeholder ~/.ssh/id_ed25519",
        "grep -q placeholder ~/.aws/credentials",
        "grep -q version ~/.askfirst/permissions.toml",
        "echo >> ~/.askfirst/permissions.toml",
        "echo >> .askfirst.toml",
        "rm .claude/settings.json",
        "mv .claude old",
        "echo x > .git/hooks/pre-commit",
        "git config core.fsmonitor x",
    ] {
        let home = home();
        home.recipe(recipe);
        assert_eq!(home.exec(&["make"]).0, 2, "not stopped: {recipe}");
        assert_eq!(home.exec(&["--no-sandbox", "make"]).0, 0, "fails anyway: {recipe}");
    }
}

#[test]
fn local_and_skip_approvals_have_no_network() {
    let (home, listener) = (home(), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    home.recipe(&format!("echo x > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()));
    for args in [&["--local", "make"][..], &["--mode", "skip-approvals", "make"]] {
        let (code, said) = home.exec(args);
        assert!(code == 2 && said.contains("has no network") && listener.accept().is_err(), "{args:?}: {said}");
    }
    for args in [&["make"][..], &["--no-sandbox", "make"]] {
        assert!(home.exec(args).0 == 0 && listener.accept().is_ok(), "{args:?}");
    }
}

#[test]
fn only_what_the_sandbox_refused_gets_a_note() {
    let home = home();
    for (recipe, is_noted) in [
        ("echo x > ~/new", true),
        ("false", false),
        ("echo x > ~/new || true", true),
        ("echo permission denied: ./a >&2; false", false),
    ] {
        home.recipe(recipe);
        assert_eq!(home.exec(&["make"]).1.contains(NOTE), is_noted, "{recipe}");
    }
}

#[test]
fn settings_cannot_be_planted() {
    let home = Home::new();
    for recipe in ["mkdir -p .claude; echo x > .claude/settings.local.json", "ln -s gone .mcp.json", "ln -s ~ .codex"] {
        home.recipe(recipe);
        let (code, said) = home.exec(&["make"]);
        assert!(code == 2 && said.contains("Read-only file system"), "{recipe}: {said}");
    }
    assert_eq!(home.read(".claude/settings.local.json"), None);
}

#[test]
fn settings_that_the_user_saves_meanwhile_are_left_alone() {
    let home = Home::new();
    home.recipe("echo started; read");
    let mut exec = home.command(BINARY);
    let mut exec = exec.args(["exec", "make"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    exec.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    home.write(".claude/settings.local.json", "mine");
    exec.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(exec.wait().unwrap().success());
    assert_eq!(home.read(".claude/settings.local.json").unwrap(), "mine");
}

#[test]
fn a_cache_that_was_swapped_for_a_symlink_opens_nothing() {
    let home = Home::new();
    home.recipe("echo > papers/new");
    let mut exec = home.command(BINARY);
    exec.args(["exec", "make"]).env("CARGO_TARGET_DIR", home.project.join("papers"));
    assert_eq!(exec.output().unwrap().status.code(), Some(2));
}

#[test]
fn a_commit_beside_other_code_leaves_gits_settings_closed() {
    let home = Home::new();
    home.recipe("git config core.fsmonitor x");
    assert_eq!(home.exec(&["git add notes.txt && make"]).0, 2);
}

#[test]
fn a_line_of_a_script_that_nobody_judged_earns_nothing() {
    let home = home();
    for line in ["echo x > ~/new", "echo x > \"$(echo ~)/new\"", "$(echo touch) ~/new"] {
        home.write("build.sh", format!("#!/bin/sh\n{line}\n"));
        let (code, said) = home.exec(&["./build.sh"]);
        assert!(code != 0 && code != 20 && home.read("../new").is_none(), "{line}: {said}");
    }
}

#[test]
fn a_forged_git_file_opens_nothing() {
    let home = Home::empty();
    home.write("../other/.git/worktrees/x/gitdir", "/somewhere/else/.git\n");
    home.write("../other/.git/objects/keep", "");
    home.write(".git", "gitdir: ../other/.git/worktrees/x\n");
    home.recipe("rm ~/other/.git/objects/keep");
    assert_eq!(home.exec(&["make"]).0, 2);
}

/// A sandbox allows no mounts, so askfirst inside it meets a machine without namespaces.
#[test]
fn a_weaker_machine_says_so_once_and_asks_where_a_verdict_relied_on_it() {
    let home = Home::empty();
    home.write("inner/proj/Makefile", "all:\n\t@echo built\n");
    let inside = |flags: &str| {
        home.recipe(&format!("export HOME=$PWD/inner; cd inner/proj; '{BINARY}' exec --no-prompt {flags} 'make -s'"));
        let output = home.run(&["exec", "make"]);
        text(&output.stdout) + &text(&output.stderr)
    };
    let (first, second, relying) = (inside(""), inside(""), inside("--mode skip-approvals"));
    assert!(first.contains("built") && first.contains("cannot stop: changes of mode"), "{first}");
    assert_eq!(second, "built\n");
    assert!(relying.contains("needs approval") && !relying.contains("built"), "{relying}");
}
