use crate::common::Home;
use crate::{SAMPLE, USER_FILE, assert_has};

#[test]
fn comments_order_and_line_endings_survive() {
    for newline in ["\n", "\r\n"] {
        let home = Home::empty();
        home.write(USER_FILE, SAMPLE.replace('\n', newline));
        home.ok(&["approvals", "allow", "go  vet"]);
        home.ok(&["approvals", "remove", "npm test"]);
        home.ok(&["approvals", "mode", "plan"]);
        home.ok(&["connectors", "block", "GitHub", "get-issue"]);
        let expected = SAMPLE
            .replace("# notes\n", "# notes\n    \"go vet\",\n")
            .replace("    \"npm test\",\n", "")
            .replace("cautious", "plan")
            .replace("\"trust\"", "\"block\"");
        assert_eq!(home.read(USER_FILE).unwrap(), expected.replace('\n', newline));
    }
}

#[test]
fn a_list_in_any_layout_keeps_its_comments_through_every_edit() {
    for list in [
        "['a', 'b', 'c'] # 1",
        "[ # 1\n'a', # 2\n# 3\n'b', 'c' # 4\n]",
        "[\n'a' # 1\n, 'b' # 2\n, 'c',\n# 3\n]",
        "['a', # 1\n'b', # 2\n'c']",
    ] {
        for order in [["a", "b", "c"], ["c", "b", "a"], ["b", "a", "c"]] {
            let home = Home::empty();
            home.write(USER_FILE, format!("deny = {list}\n"));
            for (step, rule) in order.into_iter().enumerate() {
                home.ok(&["approvals", "remove", "deny", rule]);
                home.ok(&["approvals", "deny", &format!("new{step}")]);
            }
            assert_eq!(home.listed(), ["deny user new0", "deny user new1", "deny user new2"]);
            let text = home.read(USER_FILE).unwrap();
            assert_eq!(text.matches('#').count(), list.matches('#').count(), "{text}");
        }
    }
}

#[test]
fn a_rule_is_stored_once_however_it_is_spelled() {
    let home = Home::empty();
    home.ok(&["approvals", "deny", "npm install"]);
    assert_has(&home.ok(&["approvals", "deny", " npm  'install' "]), &["already"]);
    home.ok(&["approvals", "ask", "npm install"]);
    home.ok(&["approvals", "remove", "ask", "npm install"]);
    assert_eq!(home.listed(), ["deny user npm install"]);
    assert_has(&home.fails(&["approvals", "remove", "allow", "npm install"]), &["not saved"]);
    assert_has(&home.fails(&["approvals", "remove", "npm", "install"]), &["quotes"]);
}

#[test]
fn the_list_has_four_tabs() {
    let home = Home::empty();
    home.write(USER_FILE, SAMPLE);
    assert_has(
        &home.ok(&["approvals", "list"]),
        &["\nAllow\n  cargo test ", "\nAsk\n", "\nDeny\n", "\nWorkspace ", "user"],
    );
}

#[test]
fn reset_confirms_and_keeps_a_backup() {
    let home = Home::empty();
    home.write(USER_FILE, SAMPLE);
    assert_has(&home.fails(&["approvals", "reset"]), &["--yes"]);
    assert_eq!(home.read(USER_FILE).unwrap(), SAMPLE);
    home.ok(&["approvals", "session", "make", "--session", "s"]);
    let said = home.ok(&["approvals", "reset", "--yes"]);
    assert_eq!(home.read(said.split_once(" as ").unwrap().1.trim()).unwrap(), SAMPLE);
    assert!(home.listed().is_empty());
}

#[test]
fn a_restriction_that_would_miss_draws_a_warning() {
    let home = Home::empty();
    let warning = |args: &[&str]| crate::common::text(&home.run(args).stderr);
    assert_has(&warning(&["approvals", "deny", "tool:Bash"]), &["tool:shell"]);
    assert_has(&warning(&["approvals", "deny", ".env"]), &["read:.env"]);
    assert_has(&warning(&["approvals", "ask", "git push"]), &["git_push"]);
    for rule in ["terraform", "./deploy.py", "python3.12", "tool:shell"] {
        assert_eq!(warning(&["approvals", "deny", rule]), "");
    }
    assert_eq!(warning(&["connectors", "ask", "notes", "delete"]), "");
    assert_has(&warning(&["connectors", "block", "notes", "delte"]), &["did you mean `delete`"]);
    assert_has(&warning(&["connectors", "block", "note"]), &["did you mean `notes`"]);
}
