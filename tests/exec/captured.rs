//! The executor as an agent uses it.

use std::time::Duration;

use askfirst_gate::execute::{self, Finished};
use askfirst_gate::{Answer, Call, Gate, Permit, Request, Sandbox};

use crate::common::{Home, text};

const LONG: Duration = Duration::from_secs(600);

impl Home {
    /// Says yes to whatever is asked.
    fn permit(&self, call: Call) -> Permit {
        let gate = Gate::builder().home(&self.home).sandbox(Sandbox::On).build().unwrap();
        gate.authorize(call, &[&|_: &Request| Answer::Once]).unwrap()
    }

    pub(crate) fn approve(&self, command: &str) -> Finished {
        execute::captured(self.permit(Call::shell(command, &self.project)), LONG, 1000, || false).unwrap()
    }
}

#[test]
fn long_output_keeps_its_start_and_its_end() {
    let output = text(&Home::empty().approve("echo first; printf '%0100000d' 0; echo last >&2").output);
    assert!(output.starts_with("first\n") && output.ends_with("last\n") && output.contains("[99011 bytes left out]"));
}

#[test]
fn the_longest_commands_run() {
    let finished = Home::empty().approve(&format!("x='{}'; echo ${{x:299999}}$#", "a".repeat(300_000)));
    assert_eq!(text(&finished.output), "a0\n");
}

#[test]
fn the_time_limit_ends_a_command() {
    let home = Home::empty();
    let finished =
        execute::captured(home.permit(Call::shell("sleep 600", &home.project)), Duration::ZERO, 10, || false);
    assert!(finished.is_ok_and(|finished| finished.stopped && finished.code == 137));
}

#[test]
fn cancelling_ends_the_whole_group() {
    let home = Home::empty();
    assert!(home.command("mkfifo").arg("held").status().unwrap().success());
    let pipe = home.project.join("held");
    let reader = std::thread::spawn(|| std::fs::read(pipe));
    let permit = home.permit(Call::shell("{ echo > ready; sleep 6000; } >> held & wait", &home.project));
    assert!(execute::captured(permit, LONG, 10, || home.read("ready").is_some()).unwrap().stopped);
    // This returns only when no process holds the pipe.
    reader.join().unwrap().unwrap();
}

#[test]
fn only_a_shell_permit_runs() {
    let home = Home::empty();
    let call = Call::new("read", serde_json::json!({"path": "x", "command": "echo"}), &home.project);
    assert!(matches!(execute::captured(home.permit(call), LONG, 10, || false), Err(execute::Error::NotShell)));
}
