//! Runs git in a repository that may be hostile.
//!
//! A repository's configuration can name programs for git to run: a file-system monitor, filters, hooks, a pager,
//! a signature checker, a remote helper for a lazy fetch. Each is switched off here, for every command.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::records;

const OUTPUT_LIMIT: u64 = 1 << 30;
/// An empty value is false, and as a command it is none.
const EMPTIED: [&str; 4] = ["core.fsmonitor", "log.showSignature", "status.submoduleSummary", "submodule.recurse"];
/// These would point git at another repository or index, or change what a path means.
const NOT_INHERITED: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_DIR GIT_GLOB_PATHSPECS \
    GIT_ICASE_PATHSPECS GIT_INDEX_FILE GIT_LITERAL_PATHSPECS GIT_NAMESPACE GIT_NOGLOB_PATHSPECS GIT_OBJECT_DIRECTORY \
    GIT_WORK_TREE";

#[derive(Debug, Clone)]
pub struct Git {
    folder: PathBuf,
    directory: PathBuf,
    /// The settings of the filters that are configured.
    filters: Vec<OsString>,
    /// Other object folders to read from, separated by colons.
    pub(super) alternates: Option<OsString>,
    /// For one command.
    pub(crate) patience: Duration,
}

impl Git {
    /// For commands that read only objects and refs of the git folder `folder`, and so run no filter.
    pub(crate) fn bare(folder: &Path) -> Git {
        let (folder, directory) = (folder.to_owned(), folder.to_owned());
        Git { folder, directory, filters: Vec::new(), alternates: None, patience: Duration::from_secs(3) }
    }

    /// As [`bare`](Git::bare), for a command that the user watches and can interrupt.
    pub fn watched(folder: &Path) -> Git {
        Git { patience: Duration::from_secs(3600), ..Git::bare(folder) }
    }

    /// For an undo, which the user watches and can interrupt. `top` is the work tree.
    pub(crate) fn with_work_tree(folder: &Path, top: &Path) -> io::Result<Git> {
        let directory = if top.is_dir() { top } else { folder }.to_owned();
        let mut git = Git { directory, ..Git::watched(folder) };
        let keys = git.run(&["config", "--list", "--name-only", "-z"])?;
        git.filters =
            records(&keys).filter(|key| key.starts_with(b"filter.")).map(|key| OsStr::from_bytes(key).into()).collect();
        Ok(git)
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> io::Result<Vec<u8>> {
        self.feed(arguments, Vec::new())
    }

    pub fn text(&self, arguments: &[&str]) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim_end().to_owned())
    }

    pub(crate) fn feed(&self, arguments: &[&str], input: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut child = self.spawn(arguments)?;
        if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
            thread::spawn(move || stdin.write_all(&input));
        }
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(stdout.take(OUTPUT_LIMIT).read_to_end(&mut output).map(|_| output))
        });
        let Ok(output) = receiver.recv_timeout(self.patience) else {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::new(io::ErrorKind::TimedOut, "git took too long"));
        };
        let (status, verb) = (child.wait()?, arguments.first().unwrap_or(&""));
        if status.success() { output } else { Err(io::Error::other(format!("`git {verb}` failed ({status})"))) }
    }

    pub(crate) fn blobs(&self) -> io::Result<Blobs> {
        let mut child = self.spawn(&["cat-file", "--batch=%(objectsize)"])?;
        Ok(Blobs { answers: BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?), child })
    }

    fn spawn(&self, arguments: &[&str]) -> io::Result<Child> {
        let mut command = Command::new("git");
        for name in NOT_INHERITED.split_ascii_whitespace() {
            command.env_remove(name);
        }
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("ASKFIRST_EMPTY", "")]);
        command.envs(self.alternates.iter().map(|folders| ("GIT_ALTERNATE_OBJECT_DIRECTORIES", folders)));
        // Not `-c`, which cannot spell a filter with `=` in its name. The user's own `GIT_CONFIG_COUNT` still holds.
        for key in EMPTIED.iter().map(OsStr::new).chain(self.filters.iter().map(OsString::as_os_str)) {
            command.arg(
                [OsStr::new("--config-env="), key, OsStr::new("=ASKFIRST_EMPTY")].into_iter().collect::<OsString>(),
            );
        }
        command.args(["-c", "core.hooksPath=/dev/null", "--no-pager", "--no-optional-locks", "--git-dir"]);
        command.arg(&self.folder).args(arguments).current_dir(&self.directory);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        spawned.map_err(|error| io::Error::new(error.kind(), format!("git could not be started: {error}")))
    }
}

/// A git that stays running, and gives one object after another.
pub(crate) struct Blobs {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// `None` if git does not have it.
    pub(crate) fn read(&mut self, id: &str) -> io::Result<Option<Vec<u8>>> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let (mut header, mut bytes) = (String::new(), Vec::new());
        self.answers.read_line(&mut header)?;
        let Ok(size) = header.trim_end().parse() else { return Ok(None) };
        self.answers.by_ref().take(size).read_to_end(&mut bytes)?;
        self.answers.read_exact(&mut [0])?;
        Ok(Some(bytes))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
