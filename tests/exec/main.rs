//! `askfirst exec` and the executor behind it. Every command touches only a scratch home that its test made.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

#[cfg(target_os = "linux")]
mod approved;
#[cfg(target_os = "linux")]
mod bounds;
mod captured;
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod credentials;
mod denied;
mod masking;
mod ordinary;
mod process;
#[cfg(target_os = "linux")]
mod with;

use common::{Home, text};

impl Home {
    /// The exit code of `askfirst exec` with `args`, and all that it printed.
    fn exec(&self, args: &[&str]) -> (i32, String) {
        let output = self.run(&[&["exec", "--no-prompt"], args].concat());
        (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
    }

    /// Makes `make` run `recipe`, which the gate cannot see: it does not follow make's functions.
    #[cfg(target_os = "linux")]
    fn recipe(&self, recipe: &str) {
        self.write("Makefile", format!("SHELL := bash\ndefine HIDDEN\n{recipe}\nendef\nall:\n\t@$(value HIDDEN)\n"));
    }
}
