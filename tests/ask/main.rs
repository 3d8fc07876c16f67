//! Asking a person: the real binary on a pseudo-terminal, by id, and at the desk.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

#[path = "../common/mod.rs"]
mod common;
mod desk;
mod guards;
#[cfg(target_os = "linux")]
mod masked;
#[cfg(target_os = "linux")]
mod outbox;
mod page;
#[cfg(target_os = "linux")]
mod pty;
mod quiet;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod tickets;
mod view;

use askfirst_gate::{Gate, Mode};

use common::{Home, eventually};

/// A gate in this process that shares `home`'s state, and asks about every write.
fn cautious_gate(home: &Home) -> Gate {
    Gate::builder().home(&home.home).mode(Mode::Cautious).surface("tester").build().unwrap()
}

fn set_timeout(home: &Home, seconds: u32) {
    use std::os::unix::fs::PermissionsExt;
    home.write("../.askfirst/permissions.toml", format!("version = 1\ntimeout = {seconds}\n"));
    for (path, mode) in [(".askfirst", 0o700), (".askfirst/permissions.toml", 0o600)] {
        std::fs::set_permissions(home.home.join(path), std::fs::Permissions::from_mode(mode)).unwrap();
    }
}

#[test]
#[ignore = "needs Chromium, Node and playwright-core: .ci/e2e/desk.sh"]
fn the_desk_works_in_a_browser() {
    let mut node = std::process::Command::new("node");
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec", "tests/ask/browser/*.test.mjs"]);
    assert!(node.env("ASKFIRST", common::BINARY).status().unwrap().success());
}
