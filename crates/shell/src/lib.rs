//! Bash text to commands, words and redirects. The parser crate stays hidden behind these types.
//!
//! As in bash itself, a scanner finds the words and a grammar nests the commands. The scanner is ours, and reads every
//! byte. The grammar is `shuck-parser`, which can lose a command inside an awkward word, so it sees no words: only an
//! outline of keywords, operators and placeholders. Whatever was scanned reaches the tree, nested or not.

mod ansi;
mod arithmetic;
mod command;
mod compound;
mod expansion;
mod list;
mod outline;
mod redirect;
mod scanner;
mod syntax;
mod word;

use list::End;
use scanner::{Progress, Scanner};
pub use syntax::*;
pub use word::are_glob_qualifiers;

/// The longest text that is parsed, in bytes.
pub const MAX_LENGTH: usize = 1 << 20;

/// How deep compound commands and expansions may nest, counted together.
pub const MAX_DEPTH: usize = 64;

/// Why a text was not parsed at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the command is longer than the limit of {} MiB", MAX_LENGTH >> 20)]
    Length,
    #[error("the command nests deeper than the limit of {MAX_DEPTH} levels")]
    Depth,
}

/// Reads `text` as bash would. A syntax error is no error here: it is the script's `gap`.
pub fn parse(text: &str) -> Result<Script, Limit> {
    if text.len() > MAX_LENGTH {
        return Err(Limit::Length);
    }
    let mut progress = Progress::new(text);
    let body = Scanner::new(text, &mut progress).list(End::Text);
    progress.finish().map(|gap| Script { body, gap })
}
