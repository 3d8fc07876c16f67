//! What a check from Python adds to the library's own time. Commands are only judged, never executed.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::path::Path;
use std::time::Instant;

use askfirst_gate::{Call, Gate, Sandbox};

const COMMANDS: [&str; 4] =
    ["git status", "cargo test 2>&1 | tail -20", "rm -rf src", "cd web && npm test && git push"];
const ROUNDS: usize = 1000;

fn main() {
    let home = common::Home::new();
    let gate = Gate::builder().home(&home.home).sandbox(Sandbox::On).build().unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    println!("{:32} {:>8} {:>17} {:>17}", "median, in ms", "library", "Python adds", "asyncio adds");
    for command in COMMANDS {
        let call = Call::shell(command, &home.project).in_session("bench");
        let time = |_| {
            let begun = Instant::now();
            std::hint::black_box(gate.check(&call));
            begun.elapsed()
        };
        let mut times: Vec<_> = (0..ROUNDS).map(time).collect();
        let library = times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1e3;

        let mut python = home.command("python3");
        python.env("PYTHONPATH", root.join("packages/python")).arg(root.join("benches/serve.py"));
        let output = python.args([common::BINARY, command, &ROUNDS.to_string()]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        print!("{command:32} {library:8.3}");
        for median in String::from_utf8_lossy(&output.stdout).lines().map(|line| line.parse::<f64>().unwrap() * 1e3) {
            print!(" {:9.3} ({:4.1}x)", median - library, median / library);
        }
        println!();
    }
}
