//! Passes a command's output on, masked, until the command ends, which may be before its pipe does.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use askfirst_secrets::{Masker, Secrets, Undecided};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};

/// The subcommand that calls [`mask_for_background`].
pub const MASKING_SUBCOMMAND: &str = "mask-background";

/// Also the size of our pipes. With the usual 64 KiB, most of the time goes to waking the other side.
const CHUNK_BYTES: usize = 512 << 10;
/// A pipe holds no more, so whatever comes after that much was written after the command had ended.
const MOST_WAITING: usize = 1 << 20;
/// Output that stops for this long is a prompt, or shows progress.
const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
const AT_ONCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 0 };

/// The start and the end of a stream, in bounded memory.
pub(super) struct Excerpt {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: u64,
}

impl Excerpt {
    pub(super) fn of_at_most(bytes: usize) -> Excerpt {
        Excerpt { half: bytes / 2, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        let (middle, tail) = rest.split_at(rest.len().saturating_sub(self.half));
        let excess = (self.tail.len() + tail.len()).saturating_sub(self.half);
        self.head.extend(head);
        self.tail.drain(..excess);
        self.tail.extend(tail);
        self.left_out += (excess + middle.len()) as u64;
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

/// Where masked output goes.
pub(super) struct Outlet {
    /// One of this process's own streams.
    pub(super) stream: Option<File>,
    pub(super) excerpt: Excerpt,
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = match &mut self.stream {
            None => bytes.len(),
            Some(stream) => loop {
                match stream.write(bytes) {
                    // The caller shares the stream, and may have made it non-blocking.
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {
                        retry_on_intr(|| poll(&mut [PollFd::new(stream, PollFlags::OUT)], None))?;
                    }
                    written => break written?,
                }
            },
        };
        self.excerpt.push(bytes.split_at(count).0);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Carries what a command writes to a pipe or a terminal of ours.
pub(super) struct Relay<'s> {
    source: File,
    pub(super) masker: Masker<'s, Outlet>,
    /// Somebody may still write to it.
    is_open: bool,
}

impl<'s> Relay<'s> {
    pub(super) fn new(source: File, masker: Masker<'s, Outlet>) -> Relay<'s> {
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&source, CHUNK_BYTES);
        Relay { source, masker, is_open: true }
    }

    /// Runs until the source is closed, or `ended` is and all that was written by then has been passed on.
    pub(super) fn run(&mut self, ended: Option<&PipeReader>) -> io::Result<()> {
        let mut buffer = vec![0; CHUNK_BYTES];
        while self.is_open {
            match self.await_output(ended.map(AsFd::as_fd), self.masker.can_release().then_some(&PAUSE))? {
                (_, true) => break,
                (true, false) => _ = self.pass_chunk(&mut buffer)?,
                (false, false) => self.masker.release()?,
            }
        }
        let mut passed = 0;
        while self.is_open && passed <= MOST_WAITING && self.await_output(None, Some(&AT_ONCE))?.0 {
            passed += self.pass_chunk(&mut buffer)?;
        }
        self.masker.release()
    }

    /// Whether there is something to read, and whether `ended` is closed.
    fn await_output(&self, ended: Option<BorrowedFd<'_>>, limit: Option<&Timespec>) -> io::Result<(bool, bool)> {
        let watched = [self.source.as_fd()].into_iter().chain(ended);
        let mut watched: Vec<_> = watched.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)).collect();
        retry_on_intr(|| poll(&mut watched, limit))?;
        let is_ready = |place: usize| watched.get(place).is_some_and(|it| !it.revents().is_empty());
        Ok((is_ready(0), is_ready(1)))
    }

    fn pass_chunk(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match retry_on_intr(|| rustix::io::read(&self.source, &mut *buffer)) {
            // So a terminal says that nobody has it open any more.
            Err(Errno::IO) => 0,
            read => read?,
        };
        self.is_open = count > 0;
        self.masker.write_all(buffer.split_at(count).0).map(|()| count)
    }

    /// Gives the excerpt. What a background process writes from now on is dropped.
    pub(super) fn finish(self) -> io::Result<Vec<u8>> {
        let Relay { mut source, masker, is_open } = self;
        if is_open {
            std::thread::spawn(move || io::copy(&mut source, &mut io::sink()));
        }
        Ok(masker.finish()?.excerpt.into_bytes())
    }

    /// The same for a process that is about to exit, whereupon one in the background would die of a broken pipe. So
    /// another takes the relay over: `cat`, or the gate's `binary` if there is something to mask.
    pub(super) fn hand_over(self, secrets: &Secrets, binary: Option<&Path>) -> io::Result<Vec<u8>> {
        if !self.is_open {
            return self.finish();
        }
        let (Outlet { stream, excerpt }, undecided) = self.masker.suspend();
        let heir = |program: &Path, stream: Option<File>| {
            let mut heir = Command::new(program);
            heir.env_clear().stdin(self.source).stdout(stream.map_or_else(Stdio::null, Stdio::from));
            heir
        };
        match binary.filter(|_| !secrets.is_empty()) {
            // With no program to mask it, the output is dropped.
            None => {
                drop(heir("/bin/cat".as_ref(), stream.filter(|_| secrets.is_empty())).stderr(Stdio::null()).spawn()?)
            }
            // The values go through a pipe, since others can read a process's arguments and environment.
            Some(binary) => {
                let (told, mut telling) = io::pipe()?;
                heir(binary, stream).arg0("askfirst").arg(MASKING_SUBCOMMAND).stderr(told).spawn()?;
                telling.write_all(&serde_json::to_vec(&(secrets, undecided))?)?;
            }
        }
        Ok(excerpt.into_bytes())
    }
}

/// Masks standard input to standard output, for a process that outlives its call. What to mask is read from the
/// descriptor of standard error.
pub fn mask_for_background() -> io::Result<()> {
    let mut told = Vec::new();
    own(io::stderr())?.read_to_end(&mut told)?;
    let (secrets, undecided): (Secrets, Undecided) = serde_json::from_slice(&told)?;
    let outlet = Outlet { stream: Some(own(io::stdout())?), excerpt: Excerpt::of_at_most(0) };
    let mut relay = Relay::new(own(io::stdin())?, Masker::resume(&secrets, outlet, undecided));
    relay.run(None)?;
    relay.finish().map(drop)
}

/// A standard stream with no buffer or lock around it.
pub(super) fn own(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}
