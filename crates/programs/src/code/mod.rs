//! Interpreters, database clients, and the code given to them inline.

mod inline;
pub(crate) mod interpreters;
pub(crate) mod migrations;
mod printing;
pub(crate) mod sql;
pub(crate) mod sql_clients;
pub(crate) mod stores;
