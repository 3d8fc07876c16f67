//! A program gets its own credentials, and its neighbours do not.

use crate::common::{Home, text};

/// Whether the SSH key and the AWS key could be read by what `git fetch` starts, when `command` runs.
fn seen_by_fetch(command: &str) -> (bool, bool, String) {
    let home = Home::new();
    home.recipe("true");
    // It stands in for ssh, so nothing is connected to.
    home.write("ssh.sh", "#!/bin/sh\ncat ~/.ssh/id_ed25519 > ssh-seen; cat ~/.aws/credentials > aws-seen; exit 1\n");
    home.git(&["config", "core.sshCommand", "./ssh.sh"]);
    home.git(&["remote", "add", "origin", "example.invalid:repo"]);
    let output = home.run(&["exec", "--no-prompt", command]);
    let has_key = |file| home.read(file).unwrap().contains("placeholder");
    (has_key("ssh-seen"), has_key("aws-seen"), text(&output.stderr))
}

#[test]
fn git_fetch_gets_its_own_and_no_others() {
    for command in ["git fetch", "git status && git fetch origin"] {
        assert!(matches!(seen_by_fetch(command), (true, false, _)), "{command}");
    }
}

#[test]
fn beside_other_code_it_gets_none_and_is_told_why() {
    let (ssh, aws, said) = seen_by_fetch("make && git fetch");
    assert!(!ssh && !aws && said.contains("`git` did not get its credentials"), "{said}");
}

#[test]
fn naming_a_program_or_a_key_lends_nothing_to_other_code() {
    let home = Home::new();
    home.recipe("grep -q placeholder ~/.ssh/id_ed25519");
    home.write("gh", "#!/bin/sh\nexec make\n");
    assert!(home.command("chmod").args(["+x", "gh"]).status().unwrap().success());
    for command in
        ["false && gh --version; make", "false && git fetch; make", "test -f ~/.ssh/id_ed25519; make", "./gh"]
    {
        assert_eq!(home.exec(&[command]).0, 2, "{command}");
    }
}
