//! A cursor over bash text, and the account of depth, rereading and gaps that keeps a parse bounded and honest.

use crate::{Gap, Limit, MAX_DEPTH, Span};

/// Bytes that any text may have read again, on top of its own length.
const SPARE_REREADS: usize = 4096;

/// What the scanners of one parse share.
pub(crate) struct Progress {
    depth: usize,
    too_deep: bool,
    gap: Option<Gap>,
    /// Bytes that may still be read again. Without a bound, nested guesses would take exponential time.
    rereads: usize,
    heredocs: usize,
}

impl Progress {
    pub(crate) fn new(text: &str) -> Self {
        let gap = text.find('\0').map(|at| Gap { span: at..at + 1, cause: "a NUL byte".into() });
        Self { depth: 0, too_deep: false, gap, rereads: text.len() + SPARE_REREADS, heredocs: 0 }
    }

    pub(crate) fn finish(self) -> Result<Option<Gap>, Limit> {
        if self.too_deep { Err(Limit::Depth) } else { Ok(self.gap) }
    }
}

/// Where a scanner's text lies in the text that was given to `parse`.
enum Origin {
    Offset(usize),
    /// It was unescaped from this span, and has no offsets of its own.
    Rewritten(Span),
}

/// The place of a guess that may be taken back.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub(crate) at: usize,
    had_gap: bool,
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    pub(crate) at: usize,
    origin: Origin,
    progress: &'a mut Progress,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, progress: &'a mut Progress) -> Self {
        Self { text, at: 0, origin: Origin::Offset(0), progress }
    }

    /// A scanner for `text`, which bash makes out of `source` and then reads on its own.
    pub(crate) fn inner<'b>(&'b mut self, text: &'b str, source: Span) -> Scanner<'b> {
        let origin = match self.origin {
            Origin::Offset(offset) if self.text.get(source.clone()) == Some(text) => {
                Origin::Offset(offset + source.start)
            }
            _ => Origin::Rewritten(self.locate(source)),
        };
        Scanner { text, at: 0, origin, progress: self.progress }
    }

    pub(crate) fn heredocs_read(&self) -> usize {
        self.progress.heredocs
    }

    pub(crate) fn count_heredoc(&mut self) {
        self.progress.heredocs += 1;
    }

    pub(crate) fn locate(&self, span: Span) -> Span {
        match &self.origin {
            Origin::Offset(offset) => offset + span.start..offset + span.end,
            Origin::Rewritten(whole) => whole.clone(),
        }
    }

    pub(crate) fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub(crate) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next byte. Bash drops backslash-newline before it looks, even in the middle of an operator.
    pub(crate) fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes().get(self.at..)? {
                [b'\\', b'\n', ..] => self.at += 2,
                rest => return rest.first().copied(),
            }
        }
    }

    /// Takes the next character as it stands.
    pub(crate) fn take_char(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
        self.since(start)
    }

    /// Takes bytes as they stand. `wanted` must treat all bytes past ASCII alike.
    pub(crate) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().bytes().take_while(|&byte| wanted(byte)).count();
        self.since(start)
    }

    /// Takes the ASCII bytes that are `wanted`, across continued lines.
    pub(crate) fn take_joined(&mut self, wanted: impl Fn(u8) -> bool) -> String {
        let mut text = String::new();
        while self.peek().is_some_and(&wanted) {
            text.push_str(self.take_while(&wanted));
        }
        text
    }

    /// Takes a variable's name, which is empty if there is none.
    pub(crate) fn name(&mut self) -> String {
        if self.peek().is_some_and(|byte| byte.is_ascii_digit()) { String::new() } else { self.take_joined(is_name) }
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.eat_if(|scanner| token.bytes().all(|byte| scanner.eat_byte(byte)))
    }

    fn eat_byte(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Takes `word` if it stands alone and unquoted.
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.eat_if(|scanner| scanner.eat(word) && scanner.at_word_end())
    }

    /// Keeps what `read` took only if it says so.
    pub(crate) fn eat_if(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let found = read(self);
        if !found {
            self.at = start;
        }
        found
    }

    /// What `read` finds ahead, without taking it.
    pub(crate) fn ahead<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        let found = read(self);
        self.at = start;
        found
    }

    pub(crate) fn at_process(&mut self) -> bool {
        self.ahead(|scanner| scanner.eat("<(") || scanner.eat(">("))
    }

    pub(crate) fn at_word_end(&mut self) -> bool {
        match self.peek() {
            Some(b'<' | b'>') => !self.at_process(),
            next => next.is_none_or(is_separator),
        }
    }

    /// Skips blanks, and a comment after them.
    pub(crate) fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            self.take_while(|byte| byte != b'\n');
        }
    }

    /// Takes the `closer` of what opened at `start`.
    pub(crate) fn close(&mut self, closer: &str, start: usize) {
        if !self.eat(closer) {
            self.gap(start, &format!("a closing {closer} is missing"));
        }
    }

    /// Notes that the text from `start` to here is not accounted for. The first gap is kept.
    pub(crate) fn gap(&mut self, start: usize, cause: &str) {
        if self.progress.gap.is_none() {
            self.progress.gap = Some(Gap { span: self.locate(start..self.at), cause: cause.into() });
        }
    }

    /// Goes a level down. Past the limit the text ends here, which ends the recursion.
    pub(crate) fn descend(&mut self) {
        self.progress.depth += 1;
        self.progress.too_deep |= self.progress.depth > MAX_DEPTH;
        if self.progress.too_deep {
            self.text = "";
        }
    }

    pub(crate) fn ascend(&mut self, levels: usize) {
        self.progress.depth -= levels;
    }

    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.descend();
        let found = read(self);
        self.ascend(1);
        found
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { at: self.at, had_gap: self.progress.gap.is_some() }
    }

    /// Takes back a wrong guess, unless too much was read twice already: then the guess stays, as a gap.
    pub(crate) fn rewind(&mut self, mark: Mark) -> bool {
        let Some(left) = self.progress.rereads.checked_sub(self.at - mark.at) else {
            self.gap(mark.at, "too many brackets that can be read in two ways");
            return false;
        };
        self.progress.rereads = left;
        self.at = mark.at;
        self.progress.gap.take_if(|_| !mark.had_gap);
        true
    }
}

pub(crate) fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether the byte ends an unquoted word.
pub(crate) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}
