//! What the sandbox adds to `askfirst exec`, beside what bubblewrap adds to bash.
//!
//! Run it with `cargo bench --bench sandbox`. The commands take turns, so a busy machine slows all alike.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;
mod support;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{BINARY, Home};

fn main() {
    let rounds = if std::env::args().any(|arg| arg == "--bench") { 500 } else { 20 };
    let home = Home::new();
    for name in [".npmrc", ".netrc", ".askfirst/permissions.toml", ".cache/x", ".npm/x", ".cargo/registry/x"] {
        home.write(format!("../{name}"), "");
    }
    home.write(".claude/settings.json", "{}");

    let command = |words: &str| {
        let mut words = words.split(' ').map(|word| if word == "askfirst" { BINARY } else { word });
        let mut command = home.command(words.next().unwrap());
        command.args(words).stderr(Stdio::null());
        command
    };
    let bubblewrap = |words: &str| {
        let mut bubblewrap = support::bubblewrap(&home);
        bubblewrap.args(words.split(' '));
        bubblewrap
    };
    let mut rows = vec![
        ("askfirst", command("askfirst exec --no-sandbox true"), command("askfirst exec true")),
        ("askfirst, no network", command("askfirst exec --no-sandbox true"), command("askfirst exec --local true")),
    ];
    if support::on_path("bwrap").is_some() {
        rows.push(("bubblewrap", command("bash -c true"), bubblewrap("bash -c true")));
        rows.push(("bubblewrap, no network", command("bash -c true"), bubblewrap("--unshare-net bash -c true")));
    } else {
        println!("bubblewrap is not installed, so it is left out");
    }

    let mut times = vec![(Vec::new(), Vec::new()); rows.len()];
    for _ in 0..rounds {
        for ((_, bare, confined), times) in rows.iter_mut().zip(&mut times) {
            times.0.push(time(bare));
            times.1.push(time(confined));
        }
    }
    println!("{:<24}{:>10}{:>10}{:>10}   median ms of {rounds}", "", "bare", "confined", "added");
    let mut added = Vec::new();
    for ((name, ..), (bare, confined)) in rows.iter().zip(times) {
        let (bare, confined) = (median_ms(bare), median_ms(confined));
        println!("{name:<24}{bare:>10.2}{confined:>10.2}{:>10.2}", confined - bare);
        added.push(confined - bare);
    }
    if let [ours, ours_offline, theirs, theirs_offline] = added[..] {
        let (ratio, offline) = (ours / theirs, ours_offline / theirs_offline);
        println!("askfirst adds {ratio:.2} of what bubblewrap does, and {offline:.2} with no network");
    }
}

fn time(command: &mut Command) -> Duration {
    let start = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?}");
    start.elapsed()
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times.get(times.len() / 2).unwrap().as_secs_f64() * 1e3
}
