//! Runs a permitted `shell` call, in a sandbox that opens as far as the permit goes.
//!
//! ```
//! use std::time::Duration;
//! use askfirst_gate::{Call, Gate, Sandbox, execute};
//!
//! # let home = tempfile::tempdir()?;
//! let gate = Gate::builder()
//! #   .home(home.path())
//!     .sandbox(Sandbox::On)
//!     .build()?;
//! let permit = gate.authorize(Call::shell("echo hello", std::env::current_dir()?), &[])?;
//! let finished = execute::captured(permit, Duration::from_secs(60), 64 << 10, || false)?;
//! assert_eq!(finished.output, b"hello\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod bash;
mod caches;
mod credentials;
mod denied;
mod network;
mod notes;
mod output;
mod planted;
mod refused;
mod site;
mod streams;
mod terminal;
mod wait;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use askfirst_policy::Network;
use askfirst_sandbox::{Journal, Profile};
use askfirst_secrets::Secrets;
use askfirst_state::Pass;

use crate::examine::RELIED_ON;
use crate::{Environment, Gate, Sandbox};
use askfirst_state::files;
pub(crate) use network::services_asked_for;
pub use output::{MASKING_SUBCOMMAND, mask_for_background};
use site::Site;
pub use wait::{attached, captured, wrapped};

/// Set for every command. It carries no right: it tells `askfirst with` that its words have been judged, and `review` that an agent runs it.
pub(crate) const INSIDE_CALL: &str = "ASKFIRST_CALL";

/// Whether `environment` is that of a process which a permitted command started.
pub fn is_inside_call(environment: &Environment) -> bool {
    environment.variables.get(INSIDE_CALL).is_some()
}

/// How a command ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Its exit code as a shell gives it: 128 plus the signal, if one ended it.
    pub code: u8,
    /// It was ended because its time was up, or because the caller cancelled it.
    pub stopped: bool,
    /// Its standard output and error, as they came. Past the limit, a line stands for the middle.
    pub output: Vec<u8>,
    /// What to tell the model or the user with the output, such as that the sandbox probably stopped the command.
    pub notes: Vec<String>,
    /// For the user: what this machine's sandbox does not enforce. It is given once, not with every command.
    pub warning: Option<String>,
}

/// Why a command did not run, or could not be followed to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The permit is for another tool.
    #[error("only a shell call can be executed")]
    NotShell,
    /// The sandbox, or bash in it, could not be started.
    #[error("the command did not run, since bash could not be started in the sandbox: {0}")]
    Sandbox(String),
    /// A process or a pipe failed.
    #[error("could not run bash: {0}")]
    Io(#[from] io::Error),
}

/// A command that has started.
struct Running {
    gate: Gate,
    pass: Pass,
    child: Child,
    /// `None` with the sandbox off.
    limits: Option<notes::Limits>,
    /// Settings that the command could create, though it may not.
    absent: Vec<PathBuf>,
    journal: Journal,
    warning: Option<String>,
}

/// The one place where a pass becomes a process.
fn start(gate: &Gate, pass: &Pass, shell: Command, secrets: &Secrets) -> Result<Running, Error> {
    gate.begin_run(pass);
    spawn(gate, pass, shell, secrets).inspect_err(|_| gate.withdraw_step(pass))
}

fn spawn(gate: &Gate, pass: &Pass, mut shell: Command, secrets: &Secrets) -> Result<Running, Error> {
    askfirst_sandbox::mark_with_descendants(shell.env(INSIDE_CALL, "1"));
    if gate.options.sandbox == Some(Sandbox::Off) || pass.grant.unconfined {
        return Ok(Running {
            gate: gate.clone(),
            pass: pass.clone(),
            child: shell.spawn()?,
            limits: None,
            absent: Vec::new(),
            journal: Journal::default(),
            warning: None,
        });
    }
    let (site, state) = (Site::of(gate, pass), &gate.environment.state);
    // Only what exists can be hidden.
    _ = files::create_private_folder(state);
    let profile = Profile { watch: network::watch(&site, &gate.environment, secrets), ..profile(&site) };
    shell.envs(caches::variables(&site));
    let (child, report) = profile.spawn(shell).map_err(|error| Error::Sandbox(error.to_string()))?;
    let limits = notes::Limits {
        was_judged: pass.grant.was_judged,
        runs_code: pass.grant.runs_unread_code,
        kept_from: credentials::kept_from(&site).map(str::to_owned),
        environment: gate.environment.clone(),
        bounds: refused::Bounds { profile, home: site.home().to_owned(), cwd: site.cwd },
    };
    let limits = (!notes::is_unconfined(&report.missing)).then_some(limits);
    Ok(Running {
        gate: gate.clone(),
        pass: pass.clone(),
        child,
        limits,
        absent: report.absent,
        journal: report.journal,
        warning: notes::unenforced_once(&report.missing, state),
    })
}

fn profile(site: &Site<'_>) -> Profile {
    let required = if site.grant.relies_on_sandbox { RELIED_ON.to_vec() } else { Vec::new() };
    let mut profile = Profile { network: site.grant.network != Network::Closed, required, ..Profile::default() };
    access::apply(site, &mut profile);
    credentials::apply(site, &mut profile);
    denied::apply(site, &mut profile);
    if !profile.network && !profile.administers {
        // Whatever listens on a socket may have the network.
        profile.sockets.clear();
    }
    profile
}

impl Running {
    /// `errors` is what the command wrote to its standard error, if that was seen.
    fn finish(self, status: ExitStatus, errors: Option<&[u8]>) -> Finished {
        let mut notes = planted::appeared(&self.absent);
        if let Some(limits) = &self.limits {
            let refused_hosts = network::conclude(&self.journal, &self.pass, limits);
            let has_cause = !refused_hosts.is_empty();
            notes.extend(refused_hosts);
            notes.extend(limits.explain(status, errors, has_cause));
        }
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).and_then(|code| code.try_into().ok());
        let hosts = self.journal.contacts().into_iter().filter(|contact| !contact.was_admitted);
        let paths = self.limits.iter().flat_map(|limits| limits.refusals(status, errors));
        let refused: Vec<_> = paths.chain(hosts.map(|contact| format!("connect to {}", contact.host))).collect();
        let ended = self.gate.end_step(&self.pass, code, &refused);
        notes.extend(ended.notice().into_iter().chain(ended.warning()));
        Finished { code: code.unwrap_or(u8::MAX), stopped: false, output: Vec::new(), notes, warning: self.warning }
    }
}
