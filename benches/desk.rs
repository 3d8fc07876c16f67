//! How long an answer takes from the page's request to its asker, and how long a search of a long log takes.
//!
//! `cargo bench --bench desk`. An answer must take at most 50 ms, beside a request that the same desk answers with a
//! fixed file. A search of 100,000 entries, or of `ENTRIES`, must take at most 200 ms, beside `grep` on the same file.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/ask/page.rs"]
mod page;

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use askfirst_gate::ask::Desk;
use askfirst_gate::{Answer, Approver, Call, Gate, Mode, Request};
use serde_json::{Value, json};

use common::Home;
use page::Page;

const ANSWERS: usize = 300;
const TARGET: Duration = Duration::from_millis(50);
const SEARCHES: usize = 15;
const SEARCH_TARGET: Duration = Duration::from_millis(200);

fn main() -> Result<()> {
    searching(std::env::var("ENTRIES").map_or(Ok(100_000), |entries| entries.parse())?)?;
    answering()
}

fn searching(entries: usize) -> Result<()> {
    let home = Home::empty();
    let log = write_log(&home, entries)?;
    let page = Page::open(&home);
    let began = Instant::now();
    let count = page.get("log").pointer("/counts/all").cloned();
    ensure!(count == Some(json!(entries)), "the desk counts {count:?} entries");
    println!("{entries} entries, {} MiB: read once in {:.0?}", log.metadata()?.len() >> 20, began.elapsed());

    let deep = format!("before={}", entries / 100);
    let searches = [
        ("a rare word", "text=MODULE_777", "MODULE_777"),
        ("a common word", "text=cargo", "cargo"),
        ("a word in none", "text=absent", "absent"),
        ("a path", "path=src/module_7", "src/module_7"),
        ("denied", "show=deny", r#""verdict":"deny""#),
        ("a deep page", &deep, "version"),
    ];
    for (name, query, pattern) in searches {
        let mut grep = home.command("grep");
        grep.args(["-ciF", pattern]).arg(&log);
        let (median, slowest) = timed(|| Ok(page.get(&format!("log?{query}"))))?;
        let ratio = median.div_duration_f64(timed(|| Ok(grep.output()?))?.0);
        println!("{name:>14}: median {median:.2?}, slowest {slowest:.2?}, {ratio:.2} times grep");
        ensure!(slowest <= SEARCH_TARGET, "a search must answer within {SEARCH_TARGET:?}");
    }
    Ok(())
}

/// Real entries, repeated with other names and sessions.
fn write_log(home: &Home, entries: usize) -> Result<PathBuf> {
    let gate = Gate::builder().home(&home.home).build()?;
    let commands =
        ["cargo test module_NUMBER", "grep -n total src/module_NUMBER.rs", "sudo make NUMBER", "rm -rf NUMBER"];
    let read = Call::new("read", json!({ "path": "src/module_NUMBER.rs" }), &home.project);
    for call in commands.map(|command| Call::shell(command, &home.project)).into_iter().chain([read]) {
        _ = gate.authorize(call.in_session("SESSION"), &[]);
    }
    let log = askfirst_state::log::path(gate.environment());
    let samples = std::fs::read_to_string(&log)?;
    let entry = |(number, sample): (usize, &str)| {
        sample.replace("NUMBER", &number.to_string()).replace("SESSION", &format!("{:036}", number / 200))
    };
    std::fs::write(
        &log,
        samples.split_inclusive('\n').cycle().take(entries).enumerate().map(entry).collect::<String>(),
    )?;
    Ok(log)
}

fn timed<T>(mut work: impl FnMut() -> Result<T>) -> Result<(Duration, Duration)> {
    let time = |_| {
        let began = Instant::now();
        work().map(|_| began.elapsed())
    };
    median_and_slowest((0..SEARCHES).map(time).collect::<Result<_>>()?)
}

fn answering() -> Result<()> {
    let home = Home::empty();
    let page = Page::open(&home);
    let gate = Gate::builder().home(&home.home).mode(Mode::Cautious).build()?;
    let call = Call::shell("mkdir made", &home.project);
    for waiting in [1, 100] {
        let (mut answers, mut baselines) = (Vec::new(), Vec::new());
        for _ in 0..ANSWERS / waiting {
            for (answer, baseline) in round(&page, &gate, &call, waiting)? {
                answers.push(answer);
                baselines.push(baseline);
            }
        }
        let ((median, slowest), (baseline, _)) = (median_and_slowest(answers)?, median_and_slowest(baselines)?);
        let ratio = median.div_duration_f64(baseline);
        println!("{waiting:>3} waiting: median {median:.2?}, slowest {slowest:.2?}, {ratio:.2} times a fixed file");
        ensure!(slowest <= TARGET, "an answer must reach its asker within {TARGET:?}");
    }
    Ok(())
}

/// Lets `waiting` calls gather and answers them one by one. Gives each answer's time, with a baseline taken beside it.
fn round(page: &Page, gate: &Gate, call: &Call, waiting: usize) -> Result<Vec<(Duration, Duration)>> {
    let (arrived, arrivals) = mpsc::channel();
    let timed_desk = |request: &Request| {
        let answer = Desk::of(gate).ask(request);
        let _ = arrived.send((Instant::now(), answer.clone()));
        answer
    };
    std::thread::scope(|scope| {
        for _ in 0..waiting {
            scope.spawn(|| gate.authorize(call.clone(), &[&timed_desk]).is_ok());
        }
        let answer = |card: &Value| {
            let began = Instant::now();
            page.send("GET /icon.svg", &[], &Value::Null);
            let (baseline, clicked) = (began.elapsed(), Instant::now());
            page.answer(card, json!("once"));
            let (arrival, answer) = arrivals.recv()?;
            ensure!(answer == Answer::Once, "the asker got {answer:?}");
            Ok((arrival - clicked, baseline))
        };
        page.cards(waiting).iter().map(answer).collect()
    })
}

fn median_and_slowest(mut times: Vec<Duration>) -> Result<(Duration, Duration)> {
    times.sort();
    times.get(times.len() / 2).copied().zip(times.last().copied()).context("nothing was timed")
}
