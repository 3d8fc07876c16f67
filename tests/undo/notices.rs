//! What the prompt says before a call, and the notice after it.

use crate::site::Site;

fn dirty() -> Site {
    let site = Site::repository();
    site.sh("echo more >>src/keep; echo idea >notes; echo KEY=1 >run.log");
    site
}

#[test]
fn a_loss_that_the_call_did_not_name_is_announced() {
    for (script, lost) in [
        ("rm notes", "notes"),
        (": >notes; rm run.log", "notes, run.log"),
        ("git checkout -q .", "src/keep"),
        ("git add notes; git reset -q --hard", "notes, src/keep"),
        ("rm -r src docs", "src/keep"),
        ("rm -rf .git", ".git"),
        (
            "git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:src/keep),run.log; git checkout -q run.log",
            "run.log",
        ),
    ] {
        let ended = dirty().program(script);
        let expected =
            format!("did not name: {lost}. If that was not meant, `askfirst undo {}`", ended.step.as_ref().unwrap());
        assert!(ended.notice().is_some_and(|notice| notice.contains(&expected)), "{script}: {ended:?}");
    }
}

#[test]
fn ordinary_work_is_not_announced() {
    for script in [
        "sed -i.bak s/i/o/ notes src/keep",
        "mv notes src/ideas",
        "mkdir new; mv notes new; echo more >>new/notes",
        "rm docs/keep",
        "git rm -q docs/keep; git commit -qm less",
        "git stash -qu",
        "mkdir new; mv .git new",
        "echo formatted >src/keep; git commit -qam all",
        "git switch -qc side; git add -A; git commit -qm side; git switch -q main",
    ] {
        assert_eq!(dirty().program(script).notice(), None, "{script}");
    }
    assert_eq!(dirty().agent("rm notes").notice(), None);
    let site = dirty();
    site.sh("echo pages | tee dev.db dev.db-wal");
    assert_eq!(site.program("rm dev.db-wal").notice(), None, "a database that was closed");
    site.program("mkdir out; echo 1 >out/report-1");
    assert_eq!(site.program("rm -r out").notice(), None, "what a program wrote, and git ignores");
}

#[test]
fn the_prompt_says_what_is_at_stake() {
    let site = dirty();
    site.sh("git branch idea $(git commit-tree -m idea -p HEAD HEAD^{tree}); git stash -qm half; git stash apply -q
             echo staged >docs/keep; git add docs; mkdir -p node_modules/a; touch node_modules/a/b.js; mkdir out; touch out/{1,2,3,4}");
    for (command, expected) in [
        (
            "rm -r src notes run.log",
            "Removes 3 files. Uncommitted changes: src/keep. Not in git: notes. Ignored by git: run.log. Saved first",
        ),
        ("rm -r out", "Removes 4 files. All ignored by git. Saved first"),
        ("rm -r .git", "Takes the history in .git. Saved first"),
        ("git reset --hard", "Overwrites 2 files. Uncommitted changes: docs/keep, src/keep. Saved first"),
        ("git restore src", "Overwrites 1 file. Uncommitted changes: src/keep. Saved first"),
        ("git clean -f notes", "Removes 1 file. Not in git: notes. Saved first"),
        (
            "git clean -f -e other",
            "Removes up to 1 file. Not in git: notes. Can be rebuilt, and is not saved: node_modules. Saved first",
        ),
        ("git stash drop", "Drops the stash \"On main: half\". Saved first"),
        ("git branch -D idea", "Deletes idea, with 1 commit on no other ref. Saved first"),
        ("find src -name '*.none' -delete", "Which files it takes in src is known only once it runs. Saved first"),
    ] {
        assert_eq!(site.stakes(command), format!("{expected}: askfirst undo"), "{command}");
    }
    assert_eq!(site.stakes("rm -rf node_modules"), "Can be rebuilt, and is not saved: node_modules");
}

#[test]
fn a_command_for_each_submodule_speaks_of_their_files() {
    let site = dirty();
    site.sh("git clone -q . ~/lib; git -c protocol.file.allow=always submodule -q add ~/lib; echo idea >lib/new");
    assert!(site.stakes("git submodule foreach git clean -fd").starts_with("Removes 1 file. Not in git: lib/new."));
}

#[test]
fn a_reset_of_a_clean_tree_speaks_of_its_commits() {
    let site = Site::repository();
    site.sh("git commit -q --allow-empty -m second; git commit -q --allow-empty -m third");
    assert_eq!(site.stakes("git reset --hard HEAD~2"), "Takes 2 commits off HEAD. Saved first: askfirst undo");
}

#[test]
fn a_patch_is_listed_and_logged_with_its_files() {
    let site = Site::repository();
    let patch = "*** Begin Patch\n*** Delete File: src/keep\n*** End Patch\n";
    let permit = site.admit(askfirst_gate::Call::new("edit", serde_json::json!({ "patch": patch }), &site.work));
    site.sh("rm src/keep");
    permit.finish(None);
    assert_eq!(site.sh("{ askfirst log; askfirst undo --list; } | grep -c 'edit src/keep'"), "2\n");
}
