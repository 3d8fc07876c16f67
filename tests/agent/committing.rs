//! It commits its own work, and none of the user's.

use serde_json::json;

use crate::model::{Model, Reply, call, say, shell, write};
use crate::{IN_EACH_FORMAT, Ran, play, repository};

fn commit(message: &str) -> Reply {
    call("commit", json!({ "message": message }))
}

#[test]
fn a_failing_test_is_fixed_and_committed() {
    for agent in IN_EACH_FORMAT {
        let home = repository();
        home.write("auth.sh", "is_admin() { [ \"$1\" != admin ]; }\n");
        home.write("test.sh", "#!/bin/sh\n. ./auth.sh\nis_admin admin && ! is_admin guest && echo passed\n");
        home.git(&["add", "auth.sh", "test.sh"]);
        home.git(&["commit", "-m", "Add auth"]);
        home.git(&["add", "notes.txt"]);
        let before = home.git(&["status", "--porcelain"]);

        let model = Model::following([
            shell("./test.sh"),
            call("grep", json!({ "pattern": r"is_admin\(\)" })),
            call("edit", json!({ "path": "auth.sh", "old": "!= admin", "new": "= admin" })),
            shell("./test.sh"),
            commit("Fix the admin check"),
            say("The comparison was inverted."),
        ]);
        let ran = Ran::of(&mut agent(&home, &model), &model).exits(0);
        ran.told(0, "Exit code 1").told(1, "auth.sh:1:").told(3, "passed").told(4, "Fix the admin check");
        ran.shows("The comparison was inverted.\n").shows("● edit  write  auth.sh\n  ok").shows("Changed  M auth.sh\n");
        ran.shows("600 in, 60 out").shows("askfirst undo");
        assert_eq!(home.git(&["show", "--format=%s", "--name-only"]), "Fix the admin check\n\nauth.sh\n");
        assert!(home.command("./test.sh").output().unwrap().status.success());
        assert_eq!(home.git(&["status", "--porcelain"]), before);
    }
}

#[test]
fn a_file_with_the_users_changes_is_left_out_and_named() {
    let home = repository();
    let script = [
        write("src/main.rs", "not committed\nand the agent's\n"),
        commit("Nothing of mine alone"),
        write("new/it's *.txt", "new\n"),
        write("*.txt", "a name that matches the user's notes\n"),
        shell("rm README.md && git mv web/index.js web/main.js"),
        commit("It's $(mine)\n\nWith a body."),
    ];
    let ran = play(&home, &[], script);
    ran.told(1, "Nothing was committed").told(5, "mixed with yours: src/main.rs").shows("the agent's: src/main.rs");
    assert_eq!(
        home.git(&["show", "--format=%s", "--name-status", "--no-renames"]),
        "It's $(mine)\n\nA\t*.txt\nD\tREADME.md\nA\tnew/it's *.txt\nD\tweb/index.js\nA\tweb/main.js\n"
    );
    assert_eq!(home.git(&["status", "--porcelain"]), " M src/main.rs\n?? notes.txt\n?? papers\n?? repro.py\n");
}

#[test]
fn paths_narrow_a_commit_and_a_continued_run_knows_its_files() {
    let home = repository();
    let only_a = call("commit", json!({ "message": "a", "paths": ["src/../a", "notes.txt"] }));
    play(&home, &[], [write("a", "a"), write("b", "b"), write("c", "c"), only_a]);
    assert_eq!(home.git(&["show", "--format=", "--name-only"]), "a\n");
    home.write("c", "the user's by now");
    play(&home, &["--continue"], [commit("b")]);
    assert_eq!(home.git(&["show", "--format=", "--name-only"]), "b\n");
}

#[test]
fn a_rule_about_git_commit_holds_for_the_tool() {
    let home = repository();
    home.ok(&["approvals", "deny", "git commit"]);
    play(&home, &[], [write("a", "a"), commit("a")]).told(1, "refused");
    assert_eq!(home.git(&["log", "--format=%s"]), "start\n");
}

#[test]
fn a_file_that_the_user_saves_during_the_run_is_left_out() {
    let home = repository();
    let meanwhile = |file: &str, reply| Reply::Meanwhile(home.project.join(file), Box::new(reply));
    let script = [meanwhile("README.md", write("a", "a")), meanwhile("idea.txt", commit("a"))];
    play(&home, &[], script).told(1, "none of your calls ran: README.md, idea.txt");
    assert_eq!(home.git(&["show", "--format=", "--name-only"]), "a\n");
    play(&home, &["--continue"], [commit("the rest")]).told(2, "Nothing was committed");
}
