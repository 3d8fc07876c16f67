//! A module a subcommand.

pub(crate) mod approvals;
pub(crate) mod approve;
pub(crate) mod away;
pub(crate) mod check;
pub(crate) mod connectors;
pub(crate) mod desk;
pub(crate) mod doctor;
pub(crate) mod exec;
pub(crate) mod hook;
pub(crate) mod install;
pub(crate) mod log;
pub(crate) mod manual;
pub(crate) mod mcp;
pub(crate) mod programs;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod timeline;
pub(crate) mod with;
pub(crate) mod wrap;
