//! Arithmetic: where it ends, what it expands and which variables it may set. It is never evaluated.

use crate::scanner::{Scanner, is_name};
use crate::{Piece, Word};

impl Scanner<'_> {
    /// Reads up to a `close` that no `open` matches, and leaves it.
    pub(crate) fn expression(&mut self, open: Option<u8>, close: u8) -> Word {
        let start = self.at;
        let mut word = Word::default();
        let mut levels = 1;
        self.descend();
        while let Some(byte) = self.peek() {
            if byte == close && levels == 1 {
                break;
            }
            self.loose_part(&mut word);
            if byte == close {
                levels -= 1;
                self.ascend(1);
            } else if Some(byte) == open {
                levels += 1;
                self.descend();
            }
        }
        self.ascend(levels);
        self.distrust_text(&word, start);
        word
    }

    /// Reads from after a `[` to after its `]`.
    pub(crate) fn subscript(&mut self) -> Word {
        let start = self.at;
        let word = self.expression(Some(b'['), b']');
        self.close("]", start);
        word
    }

    /// Reads `((…))`. As in `((a) | b)`, the same opening may be two parentheses: then nothing is taken.
    pub(crate) fn double_parentheses(&mut self) -> Option<Piece> {
        let mark = self.mark();
        if !self.eat("((") {
            return None;
        }
        let word = self.expression(Some(b'('), b')');
        let has_heredoc = self.since(mark.at).replace("\\\n", "").contains("<<");
        if self.eat("))") || !self.rewind(mark) {
            return Some(number(word));
        }
        // Bash looks for such a heredoc's body after the parentheses, and runs the lines inside them.
        if has_heredoc {
            self.gap(mark.at, "a heredoc inside `((`");
        }
        None
    }
}

pub(crate) fn number(expression: Word) -> Piece {
    Piece::Number { assigns: assigned_names(&expression), inner: vec![expression] }
}

/// Whether it holds a `;`, a quote, or two operands with no operator between them.
pub(crate) fn reads_as_commands(number: &Piece) -> bool {
    let Piece::Number { inner, .. } = number else { return false };
    let texts = || inner.iter().flat_map(|word| &word.pieces).filter_map(Piece::as_text);
    // The key of an associative array may be any text.
    let has_key = |text: &str| text.split('[').rev().skip(1).any(|before| before.bytes().last().is_some_and(is_name));
    !texts().any(has_key)
        && texts().any(|text| {
            let tokens = text.split_ascii_whitespace();
            let mut neighbours = tokens.clone().zip(tokens.skip(1));
            text.contains([';', '\''])
                || neighbours
                    .any(|(left, right)| left.bytes().last().into_iter().chain(right.bytes().next()).all(is_name))
        })
}

/// Every name in an expression that assigns at all.
fn assigned_names(expression: &Word) -> Vec<String> {
    let texts = || expression.pieces.iter().filter_map(Piece::as_text);
    if !texts().any(assigns) {
        return Vec::new();
    }
    let tokens = texts().flat_map(|text| text.split(|letter| !u8::try_from(letter).is_ok_and(is_name)));
    let mut names: Vec<_> = tokens.filter(|token| token.starts_with(|first: char| !first.is_ascii_digit())).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(String::from).collect()
}

fn assigns(text: &str) -> bool {
    let in_comparisons = 2 * text.matches("==").count()
        + ["!=", "<=", ">="].iter().map(|operator| text.matches(operator).count()).sum::<usize>();
    text.matches('=').count() > in_comparisons || ["++", "--", "<<=", ">>="].iter().any(|sign| text.contains(sign))
}
