//! Interpreters, database clients, and the code given to them inline.

mod inline;
mod interpreters;
mod migrations;
mod sql;
mod sql_clients;
mod stores;

use super::Program;

pub(super) fn find(name: &str) -> Option<Program> {
    [interpreters::find, sql_clients::find, stores::find, migrations::find].iter().find_map(|find| find(name))
}
