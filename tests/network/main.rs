//! Which hosts a confined command reaches. All traffic stays in network namespaces that each test makes.
//!
//! These need the programs that `.ci/e2e/network.sh` installs, and it runs them.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

#[path = "../common/mod.rs"]
mod common;
mod database;
mod lab;
#[allow(dead_code, reason = "a part of it is used")]
#[path = "../ask/pty.rs"]
mod pty;
mod sockets;
mod table;
mod toolchains;

use common::eventually;
