//! Reads a command's output until the command ends, which may be before its pipe does.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};

use rustix::event::{PollFd, PollFlags, poll};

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
        let (head, tail) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..excess);
        self.left_out += excess as u64;
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

/// Copies `pipe` to `sink` and `excerpt` until `ended` is closed. Returns the pipe if a background process holds it.
pub(super) fn copy(
    mut pipe: PipeReader,
    ended: &PipeReader,
    mut sink: impl Write,
    excerpt: &mut Excerpt,
) -> io::Result<Option<PipeReader>> {
    let mut buffer = vec![0; 64 << 10];
    let mut pass = |pipe: &mut PipeReader| -> io::Result<usize> {
        let count = pipe.read(&mut buffer)?;
        let bytes = buffer.get(..count).unwrap_or_default();
        excerpt.push(bytes);
        sink.write_all(bytes).map(|()| count)
    };
    while !events(&pipe, ended)?.1 {
        if pass(&mut pipe)? == 0 {
            return Ok(None);
        }
    }
    let is_held = !events(&pipe, ended)?.0.contains(PollFlags::HUP);
    let mut waiting = rustix::io::ioctl_fionread(&pipe)?;
    while waiting > 0 {
        waiting = waiting.saturating_sub(pass(&mut pipe)?.max(1) as u64);
    }
    Ok(is_held.then_some(pipe))
}

/// Waits for either, and gives the state of `pipe` and whether `ended` is closed.
fn events(pipe: &PipeReader, ended: &PipeReader) -> io::Result<(PollFlags, bool)> {
    let mut both = [PollFd::new(pipe, PollFlags::IN), PollFd::new(ended, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut both, None))?;
    let [pipe, ended] = both.map(|watched| watched.revents());
    Ok((pipe, !ended.is_empty()))
}
