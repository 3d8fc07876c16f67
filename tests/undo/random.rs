//! Random programs change random dirty repositories, between random edits by the user.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use askfirst_gate::undo::{Pick, Selection};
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
const COMMANDS: [&str; 38] = [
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
    "git add -A && git commit -qm all",
    "git add -A && git commit -q --amend -m amended",
    "git stash -u",
    "git stash pop",
    "git merge other || git merge --abort",
    "git switch -fc fresh other",
    "git branch -D other; git reflog expire --expire=now --all; git gc -q --prune=now",
    "rm -rf .git; git init -qb anew; git add -A; git commit -qm anew",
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

/// Undoes or redoes one step, with nothing missed. False if there is none.
fn step(site: &Site, pick: Pick, context: &str) -> bool {
    let store = site.store();
    let Ok(chosen) = store.choose(Selection { pick, workspace: Some(site.work.clone()), ..Selection::default() })
    else {
        return false;
    };
    let restored = chosen.restore(|_| {}).unwrap();
    assert!(restored.done.missed.is_empty(), "{context}: {restored:#?}");
    true
}

/// `UNDO_ROUNDS=100` runs it for longer.
fn rounds() -> usize {
    std::env::var("UNDO_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

#[test]
fn every_command_is_undone_and_redone_byte_for_byte() {
    for (seed, command) in (0..).zip(COMMANDS.iter().cycle().take(COMMANDS.len() * rounds())) {
        let (site, context) = (dirty_repository(&mut Rng::with_seed(seed)), format!("seed {seed}: {command}"));
        let (files, state, everything) = (site.files(), site.git_state(), tree(&site.work));
        let permit = site.admit(site.call("./tool"));
        assert!(tree(&site.work) == everything, "{context}: the snapshot changed the repository");
        site.sh(&format!("{{ {command}; }} || true"));
        let (after, has_step) = (site.files(), permit.finish(None).step.is_some());

        assert_eq!(step(&site, Pick::Last, &context), has_step, "{context}");
        site.assert_files(&files, &context);
        assert_eq!(site.git_state(), state, "{context}");
        site.sh("git fsck --no-dangling --no-reflogs --connectivity-only");
        step(&site, Pick::LastUndo, &context);
        site.assert_files(&after, &format!("redoing {context}"));
    }
}

/// Changes one line of the file that both sides edit. Their lines lie apart, so that the changes merge.
fn edit_shared(site: &Site, side: usize, rng: &mut Rng) {
    let path = site.work.join("shared");
    let mut lines: Vec<_> = fs::read_to_string(&path).unwrap().lines().map(|line| format!("{line}\n")).collect();
    lines[rng.usize(..5) * 6 + side * 3] = format!("side {side} says {}\n", rng.u32(..));
    fs::write(path, lines.concat()).unwrap();
}

#[test]
fn undoing_every_step_leaves_the_users_edits_and_redo_returns() {
    for seed in 0..8 * rounds() as u64 {
        // In the second, the user makes the same edits and no program runs.
        let [site, alone] = [0, 1].map(|_| dirty_repository(&mut Rng::with_seed(seed)));
        let (mut rng, context) = (Rng::with_seed(!seed), format!("seed {seed}"));
        [&site, &alone].iter().for_each(|site| _ = site.sh("seq 30 >shared"));
        for _ in 0..5 {
            let permit = site.admit(site.call("./tool"));
            scribble(&site.work, &mut rng);
            edit_shared(&site, 0, &mut rng);
            site.sh(rng
                .choice(["true", "git add -A", "git add -A; git commit -qm step", "git rm -qrf docs || true"])
                .unwrap());
            permit.finish(None);
            let edits = rng.u64(..);
            for site in [&site, &alone] {
                let mut rng = Rng::with_seed(edits);
                scribble(&site.work.join("mine"), &mut rng);
                edit_shared(site, 1, &mut rng);
            }
        }
        let (files, state) = (site.files(), site.git_state());
        let picks = if seed % 2 == 0 { 5 } else { 1 };
        for _ in 0..picks {
            assert!(step(&site, if picks == 1 { Pick::Session } else { Pick::Last }, &context));
        }
        assert!(!step(&site, Pick::Last, &context));
        site.assert_files(&alone.files(), &context);
        assert_eq!(
            site.sh("git ls-files --stage; git log --format=%s"),
            alone.sh("git ls-files --stage; git log --format=%s")
        );
        (0..picks).for_each(|_| assert!(step(&site, Pick::LastUndo, &context)));
        site.assert_files(&files, &format!("redoing {context}"));
        assert_eq!(site.git_state(), state, "{context}");
    }
}
