//! A kill, a full disk or many calls at once lose nothing.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use crate::site::{Site, Tree};

const FILES: usize = 1500;
const REMOVE: &str = "askfirst exec --yolo --no-sandbox 'rm -r data'";

fn fill(site: &Site, word: &str) -> Tree {
    fs::create_dir_all(site.work.join("data")).unwrap();
    (0..FILES).for_each(|file| fs::write(site.work.join(format!("data/{file:04}")), format!("{word} {file}")).unwrap());
    site.files()
}

fn count(folder: &Path) -> usize {
    folder.read_dir().map_or(0, Iterator::count)
}

/// Runs `command` until `ready`, and kills it. False if it had finished by then.
fn kill_when(site: &Site, command: &str, ready: impl Fn() -> bool) -> bool {
    let mut child = site.bash(&format!("exec {command} >/dev/null")).spawn().unwrap();
    while !ready() && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal().is_some(), "{command}: {status}");
    !status.success()
}

/// A kill can come too late on a busy machine, and then the attempt proves nothing.
fn until_it_counts(attempt: impl Fn() -> bool) {
    assert!((0..10).any(|_| attempt()), "every kill came too late");
}

fn objects(site: &Site) -> usize {
    let timelines = site.state.join("timeline").read_dir().into_iter().flatten();
    timelines.map(|timeline| count(&timeline.unwrap().path().join("objects"))).sum()
}

#[test]
fn a_killed_snapshot_leaves_no_step() {
    until_it_counts(|| {
        let site = Site::repository();
        let files = fill(&site, "old");
        if !kill_when(&site, REMOVE, || objects(&site) > 20) || objects(&site) >= FILES {
            return false;
        }
        assert_eq!(site.store().list().unwrap(), []);
        site.assert_files(&files, "the kill");
        site.sh(&format!("{REMOVE}; test ! -e data; askfirst undo --yes"));
        site.assert_files(&files, "the next snapshot and its undo");
        true
    });
}

#[test]
fn a_call_whose_gate_is_killed_is_still_a_step() {
    let site = Site::repository();
    site.sh("echo work >notes; printf 'rm notes; kill -9 $GATE' >tool");
    let files = site.files();
    site.sh("bash -c 'GATE=$$ exec askfirst exec --yolo --no-sandbox \"sh tool\"' || true; test ! -e notes");
    assert!(site.sh("askfirst undo --yes").contains("end was not reported"));
    site.assert_files(&files, "the undo");
}

#[test]
fn a_killed_undo_keeps_both_versions() {
    until_it_counts(|| {
        let site = Site::repository();
        let old = fill(&site, "old");
        let id = site.agent("rm -r data").step.unwrap();
        // Only some differ, since each replaced file waits for the disk.
        let edited = |file: usize| site.work.join(format!("data/{:04}", file * 50));
        site.sh("mkdir data");
        (0..FILES / 50).for_each(|file| fs::write(edited(file), "newer").unwrap());
        let (newer, undo) = (site.files(), format!("askfirst undo --yes --force {id}"));

        if !kill_when(&site, &undo, || fs::read(edited(2)).unwrap() != b"newer") || site.files() == old {
            return false;
        }
        for (path, found) in site.files().iter().filter(|(path, _)| !path.ends_with(".askfirst-unfinished")) {
            assert!(old.get(path) == Some(found) || newer.get(path) == Some(found), "{path:?} is half-written");
        }
        site.sh(&undo);
        site.assert_files(&old, "running it again");
        site.sh("askfirst redo --yes; askfirst redo --yes");
        site.assert_files(&newer, "taking both back");
        true
    });
}

#[test]
fn fifty_calls_at_once_lose_nothing() {
    let site = Site::repository();
    site.sh("for n in $(seq 50); do echo work $n >$n.txt; done");
    fs::write(site.work.join("tool"), r#"BEGIN { printf "" > (n ".txt"); print "made" > (n ".new") }"#).unwrap();
    let files = site.files();
    site.sh("for n in $(seq 50); do askfirst exec --yolo --no-sandbox \"awk -v n=$n -f tool\" & done; wait");
    assert_eq!(site.sh("ls *.new | wc -l").trim(), "50");
    site.sh("while askfirst undo --yes; do :; done");
    site.assert_files(&files, "undoing them all");
}

/// Under `full`, no file of 300 kB fits anywhere. `free` ends that.
fn survives(full: &str, free: &str) -> String {
    format!(
        "head -c 300000 /dev/urandom >big; old=$(cksum <big); undo() {{ askfirst undo --yes --force \"$@\" 2>&1; }}
         # A removal that cannot be saved needs approval.
         code=0; ({full}; askfirst exec --no-sandbox --no-prompt 'rm big') || code=$?; {free}
         test $code = 20; test \"$(cksum <big)\" = \"$old\"; test -z \"$(askfirst undo --list)\"

         # A newer file that cannot be saved is not replaced.
         askfirst exec --no-sandbox 'rm big'; id=$(askfirst undo --list | grep 'rm big' | cut -d' ' -f1)
         head -c 300000 /dev/urandom >big; new=$(cksum <big)
         ({full}; undo || true) | grep 'cannot be saved first'; {free}
         test \"$(cksum <big)\" = \"$new\"

         # A file that does not fit leaves the one that is there.
         echo small >big
         ({full}; undo || true) | grep 'Cannot put back'; {free}
         test $(cat big) = small; test ! -e .askfirst-unfinished

         undo $id; test \"$(cksum <big)\" = \"$old\""
    )
}

#[test]
fn writes_that_fail_lose_nothing() {
    Site::repository().sh(&survives("trap '' XFSZ; ulimit -f 100", "true"));
}

#[test]
#[ignore = "needs unshare, to mount a small disk of its own"]
fn a_full_disk_loses_nothing() {
    let full = "head -c 100000 /dev/zero >../room; cat /dev/zero >../filler || true; rm ../room";
    let disk = "mkdir disk; mount -t tmpfs -o size=2m tmpfs disk; export HOME=$PWD/disk; mkdir disk/work; cd disk/work";
    let site = Site::repository();
    fs::write(site.home.join("script"), format!("{disk}\n{}", survives(full, "rm ../filler"))).unwrap();
    site.sh("unshare --map-root-user --mount bash -ex ../script");
}

#[test]
#[ignore = "needs unshare, to mount a small disk of its own"]
fn undo_works_when_only_the_stores_disk_is_full() {
    let site = Site::repository();
    // The store's disk is another one, so git's objects are copied and not linked.
    let script = r#"mkdir ../disk; mount -t tmpfs -o size=2m tmpfs ../disk; export ASKFIRST_HOME=$PWD/../disk/state FILLER=../disk/filler
        echo work >notes; echo 'rm -rf notes docs .git; cat /dev/zero >"$FILLER" || true' >tool
        askfirst exec --yolo --no-sandbox 'sh tool'; test ! -e notes
        askfirst undo --yes; test "$(cat notes docs/keep)" = "$(printf 'work\nwords')"; git fsck"#;
    fs::write(site.home.join("script"), script).unwrap();
    site.sh("unshare --map-root-user --mount bash -ex ../script");
}
