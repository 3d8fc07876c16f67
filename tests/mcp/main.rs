//! `askfirst mcp`, with the test as both the client and the server. `official` has real ones in their place.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

#[path = "../common/mod.rs"]
mod common;

mod asking;
mod bad_input;
mod http;
mod official;
mod process;
mod relay;
mod rig;
mod stateless;
mod verdicts;
mod web;
