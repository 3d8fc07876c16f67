//! Interpreters, and the code given to them inline.

use super::Program;

pub(super) fn find(_name: &str) -> Option<Program> {
    None
}
