//! Which of a command's streams pass through this process, and by what.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::process::Command;

use askfirst_secrets::{Masker, Secrets};

use super::output::{Excerpt, Outlet, Relay, own};
use super::terminal::InnerTerminal;

/// How much of standard error is searched for signs of the sandbox.
const SEARCHED_BYTES: usize = 64 << 10;

/// Whose streams this process has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caller {
    /// All that it collects goes to the model, from a file too.
    Host,
    /// A person, a script or an agent, any of which may have redirected the output.
    Anyone,
}

#[derive(Default)]
pub(super) struct Detours<'s> {
    /// Standard error, and standard output too if they go to one place, which keeps their order.
    pub(super) errors: Option<Relay<'s>>,
    pub(super) output: Option<Relay<'s>>,
    pub(super) terminal: Option<InnerTerminal>,
    /// A marker in the output might end up where the value belongs, with nobody seeing it.
    pub(super) output_is_unseen: bool,
}

impl<'s> Detours<'s> {
    pub(super) fn for_command(shell: &mut Command, secrets: &'s Secrets, caller: Caller) -> io::Result<Detours<'s>> {
        let (output, errors) = (own(io::stdout())?, own(io::stderr())?);
        let (of_output, of_errors) = (output.metadata()?, errors.metadata()?);
        let are_one = (of_output.dev(), of_output.ino()) == (of_errors.dev(), of_errors.ino());
        // Whoever collects output in a file collects errors so too. `askfirst exec CMD > FILE` wants the file itself.
        let is_redirect = caller == Caller::Anyone && of_output.is_file() && !of_errors.is_file();
        let is_discarded = of_output.file_type().is_char_device() && !output.is_terminal();
        let is_piped_by_hand = errors.is_terminal() && !output.is_terminal();
        let output_is_unseen = caller == Caller::Anyone && (of_output.is_file() || is_piped_by_hand);
        let mut detours = Detours { output_is_unseen, ..Detours::default() };
        if !secrets.is_empty() && !are_one && !is_redirect && !is_discarded {
            let (relay, end) = detours.lead_to(output, shell, secrets, 0)?;
            detours.output = Some(relay);
            shell.stdout(end);
        }
        // With nothing to mask, a terminal is handed over as it is. Any other standard error passes, to be searched.
        if !secrets.is_empty() || !errors.is_terminal() {
            let (relay, end) = detours.lead_to(errors, shell, secrets, SEARCHED_BYTES)?;
            detours.errors = Some(relay);
            if are_one {
                shell.stdout(end.try_clone()?);
            }
            shell.stderr(end);
        }
        Ok(detours)
    }

    /// A relay to `stream`, and the end of it that the command writes to. Where no terminal can be had, it is a pipe.
    fn lead_to(
        &mut self,
        stream: File,
        shell: &mut Command,
        secrets: &'s Secrets,
        kept: usize,
    ) -> io::Result<(Relay<'s>, File)> {
        let inner = (stream.is_terminal() && self.terminal.is_none()).then(|| InnerTerminal::like(&stream).ok());
        let (source, end) = match inner.flatten() {
            Some((terminal, end)) => {
                if terminal.has_keyboard {
                    askfirst_sandbox::on_own_terminal(shell.stdin(end.try_clone()?));
                }
                (self.terminal.insert(terminal).ours.try_clone()?, end)
            }
            None => io::pipe().map(|(source, end)| (OwnedFd::from(source).into(), OwnedFd::from(end).into()))?,
        };
        let outlet = Outlet { stream: Some(stream), excerpt: Excerpt::of_at_most(kept) };
        Ok((Relay::new(source, Masker::new(secrets, outlet)), end))
    }
}
