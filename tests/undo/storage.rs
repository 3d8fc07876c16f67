//! What the store holds, what it leaves out, and what it drops.

use askfirst_gate::Call;
use serde_json::json;

use crate::site::Site;

fn stored(site: &Site) -> String {
    site.sh("cat /dev/null $(find ~/.askfirst/timeline/*/objects -type f)")
}

#[test]
fn it_copies_neither_committed_files_nor_what_can_be_rebuilt() {
    let site = Site::repository();
    site.sh("mkdir -p node_modules/a target env cache junk out; printf 'target\njunk\n' >>.git/info/exclude
             touch env/pyvenv.cfg cache/CACHEDIR.TAG; echo rebuilt | tee node_modules/a/b {target,env,cache,junk}/a
             echo ignored >out/a; mkdir ~/.askfirst; echo 'disposable = [\"junk\"]' >~/.askfirst/permissions.toml");
    site.agent("git ls-files -z | xargs -0 touch; rm -rf node_modules");
    let copies = stored(&site);
    assert!(copies.contains("ignored\n") && !copies.contains("rebuilt\n") && !copies.contains("words\n"), "{copies}");
    assert_eq!(site.sh("find ~/.askfirst/timeline -maxdepth 3 -perm -004"), "");
}

#[test]
fn a_marker_planted_among_work_hides_nothing() {
    let site = Site::repository();
    site.sh("echo idea >docs/notes");
    site.program("touch docs/CACHEDIR.TAG; rm docs/notes");
    assert_eq!(site.sh("askfirst undo --yes >/dev/null; cat docs/notes"), "idea\n");
}

#[test]
fn a_build_among_the_sources_hides_nothing() {
    let site = Site::repository();
    site.sh("mkdir tool; touch src/CMakeCache.txt tool/pyvenv.cfg; echo work | tee src/new.c tool/new.py");
    site.program("rm src/new.c tool/new.py");
    assert_eq!(site.sh("askfirst undo --yes >/dev/null; cat src/new.c tool/new.py"), "work\nwork\n");
}

#[test]
fn a_read_stores_nothing_and_a_file_tool_looks_only_at_its_file() {
    let site = Site::repository();
    assert_eq!(site.admit(site.call("cat src/keep")).checkpoint(), None);
    assert!(!site.state.join("timeline").exists());
    site.agent("touch first");
    site.sh("echo elsewhere >docs/notes");
    let permit = site.admit(Call::new("write", json!({ "path": "src/new/a", "content": "" }), &site.work));
    site.sh("mkdir src/new; echo written >src/new/a");
    permit.finish(None);
    assert!(!stored(&site).contains("elsewhere"));
    site.sh("askfirst undo --yes; test ! -e src/new; test -e docs/notes");
}

#[test]
fn writes_within_one_tick_of_the_clock_are_told_apart() {
    let site = Site::repository();
    for round in 0..50 {
        let permit = site.admit(site.call("./tool"));
        std::fs::write(site.work.join("count"), format!("{round:02}")).unwrap();
        assert!(permit.finish(None).step.is_some(), "round {round}");
    }
}

#[test]
fn a_file_that_is_too_large_is_named_once_and_never_replaced() {
    let site = Site::repository();
    let large = site.work.join("large");
    std::fs::File::create(&large).unwrap().set_len(300 << 20).unwrap();
    assert!(site.agent("touch a").warning().is_some_and(|warning| warning.ends_with(": large.")));
    assert_eq!(site.agent("touch b").warning(), None);
    assert_eq!(site.store().uncovered(&site.work).unwrap(), [large]);
    site.program("mv large moved");
    assert!(site.sh("! askfirst undo --yes; test -e moved").contains("Cannot put back large: it was too large"));
}

#[test]
fn a_damaged_copy_never_replaces_a_file() {
    let site = Site::repository();
    site.sh("echo older >notes");
    site.agent("echo newer >notes");
    let printed =
        site.sh("for copy in ~/.askfirst/timeline/*/objects/*; do echo rotten >$copy; done; ! askfirst undo --yes");
    assert!(printed.contains("notes: its saved copy is damaged"), "{printed}");
    assert_eq!(site.sh("cat notes"), "newer\n");
}

#[test]
fn files_that_a_crash_cut_short_lose_no_earlier_step() {
    let site = Site::repository();
    site.agent("rm src/keep");
    site.sh("cd ~/.askfirst/timeline/*; printf '\\n{\"id\":\"cut' >>steps.jsonl; printf '\\377\\377\\0\\0cut' >>index");
    site.agent("rm docs/keep");
    assert_eq!(site.sh("askfirst undo --session --yes >/dev/null; cat src/keep docs/keep"), "source\nwords\n");
}

#[test]
fn old_steps_go_with_their_copies_and_the_present_files_stay_covered() {
    let site = Site::repository();
    site.sh("echo ancient >old; echo present >notes");
    site.agent("rm old");
    site.sh(r#"cd ~/.askfirst/timeline/*; for file in head.json steps.jsonl; do
        sed -E 's/"(pruned|time)":"[0-9]{4}/"\1":"2001/g' $file >../../aged; cat ../../aged >$file; done"#);
    site.agent("rm notes");
    assert_eq!(site.store().list().unwrap().len(), 1);
    assert!(!stored(&site).contains("ancient"));
    assert_eq!(site.sh("askfirst undo --yes >/dev/null; cat notes"), "present\n");
}

#[test]
fn the_users_own_settings_for_git_still_hold() {
    let site = Site::repository();
    site.agent("git commit -q --allow-empty -m agent");
    // With these alone, git knows who moves the branch back.
    let settings = "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0=variable";
    assert_eq!(
        site.sh(&format!("{settings} askfirst undo --yes >/dev/null; git log -g -1 --format=%gn main")),
        "variable\n"
    );
}
