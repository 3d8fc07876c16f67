//! The hooks, `install` and `doctor`, through the real binary.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod asking;
mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod doctor;
mod events;
#[cfg(target_os = "linux")]
mod guide;
mod install;
#[path = "../ask/page.rs"]
mod page;
mod proxy;
mod real;
mod support;
mod tools;
mod wrapper;
