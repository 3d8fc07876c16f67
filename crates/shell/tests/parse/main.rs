//! `parse` on awkward text, on damaged text, at its limits and against real bash.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::string_slice, reason = "a test fails by panicking")]

mod against_bash;
mod cases;
mod limits;
mod mutation;
mod show;
