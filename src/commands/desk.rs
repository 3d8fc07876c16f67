//! `askfirst desk`: serves the page on which all of a user's agents ask.

use std::io::Write;
use std::process::ExitCode;

use askfirst_desk::{Desk, Links, open_in_browser, serve_as_runner, wait_for_enter};

use crate::terminal::{BOLD, DIM};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the link, open no browser, and leave notifications to the page
    #[arg(long)]
    no_open: bool,
    /// Run one held call for the desk that started this
    #[arg(long, hide = true)]
    runner: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gate = crate::gate()?.surface("desk").build()?;
    if args.runner {
        serve_as_runner(&gate)?;
        return Ok(ExitCode::SUCCESS);
    }
    let desk = Desk::bind(gate, args.port, !args.no_open)?;
    let links = desk.links();
    offer_link(&links, &args)?;
    std::thread::spawn(move || while wait_for_enter() && offer_link(&links, &args).is_ok() {});
    desk.serve()?;
    Ok(ExitCode::SUCCESS)
}

/// The browser gets a link of its own, so that a click on the printed one is not taken for a second use.
fn offer_link(links: &Links, args: &Args) -> std::io::Result<()> {
    let printed = links.fresh()?;
    if !args.no_open {
        open_in_browser(&links.fresh()?);
    }
    let hint = "The link works once. Press Enter for a new one, or Ctrl-C to close the desk.";
    writeln!(anstream::stdout(), "The desk is at {BOLD}{printed}{BOLD:#}\n{DIM}{hint}{DIM:#}")
}
