//! `askfirst approve`: lets a call that found nobody to ask through once.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use askfirst_gate::ask::Terminal;
use askfirst_gate::{Answer, Approver, Gate, Ticket, escaped};
use askfirst_state::log;

use crate::terminal::{BOLD, DIM, REFUSED};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The id in the refusal; without one, list the calls that wait
    id: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gate = crate::gate()?.build()?;
    match args.id {
        Some(id) => approve(&gate, &id),
        None => list(&gate),
    }
}

pub(super) fn approved_once() -> String {
    let minutes = Ticket::APPROVAL_LIFETIME.as_secs() / 60;
    format!("Approved. This exact call goes through once, if it is made within {minutes} minutes.")
}

fn approve(gate: &Gate, id: &str) -> anyhow::Result<ExitCode> {
    let ticket = gate.ticket(id).with_context(|| {
        format!("no call waits under the id `{id}`: an id lasts a week, and `askfirst approve` lists them")
    })?;
    anyhow::ensure!(!ticket.publishes(), "this call publishes, so no agent may make it; run it with `askfirst review`");
    gate.require_user()?;
    let gate =
        crate::gate()?.begun_in(ticket.request.workspace.as_ref().unwrap_or(&ticket.request.call.cwd)).build()?;
    let mut out = anstream::stdout();
    match Terminal::of(&gate).withdrawn_by_signals().ask(&ticket.request) {
        Answer::Nobody => anyhow::bail!("there is no terminal to confirm on, so nothing was approved"),
        answer if answer.is_yes() => {
            gate.approve_as(ticket, &answer).context("the approval could not be stored")?;
            match answer {
                Answer::Once => writeln!(out, "{}", approved_once())?,
                _ => writeln!(out, "Approved, and remembered. The agent can make the call again.")?,
            }
            Ok(ExitCode::SUCCESS)
        }
        _ => {
            writeln!(out, "Not approved.")?;
            Ok(REFUSED.into())
        }
    }
}

fn list(gate: &Gate) -> anyhow::Result<ExitCode> {
    let (mut tickets, mut out) = (gate.tickets(), anstream::stdout().lock());
    tickets.retain(|ticket| !ticket.publishes());
    if tickets.is_empty() {
        writeln!(out, "No call waits for approval.")?;
    }
    for ticket in tickets {
        let (id, minutes, surface) =
            (escaped(ticket.id()), ticket.age().as_secs() / 60, escaped(&ticket.request.surface));
        let summary = log::summary(gate.environment(), ticket.request.workspace.as_deref(), &ticket.request.call);
        writeln!(out, "{BOLD}{id}{BOLD:#}  {DIM}{minutes:>2} min ago  {surface}{DIM:#}  {}", escaped(&summary))?;
    }
    Ok(ExitCode::SUCCESS)
}
