//! Accidents that are really run. One undo returns every file, and git's state.

use crate::site::Site;

const SUBMODULE: &str = "git init -qb main ../lib; (cd ../lib; echo l >l; git add .; git commit -qm l)
    git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm lib; echo w >lib/work; echo e >>lib/l";
const BRANCH_WITH_SETTINGS: &str =
    "git switch -qc side; git add -f run.log; git commit -qm side; git switch -q main; echo mine >run.log";

/// Each is a setup, and a command that stays inside the workspace.
const ACCIDENTS: [(&str, &str); 24] = [
    ("tar cf ../old.tar src notes; echo later | tee -a src/keep notes", "tar xf ../old.tar"),
    ("git diff -R >../back.diff", "git apply ../back.diff"),
    ("echo 'sed -i.bak s/e/E/g src/keep notes; rm src/*.bak' >format", "sh format"),
    ("echo 'rm -rf out *.log notes' >clean; mkdir out; echo mine >out/results", "sh clean"),
    ("echo 'rm -r src; mkdir -p src/gen; echo new >src/gen/a' >generate", "sh generate"),
    ("mkdir -p docs/deep/er; echo mine >docs/deep/er/a.md", "shopt -s globstar; rm -f **/*.md"),
    (
        "echo pages >dev.db; echo newer >dev.db-wal; echo 'rm dev.db*' >reset; echo 'dev.*' >>.git/info/exclude",
        "sh reset",
    ),
    (BRANCH_WITH_SETTINGS, "git checkout -q side"),
    (BRANCH_WITH_SETTINGS, "git merge -q side"),
    ("echo mine >docs/run.log", "git sparse-checkout set src"),
    ("git add -N notes", "git reset -q --hard"),
    ("git commit -qam second; git commit -q --allow-empty -m third", "git reset -q --hard HEAD~2"),
    ("git worktree add -q inner; echo mine >inner/run.log", "git worktree remove inner"),
    (SUBMODULE, "git submodule -q foreach git clean -qfd"),
    (SUBMODULE, "git submodule -q deinit -f lib"),
    (SUBMODULE, "git rm -qf lib"),
    (SUBMODULE, "rm -rf .git lib"),
    ("rm -rf .git; git init -qb main --object-format=sha256; git add src; git commit -qm a", "rm -rf .git src"),
    ("true", "mv notes Notes; git mv src SRC.tmp; git mv SRC.tmp SRC"),
    ("git gc -q", "rm -rf .git/objects"),
    ("git update-index --index-version 4", "git add -A; git commit -qm all; git rm -qr src"),
    ("git update-index --split-index", "rm -r docs; git update-index --split-index"),
    ("mkdir -p node_modules/a; echo patched >node_modules/a/i.js", "echo lost >node_modules/a/i.js"),
    (
        "mkdir node_modules; echo ours >node_modules/kept; git add -f node_modules; echo more >>node_modules/kept",
        "rm -r node_modules",
    ),
];

#[test]
fn each_is_undone() {
    for (setup, command) in ACCIDENTS {
        let site = Site::repository();
        site.sh(&format!("echo edited >>src/keep; echo idea >notes; echo KEY=1 >run.log\n{setup}"));
        let state = || site.git_state() + &site.sh("git status --porcelain --ignored; git worktree list");
        let (files, before) = (site.files(), state());
        assert!(site.agent(command).step.is_some(), "{command} left no step");
        let printed = site.sh("askfirst undo --yes");
        site.assert_files(&files, &format!("{command}\n{printed}"));
        assert_eq!(state(), before, "{command}\n{printed}");
    }
}

#[test]
fn a_clean_file_comes_back_as_it_was_and_not_as_git_stores_it() {
    for conversion in [
        "git config core.autocrlf true; rm docs/keep; git checkout -q docs",
        "echo '* text=auto' >.gitattributes; printf 'mixed\r\nendings\n' >docs/keep",
        "git config filter.up.clean 'tr a-z A-Z'; echo 'keep filter=up' >docs/.gitattributes; echo small >docs/keep",
    ] {
        let site = Site::repository();
        site.sh(&format!("{conversion}; sleep 0.05; git add -A; git commit -q --allow-empty -m converted"));
        let files = site.files();
        site.program("rm -r docs");
        site.sh("askfirst undo --yes");
        site.assert_files(&files, conversion);
    }
}

#[test]
fn a_work_tree_in_scratch_comes_back() {
    for force in ["--force", ""] {
        let (site, scratch) = (Site::repository(), tempfile::tempdir().unwrap());
        let tree = scratch.path().canonicalize().unwrap().join("tree").display().to_string();
        site.sh(&format!("git worktree add -q {tree}; echo mine >{tree}/run.log"));
        site.agent(&format!("git worktree remove {force} {tree}"));
        site.sh("askfirst undo --yes");
        assert_eq!(site.sh(&format!("cd {tree}; cat run.log; git status --short --branch")), "mine\n## tree\n");
    }
}

#[test]
fn what_a_call_names_outside_the_workspace_comes_back() {
    let site = Site::repository();
    site.sh(
        "mkdir -p ~/papers/old; echo a >~/papers/old/a; echo b >~/b; git clone -q . ~/other; echo c >>~/other/src/keep",
    );
    site.agent("rm -r ~/papers; echo x >~/b; echo new >~/new; cd ~/other && git reset -q --hard");
    site.sh("askfirst undo --yes; test ! -e ~/new");
    assert_eq!(site.sh("cat ~/papers/old/a ~/b ~/other/src/keep"), "a\nb\nsource\nc\n");
}

#[test]
fn a_folder_outside_git_comes_back() {
    let site = Site::repository();
    site.sh("rm -rf .git; mkdir empty; mkfifo ../pipe");
    let files = site.files();
    site.program("rm -r src empty docs/keep; echo file >src; mkdir -p docs/keep/deep; touch docs/keep/deep/a");
    site.sh("askfirst undo --yes; test -d empty");
    site.assert_files(&files, "the undo");
}

#[test]
fn a_repository_that_a_step_made_goes_unless_it_has_been_used() {
    for (later, stays) in [("true", false), ("git -C new commit -q --allow-empty -m mine", true)] {
        let site = Site::repository();
        site.program("git init -qb main new; cd new; touch a; git add a; git commit -qm a");
        site.sh(&format!("{later}; askfirst undo --yes || true"));
        assert_eq!(site.work.join("new").exists(), stays);
        site.sh(if stays {
            "git -C new fsck; git -C new log | grep mine"
        } else {
            "askfirst redo --yes; git -C new fsck; git -C new log"
        });
    }
}

#[test]
fn nothing_that_a_repository_configures_is_run() {
    let site = Site::repository();
    site.sh("echo idea >notes; git add -N notes");
    site.program("git reset -q --hard; git commit -q --allow-empty -m moved");
    site.sh(r#"printf '#!/bin/sh\ntouch ~/ran\n' >~/trap; chmod +x ~/trap; echo '* filter=a=b' >.git/info/attributes
        for key in core.fsmonitor filter.a=b.clean filter.a=b.smudge; do git config $key ~/trap; done
        for hook in reference-transaction post-index-change; do cp ~/trap .git/hooks/$hook; done
        askfirst diff; askfirst undo --yes; test -e notes; test ! -e ~/ran"#);
}
