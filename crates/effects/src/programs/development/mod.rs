//! Version control, package managers, task runners and agents.

mod askfirst;
mod git;

use super::Program;
use crate::{Arg, Value};

pub(super) fn find(name: &str) -> Option<Program> {
    [git::find, askfirst::find].into_iter().find_map(|find| find(name))
}

/// Words as one line of shell text, joined as `"$*"` joins them.
fn joined(words: &[Arg<'_>]) -> Value {
    Value::from_outline(words.iter().map(|word| word.outline()).collect::<Vec<_>>().join(" "))
}
