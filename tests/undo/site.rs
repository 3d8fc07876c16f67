//! A workspace, a home and a state folder, all inside one temporary folder.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use askfirst_gate::undo::{Ended, Store};
use askfirst_gate::{Answer, Call, Gate, Mode, Permit, Request};

use crate::common::{BINARY, Home, text};

/// Each path's type and mode, and its bytes or its link's target.
pub(crate) type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub(crate) struct Site {
    scratch: Home,
    pub(crate) home: PathBuf,
    pub(crate) work: PathBuf,
    pub(crate) state: PathBuf,
}

impl Site {
    /// A repository whose one commit has `src/keep`, `docs/keep` and a `.gitignore`.
    pub(crate) fn repository() -> Site {
        let scratch = Home::empty();
        let (home, work) = (scratch.home.clone(), scratch.project.clone());
        let site = Site { scratch, state: home.join(".askfirst"), home, work };
        fs::write(site.home.join(".gitconfig"), "[user]\nname = dev\nemail = dev@example.com\n").unwrap();
        site.sh("git init -qb main; git config gc.auto 0; git config maintenance.auto false
                 mkdir src docs; echo source >src/keep; echo words >docs/keep; printf 'out/\n*.log\n' >.gitignore
                 git add .; git commit -qm first");
        site
    }

    /// bash running `script` in the workspace, with `askfirst` on its path and nothing of the user's.
    pub(crate) fn bash(&self, script: &str) -> Command {
        let built = Path::new(BINARY).parent().unwrap();
        let mut command = self.scratch.command("bash");
        command.args(["-ec", &format!("umask 022; {script}")]);
        command.env("PATH", format!("{}:{}", built.display(), std::env::var("PATH").unwrap()));
        command
    }

    /// Runs `script`, which must succeed, and gives its output.
    pub(crate) fn sh(&self, script: &str) -> String {
        let output = self.bash(script).output().unwrap();
        let printed = text(&output.stdout);
        assert!(output.status.success(), "{script}\n{printed}{}", text(&output.stderr));
        printed
    }

    pub(crate) fn store(&self) -> Store {
        self.gate().undo_store()
    }

    pub(crate) fn gate(&self) -> Gate {
        Gate::builder().home(&self.home).mode(Mode::Yolo).build().unwrap()
    }

    pub(crate) fn call(&self, command: &str) -> Call {
        Call::shell(command, &self.work).in_session("one")
    }

    /// Has the gate permit `call`, without running it.
    pub(crate) fn admit(&self, call: Call) -> Permit {
        self.gate().authorize(call, &[&|_: &Request| Answer::Once]).unwrap()
    }

    /// Runs `command` as an agent's call.
    pub(crate) fn agent(&self, command: &str) -> Ended {
        self.agent_as(command, command)
    }

    /// Runs `script` as a call whose text says nothing about what it does.
    pub(crate) fn program(&self, script: &str) -> Ended {
        self.agent_as("./tool", script)
    }

    fn agent_as(&self, command: &str, script: &str) -> Ended {
        let permit = self.admit(self.call(command));
        self.sh(script);
        permit.finish(Some(0))
    }

    /// The sentence that a prompt for `command` ends in.
    pub(crate) fn stakes(&self, command: &str) -> String {
        let said = RefCell::new(String::new());
        let approver = |request: &Request| {
            said.replace(request.stakes.sentence().unwrap_or_default());
            Answer::No(String::new())
        };
        let gate = Gate::builder().home(&self.home).mode(Mode::Cautious).build().unwrap();
        assert!(gate.authorize(self.call(command), &[&approver]).is_err(), "{command} was not asked about");
        said.take()
    }

    /// Refs, stashes and the index.
    pub(crate) fn git_state(&self) -> String {
        self.sh("cat .git/HEAD; git show-ref || true; git stash list --format='%H %gs' | sort; git ls-files --stage -t")
    }

    /// The files and links outside `.git`. Like git, it does not count folders.
    pub(crate) fn files(&self) -> Tree {
        let mut files = tree(&self.work);
        files.retain(|path, (mode, _)| *mode & 0o170_000 != 0o040_000 && !path.starts_with(self.work.join(".git")));
        files.into_iter().map(|(path, file)| (path.strip_prefix(&self.work).unwrap().to_owned(), file)).collect()
    }

    pub(crate) fn assert_files(&self, expected: &Tree, context: &str) {
        let found = self.files();
        let paths = found.keys().chain(expected.keys());
        let different: BTreeSet<_> = paths.filter(|path| found.get(*path) != expected.get(*path)).collect();
        assert!(different.is_empty(), "{different:?} differ after {context}");
    }
}

pub(crate) fn tree(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        let bytes = if metadata.is_symlink() {
            path.read_link().unwrap().into_os_string().into_vec()
        } else if metadata.is_dir() {
            found.extend(tree(&path));
            Vec::new()
        } else {
            fs::read(&path).unwrap()
        };
        found.insert(path, (metadata.mode(), bytes));
    }
    found
}
