//! Whose change is whose, and which steps an undo picks.

use std::process::Command;

use askfirst_gate::undo::{Author, Doubt};
use askfirst_gate::{Call, Gate, Handover, Sandbox, execute};
use serde_json::json;

use crate::site::Site;

/// A gate in the default mode, as a hook has.
fn hooked(site: &Site) -> Gate {
    Gate::builder().home(&site.home).build().unwrap()
}

fn labels(site: &Site) -> Vec<String> {
    site.store().list().unwrap().into_iter().map(|step| step.label).collect()
}

#[test]
fn undo_walks_back_and_redo_forward() {
    let site = Site::repository();
    (1..=3).for_each(|number| _ = site.agent(&format!("echo {number} >count")));
    let after = |verb: &str| site.sh(&format!("askfirst {verb} --yes >/dev/null; cat count 2>/dev/null || echo none"));
    let walk = ["undo", "undo", "redo", "undo", "undo", "redo", "redo", "redo"].map(after).concat();
    assert_eq!(walk, "2\n1\n2\n1\nnone\n1\n2\n3\n");
    assert!(site.sh("! askfirst redo --yes 2>&1").contains("no undo to take back"));
}

#[test]
fn a_conflict_is_named_and_either_version_can_be_had() {
    let site = Site::repository();
    let id = site.agent("echo agent | tee src/keep docs/keep").step.unwrap();
    let printed = site.sh("echo mine >src/keep; ! askfirst undo --yes");
    assert!(printed.contains("Cannot put back src/keep: the same lines"), "{printed}");
    assert_eq!(site.sh("cat src/keep docs/keep"), "mine\nwords\n");
    assert_eq!(site.sh(&format!("cd src; askfirst undo {id} --force --yes -- keep >/dev/null; cat keep")), "source\n");
    assert_eq!(site.sh("askfirst redo --yes >/dev/null; cat src/keep"), "mine\n");
}

#[test]
fn a_database_goes_back_whole_or_not_at_all() {
    let site = Site::repository();
    site.sh("printf 'a\\0' | tee dev.db dev.db-wal");
    site.program("printf 'b\\0' | tee dev.db dev.db-wal");
    assert_eq!(site.sh("printf 'c\\0' >dev.db-wal; ! askfirst undo --yes >/dev/null; cat dev.db dev.db-wal"), "b\0c\0");
}

#[test]
fn a_newer_log_is_not_left_beside_an_older_database_nor_is_an_open_one_touched() {
    let site = Site::repository();
    site.sh("printf 'a\\0' >dev.db");
    let id = site.program("printf 'b\\0' >dev.db").step.unwrap();
    let printed = site.sh("printf 'c\\0' >dev.db-wal; ! askfirst undo --yes");
    assert!(
        printed.contains("belongs with a file that has changed") && site.sh("cat dev.db*") == "b\0c\0",
        "{printed}"
    );

    let connection = std::fs::File::create(site.work.join("dev.db-shm")).unwrap();
    rustix::fs::fcntl_lock(&connection, rustix::fs::FlockOperation::LockExclusive).unwrap();
    assert!(site.sh(&format!("! askfirst undo --yes --force {id}")).contains("has this database open"));
    drop(connection);
    assert_eq!(site.sh(&format!("askfirst undo --yes --force {id} >/dev/null; cat dev.db*")), "a\0");
    assert_eq!(site.sh("askfirst redo --yes >/dev/null; cat dev.db*"), "b\0c\0");
}

#[test]
fn an_undo_on_another_branch_says_so_and_a_redo_takes_stashes_along() {
    let site = Site::repository();
    site.sh("echo more >>src/keep; git commit -qam second; echo half >>docs/keep; git stash -q");
    site.agent("git reset -q --hard HEAD~");
    assert!(site.sh("git switch -qc later; askfirst undo --yes").contains("as staged changes on later"));
    site.program("rm -rf .git");
    site.sh("askfirst undo --yes; askfirst redo --yes; test ! -e .git");
}

#[test]
fn a_branch_that_has_moved_since_stays() {
    let site = Site::repository();
    site.agent("git commit -q --allow-empty -m agent");
    let printed = site.sh("git commit -q --allow-empty -m mine; ! askfirst undo --yes");
    assert!(printed.contains("refs/heads/main: it has moved since"), "{printed}");
    assert_eq!(site.sh("git log --format=%s"), "mine\nagent\nfirst\n");
}

#[test]
fn a_commit_in_another_work_tree_is_not_the_steps() {
    let site = Site::repository();
    site.sh("git worktree add -q ../other");
    site.program("touch made; git -C ../other commit -q --allow-empty -m theirs");
    assert_eq!(site.sh("askfirst undo --yes >/dev/null; git log -1 --format=%s other"), "theirs\n");
}

#[test]
fn turns_and_paths_are_listed_diffed_and_undone() {
    let (site, session) = (Site::repository(), "one");
    site.gate().turn_began(session, &site.work, "first");
    site.agent("echo 1 >one");
    let turn = site.gate().turn_began(session, &site.work, "use ghp_0123456789abcdefghijABCDEFGHIJ012345").unwrap();
    site.agent("echo 2 >two; echo more >>src/keep");
    site.sh("echo mine >mine");
    site.agent("echo 3 >>two");

    let listed = site.sh("askfirst undo --list");
    assert!(listed.starts_with(&format!("turn {turn} by library, session one: \"use ")), "{listed}");
    assert!(!listed.contains("0123456789abc") && !listed.contains("mine"), "{listed}");
    assert!(site.sh("askfirst undo --list --between").contains("between calls\n  A mine\n"));
    assert_eq!(site.sh("askfirst undo --list -- src | grep -c echo"), "1\n");
    let stat = " src/keep | 1 +\n two      | 2 ++\n 2 files changed, 3 insertions(+), 0 deletions(-)\n";
    assert!(site.sh("askfirst diff --turn --stat").ends_with(stat));
    site.sh("askfirst diff --session | git apply --reverse --check");

    assert_eq!(site.sh("askfirst undo --turn --yes -- src >/dev/null; cat src/keep two"), "source\n2\n3\n");
    assert_eq!(site.sh("askfirst undo --turn --yes >/dev/null; ls"), "docs\nmine\none\nsrc\n");
}

#[test]
fn a_diff_shows_no_secret_unless_told_to() {
    let site = Site::repository();
    site.sh("echo SHOP_TOKEN=old-4f9a2c71b8e3 >.env");
    site.program("echo SHOP_TOKEN=new-7d1e5b90c2a6 | tee .env copy");
    let shown = site.sh("askfirst diff; askfirst diff --json");
    assert!(shown.contains("+++ b/copy") && !shown.contains("4f9a2c71") && !shown.contains("7d1e5b90"), "{shown}");
    assert!(site.sh("askfirst diff --secrets").contains("-SHOP_TOKEN=old-4f9a2c71b8e3"));
    site.program("rm .env");
    assert!(site.sh("askfirst diff --session -- copy").contains("+SHOP_TOKEN=[secret: SHOP_TOKEN]"));
}

#[test]
fn with_no_event_after_a_call_the_next_snapshot_ends_its_step() {
    let site = Site::repository();
    for (command, script) in [("./first", "echo 1 >one"), ("./second", "echo 2 >two")] {
        assert!(matches!(hooked(&site).hand_over(site.call(command)), Handover::Allow(_)));
        site.sh(script);
    }
    let steps = site.store().list().unwrap();
    let summary = steps.iter().map(|step| (&*step.label, step.files, step.doubt)).collect::<Vec<_>>();
    assert_eq!(summary, [("./second", 1, Some(Doubt::EndUnseen)), ("./first", 1, Some(Doubt::EndUnseen))]);
}

#[test]
fn an_edit_long_after_a_call_with_no_reported_end_is_the_users() {
    let site = Site::repository();
    drop(hooked(&site).hand_over(site.call("./tool")));
    site.sh(r#"cd ~/.askfirst/timeline/*; sed -E 's/"began":"[0-9]{4}/"began":"2001/' head.json >../../aged; cat ../../aged >head.json"#);
    site.sh("echo mine >>src/keep");
    assert_eq!(labels(&site), [""; 0]);
}

#[test]
fn a_declined_call_is_no_step() {
    for reports_ends in [false, true] {
        let (site, declined) = (Site::repository(), ["rm -r src", "git reset --hard"]);
        let gate = hooked(&site);
        reports_ends.then(|| gate.session_began("one", &site.work));
        for command in declined {
            assert!(matches!(gate.hand_over(site.call(command)), Handover::Ask(..)));
            site.sh("echo mine >>src/keep");
            gate.turn_ended("one", &site.work);
        }
        assert_eq!(labels(&site), [""; 0]);
    }
}

#[test]
fn an_allowed_call_that_is_declined_at_the_hosts_own_prompt_is_no_step() {
    let site = Site::repository();
    let gate = Gate::builder().home(&site.home).sandbox(Sandbox::Off).build().unwrap();
    gate.session_began("one", &site.work);
    let mut edit = Call::new("write", json!({ "path": "src/keep", "content": "" }), &site.work).in_session("one");
    edit.id = Some("1".into());
    for call in [site.call("npm test"), edit] {
        assert!(matches!(gate.hand_over(call), Handover::Allow(_)));
        site.sh("echo mine >>src/keep");
        gate.turn_ended("one", &site.work);
    }
    assert_eq!(labels(&site), [""; 0]);
}

#[test]
fn an_edit_while_the_question_is_open_is_kept_or_not_promised() {
    let site = Site::repository();
    site.sh("echo earlier >>src/keep");
    let warns = |gate: &Gate| {
        let Handover::Ask(request, pass) = gate.hand_over(site.call("git reset -q --hard")) else {
            panic!("no question")
        };
        (request.stakes.sentence().unwrap().contains("before you answer are not saved"), pass)
    };
    assert!(warns(&hooked(&site)).0);

    let wrapping = Gate::builder().home(&site.home).sandbox(Sandbox::Off).build().unwrap();
    let (is_warned, pass) = warns(&wrapping);
    site.sh("echo meanwhile >>src/keep");
    let mut shell = Command::new("git");
    shell.args(["reset", "-q", "--hard"]).current_dir(&site.work).env("HOME", &site.home);
    assert_eq!((is_warned, execute::wrapped(&wrapping, &pass, shell, drop).unwrap().code), (false, 0));
    assert_eq!(site.sh("askfirst undo --yes >/dev/null; cat src/keep"), "source\nearlier\nmeanwhile\n");
}

#[test]
fn overlapping_calls_lose_nothing_and_say_so() {
    let site = Site::repository();
    let gate = site.gate();
    ["one", "two"].iter().for_each(|session| gate.session_began(session, &site.work));
    let files = site.files();
    let (long, short) = (site.call("./long"), site.call("./short").in_session("two"));
    let edit = Call::new("write", json!({ "path": "edited", "content": "" }), &site.work).in_session("two");
    for (call, script) in [(&long, "echo 1 >early"), (&edit, "touch edited"), (&short, "rm src/keep")] {
        drop(site.admit(call.clone()));
        site.sh(script);
    }
    for call in [&short, &edit, &long] {
        gate.call_ended(call, Some(0));
    }
    let steps = site.store().list().unwrap();
    let of = |label: &str| {
        steps
            .iter()
            .find(|step| step.label == label)
            .map(|step| (step.files, step.doubt.filter(|it| *it != Doubt::Lasted)))
    };
    assert_eq!(
        ["./long", "write edited", "./short"].map(of),
        [(1, None), (1, None), (1, Some(Doubt::Overlapped))].map(Some)
    );
    site.sh("while askfirst undo --yes; do :; done");
    site.assert_files(&files, "undoing all three");
}

#[test]
fn what_a_background_program_removes_later_can_be_undone() {
    let site = Site::repository();
    site.sh("echo idea >notes");
    site.agent("touch started");
    site.sh("rm notes");
    let listed = site.sh("askfirst undo --list");
    assert!(listed.contains("between calls\n  D notes\n"), "{listed}");
    let between = site.store().steps(None).unwrap().into_iter().find(|step| step.author == Author::Between).unwrap();
    assert_eq!(site.sh(&format!("askfirst undo --yes {} >/dev/null; cat notes", between.id)), "idea\n");
}

#[test]
fn a_session_that_began_above_the_workspace_is_found_from_inside_it() {
    let site = Site::repository();
    site.sh("mkdir ~/all; cp -R . ~/all/one");
    let permit = site.admit(Call::shell("./tool", site.home.join("all")).in_session("above"));
    site.sh("rm ~/all/one/src/keep");
    permit.finish(None);
    let printed = site.sh("cd ~/all/one; askfirst undo --yes; test -e src/keep");
    assert!(printed.contains("by library, session above\n  recreate  src/keep"), "{printed}");
}

#[test]
fn an_undo_follows_no_link_that_was_planted_since() {
    let site = Site::repository();
    site.agent("rm src/keep");
    let printed = site.sh("mkdir ~/elsewhere; rmdir src; ln -s ~/elsewhere src; ! askfirst undo --yes; ls ~/elsewhere");
    assert!(printed.ends_with("src is no longer a folder\n"), "{printed}");
}

#[test]
fn a_saved_workspace_comes_back_whoever_changed_it() {
    let site = Site::repository();
    let (files, store) = (site.files(), site.store());
    let id = store.save_workspace(&site.work, "a run").unwrap().id.unwrap();
    assert_eq!(store.preview(&id).unwrap().changes, []);
    site.agent("echo agent >src/keep");
    site.sh("echo unseen | tee src/keep new; rm docs/keep");
    assert_eq!(store.preview(&id).unwrap().changes.len(), 3);
    store.make_latest(&id).unwrap();
    assert_eq!(store.latest(Some(&site.work)).unwrap().unwrap().id, id);
    site.sh("askfirst undo --yes");
    site.assert_files(&files, "undoing the run");
}

#[test]
fn a_long_call_says_that_it_may_hold_the_users_edits() {
    let site = Site::repository();
    site.program(r#"touch made; cd ~/.askfirst/timeline/*; sed -E 's/"began":"[0-9]{4}/"began":"2001/' head.json >../../aged; cat ../../aged >head.json"#);
    assert!(site.sh("askfirst undo --dry-run").contains("any edit that you made meanwhile"));
}

#[test]
fn files_do_not_come_back_to_where_a_project_no_longer_is() {
    let site = Site::repository();
    let id = site.agent("rm src/keep").step.unwrap();
    let printed = site.sh(&format!("here=$PWD; cd; mv $here moved; ! askfirst undo --yes {id} 2>&1; test ! -e $here"));
    assert!(printed.contains("has been moved or removed"), "{printed}");
}

#[test]
fn a_workspace_that_a_step_removed_comes_back() {
    let site = Site::repository();
    let (files, permit) = (site.files(), site.admit(site.call("./tool")));
    site.sh(&format!("here=$PWD; cd; rm -rf \"$here\"; askfirst undo --yes {}", permit.checkpoint().unwrap()));
    site.assert_files(&files, "the undo");
}
