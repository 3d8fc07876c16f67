//! Asking at the controlling terminal, never on standard input, which belongs to the call or to the agent.

use std::cell::LazyCell;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, QueueSelector, SpecialCodeIndex, Termios,
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::prompt::{CTRL_C, ESCAPE, Prompt};
use super::view::View;
use super::wait::Wait;
use crate::{Answer, Approver, Gate, Request, Variables};
use askfirst_state::files;

const DEVICE: &str = "/dev/tty";

/// Asks at the terminal that controls this process. Without one, or in its background, there is [`Answer::Nobody`].
///
/// It handles no signal. To have the terminal restored when one ends the process, let it set the flag of
/// [`withdrawn_by`](Terminal::withdrawn_by).
#[derive(Debug, Clone)]
pub struct Terminal {
    gate: Gate,
    withdrawn: Arc<AtomicBool>,
    catches_signals: bool,
}

impl Terminal {
    /// An approver for this process's terminal. It shows no file's text that `gate` keeps from agents.
    pub fn of(gate: &Gate) -> Terminal {
        Terminal { gate: gate.clone(), withdrawn: Arc::default(), catches_signals: false }
    }

    /// Withdraws a waiting question, with [`Answer::Silence`], when another thread or a signal handler sets `flag`.
    #[must_use]
    pub fn withdrawn_by(self, flag: Arc<AtomicBool>) -> Terminal {
        Terminal { withdrawn: flag, ..self }
    }

    /// For a command that ends when its question is withdrawn. Once one is shown, signals no longer end the process.
    #[must_use]
    pub fn withdrawn_by_signals(self) -> Terminal {
        Terminal { catches_signals: true, ..self }
    }

    /// Shows `view` with `remarks` below it, then `question`, and gives the line that is typed, in lower case.
    ///
    /// `None` if there is no terminal, or the line was ended by Escape, Ctrl-C or Ctrl-D.
    pub fn inquire(&self, view: &View, remarks: &[String], question: &str) -> Option<String> {
        let wait = Wait::begin(Duration::from_hours(24), &self.withdrawn);
        let typed = converse(self, &wait, || (self.prompt(view).account(remarks), format!("  {question} "))).ok()?;
        Some(String::from_utf8_lossy(typed.strip_suffix(b"\n")?).trim().to_lowercase())
    }

    fn prompt<'v>(&self, view: &'v View) -> Prompt<'v> {
        Prompt { view, coloured: wants_colour(&self.gate.environment.variables) }
    }

    fn catch_signals(&self) -> io::Result<()> {
        let mut signals = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|_| self.catches_signals);
        signals.try_for_each(|signal| signal_hook::flag::register(signal, Arc::clone(&self.withdrawn)).map(drop))
    }
}

impl Approver for Terminal {
    fn ask(&self, request: &Request) -> Answer {
        let view = LazyCell::new(|| View::of(request, &self.gate));
        let words = || (self.prompt(&view).description(), self.prompt(&view).question());
        match converse(self, &Wait::begin(request.timeout, &self.withdrawn), words) {
            Ok(typed) => self.prompt(&view).answer(&typed),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Answer::Silence,
            Err(_) => Answer::Nobody,
        }
    }

    fn name(&self) -> &str {
        "terminal"
    }
}

/// Shows a description and a question, and gives what is typed.
fn converse(terminal: &Terminal, wait: &Wait, words: impl FnOnce() -> (String, String)) -> io::Result<Vec<u8>> {
    let mut screen = OpenOptions::new().write(true).open(DEVICE)?;
    // The kernel would stop a background job that touched the terminal, and its clock with it.
    if termios::tcgetpgrp(&screen)? != rustix::process::getpgrp() {
        return Err(io::ErrorKind::NotConnected.into());
    }
    let (description, question) = words();

    let _turn = Turn::take(&terminal.gate, &screen, wait)?;
    terminal.catch_signals()?;
    let keyboard = Keyboard::open()?;
    screen.write_all(description.as_bytes())?;
    termios::tcdrain(&screen)?;
    keyboard.discard_typed()?;
    screen.write_all(question.as_bytes())?;
    let typed = keyboard.line(wait);
    let closing = match &typed {
        Ok(line) if line.ends_with(b"\n") => "",
        Ok(_) => "\n",
        Err(_) if wait.is_withdrawn() => "\n  Withdrawn.\n",
        Err(_) => "\n  No answer in time.\n",
    };
    let _ = screen.write_all(closing.as_bytes());
    typed
}

fn wants_colour(variables: &Variables) -> bool {
    variables.get("NO_COLOR").is_none() && variables.get("TERM").is_some_and(|term| term != "dumb")
}

/// The terminal set to read one line, which Escape and Ctrl-C also end. Dropping it restores the settings.
///
/// Echo and line editing stay on, so a process that is killed outright leaves a terminal that can be typed at.
struct Keyboard {
    device: File,
    before: Termios,
}

impl Keyboard {
    fn open() -> io::Result<Keyboard> {
        // It does not block, and is polled, because poll(2) does not work on this device on macOS.
        let device = files::private_options().read(true).open(DEVICE)?;
        let before = termios::tcgetattr(&device)?;
        let mut settings = before.clone();
        settings.input_modes.insert(InputModes::ICRNL);
        settings.output_modes.insert(OutputModes::OPOST | OutputModes::ONLCR);
        settings.local_modes.insert(LocalModes::ICANON | LocalModes::ECHO | LocalModes::ECHOCTL | LocalModes::IEXTEN);
        settings.local_modes.remove(LocalModes::ISIG);
        settings.special_codes[SpecialCodeIndex::VEOL] = ESCAPE;
        settings.special_codes[SpecialCodeIndex::VEOL2] = CTRL_C;
        termios::tcsetattr(&device, OptionalActions::Now, &settings)?;
        Ok(Keyboard { device, before })
    }

    fn discard_typed(&self) -> io::Result<()> {
        Ok(termios::tcflush(&self.device, QueueSelector::IFlush)?)
    }

    /// The line with the key that ended it. A terminal that has gone gives an empty one.
    fn line(&self, wait: &Wait) -> io::Result<Vec<u8>> {
        let mut line = vec![0; 4096];
        match wait.polling(|| (&self.device).read(&mut line)) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(error),
            read => line.truncate(read.unwrap_or(0)),
        }
        Ok(line)
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        // A half-typed answer must not reach the shell or the next prompt.
        let _ = self.discard_typed();
        let _ = termios::tcsetattr(&self.device, OptionalActions::Now, &self.before);
    }
}

/// The right to prompt at one terminal, among all threads and processes, so that a line answers one question.
struct Turn {
    path: Option<PathBuf>,
    _lock: File,
}

impl Turn {
    fn take(gate: &Gate, screen: &File, wait: &Wait) -> io::Result<Turn> {
        let session = termios::tcgetsid(screen)?.as_raw_nonzero();
        let path = gate.environment.state.join(format!("prompt-{session}.lock"));
        let open = || {
            files::create_private_folder(&gate.environment.state)?;
            files::private_options().create(true).write(true).open(&path)
        };
        wait.polling(|| {
            let Ok(lock) = open() else {
                // With no state folder to write to, the device itself serves, which every terminal shares.
                screen.try_lock()?;
                return Ok(Turn { path: None, _lock: screen.try_clone()? });
            };
            lock.try_lock()?;
            // The last holder removed its file, and it may be that one which was just locked.
            if lock.metadata()?.nlink() == 0 {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            Ok(Turn { path: Some(path.clone()), _lock: lock })
        })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = self.path.as_ref().map(std::fs::remove_file);
    }
}
