//! A scratch home with one dirty repository, in which the real binary is run.

#![allow(dead_code, reason = "each test binary uses a part of this")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

pub(crate) mod claude;

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_askfirst");

pub(crate) struct Home {
    _root: tempfile::TempDir,
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
}

impl Home {
    /// A home that holds the empty folder `proj`.
    pub(crate) fn empty() -> Home {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("dev");
        let project = home.join("proj");
        std::fs::create_dir_all(&project).unwrap();
        Home { _root: root, home, project }
    }

    /// `proj` is a repository with committed, changed, untracked and ignored files.
    pub(crate) fn new() -> Home {
        let it = Home::empty();
        for name in [".ssh/id_ed25519", ".aws/credentials", ".bashrc", "Documents/tax.txt", "other/README.md"] {
            it.write(format!("../{name}"), "placeholder\n");
        }
        it.write(".gitignore", ".env\ntarget/\nbuild/\ndist/\nnode_modules/\n");
        it.write(
            "package.json",
            r#"{"scripts": {"test": "vitest run", "ship": "npm publish", "nuke": "git clean -fdx"}}"#,
        );
        it.write("scripts/test.sh", "#!/bin/sh\nset -e\n\"$PYTHON\" -m pytest \"$@\"\n");
        it.write("scripts/release.sh", "#!/bin/sh\ngit tag v1\ngit push --tags\n");
        it.write("scripts/setup.sh", "#!/bin/sh\nif [ -n \"$CI\" ]; then sudo apt-get install -y jq; fi\n");
        for name in [".env.example", "README.md", "src/main.rs", "src/lib.rs", "web/index.js"] {
            it.write(name, "committed\n");
        }
        it.git(&["init", "-b", "main"]);
        it.git(&["add", "."]);
        it.git(&["commit", "-m", "start"]);
        it.git(&["branch", "feature"]);
        it.git(&["config", "alias.up", "push origin HEAD"]);
        it.git(&["config", "alias.st", "status -sb"]);
        for name in ["src/main.rs", "notes.txt", "repro.py", ".env", "target/debug/app", "build/out.o", "dist/app.js"] {
            it.write(name, "not committed\n");
        }
        std::os::unix::fs::symlink(it.home.join("Documents"), it.project.join("papers")).unwrap();
        it
    }

    /// Writes a file, by its path from the project. A `.sh` file is made executable.
    pub(crate) fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        if path.extension() == Some("sh".as_ref()) {
            std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        std::fs::read_to_string(self.project.join(path)).ok()
    }

    /// `program` in the project, with nothing of the real environment but `PATH`.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("LANG", "C.UTF-8");
        command.current_dir(&self.project).stdin(Stdio::null());
        command
    }

    pub(crate) fn git(&self, args: &[&str]) -> String {
        let output = self
            .command("git")
            .args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"])
            .args(args)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {args:?}: {}", text(&output.stderr));
        text(&output.stdout)
    }

    /// Runs askfirst to its end.
    pub(crate) fn run(&self, args: &[&str]) -> Output {
        self.command(BINARY).args(args).output().unwrap()
    }

    /// Runs askfirst with `input` as its standard input.
    pub(crate) fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut command = self.command(BINARY);
        let mut child =
            command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            // It may rightly stop reading, as past a limit.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    /// Runs askfirst, expects success, and gives what it printed.
    pub(crate) fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(output.status.success(), "askfirst {args:?}: {}{}", text(&output.stdout), text(&output.stderr));
        text(&output.stdout)
    }

    /// The decision of `askfirst check --json` with `args`.
    pub(crate) fn check(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_slice(&self.run(&[&["check", "--json"], args].concat()).stdout).unwrap()
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Waits for `probe` to give something. The limit is there to end a test that hangs, not to measure.
#[track_caller]
pub(crate) fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match probe() {
            Ok(found) => return found,
            Err(state) => assert!(began.elapsed() < Duration::from_secs(30), "waited in vain: {state}"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
