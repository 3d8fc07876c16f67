//! What to tell the user or the model about the sandbox.

use std::path::Path;
use std::process::ExitStatus;

use askfirst_sandbox::Protection;

use askfirst_state::files;

const WRITE_ERRORS: [&str; 8] = [
    "read-only file system",
    "erofs",
    "permission denied",
    "eacces",
    "operation not permitted",
    "device or resource busy",
    "ebusy",
    "no new privileges",
];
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
const BOUNDS: &str = "lets a command write only to the workspace, temp folders, caches and the paths that it names, \
    and keeps it from credentials, agents' settings and git's hooks and configuration";
const REMEDY: &str =
    "Name the path in the command, so that it can be approved, or have the user run it with --no-sandbox.";

/// What the sandbox kept from one call.
pub(super) struct Limits {
    pub(super) offline: bool,
    pub(super) runs_code: bool,
    /// A program that did not get its credentials, because of its neighbours.
    pub(super) kept_from: Option<String>,
}

impl Limits {
    /// The kernel does not say whom it refused, so this goes by the words that a refusal leaves in `errors`.
    pub(super) fn explain(&self, status: ExitStatus, errors: Option<&[u8]>) -> Vec<String> {
        if status.success() {
            return Vec::new();
        }
        let errors = errors.map(|bytes| String::from_utf8_lossy(bytes).to_ascii_lowercase());
        let shows = |signs: &[&str]| errors.as_ref().is_some_and(|text| signs.iter().any(|sign| text.contains(sign)));
        let mut notes = Vec::new();
        if shows(&WRITE_ERRORS) {
            notes.push(format!("The sandbox probably stopped this. It {BOUNDS}. {REMEDY}"));
        }
        if self.offline && shows(&NETWORK_ERRORS) {
            notes.push(
                "The sandbox probably stopped this. Under Local, and for what skip-approvals runs unasked, it has no \
                network, and its loopback is its own. Work offline, or have the user run it in another mode."
                    .into(),
            );
        }
        if errors.is_none() && self.runs_code && status.code().is_some() {
            let network = if self.offline { " with no network" } else { "" };
            notes.push(format!("This ran in the sandbox{network}. If it was denied something, try --no-sandbox."));
        }
        notes.extend(self.kept_from.iter().map(|program| {
            format!("`{program}` did not get its credentials, since the same call runs other code. Run it on its own.")
        }));
        notes
    }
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
