//! `askfirst undo`, as a user types it.

use serde_json::Value;

use crate::site::Site;

fn after_removal() -> (Site, String) {
    let site = Site::repository();
    let id = site.agent("rm src/keep").step.unwrap();
    (site, id)
}

#[test]
fn previews_restores_and_can_be_taken_back() {
    let (site, id) = after_removal();
    let printed = site.sh("cd docs; askfirst undo --yes");
    assert!(
        printed.starts_with(&id)
            && printed.contains("rm src/keep\nby library, session one\n  recreate  src/keep\nMade 1 change."),
        "{printed}"
    );
    assert_eq!(site.sh("cat src/keep"), "source\n");
    assert!(site.sh(&format!("askfirst undo {id}")).contains("Nothing to undo"));
    assert!(site.sh("askfirst redo --yes; test ! -e src/keep").contains("remove    src/keep"));
}

#[test]
fn changes_nothing_without_a_yes() {
    let (site, _) = after_removal();
    assert!(site.sh("askfirst undo --dry-run").contains("recreate  src/keep"));
    assert!(site.sh("echo y | askfirst undo 2>&1 || echo exit $?").ends_with("add --yes\nexit 1\n"));
    assert!(!site.work.join("src/keep").exists());
}

#[test]
fn lists_this_workspace_or_all_and_speaks_json() {
    let (site, id) = after_removal();
    let json = |script: &str| serde_json::from_str::<Value>(&site.sh(script)).unwrap();
    let listed = json("askfirst undo --list --json");
    assert_eq!((&listed[0]["id"], &listed[0]["complete"]), (&id.as_str().into(), &true.into()));
    assert_eq!(site.sh("mkdir ../elsewhere; cd ../elsewhere; askfirst undo --list"), "");
    assert!(site.sh("cd ../elsewhere; askfirst undo --list --all").contains(&id));
    assert!(
        site.sh("cd ../elsewhere; ! askfirst undo --yes 2>&1").contains("nothing has been recorded in this workspace")
    );
    assert_eq!(json("askfirst undo --dry-run --json")["changes"][0]["action"], "recreate");
    assert!(json("askfirst undo --yes --json")["undo_id"].is_string());
}

#[test]
fn names_an_id_that_does_not_exist() {
    let (site, _) = after_removal();
    assert!(site.sh("! askfirst undo ../nope 2>&1").contains("there is no step \"../nope\""));
}

#[test]
fn works_from_a_folder_that_was_removed() {
    let site = Site::repository();
    let id = site.admit(site.call("rm -r docs")).checkpoint().unwrap().to_owned();
    site.sh(&format!("cd docs; rm -r ../docs; askfirst undo --yes {id}"));
    assert_eq!(site.sh("cat docs/keep"), "words\n");
}

#[test]
fn shows_escape_codes_as_text() {
    let site = Site::repository();
    site.sh("touch 'a\x1b[2Jb'");
    site.agent("rm 'a\x1b[2Jb'");
    let printed = site.sh("export CLICOLOR_FORCE=1; askfirst undo --dry-run; askfirst undo --list; askfirst diff");
    assert!(printed.contains(r"  a\u{1b}[2Jb") && !printed.contains("\x1b[2J"), "{printed}");
}

#[test]
fn a_link_comes_back_as_a_link() {
    for command in ["rm link", "mv link moved", "echo new > link", "ln -sf docs/keep link"] {
        let site = Site::repository();
        site.sh("ln -s src/keep link");
        let files = site.files();
        site.agent(command);
        site.sh("askfirst undo --yes");
        site.assert_files(&files, command);
    }
}
