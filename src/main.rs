//! The `askfirst` command: arguments and terminal output, a module a subcommand.

mod cli;
mod commands;
mod flags;
mod terminal;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use askfirst_gate::{Environment, Gate, GateBuilder, NoHome};
use askfirst_state::resolved;

fn main() -> ExitCode {
    // Wrapper and hook start for every tool call, so they run before the argument parser is even built.
    let outcome = commands::wrap::as_started().or_else(|| commands::hook::as_installed().map(Ok));
    outcome.unwrap_or_else(cli::run).unwrap_or_else(|error| report(&error))
}

/// This process's own, which is known to be the gate's binary.
fn environment() -> Result<Environment, NoHome> {
    let mut environment = Environment::of_process()?;
    environment.binary = std::env::current_exe().ok();
    environment.started_as = started_as(&environment);
    Ok(environment)
}

/// A hook names the binary by a path, or leaves it to `PATH`. With most installers that is a symlink.
fn started_as(environment: &Environment) -> Option<PathBuf> {
    let name = PathBuf::from(std::env::args_os().next()?);
    let path = match name.components().count() {
        1 => {
            std::env::split_paths(environment.variables.get("PATH")?).map(|it| it.join(&name)).find(|it| it.exists())?
        }
        _ => name,
    };
    let (path, binary) = (std::path::absolute(path).ok()?, environment.binary.as_ref()?);
    (path != *binary && resolved(&path) == resolved(binary)).then_some(path)
}

fn gate() -> Result<GateBuilder, NoHome> {
    Ok(Gate::builder().environment(environment()?))
}

fn report(error: &anyhow::Error) -> ExitCode {
    let reader_left =
        error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe);
    if !reader_left {
        let message = format!("{error:#}");
        let lines: Vec<_> = message.lines().map(askfirst_gate::escaped).collect();
        let _ = writeln!(anstream::stderr(), "{RED}error:{RED:#} {}", lines.join("\n"), RED = terminal::RED);
    }
    ExitCode::FAILURE
}
