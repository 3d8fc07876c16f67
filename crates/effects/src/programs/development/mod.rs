//! Version control, package managers, task runners and agents.

use super::Program;

pub(super) fn find(_name: &str) -> Option<Program> {
    None
}
