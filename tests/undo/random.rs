//! Random dirty repositories and discarding commands: run, undo, and all is as it was.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use fastrand::Rng;

use crate::site::{Site, tree};

const FOLDERS: [&str; 6] = ["", "src", "src/deep", "docs", "out", "new dir"];
const NAMES: [&[u8]; 9] = [
    b"a",
    b"b.txt",
    b"run.log",
    b"-dash",
    b"two words",
    b"line\nbreak",
    b"st*r",
    "\u{65e5}\u{672c}".as_bytes(),
    // macOS refuses a name that is not UTF-8.
    if cfg!(target_os = "linux") { b"\xff\xfe" } else { b"ff" },
];
/// Each stays inside the workspace.
const COMMANDS: [&str; 30] = [
    "git reset --hard",
    "git reset --hard HEAD~1",
    "git reset --hard other",
    "git checkout -- .",
    "git checkout -f other",
    "git checkout other -- src",
    "git switch --discard-changes other",
    "git restore src",
    "git restore --staged --worktree .",
    "git restore --source=other src",
    "cd src && git checkout -- .",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fdX",
    "git clean -f src",
    "git reset --hard && git clean -fdx",
    "git stash drop",
    "git stash clear",
    "git branch -D other",
    "git rm -rf src",
    "rm -rf src",
    "rm -rf docs out 'new dir'",
    "rm -rf ./*",
    "rm -rf .git src",
    "rm -f src/keep ./*.txt",
    "find . -name '*.txt' -delete",
    "mv src moved",
    "cp src/keep docs/keep; echo new > fresh",
    "echo gone > src/keep",
    "chmod -R go-rwx src",
];

/// Writes, removes and replaces files, links and folders.
fn scribble(work: &Path, rng: &mut Rng) {
    for _ in 0..rng.usize(4..14) {
        let folder = work.join(rng.choice(FOLDERS).unwrap());
        let path = folder.join(OsStr::from_bytes(rng.choice(NAMES).unwrap()));
        fs::create_dir_all(&folder).unwrap();
        if path.symlink_metadata().is_ok() {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        }
        let bytes: Vec<u8> = (0..rng.usize(..200)).map(|_| rng.u8(..)).collect();
        match rng.u8(..10) {
            0 => {}
            1 => symlink(rng.choice(["keep", "nowhere", "."]).unwrap(), &path).unwrap(),
            2 => fs::create_dir(&path).and_then(|()| fs::write(path.join("inner"), bytes)).unwrap(),
            kind => {
                fs::write(&path, bytes).unwrap();
                fs::set_permissions(&path, PermissionsExt::from_mode(if kind == 3 { 0o755 } else { 0o644 })).unwrap();
            }
        }
    }
}

/// Two branches, a stash, and staged, unstaged, untracked and ignored files.
fn dirty_repository(rng: &mut Rng) -> Site {
    let site = Site::repository();
    for step in [
        "git add -A; git commit -q --allow-empty -m second; git switch -qc other",
        "git add -A; git commit -q --allow-empty -m other; git switch -q main",
        "git add -A; git commit -q --allow-empty -m third; echo stashed >>src/keep; git stash -q",
        "git add -A",
        "echo edited >>src/keep",
    ] {
        scribble(&site.work, rng);
        site.sh(step);
    }
    site
}

fn check(seed: u64, command: &str) {
    let site = dirty_repository(&mut Rng::with_seed(seed));
    let refs = || site.sh("git stash list --format='%H %gs'; git rev-parse other");
    let index = || site.sh("git ls-files --stage");
    let head = || site.sh("git rev-parse HEAD");
    let (files, everything, before) = (site.files(), tree(&site.work), (refs(), index(), head()));

    let id = site.admit(command);
    assert!(tree(&site.work) == everything, "seed {seed}: saving for {command} changed the repository");
    site.sh(&format!("{{ {command}; }} || true"));
    let after = site.files();
    let Some(id) = id else {
        assert!(after == files && refs() == before.0, "seed {seed}: nothing was saved for {command}");
        return;
    };

    let restored = site.store().restore(&id, |_| {}).unwrap();
    let context = format!("seed {seed}: {command}: {restored:#?}");
    assert!(restored.done.missed.is_empty(), "{context}");
    site.assert_files(&files, &context);
    assert_eq!(refs(), before.0, "{context}");
    if head() == before.2 {
        assert_eq!(index(), before.1, "{context}");
    }
    if let Some(undo) = restored.undo_id {
        site.store().restore(&undo, |_| {}).unwrap();
        site.assert_files(&after, &format!("undoing the undo of {context}"));
    }
}

/// `UNDO_ROUNDS=100` runs it for longer.
fn rounds() -> usize {
    std::env::var("UNDO_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap())
}

#[test]
fn every_discard_is_undone_byte_for_byte() {
    for (seed, command) in (0..).zip(COMMANDS.iter().cycle().take(COMMANDS.len() * rounds())) {
        check(seed, command);
    }
}

#[test]
fn a_whole_run_is_undone_byte_for_byte() {
    for seed in 0..5 * rounds() as u64 {
        let mut rng = Rng::with_seed(seed);
        let site = dirty_repository(&mut rng);
        // A run's checkpoint leaves out ignored folders and new ignored files.
        site.sh("rm -rf out; : >.gitignore");
        let files = site.files();
        let id = site.store().save_workspace(&site.work, "run").unwrap().id.unwrap();
        for _ in 0..3 {
            scribble(&site.work, &mut rng);
            site.sh(rng.choice(["true", "git add -A", "git add -A; git commit -q --allow-empty -m run"]).unwrap());
        }
        let restored = site.store().restore(&id, |_| {}).unwrap();
        site.assert_files(&files, &format!("seed {seed}: {restored:#?}"));
    }
}
