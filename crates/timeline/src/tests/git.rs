use super::*;

#[test]
fn runs_nothing_that_the_repository_configures() {
    let site = Site::repository();
    site.sh(r#"
        git init -q sub; (cd sub; echo s >s; echo '* filter=own' >.gitattributes; git add .; git commit -qm sub)
        git add sub 2>/dev/null; git commit -qm sub; echo x >src/a; git stash -q; echo staged >src/b; git add src/b
        printf '#!/bin/sh\necho "$0 $*" >>%s/ran\nexit 1\n' "$HOME" >../trap; chmod +x ../trap
        printf 'src/a filter=a=b.c\nsrc/b filter=long diff=long\n' >.git/info/attributes
        for key in core.fsmonitor core.pager filter.a=b.c.clean filter.a=b.c.smudge filter.long.process \
                diff.long.textconv diff.external gpg.program; do git config $key "$HOME/trap"; done
        git config filter.long.required true; git config log.showSignature true
        git -C sub config filter.own.clean "$HOME/trap"; git -C sub config core.fsmonitor "$HOME/trap"
        mkdir -p .git/hooks; cp ../trap .git/hooks/post-index-change; cp ../trap .git/hooks/reference-transaction
        touch -t 203001010000 src/a src/b sub/s; cp .git/index ../index"#);
    let effects = [site.reset(), site.file(Access::RemoveTree, "sub"), site.discard(GitLoss::Stash(None))];
    assert!(site.sentence(&effects).contains("Uncommitted changes: src/b"));
    let id = site.save(&effects);
    site.store.save_workspace(&site.work, "run").unwrap();
    site.sh("cmp .git/index ../index; rm .git/index .git/refs/stash .git/logs/refs/stash");
    let restored = site.store.restore(&id, |_| {}).unwrap();
    let did = |action| restored.done.changes.iter().any(|change| change.action == action);
    assert!(did(crate::Action::Stage) && did(crate::Action::Stash), "{restored:?}");
    assert_eq!(site.sh("cat ../ran 2>/dev/null || true"), "");
    assert_ne!(site.sh("git status >/dev/null 2>&1 || true; cat ../ran"), "", "plain git springs the trap");
}

#[test]
fn fetches_nothing_for_a_partial_clone() {
    let site = Site::repository();
    site.sh(r#"
        echo staged >src/b; git add src/b; id=$(git rev-parse :src/b); rm -f .git/objects/${id:0:2}/${id:2}
        printf '#!/bin/sh\ntouch %s/ran\n' "$HOME" >../trap; chmod +x ../trap
        git config remote.origin.url "$HOME/work"; git config remote.origin.uploadpack "$HOME/trap"
        git config remote.origin.promisor true; git config protocol.file.allow always"#);
    site.try_save(&[site.reset()], PATIENT);
    assert!(!site.root.join("ran").exists());
    site.sh("git cat-file -p :src/b || true; test -e ../ran");
}

#[test]
fn staged_content_comes_back_even_after_git_pruned_it() {
    let site = Site::repository();
    site.sh("echo staged >src/a; git add src/a; echo edited >src/a; git rm -q src/b");
    let id = site.save(&[site.reset()]);
    site.sh("git reset -q --hard; git prune --expire=now");
    site.restore(&id);
    assert_eq!(site.sh("git show :src/a; cat src/a; git status -s"), "staged\nedited\nMM src/a\nD  src/b\n");
}

#[test]
fn a_reset_that_recurses_into_a_submodule_is_undone_there_too() {
    let site = Site::repository();
    site.sh("git init -q ../lib; (cd ../lib; echo old >s; git add s; git commit -qm s)
        git -c protocol.file.allow=always submodule -q add ../lib sub; git commit -qm sub; echo work >sub/s");
    assert!(site.sentence(&[site.reset()]).contains("Uncommitted changes: sub/s"));
    let id = site.save(&[site.reset()]);
    assert_eq!(site.sh("git reset -q --hard --recurse-submodules; cat sub/s"), "old\n");
    site.restore(&id);
    assert_eq!(site.sh("cat sub/s"), "work\n");
}

#[test]
fn undoing_a_reset_keeps_later_work_on_other_files() {
    let site = Site::repository();
    site.sh("echo lost >src/a");
    let id = site.save(&[site.reset()]);
    site.sh("git reset -q --hard; echo later >src/b; echo new >new; git add new");
    site.restore(&id);
    assert_eq!(site.sh("cat src/a src/b; git status -s new"), "lost\nlater\nA  new\n");
    site.sh("git reset -q src/a; git checkout -q src/a; git commit -qam later");
    site.restore(&id);
    assert_eq!(site.sh("cat src/a src/b; git status -s"), "lost\nlater\n M src/a\n");

    let id = site.save(&[site.discard(GitLoss::Changes { pathspecs: vec![".".into()] })]);
    site.sh("git checkout -q .; echo latest >src/b");
    site.restore(&id);
    assert_eq!(site.sh("cat src/a src/b"), "lost\nlatest\n");
}

#[test]
fn sees_edits_that_git_status_hides() {
    let site = Site::repository();
    site.sh("git update-index --assume-unchanged src/a; echo hidden >src/a");
    let id = site.save(&[site.reset()]);
    site.sh("echo a >src/a");
    site.restore(&id);
    assert_eq!(site.sh("cat src/a"), "hidden\n");
}

#[test]
fn a_branch_that_exists_again_is_not_moved() {
    let site = Site::repository();
    let old = site.sh("git branch idea; git rev-parse idea");
    let id = site.save(&[site.discard(GitLoss::Ref("refs/heads/idea".into()))]);
    let new = site.sh("git commit -q --allow-empty -m next; git branch -f idea; git rev-parse idea");
    let missed = site.store.restore(&id, |_| {}).unwrap().done.missed;
    assert_eq!(missed, [format!("refs/heads/idea: it exists again; it was at {}", old.trim())]);
    assert_eq!(site.sh("git rev-parse idea"), new);
}

#[test]
fn a_run_keeps_the_bytes_that_git_converts() {
    let site = Site::repository();
    site.sh(r"echo '*.txt text=auto' >.gitattributes; printf 'a\r\n' >dos.txt; git add . 2>&1; git commit -qm dos");
    let id = site.store.save_workspace(&site.work, "run").unwrap().id.unwrap();
    site.sh("rm dos.txt");
    site.restore(&id);
    assert_eq!(site.sh("cat dos.txt"), "a\r\n");
}

#[test]
fn a_run_that_stops_ignoring_files_does_not_make_them_new() {
    let site = Site::repository();
    site.sh("mkdir out; echo built >out/x; echo old >x.log");
    let id = site.store.save_workspace(&site.work, "run").unwrap().id.unwrap();
    site.sh("rm .gitignore; mkdir -p made/deep; touch made/deep/new; echo new >x.log; git add -A; git commit -qm run");
    let restored = site.restore(&id);
    assert_eq!(site.sh("cat out/x x.log; ls -A | LC_ALL=C sort"), "built\nold\n.git\n.gitignore\nout\nsrc\nx.log\n");
    assert!(restored.done.notes[0].starts_with("Commits stay as they are."));
}

#[test]
fn a_run_covers_submodules() {
    let site = Site::repository();
    site.sh("git init -q sub; (cd sub; echo s >s; git add .; git commit -qm s); git add sub 2>&1; git commit -qm sub");
    let id = site.store.save_workspace(&site.work, "run").unwrap().id.unwrap();
    site.sh("echo run >sub/s; touch sub/new");
    site.restore(&id);
    assert_eq!(site.sh("ls sub; cat sub/s"), "s\ns\n");
}
