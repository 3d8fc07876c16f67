//! Runs a permitted `shell` call.
