//! All that askfirst adds to one shell call of Claude Code's in a small repository: both hooks, the wrapper, the sandbox
//! and the snapshots. Beside it stand bubblewrap alone, a shadow git repository alone and each peer's hook alone.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;
mod support;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::claude::PlayedClaude;
use common::{BINARY, Home};

/// The gate does not know this program, so the call is confined and recorded. It takes next to no time itself.
const WRITE: &str = "./tool";
const READ: &str = "true";
/// A row that takes longer than this is run in every tenth round.
const SLOW: Duration = Duration::from_millis(50);

type Row<'a> = (&'a str, Box<dyn Fn(&str) + 'a>);

fn run(command: &mut Command) {
    assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success(), "{command:?}");
}

fn main() {
    let rounds = if std::env::args().any(|arg| arg == "--bench") { 300 } else { 10 };
    let home = &Home::new();
    home.write(".env", "SHOP_TOKEN=k8Jq2mXv94LpTz0w\n");
    std::fs::copy("/bin/true", home.project.join(WRITE)).unwrap();
    let claude = PlayedClaude::install(BINARY.as_ref(), &home.home, |program| home.command(program));
    let bash = |command: &str| run(home.command("bash").args(["-c", command]));
    let shadow = |args: &[&str]| _ = home.git(&[&["--git-dir", "../shadow", "--work-tree", "."], args].concat());
    shadow(&["init"]);

    let mut rows: Vec<Row<'_>> = vec![("bash alone", Box::new(bash))];
    rows.push((
        "askfirst",
        Box::new(|command| {
            assert_eq!(claude.before(command, &home.project), None);
            run(&mut claude.shell(command, &home.project));
            claude.after(command, &home.project);
        }),
    ));
    if support::on_path("bwrap").is_some() {
        rows.push(("bubblewrap", Box::new(|command| run(support::bubblewrap(home).args(["bash", "-c", command])))));
    }
    rows.push((
        "a shadow git repository",
        Box::new(|command| {
            shadow(&["add", "-A"]);
            shadow(&["commit", "--allow-empty", "-m", "before"]);
            bash(command);
        }),
    ));
    for (program, args) in support::PEERS.into_iter().filter(|(program, _)| support::on_path(program).is_some()) {
        let hooked = move |command: &str| {
            support::is_stopped_by_peer(home, program, args, command);
            bash(command);
        };
        rows.push((program, Box::new(hooked)));
    }

    let mut times = vec![[Vec::<Duration>::new(), Vec::new()]; rows.len()];
    for round in 0..rounds {
        for ((_, call), times) in rows.iter().zip(&mut times) {
            for (command, times) in [WRITE, READ].into_iter().zip(times) {
                if round % 10 == 0 || times.last().is_some_and(|last| *last < SLOW) {
                    let start = Instant::now();
                    call(command);
                    times.push(start.elapsed());
                }
            }
        }
    }
    let median = |times: &mut Vec<Duration>| {
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1e3
    };
    let medians: Vec<_> = times.iter_mut().map(|times| times.each_mut().map(median)).collect();
    println!(
        "{:<24}{:>12}{:>12}   median ms added to bash alone, which takes {:.2}",
        "", "a write", "a read", medians[0][0]
    );
    for ((name, _), [write, read]) in rows.iter().zip(&medians).skip(1) {
        println!("{name:<24}{:>12.2}{:>12.2}", write - medians[0][0], read - medians[0][1]);
    }
}
