//! Records in the form in which they are looked up. The build script shares this file, and prints these types as Rust.
//!
//! Text and lists are held as offsets. A pointer would have to be relocated each time that the binary starts.

use std::borrow::Cow;

/// `F` names a kind of fact, and `D` says what a program or a subcommand does.
#[derive(Debug, Clone)]
pub(crate) struct Tables<F: Clone + 'static, D: Clone + 'static> {
    pub(crate) text: Cow<'static, str>,
    /// Sorted, each with the index of its record.
    pub(crate) names: Cow<'static, [(Stretch, usize)]>,
    pub(crate) records: Cow<'static, [Record<D>]>,
    pub(crate) entries: Cow<'static, [Subcommand<D>]>,
    /// The items of a fact stand one a line.
    pub(crate) facts: Cow<'static, [(F, Stretch)]>,
    /// For each kind of fact, the items of all records, sorted.
    pub(crate) totals: Cow<'static, [(F, Stretch)]>,
}

/// A range of the text, or of one of the lists.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stretch(pub(crate) u32, pub(crate) u32);

#[derive(Debug, Clone)]
pub(crate) struct Record<D> {
    pub(crate) facts: Stretch,
    /// What every run does. If there is one, the entries count only where its function asks for them.
    pub(crate) whole: Option<D>,
    /// It runs the command that follows its options and this many operands.
    pub(crate) wraps: Option<u8>,
    pub(crate) options: Stretch,
    pub(crate) syntax: Syntax,
    pub(crate) entries: Stretch,
    pub(crate) otherwise: Option<D>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Syntax {
    pub(crate) gnu: bool,
    pub(crate) in_order: bool,
    pub(crate) single_dash: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Subcommand<D> {
    pub(crate) pattern: Stretch,
    pub(crate) deed: D,
    /// Its function can refuse, so an unknown word in its place is asked about.
    pub(crate) guarded: bool,
    /// It stays on this machine, though the program is remote.
    pub(crate) local: bool,
}

impl Stretch {
    pub(crate) fn of<T>(self, list: &[T]) -> &[T] {
        list.get(self.0 as usize..self.1 as usize).unwrap_or_default()
    }
}

impl<F: Clone, D: Clone> Tables<F, D> {
    pub(crate) fn text(&self, stretch: Stretch) -> &str {
        self.text.get(stretch.0 as usize..stretch.1 as usize).unwrap_or_default()
    }
}
