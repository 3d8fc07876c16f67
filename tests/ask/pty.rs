//! A process with a pseudo-terminal as its controlling terminal, and the person who sits at it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::common::{BINARY, Home, text};
use crate::eventually;

pub(crate) const QUESTION: &str = "Approve this call?  [y/N] ";

pub(crate) struct Pty {
    master: File,
    slave: File,
    child: Option<Child>,
    screen: Vec<u8>,
    seen: usize,
}

impl Pty {
    pub(crate) fn open() -> Pty {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&master).unwrap();
        unlockpt(&master).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
        rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK).unwrap();
        Pty { master: master.into(), slave: slave.into(), child: None, screen: Vec::new(), seen: 0 }
    }

    /// `program`, to be given to [`Pty::start`].
    pub(crate) fn command(home: &Home, program: impl AsRef<OsStr>) -> Command {
        let mut command = home.command("setsid");
        // Tests that are started in the background would hand on an ignored Ctrl-C.
        command.args(["--ctty", "env", "--default-signal"]).arg(program);
        command
    }

    pub(crate) fn start(mut self, command: &mut Command) -> Pty {
        let end = || self.slave.try_clone().unwrap();
        self.child = Some(command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap());
        self
    }

    pub(crate) fn askfirst(home: &Home, args: &[&str]) -> Pty {
        Pty::open().start(Pty::command(home, BINARY).args(args))
    }

    pub(crate) fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for the next question, and types `keys`.
    pub(crate) fn answer(&mut self, keys: &str) {
        self.expect(QUESTION);
        self.press(keys);
    }

    /// Waits until `wanted` appears after what was last waited for.
    #[track_caller]
    pub(crate) fn expect(&mut self, wanted: &str) {
        self.seen += eventually(|| {
            let screen = self.screen();
            let at = screen.get(self.seen..).and_then(|new| new.find(wanted));
            at.map(|at| at + wanted.len()).ok_or_else(|| format!("for {wanted:?} in:\n{screen}"))
        });
    }

    pub(crate) fn screen(&mut self) -> String {
        let _ = self.master.read_to_end(&mut self.screen);
        text(&self.screen).replace("\r\n", "\n")
    }

    pub(crate) fn settings(&self) -> String {
        format!("{:?}", rustix::termios::tcgetattr(&self.master).unwrap())
    }

    pub(crate) fn resize(&self, ws_row: u16, ws_col: u16) {
        let size = rustix::termios::Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 };
        rustix::termios::tcsetwinsize(&self.master, size).unwrap();
    }

    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(self.child.as_ref().unwrap()), signal).unwrap();
    }

    #[track_caller]
    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        eventually(|| {
            let screen = self.screen();
            self.child.as_mut().unwrap().try_wait().unwrap().ok_or(screen)
        })
        .code()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
