//! Core utilities, shells, wrappers and the system.

use super::Program;

pub(super) fn find(_name: &str) -> Option<Program> {
    None
}
