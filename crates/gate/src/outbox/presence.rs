//! Tells the user's own process from one that an agent started.
//!
//! A terminal proves nothing, since any program can open one and type into it. So this goes by descent. A confined call
//! cannot reach the tickets at all; these checks are for the calls that run unconfined.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Registry, Variables};
use askfirst_programs::BUILT_IN;
use askfirst_state::{process, resolved};

use crate::execute::{INSIDE_CALL, is_inside_call};
use crate::{Environment, Gate};

/// This process was started by an agent or by one of its calls.
#[derive(Debug, thiserror::Error)]
#[error("only the user can do this, and this process was started by {0}; use a terminal of your own")]
pub struct NotTheUser(String);

impl Gate {
    /// Fails in a process that descends from a call that the gate ran, or from an agent that it guards.
    pub fn require_user(&self) -> Result<(), NotTheUser> {
        let is_in_call = is_inside_call(&self.environment) || askfirst_sandbox::is_marked();
        let mut ancestors = process::ancestors();
        let starter =
            is_in_call.then(|| A_CALL.to_owned()).or_else(|| ancestors.find_map(|pid| agent(pid, &self.environment)));
        starter.map_or(Ok(()), |starter| Err(NotTheUser(starter)))
    }
}

const A_CALL: &str = "an agent's call";

/// What the process is, if it is a call or an agent with the same state folder. The kernel shows the variables that a
/// process began with, so a child that drops its own hides nothing.
fn agent(pid: u32, environment: &Environment) -> Option<String> {
    let list = |name: &str| process::file_of(pid, name);
    let variables: Variables = list("environ")?.split(|byte| *byte == 0).filter_map(name_and_value).collect();
    let usual = || Some(Path::new(variables.get("HOME")?).join(".askfirst"));
    let state = variables.get("ASKFIRST_HOME").map(PathBuf::from).or_else(usual)?;
    if resolved(&state) != resolved(&environment.state) {
        return None;
    }
    if variables.get(INSIDE_CALL).is_some() {
        return Some(A_CALL.to_owned());
    }
    let command = list("cmdline")?;
    let mut words = command.split(|byte| *byte == 0);
    // An interpreter is given the path of its script.
    let programs = [words.next(), words.next().filter(|word| word.contains(&b'/'))];
    let mut names =
        programs.into_iter().flatten().filter_map(|it| Path::new(OsStr::from_bytes(it)).file_stem()?.to_str());
    names.find(|name| BUILT_IN.has(name, Fact::Folders)).map(|name| format!("`{name}`"))
}

fn name_and_value(entry: &[u8]) -> Option<(&OsStr, &OsStr)> {
    let mut halves = entry.splitn(2, |byte| *byte == b'=').map(OsStr::from_bytes);
    halves.next().zip(halves.next())
}
