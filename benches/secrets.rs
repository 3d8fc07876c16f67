//! What masking costs: much output through `askfirst exec` with 200 known values, beside a pipe through `cat`.
//!
//! Run it with `cargo bench --bench secrets`. The two take turns, so a busy machine slows both alike. The output is this
//! project's own source, over and over, with one value in each round of it.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use common::{BINARY, Home, text};

const BUDGET: &str = "1.5 times, in constant memory";
const VALUES: usize = 200;
const ROUNDS: usize = 5;

fn main() {
    let largest = if std::env::args().any(|arg| arg == "--bench") { 1000 } else { 20 };
    let (home, mut rng) = (Home::new(), fastrand::Rng::with_seed(1));
    let values: Vec<String> =
        (0..VALUES).map(|_| (0..rng.usize(16..64)).map(|_| rng.alphanumeric()).collect()).collect();
    let env: String = values.iter().enumerate().map(|(number, value)| format!("TOKEN_{number}={value}\n")).collect();
    let mut sources = Command::new("sh");
    let sources =
        sources.args(["-c", "cat crates/*/src/*.rs"]).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let megabyte: Vec<_> = values[0].bytes().chain(sources.stdout.into_iter().cycle()).take(1_000_000).collect();
    home.write("target/text", megabyte.repeat(10));

    println!(
        "{:<24}{:>8}{:>10}{:>10}{:>8}{:>8}   median s; the budget is {BUDGET}",
        "values", "MB", "cat", "masked", "ratio", "MiB"
    );
    // The shortest value sets the pace of the search.
    for (kind, extra) in [("of 16 to 64 bytes", ""), ("and one of 6 bytes", "DB_PASSWORD=k7w2q9\n")] {
        home.write(".env", format!("{env}{extra}"));
        for megabytes in [largest / 10, largest].into_iter().filter(|size| *size >= 10) {
            let command = format!("cat{}", " target/text".repeat(megabytes / 10));
            let both = |_| {
                let plain = drain(home.command("bash").args(["-c", &format!("{command} | cat")]));
                let masked = drain(home.command(BINARY).args(["exec", &command]));
                assert_eq!(
                    plain.bytes + megabytes * "[secret: TOKEN_0]".len(),
                    masked.bytes + megabytes * values[0].len()
                );
                (plain.seconds, masked)
            };
            let (mut plain, mut masked): (Vec<_>, Vec<_>) = (0..ROUNDS).map(both).unzip();
            plain.sort_by(f64::total_cmp);
            masked.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
            let (plain, Drained { seconds, mib, .. }) = (plain[ROUNDS / 2], &masked[ROUNDS / 2]);
            println!("{kind:<24}{megabytes:>8}{plain:>10.3}{seconds:>10.3}{:>8.2}{mib:>8.1}", seconds / plain);
        }
    }
}

struct Drained {
    seconds: f64,
    bytes: usize,
    /// The most memory that the process was seen to have had. 0 where there is no `/proc`.
    mib: f64,
}

fn drain(command: &mut Command) -> Drained {
    let begun = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut buffer) = (child.stdout.take().unwrap(), vec![0; 128 << 10]);
    let (mut bytes, mut mib, mut next_look) = (0, 0.0, 0);
    while let count @ 1.. = output.read(&mut buffer).unwrap() {
        bytes += count;
        if bytes > next_look {
            next_look += 8 << 20;
            mib = peak_mib(child.id()).unwrap_or(mib);
        }
    }
    assert!(child.wait().unwrap().success());
    Drained { seconds: begun.elapsed().as_secs_f64(), bytes, mib }
}

fn peak_mib(process: u32) -> Option<f64> {
    let status = text(&std::fs::read(format!("/proc/{process}/status")).ok()?);
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}
