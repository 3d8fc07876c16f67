//! `askfirst wrap`, and the links by which hosts start the wrapper.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use askfirst_hosts::wrapper::{SUBCOMMAND, Start, WrapperLink, run_by_id};

use super::exec::say;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The pass that the hook left
    id: String,
}

pub(crate) fn run(Args { id }: Args) -> anyhow::Result<ExitCode> {
    Ok(run_by_id(&crate::environment()?, &id, say)?.into())
}

/// Runs a host's command, if that is what this process was started for.
pub(crate) fn as_started() -> Option<anyhow::Result<ExitCode>> {
    let words: Vec<OsString> = std::env::args_os().collect();
    let (link, args) = words.split_first().map(|(program, args)| (Path::new(program), args))?;
    let through = |wrapper: WrapperLink| {
        let (environment, directory) = (&crate::environment()?, &std::env::current_dir().unwrap_or_default());
        Ok(wrapper.run(&Start { link, args, environment, directory }, say)?.into())
    };
    match (WrapperLink::named(link), args) {
        (Some(wrapper), _) => Some(through(wrapper)),
        (None, [subcommand, id]) if subcommand == SUBCOMMAND => {
            Some(run(Args { id: id.to_str().filter(|id| !id.starts_with('-'))?.to_owned() }))
        }
        (None, _) => None,
    }
}
