//! Calls judged from text to verdict, on a machine that exists only in memory. Nothing here is executed.

#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing, reason = "a test fails by panicking")]

mod examples;
mod machine;
mod programs;
mod properties;
mod rules;
mod steps;
