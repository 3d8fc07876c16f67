//! `askfirst away`: holds every question, in place of waiting for an answer.

use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// You are back: ask again
    #[arg(long)]
    off: bool,
}

pub(crate) fn run(Args { off }: Args) -> anyhow::Result<ExitCode> {
    let gate = crate::gate()?.build()?;
    gate.set_away(!off)?;
    let outcome = match (off, gate.tickets().len()) {
        (false, _) => {
            "Away. Questions are held for `askfirst review`, and agents carry on, until `askfirst away --off`.".into()
        }
        (true, 0) => "Back. Questions are asked again.".into(),
        (true, count) => format!("Back. Questions are asked again. Held for `askfirst review`: {count}."),
    };
    writeln!(anstream::stdout(), "{outcome}")?;
    Ok(ExitCode::SUCCESS)
}
