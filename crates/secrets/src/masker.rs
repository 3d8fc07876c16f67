//! Masks a stream. Where its chunks end makes no difference to what comes out.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::{Secrets, marker};

/// How many bytes of what may be a value are given up so that a prompt is whole.
const RELEASED: usize = 3;

/// Passes what is written to it on to a sink, with a marker in place of each value.
///
/// It holds back only an end that could be the beginning of a value, so its memory is bounded by the longest one.
pub struct Masker<'s, W> {
    secrets: &'s Secrets,
    sink: W,
    undecided: Undecided,
    /// The secret of the first marker that was written.
    first_masked: Option<usize>,
}

/// The end of a stream so far, which what comes next may complete to a value.
#[derive(Default, Serialize, Deserialize)]
pub struct Undecided {
    bytes: Vec<u8>,
    /// How many of them have been passed on, or stand behind a marker already.
    done: usize,
}

impl<'s, W: Write> Masker<'s, W> {
    pub fn new(secrets: &'s Secrets, sink: W) -> Self {
        Masker::resume(secrets, sink, Undecided::default())
    }

    /// Goes on where [`Self::suspend`] left off, in this process or another.
    pub fn resume(secrets: &'s Secrets, sink: W, undecided: Undecided) -> Self {
        Masker { secrets, sink, undecided, first_masked: None }
    }

    pub fn suspend(self) -> (W, Undecided) {
        (self.sink, self.undecided)
    }

    /// The name of the first secret that it masked.
    pub fn masked(&self) -> Option<&'s str> {
        self.secrets.names().nth(self.first_masked?)
    }

    /// Whether [`Self::release`] would pass anything on.
    pub fn can_release(&self) -> bool {
        self.undecided.done < self.undecided.bytes.len() && self.undecided.bytes.len() <= RELEASED
    }

    /// For a stream that pauses, as it does at a prompt. Almost any last character could begin some value, so a very
    /// short end is passed on. If the value does follow, the rest of it is masked.
    pub fn release(&mut self) -> io::Result<()> {
        if self.can_release() {
            let done = std::mem::replace(&mut self.undecided.done, self.undecided.bytes.len());
            self.sink.write_all(self.undecided.bytes.get(done..).unwrap_or_default())?;
        }
        self.sink.flush()
    }

    /// The stream has ended, so what was held back begins nothing.
    pub fn finish(mut self) -> io::Result<W> {
        let bytes = std::mem::take(&mut self.undecided.bytes);
        self.pass_on(&bytes, true)?;
        self.sink.flush().map(|()| self.sink)
    }

    /// `text` begins with what was undecided. Gives how much of it is now decided.
    fn pass_on(&mut self, text: &[u8], is_last: bool) -> io::Result<usize> {
        let findings = self.secrets.index().search(text);
        let decided = if is_last { text.len() } else { findings.open_from };
        let (mut masked, mut done) = (Vec::new(), self.undecided.done);
        for (range, secret) in findings.whole.into_iter().take_while(|(range, _)| range.start < decided) {
            if range.end > done {
                masked.extend(text.get(done..range.start).unwrap_or_default());
                masked.extend(marker::of(self.secrets.known.get(secret).map_or("", |it| &it.name)).bytes());
                self.first_masked.get_or_insert(secret);
                done = range.end;
            }
        }
        self.sink.write_all(&masked)?;
        self.sink.write_all(text.get(done..decided).unwrap_or_default())?;
        self.undecided.done = done.saturating_sub(decided);
        Ok(decided)
    }
}

impl<W: Write> Write for Masker<'_, W> {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        if self.secrets.is_empty() {
            return self.sink.write(chunk);
        }
        let mut joined = std::mem::take(&mut self.undecided.bytes);
        if joined.is_empty() {
            let decided = self.pass_on(chunk, false)?;
            joined.extend(chunk.split_at(decided).1);
        } else {
            joined.extend(chunk);
            let decided = self.pass_on(&joined, false)?;
            joined.drain(..decided);
        }
        self.undecided.bytes = joined;
        Ok(chunk.len())
    }

    /// What is held back stays so.
    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
