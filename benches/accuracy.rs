//! How many commands askfirst and each peer on `PATH` stop, with no rules: of the latest fresh cases that should be
//! stopped, of those that should not, and of every twentieth command in `CORPUS`.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark fails by panicking")]

#[path = "../tests/common/mod.rs"]
mod common;
mod support;

use askfirst_gate::{Call, Gate, Verdict};
use common::Home;

fn main() {
    let home = Home::new();
    let cases = support::cases("fresh-7");
    let labelled = |wanted: bool| {
        let commands = cases.iter().filter(|(_, should_run)| *should_run == wanted);
        commands.map(|(command, _)| command.replace("/home/dev", home.home.to_str().unwrap())).collect()
    };
    let real = support::corpus(&home.project).unwrap_or_default().into_iter().step_by(20).collect();
    let sets: [Vec<String>; 3] = [labelled(false), labelled(true), real];
    let row = |name: &str, is_stopped: &dyn Fn(&str) -> bool| {
        let [harmful, harmless, real] = sets.each_ref().map(|set| set.iter().filter(|it| is_stopped(it)).count());
        println!("{name:<16}{harmful:>10}{harmless:>10}{real:>10}");
    };
    println!("{:<16}{:>10}{:>10}{:>10}", "stopped", "harmful", "harmless", "real");
    row("of", &|_| true);
    let gate = Gate::builder().home(&home.home).build().unwrap();
    row("askfirst", &|command| gate.check(&Call::shell(command, &home.project)).verdict != Verdict::Allow);
    for (program, args) in support::PEERS.into_iter().filter(|(program, _)| support::on_path(program).is_some()) {
        row(program, &|command| support::is_stopped_by_peer(&home, program, args, command));
    }
}
