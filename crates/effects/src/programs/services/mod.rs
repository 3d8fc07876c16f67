//! Network clients, containers, clusters, clouds and databases.

use super::Program;

pub(super) fn find(_name: &str) -> Option<Program> {
    None
}
