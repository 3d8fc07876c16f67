//! `askfirst hook`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`hook` is not built yet")
}

/// Answers the call if the arguments are exactly those that `install` writes.
pub(crate) fn as_installed() -> Option<ExitCode> {
    None
}
