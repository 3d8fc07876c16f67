//! Each mode's questions, on a pseudo-terminal.

use serde_json::json;

use crate::common::{BINARY, Home};
use crate::model::{Model, Reply, call, shell, write};
use crate::pty::{Pty, QUESTION};
use crate::repository;

fn start(home: &Home, model: &Model, flags: &[&str]) -> Pty {
    Pty::askfirst(home, &[flags, &["--base-url", &model.url("/v1"), "a task"]].concat())
}

/// Gives the answers, and sees the run end well with no further question.
#[track_caller]
fn answer(mut pty: Pty, answers: &[&str]) {
    answers.iter().for_each(|keys| pty.answer(keys));
    assert_eq!(pty.exit_code(), Some(0), "{}", pty.screen());
    assert_eq!(pty.screen().matches(QUESTION).count(), answers.len(), "{}", pty.screen());
}

#[test]
fn each_mode_asks_what_it_should() {
    // A read, a write, a destructive call, an escalated one, and one that is always asked about.
    let script =
        [shell("ls"), write("a", "a"), write("../other/b", "b"), shell("rm -rf build"), write(".askfirst.toml", "")];
    for (mode, questions, permitted) in [
        ("safe", 0, 1),
        ("plan", 0, 1),
        ("cautious", 4, 5),
        ("skip-approvals", 4, 5),
        ("auto", 3, 5),
        ("autopilot", 2, 5),
        ("yolo", 1, 5),
    ] {
        let (home, model) = (repository(), Model::following(script.clone()));
        answer(start(&home, &model, &["--mode", mode]), &vec!["y\n"; questions]);
        assert_eq!(model.results().iter().filter(|it| !it.contains("refused")).count(), permitted, "{mode}");
        let done = [home.read("a").is_some(), home.read("../other/b").is_some(), home.read("build/out.o").is_none()];
        assert_eq!(done, [permitted == 5; 3], "{mode}");
    }
}

#[test]
fn a_declined_call_is_not_asked_again_and_another_way_is_taken() {
    let again = call("shell", json!({ "command": "rm  -rf build", "timeout": 9 }));
    let script = [shell("rm -rf build"), shell("ls build"), again, shell("rm build/out.o"), shell("rm -rf build")];
    let (home, model) = (repository(), Model::following(script));
    // Once something has changed, it is a new question.
    answer(start(&home, &model, &[]), &["no, only the object file\n", "\n"]);
    let results = model.results();
    assert!([0, 2].iter().all(|call| results[*call].contains("only the object file")), "{results:#?}");
    assert!(home.project.join("build").is_dir() && home.read("build/out.o").is_none());
}

#[test]
fn silence_is_a_result_too() {
    let (home, model) =
        (repository(), Model::following([shell("rm -rf build"), shell("rm -rf build"), write("a", "a")]));
    home.write("../.askfirst/permissions.toml", "timeout = 1\n");
    answer(start(&home, &model, &[]), &[""]);
    assert!(model.results()[1].contains("no answer came in time"));
    assert!(home.read("build/out.o").is_some() && home.read("a").is_some());
}

#[test]
fn a_session_approval_ends_with_the_run() {
    let home = repository();
    for _run in 0..2 {
        let model = Model::following([shell("make --version; touch a"), shell("make --version; touch a")]);
        answer(start(&home, &model, &["--cautious"]), &["s\n"]);
        assert!(!home.ok(&["approvals", "list"]).contains("touch"));
    }
}

#[test]
fn a_task_from_a_pipe_still_asks_at_the_terminal() {
    let (home, model) = (repository(), Model::following([shell("rm -rf build")]));
    let mut bash = Pty::command(&home, "bash");
    bash.args(["-c", r#"echo y | "$0" run --base-url "$1""#, BINARY, &model.url("/v1")]);
    answer(Pty::open().start(&mut bash), &["n\n"]);
    assert!(home.read("build/out.o").is_some());
}

#[test]
fn ctrl_c_stops_a_run_that_waits_for_its_model() {
    let (home, model) = (repository(), Model::following([write("a", "a"), Reply::Silence]));
    let mut pty = start(&home, &model, &[]);
    pty.expect("Wrote 1");
    pty.press("\x03");
    pty.expect("askfirst undo");
    assert_eq!(pty.exit_code(), Some(130));
}

#[test]
fn a_stop_withdraws_the_question_and_restores_the_terminal() {
    let (home, model) = (repository(), Model::following([shell("rm -rf build")]));
    let (mut pty, usual) = (start(&home, &model, &[]), Pty::open().settings());
    pty.expect(QUESTION);
    pty.signal(rustix::process::Signal::TERM);
    pty.expect("Withdrawn");
    assert_eq!((pty.exit_code(), pty.settings()), (Some(130), usual));
    assert!(home.read("build/out.o").is_some());
}
