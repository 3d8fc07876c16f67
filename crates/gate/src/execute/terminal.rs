//! A terminal of ours between a command and the real one, so that its output can be masked and it still sees a terminal.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read, Write};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{
    OptionalActions, OutputModes, Termios, tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr, tcsetwinsize,
};

use super::output::own;

/// How often the window's size is looked at. Asking needs no signal handler.
const GLANCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

pub(super) struct InnerTerminal {
    real: File,
    pub(super) ours: File,
    /// The command's keys come through it too. Otherwise it carries only output.
    pub(super) has_keyboard: bool,
}

/// Puts the real terminal back as it was.
pub(super) struct RawMode(File, Termios);

impl InnerTerminal {
    /// One that is set up like `real`, and its end for the command.
    pub(super) fn like(real: &File) -> io::Result<(InnerTerminal, File)> {
        let ours = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
        grantpt(&ours).and_then(|()| unlockpt(&ours))?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = rustix::fs::open(ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
        // In a pipeline or in the background, the keys are another program's.
        let is_foreground = tcgetpgrp(io::stdin()).ok().is_none_or(|group| group == rustix::process::getpgrp());
        let has_keyboard = io::stdin().is_terminal() && io::stdout().is_terminal() && is_foreground;
        let mut modes = tcgetattr(real)?;
        if !has_keyboard {
            // The real one stays as it is, and ends the lines itself.
            modes.output_modes.remove(OutputModes::OPOST);
        }
        tcsetattr(&theirs, OptionalActions::Now, &modes)?;
        tcsetwinsize(&theirs, tcgetwinsize(real)?)?;
        Ok((InnerTerminal { real: own(real)?, ours: ours.into(), has_keyboard }, theirs.into()))
    }

    /// Passes on the window's size and each key until `ended` is closed. Echo, line editing and Ctrl-C are then the
    /// inner terminal's business, so the real one must do none of them.
    pub(super) fn follow(self, ended: PipeReader) -> io::Result<Option<RawMode>> {
        let raw = self.has_keyboard.then(|| RawMode::enter(own(&self.real)?)).transpose()?;
        // Nobody waits for it: it can be stuck on keys that the command does not read.
        std::thread::spawn(move || self.pass_keys_and_size(&ended));
        Ok(raw)
    }

    fn pass_keys_and_size(mut self, ended: &PipeReader) -> io::Result<()> {
        let (keyboard, mut keys) = (own(io::stdin())?, [0; 1024]);
        loop {
            let mut both = [PollFd::new(ended, PollFlags::IN), PollFd::new(&keyboard, PollFlags::IN)];
            let (watched, _) = both.split_at_mut(1 + usize::from(self.has_keyboard));
            retry_on_intr(|| poll(watched, Some(&GLANCE)))?;
            let [has_ended, is_typed] = both.map(|it| !it.revents().is_empty());
            let count = if is_typed && !has_ended { (&keyboard).read(&mut keys)? } else { 0 };
            if has_ended || is_typed && count == 0 {
                return Ok(());
            }
            // The command is signalled only if this changes it.
            tcsetwinsize(&self.ours, tcgetwinsize(&self.real)?)?;
            self.ours.write_all(keys.split_at(count).0)?;
        }
    }
}

impl RawMode {
    fn enter(terminal: File) -> io::Result<RawMode> {
        let (usual, mut raw) = (tcgetattr(&terminal)?, tcgetattr(&terminal)?);
        raw.make_raw();
        tcsetattr(&terminal, OptionalActions::Drain, &raw)?;
        Ok(RawMode(terminal, usual))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        _ = tcsetattr(&self.0, OptionalActions::Drain, &self.1);
    }
}
