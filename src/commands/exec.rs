//! `askfirst exec`: decide, ask, save, and run in the sandbox.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use askfirst_effects::quote;
use askfirst_gate::ask::{Desk, Terminal};
use askfirst_gate::{Approver, Call, Gate, Sandbox, escaped, execute};

use crate::flags::{GateFlags, PromptFlags};
use crate::terminal::{REFUSED, YELLOW};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    prompt: PromptFlags,
    /// Run it with all your rights, credentials and environment
    #[arg(long)]
    no_sandbox: bool,
    /// Bash text as one argument, or a program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    words: Vec<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sandbox = if args.no_sandbox { Sandbox::Off } else { Sandbox::On };
    let gate = args.gate.builder("exec")?.sandbox(sandbox).build()?;
    judge_and_run(&gate, &text_of(&args.words), args.prompt.may_prompt())
}

pub(super) fn judge_and_run(gate: &Gate, text: &str, may_prompt: bool) -> anyhow::Result<ExitCode> {
    let call = Call::shell(text, std::env::current_dir()?);
    let is_signalled = Arc::new(AtomicBool::new(false));
    let terminal = Terminal::of(gate).withdrawn_by(Arc::clone(&is_signalled)).withdrawn_by_signals();
    let approvers: &[&dyn Approver] = if may_prompt { &[&terminal, &Desk::of(gate)] } else { &[] };
    match gate.authorize(call, approvers) {
        // After the yes, while what it would lose was being saved.
        Ok(_) if is_signalled.load(Ordering::SeqCst) => {
            say("interrupted; the command did not run".into());
            Ok(REFUSED.into())
        }
        Ok(permit) => {
            let finished = execute::attached(permit, say)?;
            finished.notes.into_iter().for_each(say);
            Ok(finished.code.into())
        }
        Err(refusal) => {
            _ = writeln!(anstream::stderr(), "{refusal}");
            Ok(REFUSED.into())
        }
    }
}

/// Several arguments have been through a shell already, so each stays one word.
pub(super) fn text_of(words: &[String]) -> String {
    match words {
        [text] => text.clone(),
        words => words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
    }
}

/// The command's exit code matters more than a note that cannot be written.
pub(super) fn say(note: String) {
    _ = writeln!(anstream::stderr(), "{YELLOW}askfirst:{YELLOW:#} {}", escaped(&note));
}
