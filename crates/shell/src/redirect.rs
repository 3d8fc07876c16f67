//! Redirects and heredocs.

use crate::scanner::Scanner;
use crate::word::{EXPANDED_TWICE, Quoting};
use crate::{Piece, Redirect, RedirectKind, Word};

/// Each operator, before any that it begins with, and its default descriptor.
const OPERATORS: [(&str, RedirectKind, u32); 12] = [
    (">&", RedirectKind::DuplicateOutput, 1),
    (">>", RedirectKind::Append, 1),
    (">|", RedirectKind::Write, 1),
    (">", RedirectKind::Write, 1),
    ("<<<", RedirectKind::Text, 0),
    ("<<-", RedirectKind::Text, 0),
    ("<<", RedirectKind::Text, 0),
    ("<&", RedirectKind::DuplicateInput, 0),
    ("<>", RedirectKind::Write, 0),
    ("<", RedirectKind::Read, 0),
    ("&>>", RedirectKind::Append, 1),
    ("&>", RedirectKind::Write, 1),
];

/// A heredoc whose body begins after the next newline.
pub(crate) struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl Scanner<'_> {
    /// Reads a redirect, if one is next. The word of a heredoc stays empty until its body is read.
    pub(crate) fn redirect(&mut self) -> Option<(Redirect, Option<Heredoc>)> {
        let start = self.at;
        let Some((operator, kind, descriptor)) = self.redirect_operator() else {
            self.at = start;
            return None;
        };
        self.skip_blanks();
        let duplicates = matches!(kind, RedirectKind::DuplicateInput | RedirectKind::DuplicateOutput);
        // This `-` is a token of its own: `>&-a` runs `a`.
        let word =
            if duplicates && self.eat("-") { Word::of(Piece::Bare("-".into())) } else { self.target(start, kind) };
        let (word, heredoc) = match operator {
            "<<<" => (here_string(word), None),
            "<<" | "<<-" => {
                let (delimiter, expands) = (self.unexpanded(&word, start), word.as_bare().is_some());
                (Word::default(), Some(Heredoc { delimiter, expands, strips_tabs: operator == "<<-" }))
            }
            _ => (word, None),
        };
        Some((Redirect { descriptor, kind, word, span: self.locate(start..self.at) }, heredoc))
    }

    fn target(&mut self, start: usize, kind: RedirectKind) -> Word {
        let word = self.required_word(start);
        // When the word of `>&` turns out to be a path, bash expands it once more.
        if kind == RedirectKind::DuplicateOutput && word.written_text().contains(['$', '`', '(']) {
            self.gap(start, EXPANDED_TWICE);
        }
        word
    }

    fn redirect_operator(&mut self) -> Option<(&'static str, RedirectKind, Option<u32>)> {
        let (number, is_named) = match self.peek()? {
            b'0'..=b'9' => (Some(self.take_joined(|byte| byte.is_ascii_digit()).parse::<i32>().ok()?), false),
            b'{' if self.eat("{") && !self.name().is_empty() && self.eat("}") => (None, true),
            b'<' | b'>' | b'&' => (None, false),
            _ => return None,
        };
        if ((number.is_some() || is_named) && self.peek() == Some(b'&')) || self.at_process() {
            return None;
        }
        let (operator, kind, default) = OPERATORS.into_iter().find(|(operator, ..)| self.eat(operator))?;
        Some((operator, kind, (!is_named).then(|| number.map_or(default, i32::unsigned_abs))))
    }

    /// Reads a body and its delimiter. The end of the text does for a delimiter, as it does in bash.
    pub(crate) fn heredoc_body(&mut self, heredoc: &Heredoc, in_substitution: bool) -> Word {
        self.count_heredoc();
        let start = self.at;
        let mut end = start;
        let mut body = String::new();
        let mut line = String::new();
        while !self.rest().is_empty() {
            self.heredoc_line(&mut line, heredoc.expands);
            let text = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { &line };
            if text == heredoc.delimiter || line == heredoc.delimiter {
                break;
            }
            // Inside `$(…)`, a line such as `EOF)` ends the body, and the rest of it is code.
            if in_substitution
                && let Some(code) = text.strip_prefix(&heredoc.delimiter)
                && code.contains(')')
            {
                self.resume_at(code, line.len(), end);
                break;
            }
            body.extend([text, "\n"]);
            end = self.at;
        }
        if !heredoc.expands || body.is_empty() {
            return Word::of(Piece::Quoted(body));
        }
        let mut word = Word::default();
        self.inner(&body, start..end).quoted_rest(&mut word, Quoting::Heredoc);
        word
    }

    /// Goes back to `code`, the tail of the line of `length` bytes that was read from `line_start`.
    fn resume_at(&mut self, code: &str, length: usize, line_start: usize) {
        let is_continued = self.since(line_start).trim_end_matches('\n').len() != length;
        if is_continued || !code.trim_start().starts_with(')') {
            self.gap(line_start, "a heredoc whose end depends on the version of bash");
        }
        if !is_continued {
            self.at = line_start + length - code.len();
        }
    }

    /// Reads a line and drops its newline. If the body `expands`, continued lines are joined.
    fn heredoc_line(&mut self, line: &mut String, expands: bool) {
        line.clear();
        loop {
            let text = self.take_while(|byte| byte != b'\n');
            line.push_str(text);
            let has_newline = !self.take_char().is_empty();
            let backslashes = text.len() - text.trim_end_matches('\\').len();
            if !(expands && has_newline && backslashes % 2 == 1) {
                return;
            }
            line.pop();
        }
    }
}

/// A here-string is neither split nor globbed, but its leading tilde is expanded.
fn here_string(word: Word) -> Word {
    let is_alone = word.pieces.len() == 1;
    let mut text = Word::default();
    for mut piece in word.pieces {
        match &mut piece {
            Piece::Bare(bare) if text.pieces.is_empty() && (bare.starts_with("~/") || (is_alone && bare == "~")) => {
                let name = "HOME".into();
                text.pieces.push(Piece::Variable { name, every_element: false, modifier: None, quoted: true });
                bare.remove(0);
            }
            Piece::Variable { quoted, .. } | Piece::Output { quoted, .. } | Piece::Opaque { quoted, .. } => {
                *quoted = true;
            }
            _ => {}
        }
        match piece.as_text() {
            Some(written) => text.push_quoted(written),
            None => text.pieces.push(piece),
        }
    }
    text.push_quoted("\n");
    text
}
