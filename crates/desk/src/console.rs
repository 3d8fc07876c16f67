//! The two ways in which a link reaches the user: their browser, and the desk's own terminal.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Does not wait for the browser. The link is printed too, so a failure needs no message.
pub fn open_in_browser(link: &str) {
    let mut opener = Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
    // In a group of its own, a browser that this starts outlives the Ctrl-C that ends the desk.
    opener.arg(link).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || opener.status());
}

/// False at the end of input.
pub fn wait_for_enter() -> bool {
    // The kernel stops a background job that reads its terminal, and every waiting call would hang with it.
    while rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != rustix::process::getpgrp()) {
        std::thread::sleep(Duration::from_millis(500));
    }
    io::stdin().read_line(&mut String::new()).is_ok_and(|read| read > 0)
}
