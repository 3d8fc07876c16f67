//! Leave for one call, handed from the process that decided it to the one that runs it.
//!
//! Passes lie in the state folder, which a confined command can neither read nor write. So it cannot make one, and an
//! id that it makes up or repeats finds none.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_effects::Call;
use askfirst_policy::{Grant, plain_name};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Environment, Shelf, Shelved, files, resolved};

const VERSION: u32 = 1;
/// A host's own prompt keeps its own time, and may stay open overnight.
const LIFETIME: Duration = Duration::from_hours(24);
/// Only the passes of calls that were declined, or never ran, stay.
const CAPACITY: usize = 200;

/// One exact call with all that its verdict granted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pass {
    version: u32,
    /// 32 random hex digits.
    pub id: String,
    /// The agent or command that makes the call.
    pub surface: String,
    /// The session's workspace, if it has one.
    pub workspace: Option<PathBuf>,
    /// The call, with its session.
    pub call: Call,
    /// What it may do.
    pub grant: Grant,
    /// A declined call sends no word, so a stored pass ends by time.
    pub expires: Timestamp,
    /// A host's own prompt asks about the call, so redeeming this means that the user said yes.
    #[serde(default)]
    pub host_asks: bool,
}

/// What the process that redeems a pass knows about it. A pass is stored under one claim.
#[derive(Debug, Clone, Copy)]
pub enum Claim<'a> {
    /// The pass's own id, which was written into the command.
    Id(&'a str),
    /// The host's id for the call, with its tool and arguments.
    HostCall(&'a Call),
    /// The session, directory and text of a shell call.
    Command(&'a Call),
    /// The fingerprint of a question that was answered after its call had been refused.
    Approval(&'a str),
}

impl Pass {
    /// A pass that is not stored yet.
    pub fn new(surface: &str, workspace: Option<&Path>, call: Call, grant: Grant) -> io::Result<Pass> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(io::Error::other)?;
        let (surface, workspace) = (surface.to_owned(), workspace.map(Path::to_owned));
        let expires = Timestamp::now() + LIFETIME;
        Ok(Pass { version: VERSION, id: hex::encode(id), surface, workspace, call, grant, expires, host_asks: false })
    }

    /// Leaves it for whoever makes `claim`. Equal calls that run side by side each get their own.
    pub fn store(&self, environment: &Environment, claim: Claim<'_>) -> io::Result<()> {
        // The expiry orders passes that the file system's coarse clock cannot tell apart.
        let name = format!("{}-{:020}-{}", claim.key(), self.expires.as_nanosecond(), self.id);
        shelf(environment).put(&name, self)
    }

    /// The latest pass for `claim`. Each is given out once, however many ask.
    ///
    /// Inside a host's own sandbox the state folder is read-only. There the pass stays, for the hook after the call
    /// to take.
    pub fn redeem(environment: &Environment, claim: Claim<'_>) -> Option<Pass> {
        let take = |stored: &Shelved| match stored.take::<Pass>() {
            Err(error) if matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied) => {
                stored.read().ok().filter(|_| !matches!(claim, Claim::Approval(_)))
            }
            taken => taken.ok(),
        };
        let stored = shelf(environment).starting_with(&claim.key());
        stored.iter().filter_map(take).find(|pass| pass.version == VERSION && Timestamp::now() < pass.expires)
    }
}

impl Claim<'_> {
    /// Its parts are untrusted text, so the key is their digest.
    fn key(self) -> String {
        let mut identity = match self {
            Claim::Id(id) => json!(["id", id]),
            // Hosts rewrite the punctuation in a tool's name, and may reorder its arguments.
            Claim::HostCall(call) => json!(["call", call.id, plain_name(&call.tool).collect::<Vec<_>>(), call.args]),
            Claim::Command(call) => json!(["text", call.session, resolved(&call.cwd).to_str(), call.command()]),
            Claim::Approval(fingerprint) => json!(["approval", fingerprint]),
        };
        identity.sort_all_objects();
        format!("{:.32}", files::digest(identity.to_string().as_bytes()))
    }
}

fn shelf(environment: &Environment) -> Shelf {
    Shelf { folder: environment.state.join("passes"), lifetime: LIFETIME, capacity: CAPACITY }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setting() -> (tempfile::TempDir, Environment) {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::in_home(home.path()).unwrap();
        (home, environment)
    }

    fn pass(call: &Call) -> Pass {
        Pass::new("test", None, call.clone(), Grant::default()).unwrap()
    }

    #[test]
    fn a_hosts_call_fits_however_its_name_and_arguments_are_spelled() {
        let (_home, environment) = setting();
        let call = |id: &str, tool: &str, args| {
            let mut call = Call::new(tool, args, "/");
            call.id = Some(id.into());
            call
        };
        let in_hook = call("1", "mcp__my_srv__odd_name", json!({"a": 1, "b": 2}));
        pass(&in_hook).store(&environment, Claim::HostCall(&in_hook)).unwrap();
        let redeems = |id, tool, args| Pass::redeem(&environment, Claim::HostCall(&call(id, tool, args))).is_some();
        assert!(!redeems("2", "mcp__my-srv__odd.name", json!({"b": 2, "a": 1})));
        assert!(!redeems("1", "mcp__my-srv__other", json!({"b": 2, "a": 1})));
        assert!(!redeems("1", "mcp__my-srv__odd.name", json!({"b": 3, "a": 1})));
        assert!(redeems("1", "mcp__my-srv__odd.name", json!({"b": 2, "a": 1})));
        assert!(!redeems("1", "mcp__my-srv__odd.name", json!({"b": 2, "a": 1})));
    }

    #[test]
    fn equal_commands_each_get_a_pass_the_latest_first() {
        let (_home, environment) = setting();
        let call = Call::shell("make", "/").in_session("s");
        let passes = [pass(&call), pass(&call)];
        passes.iter().for_each(|pass| pass.store(&environment, Claim::Command(&call)).unwrap());
        let redeem = |call: &Call| Pass::redeem(&environment, Claim::Command(call));
        assert_eq!(redeem(&call.clone().in_session("other")), None);
        assert_eq!(
            [redeem(&call), redeem(&call), redeem(&call)],
            [passes.get(1), passes.first(), None].map(|it| it.cloned())
        );
    }

    #[test]
    fn a_pass_ends_at_its_expiry() {
        let (_home, environment) = setting();
        let pass = Pass { expires: Timestamp::now(), ..pass(&Call::shell("make", "/")) };
        pass.store(&environment, Claim::Id(&pass.id)).unwrap();
        assert_eq!(Pass::redeem(&environment, Claim::Id(&pass.id)), None);
    }
}
