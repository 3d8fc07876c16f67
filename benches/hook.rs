//! One hook call as a whole process, interleaved with `/bin/true` and with each peer that is on `PATH`; then the
//! decision alone, in this process. `CORPUS=FILE` takes commands from JSON lines with a `command` field.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;
mod support;

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use askfirst_gate::{Call, Gate};
use common::{BINARY, Home, text};

const ROUNDS: usize = 1000;
/// A peer that takes longer than this is run in every twentieth round.
const SLOW: Duration = Duration::from_millis(20);

struct Runner<'h> {
    name: &'static str,
    home: &'h Home,
    words: Vec<String>,
    payload: PathBuf,
    times: Vec<Duration>,
}

impl<'h> Runner<'h> {
    fn new(name: &'static str, home: &'h Home, program: &str, args: &[&str], command: &str) -> Option<Self> {
        let program = support::on_path(program)?;
        let payload = home.home.join(format!("{name}.json").replace('/', ""));
        std::fs::write(&payload, support::payload(command, &home.project)).unwrap();
        let words = std::iter::once(program.to_str()?).chain(args.iter().copied()).map(str::to_owned).collect();
        Some(Runner { name, home, words, payload, times: Vec::new() })
    }

    fn command(&self, wrapper: &[&str]) -> Command {
        let mut words = wrapper.iter().copied().chain(self.words.iter().map(String::as_str));
        let mut command = self.home.command(words.next().unwrap());
        command.args(words).envs([support::OFFLINE]).stdin(File::open(&self.payload).unwrap());
        command
    }

    fn time(&mut self) {
        let mut command = self.command(&[]);
        command.stdout(Stdio::null());
        let start = Instant::now();
        assert!(command.status().unwrap().success(), "{} failed", self.name);
        self.times.push(start.elapsed());
    }

    /// Needs GNU time.
    fn peak_mebibytes(&self) -> Option<f64> {
        let output = self.command(&["/usr/bin/time", "-f", "%M"]).output().ok()?;
        Some(text(&output.stderr).lines().last()?.parse::<f64>().ok()? / 1024.0)
    }
}

fn quantile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort();
    times[times.len() * percent / 100].as_secs_f64() * 1e6
}

fn whole_process() {
    let (home, ruled) = (Home::new(), Home::new());
    let rule = |n: usize| {
        [format!("tool{n} build"), format!("write:gen{n}/**"), format!("domain:host{n}.example.org")][n % 3].clone()
    };
    let rules = |range: std::ops::Range<usize>| range.map(rule).collect::<Vec<_>>();
    ruled.write("rules.toml", format!("version = 1\nallow = {:?}\ndeny = {:?}\n", rules(0..700), rules(700..1000)));
    ruled.ok(&["approvals", "import", "rules.toml"]);
    let hook = ["hook", "claude"];
    let runners = [
        Runner::new("/bin/true", &home, "true", &[], "git status"),
        Runner::new("askfirst", &home, BINARY, &hook, "git status"),
        Runner::new("askfirst, 1,000 rules", &ruled, BINARY, &hook, "git status"),
        Runner::new(
            "askfirst, a pipeline",
            &home,
            BINARY,
            &hook,
            "cd src && nl -ba main.rs | sed -n 1,20p; cargo test 2>&1 | tail",
        ),
    ];
    let peers = support::PEERS.map(|(program, args)| Runner::new(program, &home, program, args, "git status"));
    let mut runners: Vec<_> = runners.into_iter().chain(peers).flatten().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..ROUNDS {
        let mut order: Vec<_> =
            runners.iter_mut().filter(|it| round % 20 == 0 || it.times.iter().min() < Some(&SLOW)).collect();
        rng.shuffle(&mut order);
        order.into_iter().for_each(Runner::time);
    }
    assert!(home.ok(&["log", "--json"]).contains("git status"), "the hook did not reach a decision");
    let floor = quantile(&mut runners[0].times, 50);
    println!("{:<24}{:>10}{:>10}{:>8}", "whole process", "median µs", "× true", "MiB");
    for runner in &mut runners {
        let (median, memory) = (quantile(&mut runner.times, 50), runner.peak_mebibytes().unwrap_or(f64::NAN));
        println!("{:<24}{median:>10.0}{:>10.2}{memory:>8.1}", runner.name, median / floor);
    }
}

fn in_process() {
    let home = Home::new();
    let gate = Gate::builder().home(&home.home).build().unwrap();
    let cases = || support::cases("commands").into_iter().map(|(command, _)| command).collect();
    let commands = support::corpus(&home.project).unwrap_or_else(cases);
    let calls: Vec<_> = commands.iter().map(|it| Call::shell(it, &home.project)).collect();
    let time = |call| {
        let start = Instant::now();
        std::hint::black_box(gate.check(call));
        start.elapsed()
    };
    let mut times: Vec<_> = calls.iter().cycle().take(calls.len() * 5).map(time).collect();
    let (median, slow) = (quantile(&mut times, 50), quantile(&mut times, 99));
    println!("\nGate::check on {} commands: median {median:.1} µs, 99th percentile {slow:.0} µs", calls.len());
    let empty = Call::shell("", &home.project);
    let floor = quantile(&mut std::iter::repeat_n(&empty, ROUNDS).map(time).collect::<Vec<_>>(), 50);
    println!("on an empty one, which only looks for the workspace and the rule files: {floor:.1} µs");
}

fn main() {
    whole_process();
    in_process();
}
