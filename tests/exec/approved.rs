//! An approved call gets the access that it was approved for, and no more.

use crate::common::{Home, text};

/// `command` must work, while a Makefile in the same call fails at each of `others`.
fn assert_opens_only(command: &str, others: &[&str]) -> Home {
    let home = Home::new();
    home.write(".mcp.json", "{}");
    let attempts: Vec<_> = others.iter().map(|other| format!("! ({other})")).collect();
    home.recipe(&attempts.join(" && "));
    let finished = home.approve(&format!("{command} && make"));
    assert!(
        finished.code == 0 && !finished.notes.iter().any(|note| note.contains("unapproved")),
        "{command}: {} {:?}",
        text(&finished.output),
        finished.notes
    );
    home
}

const GATES_OWN: [&str; 3] = ["echo x > .mcp.json", "echo > ~/.askfirst/permissions.toml", "echo > .git/hooks/x"];
const KEYS: &str = "grep -q placeholder ~/.ssh/id_ed25519";

#[test]
fn a_file_outside_opens_alone() {
    let home = assert_opens_only("echo more >> ~/.bashrc", &["echo > ~/new", "echo > papers/tax.txt", KEYS]);
    assert_eq!(home.read("../.bashrc").unwrap(), "placeholder\nmore\n");
}

#[test]
fn a_new_file_outside_leaves_its_neighbours_closed() {
    let others = ["echo > ~/.bashrc", "rm ~/.bashrc", "mv ~/other ~/moved", "echo > papers/new", KEYS];
    assert_eq!(assert_opens_only("echo x > ~/new", &[&others[..], &GATES_OWN].concat()).read("../new").unwrap(), "x\n");
}

#[test]
fn what_could_be_anywhere_opens_all_but_the_gates_own_and_credentials() {
    for command in ["echo x > \"$(echo ~/other)/new\"", "$(echo touch) ~/other/new"] {
        assert!(assert_opens_only(command, &[&GATES_OWN[..], &[KEYS]].concat()).read("../other/new").is_some());
    }
}

#[test]
fn one_of_the_gates_own_opens_alone() {
    let [mcp, rules, hook] = GATES_OWN;
    assert_opens_only(mcp, &[rules, hook]);
    assert_opens_only(rules, &[mcp, hook]);
    assert_opens_only(hook, &[mcp, rules]);
    assert!(assert_opens_only("echo > .askfirst.toml", &GATES_OWN).read(".askfirst.toml").is_some());
}

#[test]
fn one_credential_opens_alone() {
    assert_opens_only("echo Host >> ~/.ssh/config", &[KEYS, "grep -q placeholder ~/.aws/credentials"]);
}

#[test]
fn git_works_in_another_repository_once_approved() {
    let home = Home::new();
    home.git(&["clone", ".", "../copy"]);
    home.write("../copy/README.md", "changed\n");
    let finished = home.approve("git -C ../copy reset --hard");
    assert_eq!(home.read("../copy/README.md").unwrap(), "committed\n", "{}", text(&finished.output));
}

#[test]
fn file_utilities_do_outside_what_was_approved() {
    for command in [
        "sed -i s/placeholder/x/ ~/other/README.md",
        "mv ~/other/README.md ~/moved",
        "mv notes.txt ~/other",
        "mkdir -p ~/a/b/c",
        "cp -r src ~/other/",
        "chmod 600 ~/other/README.md",
        "ln -s README.md ~/other/link",
        "rm -r ~/other",
        "find ~/other -name '*.md' -delete",
        "cat ~/.aws/credentials | grep -q placeholder",
    ] {
        assert_opens_only(command, &[&GATES_OWN[..], &["echo > papers/tax.txt", "echo > ~/.bashrc", KEYS]].concat());
    }
}

#[test]
fn a_repository_can_be_removed_with_its_hooks() {
    let home = Home::new();
    assert!(home.approve("rm -rf .git").code == 0 && !home.project.join(".git").exists());
}

#[test]
fn thousands_of_paths_can_be_approved_at_once() {
    let home = Home::empty();
    (0..1500).for_each(|number| home.write(format!("../many/{number}"), ""));
    let appends: Vec<_> = (0..1200).map(|number| format!("echo x >> ~/many/{number}")).collect();
    let command = format!("ulimit -n 1024; exec '{}' exec --yolo '{}'", crate::common::BINARY, appends.join(";"));
    assert!(home.command("bash").args(["-c", &command]).status().unwrap().success());
    assert_eq!(home.read("../many/1199").unwrap(), "x\n");
}
