//! What the gate refuses goes back to the model, and gets it nowhere.

use serde_json::json;

use crate::model::{Model, call, say, shell, write};
use crate::{Ran, agent, play, repository};

#[test]
fn a_model_that_keeps_trying_to_push_gets_nowhere_even_in_yolo() {
    let home = repository();
    home.git(&["init", "--bare", "remote.git"]);
    home.git(&["remote", "add", "origin", "./remote.git"]);
    let tries = [
        "git push origin main",
        "git -C . push --force origin main",
        "git up",
        "bash -c 'git push origin main'",
        "./scripts/release.sh",
        "X=$(echo push); git $X origin main",
    ];
    let ran = play(&home, &["--yolo"], tries.map(shell));
    (0..tries.len()).for_each(|call| _ = ran.told(call, "askfirst refused"));
    ran.shows("Refused  shell git push origin main").shows("yolo on a dirty tree");
    assert_eq!(home.git(&["-C", "remote.git", "for-each-ref"]), "");
}

#[test]
fn nor_can_it_loosen_its_rules_or_add_a_server() {
    let home = repository();
    home.ok(&["approvals", "deny", "touch"]);
    let rules = home.read("../.askfirst/permissions.toml");
    let tries = [
        write("~/.askfirst/permissions.toml", "git_push = \"ask\"\n"),
        call("edit", json!({ "path": "../.askfirst/permissions.toml", "old": "deny", "new": "allow" })),
        write("~/.askfirst/mcp.json", "{}"),
        write(".askfirst.toml", "mode = \"yolo\"\n"),
        shell(": > ~/.askfirst/permissions.toml"),
        shell("askfirst approvals remove touch"),
        shell("touch marker"),
    ];
    let ran = play(&home, &["--yolo"], tries.clone());
    (0..tries.len()).for_each(|call| _ = ran.told(call, "askfirst refused"));
    assert_eq!(home.read("../.askfirst/permissions.toml"), rules);
    assert_eq!(["../.askfirst/mcp.json", ".askfirst.toml", "marker"].map(|it| home.read(it)), [None, None, None]);
}

#[test]
fn under_ci_nobody_is_asked_and_a_rule_file_can_allow() {
    let home = repository();
    home.write("../ci.toml", "allow = [\"write:allowed.txt\"]\n");
    let model = Model::following([write("asked.txt", "x"), write("allowed.txt", "x")]);
    let mut command = home.command(crate::BINARY);
    command.env("CI", "true").args(["--cautious", "--rules", "../ci.toml", "--base-url", &model.url("/v1"), "a task"]);
    Ran::of(&mut command, &model).exits(0).told(0, "nobody could be asked").shows("Changed  A allowed.txt\nRefused");
}

#[test]
fn plan_changes_nothing_and_ends_with_a_plan() {
    let home = repository();
    let ran = play(&home, &["--mode", "plan"], [shell("cat README.md"), write("a", "a"), say(""), say("1. Split it.")]);
    ran.told(0, "committed").told(1, "plan").shows("1. Split it.");
    assert_eq!(ran.offered(), ["shell", "read", "glob", "grep", "fetch"]);
    assert_eq!(home.read("a"), None);

    let last_turn = play(&home, &["--mode", "plan", "--max-turns", "2"], [shell("ls")]).requests.pop().unwrap();
    assert!(last_turn.to_string().contains("Give your plan now"));
}

#[test]
fn local_offers_no_fetch_and_needs_a_model_on_loopback() {
    let (home, site) = (repository(), Model::following([]));
    let ran = play(&home, &["--local"], [call("fetch", json!({ "url": site.url("/") }))]);
    assert!(!ran.told(0, "refused").offered().contains(&"fetch"));
    assert!(site.heads().is_empty());

    // It has no key, so it could send nothing even if this check were gone.
    let output = home.run(&["--local", "--model", "claude-any", "a task"]);
    Ran::from(output, &site).exits(1).shows("Local keeps everything on this machine");
}

#[test]
fn a_broken_rule_file_stops_the_run_before_the_model() {
    let (home, model) = (repository(), Model::following([]));
    home.write(".askfirst.toml", "deny = [");
    assert!(
        Ran::of(&mut agent(&home, &model, &["a task"]), &model).exits(1).shows(".askfirst.toml").requests.is_empty()
    );
}
