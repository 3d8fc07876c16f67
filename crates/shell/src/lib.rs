//! Bash text to commands, words and redirects. The parser crate stays hidden behind these types.

mod syntax;

pub use syntax::*;
