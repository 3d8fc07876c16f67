use super::*;
use crate::{Recovery, Stakes};

#[test]
fn tells_uncommitted_from_untracked_from_ignored() {
    let site = Site::repository();
    site.sh("echo more >>src/a; touch src/new src/x.log; mkdir -p out/deep; touch out/{1,2,3,deep/4}");
    let source = [site.file(Access::RemoveTree, "src")];
    assert_eq!(
        site.sentence(&source),
        "Removes 4 files. Uncommitted changes: src/a. Not in git: src/new. Ignored by git: src/x.log. \
         Saved first: askfirst undo"
    );
    assert!(site.plan(&source).stakes_within(PATIENT).ignored_folders().is_empty());

    let output = [site.file(Access::RemoveTree, "out")];
    assert_eq!(site.sentence(&output), "Removes 4 files. All ignored by git. Saved first: askfirst undo");
    let stakes = site.plan(&output).stakes_within(PATIENT);
    assert_eq!(stakes.ignored_folders(), [site.work.join("out")]);
    assert_eq!(serde_json::from_str::<Stakes>(&serde_json::to_string(&stakes).unwrap()).unwrap(), stakes);
    assert!(site.sentence(&[site.file(Access::RemoveTree, "out/deep")]).contains("Ignored by git: out/deep/4"));
    assert!(site.sentence(&[site.file(Access::RemoveTree, "")]).contains("Takes the history in .git"));
}

#[test]
fn describes_what_git_discards() {
    let site = Site::repository();
    assert_eq!(site.sentence(&[site.reset()]), "");
    site.sh("git switch -qc idea; git commit -q --allow-empty -m idea; git switch -q main");
    site.sh("echo x >src/a; git stash -qm half; echo y >src/b; touch new x.log");
    let clean = |untracked, ignored| GitLoss::Clean { pathspecs: vec![], untracked, ignored };
    for (loss, expected) in [
        (GitLoss::Changes { pathspecs: vec![] }, "Overwrites 1 file. Uncommitted changes: src/b. Saved"),
        (clean(true, false), "Removes 1 file. Not in git: new. Saved"),
        (clean(false, true), "Removes 1 file. Ignored by git: x.log. Saved"),
        (GitLoss::Stash(Some("stash@{0}".into())), "Drops the stash \"On main: half\". Saved"),
        (GitLoss::Ref("refs/heads/idea".into()), "Deletes idea, with 1 commit on no other ref. Saved"),
        (GitLoss::History, "Erases history that git could otherwise recover. This cannot be undone"),
    ] {
        let sentence = site.sentence(&[site.discard(loss)]);
        assert!(sentence.starts_with(expected), "{sentence}");
    }
}

#[test]
fn promises_what_saving_then_does() {
    let site = Site::repository();
    site.sh("mkdir out; head -c 50 /dev/zero >out/small; head -c 80 /dev/zero >src/work; head -c 999 /dev/zero >big");
    let limits = Limits { bytes: 100, ..PATIENT };
    for (paths, recovery) in
        [(&["out"][..], Recovery::Full), (&["big"], Recovery::Impossible), (&["out", "src"], Recovery::Partial)]
    {
        let effects: Vec<_> = paths.iter().map(|path| site.file(Access::RemoveTree, path)).collect();
        assert_eq!(site.plan(&effects).stakes_within(limits).recovery, recovery);
        let saved = site.try_save(&effects, limits);
        assert_eq!(
            (saved.complete, saved.id.is_some()),
            (recovery == Recovery::Full, recovery != Recovery::Impossible)
        );
    }
    site.sh("rm -r out src");
    site.restore(&site.store.latest(Some(&site.work)).unwrap().unwrap().id);
    assert_eq!(site.sh("find out src -type f | sort"), "src/a\nsrc/b\nsrc/work\n", "work comes before build output");
}

#[test]
fn says_when_time_ran_out() {
    let site = Site::repository();
    let (effects, limits) = ([site.file(Access::RemoveTree, "src")], Limits { time: Duration::ZERO, ..PATIENT });
    let sentence = site.plan(&effects).stakes_within(limits).sentence().unwrap();
    assert_eq!(sentence, "Not everything could be counted. This cannot be undone");
    assert!(!site.try_save(&effects, limits).complete);
}

#[test]
fn an_unknown_path_saves_the_workspace_and_promises_only_part() {
    let site = Site::repository();
    site.sh("echo work >src/a");
    let target = Target { extent: Extent::Unknown, ..site.target("x") };
    let effects = [Effect::File { access: Access::RemoveTree, target }];
    let sentence = site.sentence(&effects);
    assert!(sentence.ends_with("more may be lost. Only part can be saved first: askfirst undo"), "{sentence}");
    let saved = site.try_save(&effects, PATIENT);
    assert!(!saved.complete);
    site.sh("rm -r src");
    site.restore(&saved.id.unwrap());
    assert_eq!(site.sh("cat src/a src/b"), "work\nb\n");
}

#[test]
fn a_name_cannot_act_on_the_terminal() {
    let site = Site::new();
    fs::write(site.work.join("a\x1b[2J\nb"), "").unwrap();
    assert!(site.sentence(&[site.file(Access::RemoveTree, "")]).contains(r"Not in git: a\u{1b}[2J\nb."));
}

#[test]
fn a_call_that_loses_nothing_leaves_no_trace() {
    let site = Site::repository();
    let scratch =
        Effect::File { access: Access::RemoveTree, target: Target { place: Place::Scratch, ..site.target("src") } };
    let plan = site.plan(&[site.file(Access::Show, "src/a"), site.file(Access::Add, "new"), scratch]);
    assert_eq!(plan.stakes().sentence(), None);
    assert_eq!(site.store.save(&plan, "").unwrap(), Saved { id: None, complete: true, missed: vec![] });
    assert!(!site.root.join("state").exists());
}

#[test]
fn a_prompt_after_the_save_knows_that_it_failed() {
    let site = Site::new();
    site.sh("touch a ../blocked");
    let plan = site.plan(&[site.file(Access::Remove, "a")]);
    let (stakes, id) = site.store.count_and_save(&plan, "");
    assert_eq!((stakes, id.is_some()), (plan.stakes(), true));
    let (stakes, id) = Store::at(&site.root.join("blocked")).count_and_save(&plan, "");
    assert_eq!((stakes.recovery, id), (Recovery::Impossible, None));
}
