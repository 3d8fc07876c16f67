//! Words and their quoting.

use crate::list::End;
use crate::scanner::{Scanner, is_separator};
use crate::{Modifier, Piece, Word};

pub(crate) const EXPANDED_TWICE: &str = "quoted text that bash may expand again";
const MAX_QUALIFIERS: usize = 32;

/// The kinds of unquoted text, which end differently.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unquoted {
    Word,
    /// The right side of `=~`, where `|` and groups belong to the word.
    Regex,
    /// What follows the operator in `${…}`.
    Operand,
}

/// The quoting around an expansion.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quoting {
    None,
    Double,
    Heredoc,
    /// Arithmetic and the word in `"${x:-word}"`. Quotes decide where these end, but hide no expansion.
    Loose,
}

impl Word {
    pub(crate) fn of(piece: Piece) -> Self {
        Self { pieces: vec![piece] }
    }

    fn push_bare(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Bare(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Bare(text.into())),
        }
    }

    pub(crate) fn push_quoted(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Quoted(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Quoted(text.into())),
        }
    }

    pub(crate) fn push_text(&mut self, text: &str, quoting: Quoting) {
        if quoting == Quoting::None { self.push_bare(text) } else { self.push_quoted(text) }
    }

    /// The word's text, if it is all unquoted and has no expansion.
    pub(crate) fn as_bare(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [Piece::Bare(text)] => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is_literal(&self) -> bool {
        self.pieces.iter().all(|piece| piece.as_text().is_some())
    }

    /// The text that is written in the word and can end up in its value, such as `ab` for `a${x:-b}$y`.
    pub(crate) fn written_text(&self) -> String {
        let mut text = String::new();
        self.write_text(&mut text);
        text
    }

    fn write_text(&self, text: &mut String) {
        for piece in &self.pieces {
            match piece {
                Piece::Bare(written) | Piece::Quoted(written) => text.push_str(written),
                Piece::Variable { modifier: Some(Modifier::Default { word, .. }), .. } => word.write_text(text),
                Piece::Opaque { inner, .. } => inner.iter().for_each(|word| word.write_text(text)),
                _ => {}
            }
        }
    }
}

impl Piece {
    pub(crate) fn as_text(&self) -> Option<&str> {
        match self {
            Self::Bare(text) | Self::Quoted(text) => Some(text),
            _ => None,
        }
    }
}

/// Whether the byte means itself under any quoting, and closes nothing.
pub(crate) fn is_plain(byte: u8) -> bool {
    !is_separator(byte) && !matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'}' | b'[' | b']')
}

impl Scanner<'_> {
    pub(crate) fn word(&mut self) -> Word {
        self.unquoted(Unquoted::Word)
    }

    /// The word that the grammar demands after what began at `start`.
    pub(crate) fn required_word(&mut self, start: usize) -> Word {
        self.skip_blanks();
        if self.at_word_end() {
            self.gap(start, "a word is missing");
        }
        self.word()
    }

    /// A word that bash does not expand: a function's name or a heredoc's delimiter.
    pub(crate) fn unexpanded(&mut self, word: &Word, start: usize) -> String {
        if !word.is_literal() {
            self.gap(start, "an expansion in a name or a heredoc's delimiter");
        }
        word.written_text()
    }

    pub(crate) fn unquoted(&mut self, kind: Unquoted) -> Word {
        let start = self.at;
        let mut word = Word::default();
        let mut groups = 0_usize;
        let mut has_groups = false;
        while let Some(byte) = self.peek() {
            match byte {
                b'\\' => self.escape(&mut word),
                b'\'' => word.push_quoted(self.single_quoted()),
                b'"' => self.double_quoted(&mut word),
                // Double quotes further out can make bash expand what this decodes to.
                b'$' if kind == Unquoted::Operand && self.ahead(|scanner| scanner.eat("$'")) => {
                    self.expansion(&mut word, Quoting::Loose);
                }
                b'$' | b'`' => self.expansion(&mut word, Quoting::None),
                b'<' | b'>' if self.at_process() => word.pieces.push(self.process()),
                b'}' if kind == Unquoted::Operand => break,
                _ if is_plain(byte) => word.push_bare(self.take_while(is_plain)),
                b'(' if kind == Unquoted::Word && groups == 0 && self.at_glob_qualifiers(&word) => {
                    word.push_bare(self.take_while(|byte| byte != b')'));
                    word.push_bare(self.take_char());
                }
                _ => {
                    match byte {
                        _ if kind == Unquoted::Operand => {}
                        b'(' if groups > 0 || kind == Unquoted::Regex || opens_extglob(&word) => groups += 1,
                        b')' if groups > 0 => groups -= 1,
                        b'|' if kind == Unquoted::Regex => {}
                        _ if groups == 0 && is_separator(byte) => break,
                        _ => {}
                    }
                    has_groups |= groups > 0;
                    word.push_bare(self.take_char());
                }
            }
        }
        if groups > 0 {
            self.close(")", start);
        }
        if has_groups && kind == Unquoted::Word && ends_in_qualifier(&word.written_text()) {
            self.gap(start, "a pattern that zsh reads as a command to run");
        }
        word
    }

    /// Whether zsh's qualifiers end the glob `word` here, which is a syntax error to bash.
    fn at_glob_qualifiers(&self, word: &Word) -> bool {
        let is_glob = word.pieces.iter().any(|piece| matches!(piece, Piece::Bare(text) if text.contains(['*', '?'])));
        let length = self.rest().bytes().take(MAX_QUALIFIERS).position(|byte| byte == b')');
        let Some((group, after)) = length.and_then(|length| self.rest().split_at_checked(length)) else { return false };
        let ends_word = after.as_bytes().get(1).copied().is_none_or(is_separator);
        is_glob && !opens_extglob(word) && ends_word && group.get(1..).is_some_and(are_glob_qualifiers)
    }

    fn escape(&mut self, word: &mut Word) {
        let backslash = self.take_char();
        let escaped = self.take_char();
        word.push_quoted(if escaped.is_empty() { backslash } else { escaped });
    }

    pub(crate) fn process(&mut self) -> Piece {
        let writable = self.take_char() == ">";
        self.eat("(");
        Piece::Process { body: Box::new(self.nested(|scanner| scanner.list(End::Parenthesis))), writable }
    }

    pub(crate) fn double_quoted(&mut self, word: &mut Word) {
        let start = self.at;
        self.at += 1;
        if self.peek() == Some(b'"') {
            word.push_quoted("");
        }
        while self.peek().is_some_and(|byte| byte != b'"') {
            self.quoted_part(word, Quoting::Double);
        }
        self.close("\"", start);
    }

    /// Reads all that is left as quoted text.
    pub(crate) fn quoted_rest(&mut self, word: &mut Word, quoting: Quoting) {
        while self.peek().is_some() {
            self.quoted_part(word, quoting);
        }
    }

    /// Reads an escape, an expansion or some text.
    fn quoted_part(&mut self, word: &mut Word, quoting: Quoting) {
        match self.peek() {
            Some(b'$' | b'`') => self.expansion(word, quoting),
            Some(b'\\') => {
                let backslash = self.take_char();
                let escaped = self.take_char();
                if !matches!((escaped, quoting), ("$" | "`" | "\\", _) | ("\"", Quoting::Double | Quoting::Loose)) {
                    word.push_quoted(backslash);
                }
                word.push_quoted(escaped);
            }
            Some(b'"') => word.push_quoted(self.take_char()),
            _ => word.push_quoted(self.take_while(|byte| !matches!(byte, b'$' | b'`' | b'\\' | b'"'))),
        }
    }

    /// Reads a quotation, an escape, an expansion or some text, under [`Quoting::Loose`].
    pub(crate) fn loose_part(&mut self, word: &mut Word) {
        match self.peek() {
            Some(b'"') => self.double_quoted(word),
            Some(b'\'') => {
                let start = self.at + 1;
                let text = self.single_quoted();
                word.push_quoted("'");
                self.inner(text, start..start + text.len()).quoted_rest(word, Quoting::Loose);
                word.push_quoted("'");
            }
            Some(b'\\') if self.eat("\\}") => word.push_quoted("}"),
            Some(b'\\' | b'$' | b'`') => self.quoted_part(word, Quoting::Loose),
            Some(byte) if is_plain(byte) => word.push_quoted(self.take_while(is_plain)),
            _ => word.push_quoted(self.take_char()),
        }
    }

    /// For places where bash may remove quotes and then expand what is left, as in `"${x:-"$"(a)}"`.
    pub(crate) fn distrust_text(&mut self, word: &Word, start: usize) {
        let text = word.written_text();
        if ["$(", "${", "$[", "`"].iter().any(|opener| text.contains(opener)) {
            self.gap(start, EXPANDED_TWICE);
        }
    }
}

impl<'a> Scanner<'a> {
    fn single_quoted(&mut self) -> &'a str {
        let start = self.at;
        self.at += 1;
        let text = self.take_while(|byte| byte != b'\'');
        self.close("'", start);
        text
    }
}

/// Whether `text`, in parentheses after a glob, only narrows or sorts what zsh finds. `e` and `+NAME` run code.
pub fn are_glob_qualifiers(text: &str) -> bool {
    let calls_function = text.split('+').skip(1).any(|rest| !rest.starts_with(|it: char| it.is_ascii_digit()));
    !text.is_empty()
        && !calls_function
        && text.chars().all(|it| it.is_ascii_digit() || "NDFLOUY./@*^,+-[]acdhkmnorswx".contains(it))
}

/// Whether this ends like `*(e:command:)` or `*(+command)`.
fn ends_in_qualifier(pattern: &str) -> bool {
    let mut groups = ["*(", "?("].into_iter().filter_map(|opener| pattern.split_once(opener));
    pattern.ends_with(')') && groups.any(|(_, group)| group.contains(['e', '+']))
}

/// Whether a `(` after this much of a word begins a pattern such as `!(a|b)`.
fn opens_extglob(word: &Word) -> bool {
    matches!(word.pieces.last(), Some(Piece::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
}
