//! What a machine offers, and which promises follow from it.

use std::fmt;
use std::sync::OnceLock;

/// One thing that the sandbox stops. It displays as the end of "the sandbox stops …".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    Writes,
    Metadata,
    ReadOnly,
    Creation,
    Hidden,
    Network,
    Hosts,
    Sockets,
    Signals,
    Terminal,
    Reading,
}

impl Protection {
    pub const ALL: [Protection; 11] = {
        use Protection::*;
        [Writes, Metadata, ReadOnly, Creation, Hidden, Network, Hosts, Sockets, Signals, Terminal, Reading]
    };
}

impl fmt::Display for Protection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Protection::Writes => "writes outside the writable folders",
            Protection::Metadata => "changes of mode or time outside the writable folders",
            Protection::ReadOnly => "changes to protected files inside a writable folder",
            Protection::Creation => "the creation of protected files that do not exist yet",
            Protection::Hidden => "reads of hidden files",
            Protection::Network => "use of the network",
            Protection::Hosts => "connections to hosts that were not allowed",
            Protection::Sockets => "connections to other programs' Unix sockets",
            Protection::Signals => "signals to other processes",
            Protection::Terminal => "typing into the terminal",
            Protection::Reading => "reads of files that a rule denies",
        })
    }
}

/// The kernel features that this process may use. The default is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Support {
    /// The Landlock ABI version, or 0.
    pub landlock: u8,
    pub seccomp: bool,
    /// It may have mounts of its own, as root or in a user namespace.
    pub namespaces: bool,
    /// A process outside may look into it, and answer its system calls.
    pub supervisor: bool,
}

impl Support {
    /// Finds out by trying, in a child process that exits at once. The answer is kept for the life of this process.
    pub fn probe() -> Support {
        static FOUND: OnceLock<Support> = OnceLock::new();
        *FOUND.get_or_init(|| {
            let hoped = Support::hoped();
            #[cfg(target_os = "linux")]
            let hoped = Support { namespaces: crate::linux::has_namespaces(), ..hoped };
            Support {
                #[cfg(target_os = "linux")]
                supervisor: hoped.supervises() && crate::linux::has_room_for_supervisor(),
                ..hoped
            }
        })
    }

    /// What can be learnt without a child process, assuming the best of the rest.
    pub(crate) fn hoped() -> Support {
        #[cfg(target_os = "linux")]
        return Support {
            landlock: crate::linux::landlock_version(),
            seccomp: crate::linux::has_seccomp(),
            namespaces: true,
            supervisor: crate::linux::can_inspect_children(),
        };
        #[cfg(not(target_os = "linux"))]
        Support::default()
    }

    pub fn enforces(self, protection: Protection) -> bool {
        match protection {
            // Before version 3, Landlock lets any file be truncated.
            Protection::Writes => self.namespaces || self.landlock >= 3,
            Protection::Metadata | Protection::ReadOnly => self.namespaces,
            Protection::Creation | Protection::Reading => self.supervises(),
            Protection::Hidden => self.namespaces || self.uses_landlock(),
            Protection::Network | Protection::Terminal => self.seccomp,
            Protection::Hosts => self.supervises() && self.landlock >= 4,
            Protection::Sockets => self.landlock >= 9,
            Protection::Signals => self.landlock >= 6,
        }
    }

    /// What cannot be enforced, whatever the profile.
    pub fn missing(self) -> Vec<Protection> {
        Protection::ALL.into_iter().filter(|protection| !self.enforces(*protection)).collect()
    }

    /// Without a user namespace, most systems let only its ancestors look into a process, and those may have ended.
    pub(crate) fn supervises(self) -> bool {
        self.supervisor && self.seccomp && self.namespaces
    }

    /// Version 1 forbids every rename from one folder to another, which no build survives.
    pub(crate) fn uses_landlock(self) -> bool {
        self.landlock >= 2
    }
}
