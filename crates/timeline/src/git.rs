//! Runs git in a repository that may be hostile.
//!
//! A repository's configuration can name programs for git to run: a file-system monitor, filters, hooks, a pager,
//! a signature checker, a remote helper for a lazy fetch. Each is switched off here, for every command.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

const OUTPUT_LIMIT: u64 = 1 << 30;
const SWITCHED_OFF: [(&str, &str); 5] = [
    // Empty, since an older git would run `false` as a program.
    ("core.fsmonitor", ""),
    ("core.hooksPath", "/dev/null"),
    ("log.showSignature", "false"),
    ("status.submoduleSummary", "false"),
    ("submodule.recurse", "false"),
];
/// Other `GIT_` variables would point git at another repository or index.
const INHERITED: [&str; 3] = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];

#[derive(Debug, Clone)]
pub(super) struct Git {
    /// The root of the work tree.
    pub(super) top: PathBuf,
    /// The value of `core.autocrlf`, in lower case.
    pub(super) autocrlf: String,
    settings: Vec<(OsString, &'static str)>,
    deadline: Instant,
}

/// Paths as git's commands take them. With no pathspecs it is the whole work tree.
#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    pub(super) directory: PathBuf,
    pub(super) pathspecs: Vec<OsString>,
}

/// The nearest folder at or above `path` that has a `.git`.
pub(super) fn enclosing_work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// The records of output that git wrote under `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

impl Git {
    /// The repository that holds `directory`. No command of its runs past `deadline`.
    pub(super) fn open(directory: &Path, deadline: Instant) -> io::Result<Git> {
        let settings = SWITCHED_OFF.iter().map(|(key, value)| (key.into(), *value)).collect();
        let mut git = Git { top: directory.to_owned(), autocrlf: "false".into(), settings, deadline };
        for setting in records(&git.run(&["config", "--list", "-z"])?) {
            let mut parts = setting.splitn(2, |byte| *byte == b'\n');
            let key = parts.next().unwrap_or_default();
            if key == b"core.autocrlf" {
                git.autocrlf = String::from_utf8_lossy(parts.next().unwrap_or(b"true")).to_lowercase();
            } else if key.starts_with(b"filter.") {
                // An empty command is no filter, and an empty `required` is false.
                git.settings.push((OsStr::from_bytes(key).to_owned(), ""));
            }
        }
        git.top = git.path(&["rev-parse", "--show-toplevel"])?;
        Ok(git)
    }

    pub(super) fn run(&self, arguments: &[&str]) -> io::Result<Vec<u8>> {
        self.feed(arguments, Vec::new())
    }

    pub(super) fn feed(&self, arguments: &[&str], input: Vec<u8>) -> io::Result<Vec<u8>> {
        self.finish(self.command(&self.top).args(arguments), input)
    }

    pub(super) fn run_in(&self, scope: &Scope, arguments: &[&str]) -> io::Result<Vec<u8>> {
        let directory = if scope.pathspecs.is_empty() { &self.top } else { &scope.directory };
        self.finish(self.command(directory).args(arguments).arg("--").args(&scope.pathspecs), Vec::new())
    }

    pub(super) fn text(&self, arguments: &[&str]) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim_end().to_owned())
    }

    pub(super) fn path(&self, arguments: &[&str]) -> io::Result<PathBuf> {
        let output = self.run(arguments)?;
        Ok(OsStr::from_bytes(output.strip_suffix(b"\n").unwrap_or(&output)).into())
    }

    /// The absolute form of a path in git's output.
    pub(super) fn absolute(&self, name: &[u8]) -> PathBuf {
        self.top.join(OsStr::from_bytes(name.strip_suffix(b"/").unwrap_or(name)))
    }

    /// The form of `path` for git's input.
    pub(super) fn relative<'a>(&self, path: &'a Path) -> &'a [u8] {
        path.strip_prefix(&self.top).unwrap_or(path).as_os_str().as_bytes()
    }

    fn command(&self, directory: &Path) -> Command {
        let mut command = Command::new("git");
        for (name, _) in std::env::vars_os() {
            if name.as_bytes().starts_with(b"GIT_") && !INHERITED.iter().any(|kept| name == *kept) {
                command.env_remove(name);
            }
        }
        // Not `-c`, which cannot spell a filter with `=` in its name.
        command.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (index, (key, value)) in self.settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_FLUSH", "0")]);
        // A git too old to read those variables does not know `--config-env` either, and so runs nothing.
        command.args(["--config-env=core.fsmonitor=GIT_CONFIG_VALUE_0", "--no-pager", "--no-optional-locks", "-C"]);
        command.arg(directory);
        command
    }

    fn finish(&self, command: &mut Command, input: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
            thread::spawn(move || stdin.write_all(&input));
        }
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(stdout.take(OUTPUT_LIMIT).read_to_end(&mut output).map(|_| output))
        });
        let Ok(output) = receiver.recv_timeout(self.deadline.saturating_duration_since(Instant::now())) else {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::new(io::ErrorKind::TimedOut, "git took too long"));
        };
        let status = child.wait()?;
        if status.success() { output } else { Err(io::Error::other(format!("git failed ({status})"))) }
    }
}
