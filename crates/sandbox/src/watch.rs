//! A network on which each connection to another machine is put to someone's judgement.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

/// Loopback and the machine's own addresses stay open. Names are learnt from the process's own look-ups.
#[derive(Debug, Clone)]
pub struct Watch {
    pub doorkeeper: Arc<dyn Doorkeeper>,
    /// Only TCP and name look-ups leave the machine.
    pub only_tcp: bool,
    /// The HTTP and SOCKS 5 proxies, by host and port. What is judged there is the host that the proxy is asked for.
    pub proxies: Vec<(String, u16)>,
}

/// Decides which hosts are reached. It runs in a fork of this process, so it must not print, read the process's
/// environment, or take a lock that it shares with anything else.
pub trait Doorkeeper: std::fmt::Debug + Send + Sync {
    /// Whether nothing may reach or even look up this name or address.
    fn forbids(&self, host: &str) -> bool;
    /// `names` are all that the host is known by, its address among them. `lineage` gives the process that connects,
    /// and then its ancestors in the sandbox.
    fn admits(&self, names: &[String], port: u16, lineage: &dyn Fn() -> Vec<Process>) -> bool;
}

/// What a process says of itself. It can say anything.
#[derive(Debug, Clone, Default)]
pub struct Process {
    pub words: Vec<String>,
    /// Each as `NAME=VALUE`.
    pub variables: Vec<String>,
    pub folder: PathBuf,
}

/// A host that a process tried to reach.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contact {
    /// The name under which it was last looked up, or else its address. It holds only letters, digits and `-._:`.
    pub host: String,
    pub was_admitted: bool,
}

/// Where the supervisor notes each [`Contact`], once.
#[derive(Debug, Default)]
pub struct Journal(pub(crate) Option<File>);

impl Journal {
    /// All so far. Each is noted before the process hears the answer.
    pub fn contacts(&self) -> Vec<Contact> {
        let Some(file) = &self.0 else { return Vec::new() };
        let mut bytes = vec![0; file.metadata().map_or(0, |it| it.len() as usize)];
        _ = file.read_exact_at(&mut bytes, 0);
        let contact = |line: &str| {
            line.split_at_checked(1).map(|(mark, host)| Contact { host: host.into(), was_admitted: mark == "+" })
        };
        String::from_utf8_lossy(&bytes).lines().filter_map(contact).collect()
    }
}

impl Contact {
    #[cfg(target_os = "linux")]
    pub(crate) fn to_line(&self) -> String {
        format!("{}{}\n", if self.was_admitted { '+' } else { '-' }, self.host)
    }
}
