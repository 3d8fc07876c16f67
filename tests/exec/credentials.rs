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

#[test]
fn each_program_sees_what_it_is_due() {
    let home = Home::empty();
    let secrets = ["~/.aws/credentials", "~/.config/gh/hosts.yml", "~/.netrc", "~/.npmrc"];
    for (file, name) in secrets.into_iter().zip(["aws", "gh", "netrc", "npm"]) {
        home.write(file.replace('~', ".."), format!("{name} "));
    }
    home.write("package.json", r#"{"scripts": {"test": "vitest run", "prepare": "tsc"}}"#);
    // Each program is a stand-in that prints what it can read.
    home.write("../bin/show.sh", format!("#!/bin/sh\ncat {} 2> /dev/null; exit 0\n", secrets.join(" ")));
    for program in ["aws", "gh", "make", "npm", "pip", "python3"] {
        std::os::unix::fs::symlink("show.sh", home.home.join("bin").join(program)).unwrap();
    }
    for (command, seen) in [
        ("make", ""),
        ("aws s3 ls | cat", "aws "),
        ("timeout 60 gh pr list", "gh netrc "),
        ("gh --version; make", ""),
        ("make && gh pr create --fill", "gh netrc gh netrc "),
        ("npm test", ""),
        ("gh pr list; npm test", ""),
        ("npm ci && npm test", "npm npm "),
        ("pip install requests", "netrc "),
        ("python3 -m pip install requests", "netrc "),
        ("python3 -m pip install requests; python3 app.py", ""),
    ] {
        let mut exec = home.command(crate::common::BINARY);
        exec.args(["exec", "--yolo", command]).env("PATH", format!("{}/bin:/usr/bin:/bin", home.home.display()));
        assert_eq!(text(&exec.output().unwrap().stdout), seen, "{command}");
    }
}

#[test]
fn a_described_program_gets_its_login_and_its_folders() {
    let home = Home::empty();
    home.ok(&["approvals", "mode", "auto"]);
    let record = "[programs.shopctl]\nlogin = ['~/.shopctl']\nwrites = ['~/.shop-cache']\nkeeps = ['~/.shop-state']";
    home.write("../.askfirst/permissions.toml", record);
    home.write("../.shopctl", "login ");
    // The stand-in says which of the three it can use.
    let tries = "cat ~/.shopctl; touch ~/.shop-cache/a && printf 'cache '; touch ~/.shop-state/a && printf state";
    home.write("../bin/try.sh", format!("#!/bin/sh\n{tries}\n"));
    for (program, seen) in [("shopctl", "login cache state"), ("make", "cache ")] {
        std::os::unix::fs::symlink("try.sh", home.home.join("bin").join(program)).unwrap();
        let mut exec = home.command(crate::common::BINARY);
        exec.args(["exec", program]).env("PATH", format!("{}/bin:/usr/bin:/bin", home.home.display()));
        assert_eq!(text(&exec.output().unwrap().stdout), seen, "{program}");
    }
}
