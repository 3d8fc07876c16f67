//! The process that a host starts in place of its shell. It finds the pass that the hook left, and runs the command
//! under it. It never judges and never asks.

mod first_line;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use askfirst_gate::{Call, Claim, Environment, Gate, GateBuilder, NoHome, Pass, Sandbox, execute};

use crate::Host;
use crate::install::program;
pub(crate) use first_line::FirstLine;
pub use first_line::SUBCOMMAND;

/// How a host's shell commands come to the wrapper.
pub(crate) enum Wrapping {
    Setting(ShellSetting),
    FirstLine(FirstLine),
}

/// A setting of the host's names a program that it starts for each command. That takes no arguments of ours, so it is
/// a link to askfirst, which knows by the link's name who has started it.
pub(crate) struct ShellSetting {
    pub(crate) link_name: &'static str,
    /// The variable in which a hook sees the setting.
    pub(crate) variable: &'static str,
    /// What hook and wrapper both know about a call.
    pub(crate) claim: fn(&Call) -> Claim<'_>,
    pub(crate) launch: fn(&Start<'_>) -> Launch,
    /// The arguments that the host would give the link for a command.
    pub(crate) sample: fn(&str) -> Vec<String>,
}

/// How a link was started.
pub struct Start<'a> {
    pub link: &'a Path,
    pub args: &'a [OsString],
    pub environment: &'a Environment,
    pub directory: &'a Path,
}

pub(crate) enum Launch {
    /// No command of the agent's: a hook, a server or a terminal that the host starts the same way.
    AsItIs(Command),
    /// The shell that runs a call.
    Confined(Command, Box<Call>),
}

#[derive(Debug, thiserror::Error)]
pub enum WrapperError {
    #[error("the command did not run: its pass is used up, or lies in another state folder. Make the call again")]
    NoPass,
    #[error(transparent)]
    Home(#[from] NoHome),
    #[error(transparent)]
    Execute(#[from] execute::Error),
    #[error("the command could not be started: {0}")]
    Io(#[from] std::io::Error),
}

/// A link by which some host starts the wrapper.
pub struct WrapperLink {
    host: &'static Host,
    setting: &'static ShellSetting,
}

impl WrapperLink {
    pub fn named(program: &Path) -> Option<WrapperLink> {
        Host::all().find_map(|host| match &host.wrapping {
            Some(Wrapping::Setting(setting)) if setting.is_link(program) => Some(WrapperLink { host, setting }),
            _ => None,
        })
    }

    /// Runs what the host asked for, and gives its exit code. `say` shows a note beside the command's output.
    pub fn run(&self, start: &Start<'_>, say: fn(String)) -> Result<u8, WrapperError> {
        let (shell, call) = match (self.setting.launch)(start) {
            Launch::AsItIs(mut command) => return Err(command.exec().into()),
            Launch::Confined(shell, call) => (shell, *call),
        };
        let gate = confining(start.environment).surface(self.host.name).build()?;
        let pass = gate.redeem((self.setting.claim)(&call)).map_or_else(|| gate.default_pass(call), Ok)?;
        run(&gate, &pass, shell, say)
    }
}

/// Runs the command whose first line named the pass `id`, and gives its exit code.
pub fn run_by_id(environment: &Environment, id: &str, say: fn(String)) -> Result<u8, WrapperError> {
    let gate = confining(environment).build()?;
    let pass = gate.redeem(Claim::Id(id)).ok_or(WrapperError::NoPass)?;
    let Some(Wrapping::FirstLine(form)) = Host::named(&pass.surface).and_then(|host| host.wrapping.as_ref()) else {
        return Err(WrapperError::NoPass);
    };
    let mut shell = Command::new((form.shell)(environment));
    shell.args(["-c", "--", pass.call.command().ok_or(WrapperError::NoPass)?]);
    run(&gate, &pass, shell, say)
}

fn confining(environment: &Environment) -> GateBuilder {
    Gate::builder().environment(environment.clone()).sandbox(Sandbox::On)
}

fn run(gate: &Gate, pass: &Pass, shell: Command, say: fn(String)) -> Result<u8, WrapperError> {
    let finished = execute::wrapped(gate, pass, shell, say)?;
    finished.notes.into_iter().for_each(say);
    Ok(finished.code)
}

impl ShellSetting {
    /// Each has a folder of its own, so that no other link is taken for the program that it is named after.
    pub(crate) fn link(&self, host: &Host, environment: &Environment) -> PathBuf {
        program::links(environment).join(host.name).join(self.link_name)
    }

    pub(crate) fn is_link(&self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| name == self.link_name)
    }

    /// Whether the host that started this hook will start this very program for a command.
    pub(crate) fn is_in_force(&self, environment: &Environment) -> bool {
        let named = environment.variables.get(self.variable).map(Path::new);
        named.is_some_and(|path| self.is_link(path) && program::is_this(environment, path))
    }
}

/// The user's shell if it is one that hosts run commands in, and else bash.
pub(crate) fn users_shell(environment: &Environment) -> &str {
    let is_usual = |shell: &&str| {
        let path = Path::new(shell);
        (path.ends_with("bash") || path.ends_with("zsh")) && !path.starts_with(program::links(environment))
    };
    environment.variables.get("SHELL").filter(is_usual).unwrap_or("bash")
}
