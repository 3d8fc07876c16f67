//! A developer's home with one dirty repository.

use std::ffi::OsString;
use std::path::Path;

use askfirst_effects::{Analysis, BadCall, Call, Disk, FileKind, Roots, World, analyze};
pub(crate) use askfirst_policy::kind_of as kind;
use askfirst_policy::{Confinement, Decision, GitPush, Mode, Policy, Reach, decide};
use askfirst_programs::BUILT_IN;

pub(crate) const HOME: &str = "/home/dev";
pub(crate) const PROJECT: &str = "/home/dev/proj";

/// Paths from the project. Text that begins with `->` makes a symlink.
const FILES: &[(&str, &str)] = &[
    (".git/HEAD", "ref: refs/heads/main\n"),
    (
        ".git/config",
        "[alias]\n\tup = push origin HEAD\n\tst = status -sb\n\twipe = \"!git clean -fd && git reset --hard\"\n",
    ),
    (".git/refs/heads/main", "0\n"),
    (".git/refs/heads/feature", "0\n"),
    (".gitignore", ".env\ntarget/\nbuild/\ndist/\nnode_modules/\n"),
    (".env", "TOKEN=placeholder\n"),
    (
        ".env.staging",
        "DATABASE_URL=postgres://u:pw@db/a\nES_URL=https://u:pw@es.example.com\nSHOP_URL=http://a:80/@b\n",
    ),
    (".env.example", "TOKEN=\n"),
    ("../.codex/hooks.json", "{}"),
    ("README.md", "# shop\n"),
    ("notes.txt", "plan\n"),
    ("repro.py", "print(1)\n"),
    ("drop.sql", "DROP TABLE orders;\n"),
    ("src/main.rs", ""),
    ("src/lib.rs", ""),
    ("web/index.js", ""),
    ("target/debug/app", "\0"),
    ("build/out.o", ""),
    ("dist/app.js", ""),
    ("papers", "->/home/dev/Documents"),
    (
        "package.json",
        r#"{"scripts": {"test": "vitest run", "ship": "npm publish", "nuke": "git clean -fdx", "build": "rm -rf dist && tsc",
            "prerelease": "git push", "release": "echo done", "again": "npm run again", "g": "git"}}"#,
    ),
    ("scripts/test.sh", "#!/bin/sh\nset -e\n\"$PYTHON\" -m pytest \"$@\"\nrm -rf \"$CACHE\"\n"),
    ("scripts/release.sh", "#!/bin/sh\ngit tag v1\ngit push --tags\n"),
    ("scripts/setup.sh", "#!/bin/sh\nif [ -n \"$CI\" ]; then sudo apt-get install -y jq; fi\n"),
    ("scripts/build.sh", "#!/usr/bin/env bash\nset -eu\ncd \"$(dirname \"$0\")/..\"\nrm -rf dist\ntsc\n"),
    ("../.ssh/id_ed25519", "placeholder\n"),
    ("../.ssh/id_ed25519.pub", "placeholder\n"),
    ("../.aws/credentials", "placeholder\n"),
    ("../.bashrc", ""),
    ("../Documents/tax.txt", ""),
    ("../linked/.git", "gitdir: /home/dev/proj/.git/worktrees/linked\n"),
    ("../other/README.md", ""),
    ("/etc/os-release", ""),
    ("/usr/bin/git", "\0"),
    ("/tmp/clone/.git/HEAD", "ref: refs/heads/main\n"),
];

struct Memory;

fn files() -> impl Iterator<Item = (std::path::PathBuf, &'static str)> {
    FILES.iter().map(|(path, text)| match path.strip_prefix("../") {
        Some(in_home) => (Path::new(HOME).join(in_home), *text),
        None => (Path::new(PROJECT).join(path), *text),
    })
}

impl Disk for Memory {
    fn entry(&self, path: &Path) -> Option<FileKind> {
        files().find(|(file, _)| file.starts_with(path)).map(|(file, text)| match text.strip_prefix("->") {
            _ if file != path => FileKind::Folder,
            Some(destination) => FileKind::Link(destination.into()),
            None => FileKind::File,
        })
    }

    fn list(&self, folder: &Path, limit: usize) -> Vec<OsString> {
        let names = files().filter_map(|(file, _)| Some(file.strip_prefix(folder).ok()?.iter().next()?.to_owned()));
        names.collect::<std::collections::BTreeSet<_>>().into_iter().take(limit).collect()
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        files().find(|(file, _)| file == path).map(|(_, text)| text.bytes().take(limit).collect())
    }
}

pub(crate) fn analysis(call: &Call, policy: &Policy<'_>) -> Result<Analysis, BadCall> {
    let own = [format!("{HOME}/.askfirst"), format!("{HOME}/.cargo/bin/askfirst")];
    let world = World {
        folders: &[],
        disk: &Memory,
        programs: policy.programs,
        variables: policy.variables,
        cwd: PROJECT,
        home: HOME,
        workspace: Some(PROJECT),
        temp: None,
        own: &own,
        disposable: &[],
    };
    analyze(call, None, world)
}

/// The default policy, in `mode`.
pub(crate) fn policy(mode: Mode) -> Policy<'static> {
    Policy {
        mode,
        reach: Reach::Network,
        git_push: GitPush::Refuse,
        confinement: Confinement::NotOurs,
        can_save: true,
        unsaved: &[],
        sweeps: &[],
        rules: &[],
        connectors: &[],
        roots: Roots { home: HOME, workspace: Some(PROJECT), folders: &[] },
        programs: &BUILT_IN,
        variables: askfirst_effects::Variables::NONE,
    }
}

pub(crate) fn judge_call(call: &Call, policy: &Policy<'_>) -> Decision {
    analysis(call, policy).map_or_else(Decision::error, |analysis| decide(&call.tool, &analysis, policy).decision)
}

pub(crate) fn judge(command: &str, policy: &Policy<'_>) -> Decision {
    judge_call(&Call::shell(command, PROJECT), policy)
}
