//! Undo through the real gate and the real binary. Every command runs inside a folder that the test made.
#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing, reason = "a test fails by panicking")]

mod accidents;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod notices;
mod promises;
mod random;
mod site;
mod steps;
mod storage;
mod version1;
