//! Access beyond the sandbox's default, as `askfirst with` asks for it and an `access:` rule names it.

use serde::{Deserialize, Serialize};

use crate::{NetworkHost, Target};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extra<P = Target> {
    /// A path, with all that lies below it.
    Path(PathUse, P),
    /// The login of the program with this name.
    Login(String),
    /// Another machine, on any port.
    Host(NetworkHost),
    /// No sandbox at all.
    Unconfined,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PathUse {
    Write,
    /// Of what the sandbox hides.
    Read,
    Socket,
}

impl PathUse {
    pub const ALL: [PathUse; 3] = [PathUse::Write, PathUse::Read, PathUse::Socket];

    /// Its name as an option and in a rule.
    pub fn name(self) -> &'static str {
        match self {
            PathUse::Write => "write",
            PathUse::Read => "read",
            PathUse::Socket => "socket",
        }
    }
}
