//! What watching the network costs: a large download, 1,000 loopback connections, and a command that opens none.
//!
//! Run it with `cargo bench --bench network`. It needs iproute2, curl and Python, and all traffic stays in namespaces
//! that it makes. The two sides take turns, so a busy machine slows both alike.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/network/lab.rs"]
mod lab;

use std::time::Instant;

use common::BINARY;
use lab::{Lab, Ran};

const DOWNLOAD: &str = "curl -fsS -o /dev/null -w %{time_total} http://api.test/large";
const TIMED: &str = "import socket, sys, tempfile, time
server, folder = socket.create_server(('127.0.0.1', 0)), tempfile.TemporaryDirectory()
begun = time.perf_counter()
for number in range(1000):
    if sys.argv[1] == 'files':
        open(f'{folder.name}/{number}', 'w').close()
    else:
        with socket.create_connection(server.getsockname()), server.accept()[0]:
            pass
print(time.perf_counter() - begun)";

fn main() {
    let is_full = std::env::args().any(|arg| arg == "--bench");
    let (rounds, starts, megabytes) = if is_full { (9, 400, 1024) } else { (3, 20, 64) };
    let lab = Lab::new();
    lab.rules("allow = ['domain:api.test']");
    lab.home.write("timed.py", TIMED);
    std::fs::File::create(lab.path("www/large")).unwrap().set_len(megabytes << 20).unwrap();

    println!("{:<34}{:>12}{:>12}{:>8}   median ms", "", "unconfined", "watched", "ratio");
    for (name, recipe) in [
        (format!("a download of {megabytes} MB").as_str(), DOWNLOAD),
        ("1,000 loopback connections", "python3 timed.py connections"),
        ("1,000 new files", "python3 timed.py files"),
    ] {
        lab.recipe(recipe);
        let seconds = |ran: Ran| ran.succeeded().trim().parse().unwrap();
        let [bare, watched] =
            in_turns(rounds, [&|| seconds(Ran::of(lab.as_user().arg("make"))), &|| seconds(lab.exec("make"))]);
        println!("{name:<34}{bare:>12.1}{watched:>12.1}{:>8.2}", watched / bare);
    }

    lab.recipe("true");
    let start = |mode: &str| {
        let begun = Instant::now();
        Ran::of(lab.as_user().args([BINARY, "exec", "--mode", mode, "make"])).succeeded();
        begun.elapsed().as_secs_f64()
    };
    let [open, watched] = in_turns(starts, [&|| start("autopilot"), &|| start("auto")]);
    println!(
        "With no connection: {watched:.2} ms, and {open:.2} with the network open. Watching adds {:.2}.",
        watched - open
    );
}

/// The median of each, in milliseconds.
fn in_turns(rounds: usize, sides: [&dyn Fn() -> f64; 2]) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        sides.iter().zip(&mut times).for_each(|(side, times)| times.push(side() * 1e3));
    }
    times.map(|mut times| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
}
