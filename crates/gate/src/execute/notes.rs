//! What to tell the user or the model about the sandbox.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;

use askfirst_effects::{PathUse, quote};
use askfirst_sandbox::Protection;

use askfirst_state::{Environment, files};

use super::refused::{Bounds, hit_a_wall, says_any};

const ANY_PATH: &str = "--write PATH";
const LOGIN_ERRORS: [&str; 6] = ["credential", "authenticat", "unauthorized", "publickey", "logged in", "login"];
const NETWORK_ERRORS: [&str; 11] = [
    "network is unreachable",
    "enetunreach",
    "connection refused",
    "econnrefused",
    "could not resolve",
    "couldn't connect",
    "failed to connect",
    "name resolution",
    "eai_again",
    "enotfound",
    "dns error",
];

/// What the sandbox kept from one call.
pub(super) struct Limits {
    pub(super) bounds: Bounds,
    pub(super) was_judged: bool,
    pub(super) runs_code: bool,
    /// A program that did not get its credentials, because of its neighbours.
    pub(super) kept_from: Option<String>,
    pub(super) environment: Arc<Environment>,
}

impl Limits {
    /// `errors` is `None` where they went to a terminal unseen. With `has_cause`, a refusal is known, and none is guessed.
    pub(super) fn explain(&self, status: ExitStatus, errors: Option<&[u8]>, has_cause: bool) -> Vec<String> {
        let Some(errors) = errors.map(String::from_utf8_lossy) else {
            let may_be_ours = !has_cause && self.runs_code && status.code().is_some_and(|code| code != 0);
            let note =
                || format!("This ran in the sandbox, which may have refused it something. {}", self.remedy(ANY_PATH));
            return may_be_ours.then(note).into_iter().collect();
        };
        let mut notes = Vec::from_iter(self.refused_paths(&errors, !status.success()));
        notes.extend(self.bounds.denied_in(&errors).map(|path| {
            format!("A `read:` deny rule of the user's keeps {} from agents. Work without it.", path.display())
        }));
        if status.success() || has_cause {
            return notes;
        }
        if !self.bounds.profile.network && says_any(&errors, &NETWORK_ERRORS) {
            notes.push(
                "The sandbox probably stopped this. Under Local, and for what skip-approvals runs unasked, it has no \
                network, and its loopback is its own. Work offline, or have the user run it in another mode."
                    .into(),
            );
        }
        if let Some(program) = &self.kept_from {
            notes.push(format!(
                "`{program}` did not get its credentials, since the same call runs other code. Run it on its own."
            ));
        } else if notes.is_empty() && self.runs_code && says_any(&errors, &LOGIN_ERRORS) && self.hides_a_login() {
            let remedy = self.remedy("--login PROGRAM");
            notes.push(format!("If this needed one of the user's logins, the sandbox hid it. {remedy}"));
        }
        notes
    }

    /// What the sandbox is known to have refused, for the call's step.
    pub(super) fn refusals(&self, status: ExitStatus, errors: Option<&[u8]>) -> Vec<String> {
        let errors = String::from_utf8_lossy(errors.unwrap_or_default());
        self.bounds.refused_in(&errors, !status.success()).chunks(1).map(deeds).collect()
    }

    fn refused_paths(&self, errors: &str, has_failed: bool) -> Option<String> {
        let refused = self.bounds.refused_in(errors, has_failed);
        let option =
            |(used, path): &(PathUse, PathBuf)| format!("--{} {}", used.name(), quote(&path.to_string_lossy()));
        let remedy = || self.remedy(&refused.iter().map(option).collect::<Vec<_>>().join(" "));
        if !refused.is_empty() {
            Some(format!("The sandbox did not let this command {}. {}", deeds(&refused), remedy()))
        } else {
            let is_likely = (has_failed || self.runs_code) && hit_a_wall(errors);
            is_likely.then(|| format!("The sandbox probably stopped a write. {}", self.remedy(ANY_PATH)))
        }
    }

    pub(super) fn remedy(&self, options: &str) -> String {
        if self.was_judged {
            format!("If it needs that, ask for it: {} with {options} -- COMMAND", name_of_binary(&self.environment))
        } else {
            "It came with no verdict, so it got only the default access. If you typed it, use your own terminal.".into()
        }
    }

    fn hides_a_login(&self) -> bool {
        let Bounds { profile, home, .. } = &self.bounds;
        profile.hidden.iter().any(|path| path.starts_with(home) && *path != self.environment.state && path.exists())
    }
}

fn deeds(refused: &[(PathUse, PathBuf)]) -> String {
    let deed = |(used, path): &(PathUse, PathBuf)| match used {
        PathUse::Write => format!("write to {}", path.display()),
        PathUse::Read => format!("read {}", path.display()),
        PathUse::Socket => format!("connect to {}", path.display()),
    };
    refused.iter().map(deed).collect::<Vec<_>>().join(" or ")
}

/// The bare name if a shell would find a program by it, and otherwise the binary's path.
fn name_of_binary(environment: &Environment) -> String {
    let mut folders = std::env::split_paths(environment.variables.get("PATH").unwrap_or_default());
    let path = environment.binary.as_ref().filter(|_| !folders.any(|folder| folder.join("askfirst").is_file()));
    path.map_or_else(|| "askfirst".into(), |path| quote(&path.to_string_lossy()).into_owned())
}

pub(super) fn is_unconfined(missing: &[Protection]) -> bool {
    [Protection::Writes, Protection::Hidden].iter().all(|protection| missing.contains(protection))
}

/// What is not enforced, unless the user has been told just that before.
pub(super) fn unenforced_once(missing: &[Protection], state: &Path) -> Option<String> {
    if missing.is_empty() {
        return None;
    }
    let warning = if is_unconfined(missing) {
        "This machine has no sandbox, so commands run with all your rights.".to_owned()
    } else {
        let missing: Vec<_> = missing.iter().map(Protection::to_string).collect();
        format!("On this machine the sandbox cannot stop: {}.", missing.join("; "))
    };
    let said = state.join("said").join(files::digest(warning.as_bytes()));
    if said.exists() {
        return None;
    }
    // If this cannot be stored, it is said again.
    _ = files::replace_privately(&said, warning.as_bytes());
    Some(format!("{warning} This is said once; `askfirst doctor` says it again."))
}
