//! `askfirst install`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`install` is not built yet")
}

#[derive(clap::Args)]
pub(crate) struct UninstallArgs {}

pub(crate) fn uninstall(_args: UninstallArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`uninstall` is not built yet")
}
