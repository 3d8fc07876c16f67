//! Checkpoints that version 0.1.0 wrote, in `version1`, with only their home folder changed.

use crate::site::Site;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/undo/version1");

fn upgraded() -> Site {
    let site = Site::repository();
    site.sh(&format!(
        "rm -rf .git .gitignore ./*; bash {FIXTURE}/history.sh; mkdir -p ~/.askfirst/undo/checkpoints
         cp -R {FIXTURE}/objects ~/.askfirst/undo
         for file in {FIXTURE}/checkpoints/*; do sed \"s#/home/dev#$HOME#g\" $file >~/.askfirst/undo/checkpoints/${{file##*/}}; done"
    ));
    site
}

#[test]
fn each_is_listed_and_restores_by_its_id() {
    let checkpoints = upgraded().store().list().unwrap();
    assert_eq!(checkpoints.len(), 6);
    assert!(upgraded().sh("! askfirst undo 2>&1").ends_with(&format!("askfirst undo {}\n", checkpoints[0].id)));
    for checkpoint in checkpoints {
        let site = upgraded();
        let command = checkpoint.label.replace("agent: tidy up", "echo new | tee src/b fresh; rm docs/keep docs/note");
        let (files, state) = (site.files(), site.git_state());
        site.sh(&command);
        let after = site.files();
        assert!(site.sh("askfirst undo --list").contains(&checkpoint.id));
        let printed = site.sh(&format!("askfirst undo --yes {}", checkpoint.id));
        site.assert_files(&files, &format!("{command}\n{printed}"));
        if !printed.contains("Commits stay as they are") {
            assert_eq!(site.git_state(), state, "{command}");
        }
        site.sh("askfirst redo --yes");
        site.assert_files(&after, &format!("redoing {command}"));
    }
}
