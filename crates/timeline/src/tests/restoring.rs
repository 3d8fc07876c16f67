use super::*;

#[test]
fn newer_edits_are_saved_so_that_an_undo_can_be_undone() {
    let site = Site::new();
    site.sh("echo old >a");
    let id = site.save(&[site.file(Access::Overwrite, "a"), site.file(Access::Overwrite, "fresh")]);
    site.sh("echo newer >a; echo made >fresh");
    let undo = site.restore(&id).undo_id.unwrap();
    assert_eq!(site.sh("ls; cat a"), "a\nold\n");
    assert_eq!(site.store.latest(Some(&site.work)).unwrap().unwrap().id, undo);
    site.restore(&undo);
    assert_eq!(site.sh("cat a fresh"), "newer\nmade\n");
}

#[test]
fn never_follows_a_symlink_planted_since() {
    let site = Site::new();
    site.sh("mkdir one two ../outside; echo 1 >one/f; echo 2 >two/f; echo 3 >f; echo theirs >../outside/f");
    let tree = site.save(&[site.file(Access::RemoveTree, "one"), site.file(Access::Remove, "f")]);
    let file = site.save(&[site.file(Access::Remove, "two/f")]);
    site.sh("rm -r one two f; ln -s ../outside one; ln -s ../outside two; ln -s ../outside/f f");
    site.restore(&tree);
    let missed = site.store.restore(&file, |_| {}).unwrap().done.missed;
    assert!(missed[0].ends_with("two is no longer a folder"), "{missed:?}");
    assert_eq!(site.sh("cat one/f f ../outside/f"), "1\n3\ntheirs\n");
}

#[test]
fn what_changes_during_the_undo_is_left_alone() {
    let site = Site::new();
    site.sh("mkdir d ../outside; echo old | tee a b d/f");
    let id = site.save(&["a", "b", "d/f"].map(|name| site.file(Access::Overwrite, name)));
    site.sh("echo new | tee a b; rm d/f");
    let meddle = |progress: crate::Progress| {
        if progress.done == progress.total / 2 + 1 {
            site.sh("echo newest >b; rmdir d; ln -s ../outside d");
        }
    };
    assert_eq!(site.store.restore(&id, meddle).unwrap().done.missed.len(), 2);
    assert_eq!(site.sh("cat a b; ls ../outside; ls -A"), "old\nnewest\na\nb\nd\n");
}

#[test]
fn a_possible_removal_brings_back_only_what_is_gone() {
    let site = Site::new();
    site.sh("echo 1 >gone; echo 2 >kept");
    let target = Target { extent: Extent::Many, ..site.target("\u{fdd2}") };
    let effects = [Effect::File { access: Access::Remove, target }];
    assert!(site.sentence(&effects).starts_with("Removes up to 2 files"));
    let id = site.save(&effects);
    site.sh("rm gone; echo later >kept");
    site.restore(&id);
    assert_eq!(site.sh("cat gone kept"), "1\nlater\n");
}

#[test]
fn a_half_known_name_saves_only_what_could_match() {
    let site = Site::new();
    site.sh("touch run-1.txt run-1.md other.txt");
    let target = Target { extent: Extent::Unnamed, ..site.target("run-\u{fdd1}.txt") };
    let sentence = site.sentence(&[Effect::File { access: Access::Overwrite, target }]);
    assert!(sentence.starts_with("Overwrites up to 1 file. Not in git: run-1.txt."), "{sentence}");
}

#[test]
fn a_moved_file_that_was_not_saved_stays_where_it_went() {
    let site = Site::new();
    site.sh("echo too long to save >a");
    let effects = [site.file(Access::MoveAway, "a"), site.file(Access::Overwrite, "b")];
    let saved = site.try_save(&effects, Limits { bytes: 4, ..PATIENT });
    assert_eq!((saved.id, saved.complete), (None, false));
}

#[test]
fn a_run_outside_git_comes_back() {
    let site = Site::new();
    site.sh("mkdir d empty; echo 1 >d/a; echo 2 >b; mkfifo pipe");
    let id = site.store.save_workspace(&site.work, "run").unwrap().id.unwrap();
    site.sh("rm -r d; echo file >d; rm b; mkdir -p b/deep; touch b/deep/x empty/new");
    let later = site.save(&[site.file(Access::Remove, "d")]);
    assert_eq!(site.store.latest(Some(&site.work)).unwrap().unwrap().id, later);
    site.store.make_latest(&id).unwrap();
    assert_eq!(site.store.latest(Some(&site.work)).unwrap().unwrap().id, id);
    site.restore(&id);
    assert_eq!(site.sh("find . | LC_ALL=C sort; cat d/a b"), ".\n./b\n./d\n./d/a\n./empty\n./pipe\n1\n2\n");
}
