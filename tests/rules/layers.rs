use std::time::Duration;

use askfirst_gate::{Answer, Mode, Verdict};
use askfirst_policy::Layer;
use askfirst_rules::{self as rules, Tab};

use crate::common::{Home, text};
use crate::{SAMPLE, USER_FILE, assert_has};

#[test]
fn a_missing_file_means_the_defaults_and_check_writes_nothing() {
    let home = Home::empty();
    let (_, in_force) = home.gate().in_force(&home.project, None).unwrap();
    assert_eq!(in_force.timeout, Duration::from_secs(120));
    assert_eq!(home.ok(&["approvals", "mode"]), "auto\n");
    assert_eq!(home.verdict(&["--session", "s", "touch a"]), "allow");
    home.ok(&["approvals", "list"]);
    home.ok(&["log"]);
    assert!(!home.home.join(".askfirst").exists());
}

#[test]
fn the_version_1_sample_is_read_whole() {
    let home = Home::new();
    home.write(USER_FILE, SAMPLE);
    let (_, in_force) = home.gate().in_force(&home.project, None).unwrap();
    assert_eq!((in_force.timeout.as_secs(), in_force.rules.len(), in_force.connectors.len()), (30, 7, 4));
    assert_eq!(in_force.agent.model.as_deref(), Some("local-model"));
    assert_eq!(in_force.agent.base_url.as_deref(), Some("http://127.0.0.1:8080/v1"));
    assert_eq!(["touch a", "make", "git push"].map(|command| home.verdict(&[command])), ["ask", "allow", "ask"]);
    assert_eq!(home.verdict(&["--mode", "auto", "rm -rf build node_modules"]), "allow");
}

#[test]
fn a_workspace_rule_holds_in_its_workspace_only() {
    let home = Home::new();
    home.ok(&["approvals", "allow", "--workspace", "make"]);
    assert!(home.answer(home.shell("cargo test"), Answer::Always));
    assert_eq!(home.listed(), ["workspace workspace make", "workspace workspace cargo test"]);
    assert_eq!(home.verdict(&["--cautious", "--cwd", "src", "make && cargo test"]), "allow");
    assert_eq!(home.verdict(&["--cautious", "--cwd", "../other", "make"]), "ask");
    home.ok(&["approvals", "remove", "allow", "make"]);
    assert_eq!(home.cautious("make"), "ask");
}

#[test]
fn a_folder_is_disposable_in_its_workspace_only() {
    let home = Home::new();
    assert!(home.answer(home.shell("rm -rf build"), Answer::Disposable));
    assert_eq!(home.verdict(&["rm -rf build"]), "allow");
    assert_eq!(home.verdict(&["--cwd", "../other", "rm -rf build"]), "ask");
}

#[test]
fn a_project_tightens() {
    let home = Home::new();
    home.ok(&["approvals", "allow", "make"]);
    home.write(".askfirst.toml", "mode = 'cautious'\ndeny = ['make']\nask = ['ls']\nreach = 'local'\n");
    let verdicts = ["make", "ls", "touch a", "curl https://example.org"].map(|it| home.verdict(&["--yolo", it]));
    assert_eq!(verdicts, ["deny", "ask", "ask", "deny"]);
    assert_has(&home.fails(&["approvals", "remove", "ls"]), &[".askfirst.toml"]);
}

#[test]
fn a_project_never_loosens() {
    let home = Home::new();
    home.ok(&["approvals", "mode", "cautious"]);
    let loose = "mode = 'yolo'\nallow = ['make']\ngit_push = 'ask'\ndisposable = ['src']\n[agent]\nmodel = 'x'\n";
    home.write(".askfirst.toml", loose);
    assert_eq!(["make", "git push", "pwd"].map(|it| home.verdict(&[it])), ["ask", "deny", "allow"]);
    assert_eq!(home.verdict(&["--mode", "auto", "rm -rf src"]), "ask");
    assert_eq!(home.gate().in_force(&home.project, None).unwrap().1.agent.model, None);
    assert_has(&text(&home.run(&["approvals", "list"]).stderr), &[".askfirst.toml, line 2: `allow` is ignored"]);
    for table in ["[connectors.a]\nget_b = 'trust'", "[workspace.'~/proj']\nallow = ['make']"] {
        home.write(".askfirst.toml", table);
        assert_eq!(home.check(&["make"])["step"], "error");
    }
}

#[test]
fn an_administrator_denies_asks_and_caps_the_mode() {
    let home = Home::empty();
    let mut environment = home.gate().environment().clone();
    environment.managed = home.home.join("managed.toml");
    home.write(&environment.managed, "mode = 'cautious'\ndeny = ['make']\nask = ['ls']\nallow = ['touch']\n");
    rules::set_mode(&environment, Mode::Yolo).unwrap();
    let listing = rules::list(&environment, Some(&home.project)).unwrap();
    let held: Vec<_> = listing.rules.iter().map(|it| (it.tab, it.layer, &*it.rule)).collect();
    assert_eq!(held, [(Tab::Ask, Layer::Managed, "ls"), (Tab::Deny, Layer::Managed, "make")]);
    assert_eq!((listing.mode, listing.ignored.len()), (Mode::Cautious, 1));
    assert_has(&rules::remove(&environment, None, "make", |_| true).unwrap_err().to_string(), &["administrator"]);
}

#[test]
fn a_file_for_one_run_may_allow_and_must_exist() {
    let home = Home::empty();
    home.write("ci.toml", "mode = 'cautious'\nallow = ['make']\ndeny = ['ls']\ngit_push = 'ask'\n");
    let verdicts = ["make", "touch a", "ls", "git push"].map(|it| home.verdict(&["--rules", "ci.toml", it]));
    assert_eq!(verdicts, ["allow", "ask", "deny", "deny"]);
    assert_has(&home.check(&["--rules", "gone.toml", "ls"]).to_string(), &["error", "gone.toml"]);
}

#[test]
fn a_change_applies_on_the_next_call() {
    let home = Home::empty();
    let gate = home.gate();
    assert_eq!(gate.check(&home.shell("pwd")).verdict, Verdict::Allow);
    home.write(USER_FILE, "deny = ['pwd']");
    assert_eq!(gate.check(&home.shell("pwd")).verdict, Verdict::Deny);
}

#[test]
fn an_embedder_sees_the_settings_that_hold() {
    let home = Home::empty();
    home.write(".askfirst.toml", "mode = 'cautious'\n");
    let settings = home.gate().settings(&home.project, None).unwrap();
    assert_eq!((settings.workspace, settings.mode), (Some(home.project.clone()), askfirst_gate::Mode::Cautious));
}
