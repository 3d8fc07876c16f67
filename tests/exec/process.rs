//! `exec` behaves as `bash -c` would.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{BINARY, Home, text};

#[test]
fn streams_and_the_exit_code_pass_through() {
    let output = Home::empty().feed(&["exec", "read -r line; echo \"out $line\"; echo err >&2; exit 7"], "in\n");
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(7), "out in\n".into()));
    assert!(text(&output.stderr).ends_with("err\n"));
}

#[test]
fn output_and_errors_keep_their_order_in_one_file() {
    let home = Home::empty();
    let log = std::fs::File::create(home.home.join("log")).unwrap();
    let mut exec = home.command(BINARY);
    exec.args(["exec", "for i in {1..200}; do echo out; echo err >&2; done"]);
    assert!(exec.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap().success());
    assert!(home.read("../log").unwrap().ends_with(&"out\nerr\n".repeat(200)));
}

#[test]
fn several_arguments_stay_words() {
    let output = Home::empty().run(&["exec", "printf", "[%s]", "a b", "$HOME;", "--local"]);
    assert_eq!(text(&output.stdout), "[a b][$HOME;][--local]");
}

#[test]
fn a_signal_reaches_the_command() {
    let home = Home::empty();
    for (command, code) in
        [("trap 'exit 3' TERM; echo ready; while :; do read -rt 0.05; done", 3), ("echo ready; read -r", 143)]
    {
        let mut exec = home.command(BINARY);
        let mut exec = exec.args(["exec", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let _held_open = exec.stdin.take();
        BufReader::new(exec.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        kill_process(Pid::from_child(&exec), Signal::TERM).unwrap();
        assert_eq!(exec.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn a_background_process_neither_holds_exec_up_nor_loses_its_errors() {
    let home = Home::empty();
    let mut exec = home.command(BINARY);
    exec.args(["exec", "{ read -r <&3; echo late >&2; } 3<&0 <&0 & :"]);
    let mut exec = exec.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = exec.stdin.take();
    assert!(exec.wait().unwrap().success());
    drop(input);
    assert!(std::io::read_to_string(exec.stderr.take().unwrap()).unwrap().ends_with("late\n"));
}

#[test]
fn a_refused_command_exits_20_and_no_part_of_it_runs() {
    let home = Home::new();
    home.write("../rules.toml", "version = 1\n");
    for (args, reason) in [
        (&["echo > ran; git push"][..], "No mode allows it"),
        (&["echo > ran; echo > ~/new"], "needs approval"),
        (&["--mode", "safe", "echo > ran"], "only reads"),
        (&["--rules", "../rules.toml", "--yolo", "echo > ran; echo >> ../rules.toml"], "own settings"),
        (&["--no-sandbox", "--mode", "skip-approvals", "echo > ran"], "needs approval"),
        (&["--no-sandbox", "--local", "echo > ran; make"], "no sandbox enforces Local"),
    ] {
        let (code, said) = home.exec(args);
        assert!(code == 20 && said.contains(reason) && home.read("ran").is_none(), "{args:?}: {said}");
    }
}

#[test]
fn model_keys_and_what_would_steer_bash_are_not_passed_on() {
    let home = Home::empty();
    home.write("start-up", "echo steered\n");
    let seen = |flags: &[&str]| {
        let mut exec = home.command(BINARY);
        exec.arg("exec")
            .args(flags)
            .arg("echo \"${OPENAI_API_KEY:+OPENAI},${ANTHROPIC_API_KEY:+ANTHROPIC},${MAPS_API_KEY:+MAPS}\"");
        exec.envs(["OPENAI", "ANTHROPIC", "MAPS"].map(|name| (format!("{name}_API_KEY"), name)));
        text(&exec.env("BASH_ENV", "start-up").output().unwrap().stdout)
    };
    assert_eq!(seen(&[]), ",,MAPS\n");
    assert_eq!(seen(&["--no-sandbox"]), "OPENAI,ANTHROPIC,MAPS\n");
}
