//! Internal to askfirst: runs a process confined and reports what was enforced.
//!
//! A [`Profile`] says what a process may touch, and knows nothing of why. On Linux three layers enforce it: a mount
//! namespace, Landlock and seccomp, which hands a few calls to a supervisor. Each covers for the others as far as it
//! can, and [`Report`] names what is left. Elsewhere the process runs unconfined, and the report says so.

mod lineage;
#[cfg(target_os = "linux")]
mod linux;
mod signals;
mod support;
mod watch;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;

pub use lineage::{is_marked, mark_with_descendants};
pub use signals::Forwarding;
pub use support::{Protection, Support};
pub use watch::{Contact, Doorkeeper, Journal, Process, Watch};

/// What a process and its children may touch. By default they may read everything and change nothing.
///
/// Paths are absolute and stand for all that lies below them. Of `writable` and `read_only` the deeper path wins, and
/// `read_only` on a tie. `hidden` wins at any depth.
#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub writable: Vec<PathBuf>,
    /// These cannot be changed or created, nor swapped by renaming a folder or a symlink that leads to them.
    pub read_only: Vec<PathBuf>,
    /// These look empty, and cannot be changed.
    pub hidden: Vec<PathBuf>,
    /// These keep their names and their metadata, and cannot be opened for reading.
    pub unreadable: Option<Unreadable>,
    /// Unix sockets of other processes that it may connect to. Its own always work.
    pub sockets: Vec<PathBuf>,
    /// Without it, the process has only a loopback of its own.
    pub network: bool,
    /// Which hosts it reaches, if it has the network. Without one, all.
    pub watch: Option<Watch>,
    /// It may signal processes outside the sandbox.
    pub signals: bool,
    /// If it runs as root, it keeps the powers to set up the network, the clock and file capabilities.
    pub administers: bool,
    /// It is not started unless these are enforced.
    pub required: Vec<Protection>,
}

/// Picks files by their real paths. It is asked in the supervisor, so it must take no lock.
#[derive(Clone)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has a supervisor"))]
pub struct Unreadable(Arc<dyn Fn(&Path) -> bool + Send + Sync>);

impl Unreadable {
    pub fn files_where(is_picked: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Unreadable {
        Unreadable(Arc::new(is_picked))
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.0(file)
    }
}

impl std::fmt::Debug for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Unreadable")
    }
}

/// Where a running process is less confined than its profile asks.
#[derive(Debug, Default)]
pub struct Report {
    /// What this machine could not enforce.
    pub missing: Vec<Protection>,
    /// Read-only paths that do not exist, in a writable folder. Only the supervisor guards these, and a program
    /// that is written to outrun it can create one.
    pub absent: Vec<PathBuf>,
    pub journal: Journal,
}

/// Why a process was not started.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this machine's sandbox cannot stop {0}")]
    Unenforceable(Protection),
    #[error(transparent)]
    Start(#[from] io::Error),
}

impl Profile {
    /// Starts `command` as confined as this machine allows.
    pub fn spawn(&self, mut command: Command) -> Result<(Child, Report), Error> {
        // Trying is cheaper than probing first. Only the probe may lower the bar, though: a mount that fails for a
        // reason that the last command arranged must not buy the next one a weaker sandbox.
        let hoped = Support::hoped();
        self.start(&mut command, hoped).or_else(|error| match Support::probe() {
            found if found == hoped => Err(error),
            found => self.start(&mut command, found),
        })
    }

    /// Starts `command` using no more than `support`, as an older or stricter machine would.
    pub fn spawn_with(&self, mut command: Command, support: Support) -> Result<(Child, Report), Error> {
        self.start(&mut command, support)
    }

    fn start(&self, command: &mut Command, support: Support) -> Result<(Child, Report), Error> {
        let mut missing = support.missing();
        missing.retain(|protection| self.asks_for(*protection));
        #[cfg(target_os = "linux")]
        {
            let layout = linux::Layout::of(self)?;
            if !support.namespaces && layout.hides_inside_writable() && !missing.contains(&Protection::Hidden) {
                missing.push(Protection::Hidden);
            }
            self.demand(&missing)?;
            let (child, journal) = linux::spawn(command, self, &layout, support)?;
            Ok((child, Report { missing, absent: layout.absent, journal }))
        }
        #[cfg(not(target_os = "linux"))]
        {
            self.demand(&missing)?;
            Ok((command.spawn()?, Report { missing, ..Report::default() }))
        }
    }

    fn asks_for(&self, protection: Protection) -> bool {
        match protection {
            Protection::Network => !self.network,
            Protection::Hosts => self.network && self.watch.is_some(),
            Protection::Reading => self.unreadable.is_some(),
            Protection::Signals => !self.signals,
            _ => true,
        }
    }

    #[cfg(target_os = "linux")]
    fn watch_under(&self, support: Support) -> Option<&Watch> {
        self.watch.as_ref().filter(|_| self.network && support.enforces(Protection::Hosts))
    }

    fn demand(&self, missing: &[Protection]) -> Result<(), Error> {
        let unmet = self.required.iter().find(|protection| missing.contains(protection));
        unmet.map_or(Ok(()), |protection| Err(Error::Unenforceable(*protection)))
    }
}

/// Makes `command` lead a new session, whose controlling terminal is its standard input.
#[allow(unsafe_code, reason = "the standard library has no way to take a terminal")]
pub fn on_own_terminal(command: &mut Command) {
    in_own_session(command);
    // SAFETY: this `ioctl` takes no pointer, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| {
            if libc::ioctl(0, libc::TIOCSCTTY as _, 0) == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
        })
    };
}

/// Makes `command` lead a new session and process group, so that it cannot read or take over the user's terminal.
#[allow(unsafe_code, reason = "the standard library has no stable way to call setsid")]
pub fn in_own_session(command: &mut Command) {
    // SAFETY: `setsid` takes no arguments, and neither allocates nor locks.
    unsafe { command.pre_exec(|| if libc::setsid() == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }) };
}
