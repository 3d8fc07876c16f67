//! How long an answer takes from the page's request to its asker, alone and with 100 calls waiting.
//!
//! `cargo bench --bench desk`. It fails if an answer takes more than 50 ms. The baseline is a request that the same
//! desk answers with a fixed file.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/ask/page.rs"]
mod page;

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

fn main() -> Result<()> {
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
