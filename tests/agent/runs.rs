//! A run as a whole: undo, limits, interrupts, events and continuing.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value as Json, json};

use crate::common::{Home, text};
use crate::model::{Model, Reply, say, shell, write};
use crate::{Ran, agent, eventually, play, repository};

/// Waits for the end of the process whose id is in `file`. One that nobody has reaped has ended too.
pub(crate) fn has_ended(home: &Home, file: &str) {
    let id = home.read(file).unwrap();
    let stat = format!("/proc/{}/stat", id.trim());
    let is_gone = || rustix::process::test_kill_process(Pid::from_raw(id.trim().parse().unwrap()).unwrap()).is_err();
    let is_zombie = || std::fs::read_to_string(&stat).is_ok_and(|it| it.contains(") Z "));
    eventually(|| if is_gone() || is_zombie() { Ok(()) } else { Err(format!("for process {id} to end")) });
}

#[test]
fn undo_returns_the_whole_run_with_what_unknown_programs_did() {
    let home = repository();
    home.write("Makefile", "all:\n\techo lost > notes.txt; rm repro.py; mkdir out; touch out/made\n");
    let before = home.git(&["status", "--porcelain"]);
    let ran = play(&home, &[], [write("src/main.rs", "first"), shell("make"), write("README.md", "last")]);
    ran.shows("Changed  M README.md\n         M notes.txt\n         A out/made\n         D repro.py\n         M src/main.rs\n");

    // A run that changes nothing does not stand in the way.
    assert!(!play(&home, &[], [shell("ls")]).shown.contains("askfirst undo"));
    home.ok(&["undo", "--turn", "--yes"]);
    assert_eq!(home.git(&["status", "--porcelain"]), before);
    for name in ["notes.txt", "repro.py", "src/main.rs"] {
        assert_eq!(home.read(name).unwrap(), "not committed\n");
    }
}

#[test]
fn the_summarys_id_returns_ignored_folders_too() {
    let home = repository();
    let ran = play(&home, &["--yolo"], [shell("rm -rf build"), write("a", "a")]);
    let line = ran.shown.lines().find(|line| line.contains("(later: ")).unwrap();
    home.ok(&["undo", line.rsplit(' ').next().unwrap().trim_end_matches(')'), "--yes"]);
    assert_eq!(home.read("build/out.o").unwrap(), "not committed\n");
}

#[test]
fn yolo_does_not_warn_on_a_clean_tree() {
    let home = repository();
    home.git(&["add", "."]);
    home.git(&["commit", "-m", "all"]);
    assert!(!play(&home, &["--yolo"], []).shown.contains("dirty"));
}

#[test]
fn limits_end_a_run_with_their_own_code() {
    let (home, model) = (repository(), Model::following(vec![shell("true"); 5]));
    let ran = Ran::of(&mut agent(&home, &model, &["--max-turns", "2", "a task"]), &model).exits(3);
    assert_eq!(ran.shows("at --max-turns").shows("askfirst --continue").requests.len(), 2);
    for endless in [Reply::Silence, shell("sleep 600")] {
        let model = Model::following([endless]);
        Ran::of(&mut agent(&home, &model, &["--max-time", "2s", "a task"]), &model).exits(3).shows("at --max-time");
    }
}

#[test]
fn an_interrupt_ends_the_command_and_continue_repeats_nothing() {
    let home = repository();
    let calls = ["sleep 600 & echo $! > child; wait", "touch marker"];
    let model =
        Model::following([Reply::Calls(calls.map(|it| ("shell".into(), json!({ "command": it }).to_string())).into())]);
    let child =
        agent(&home, &model, &["the first task"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| home.read("child").filter(|id| id.ends_with('\n')).ok_or("for the command".into()));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    Ran::from(child.wait_with_output().unwrap(), &model).exits(130).shows("by an interrupt").shows("A child");
    has_ended(&home, "child");

    let model = Model::following([]);
    let ran = Ran::of(agent(&home, &model, &["--continue"]).current_dir(home.project.join("src")), &model).exits(0);
    assert_eq!(ran.told(0, "Killed").told(1, "did not run").requests[0]["messages"][1]["content"], "the first task");
    assert_eq!(home.read("marker"), None);
}

#[test]
fn transcripts_are_private_versioned_and_kept_by_workspace() {
    let (home, model) = (repository(), Model::following([]));
    let resume =
        |folder: &str| Ran::of(agent(&home, &model, &["--continue"]).current_dir(home.home.join(folder)), &model);
    play(&home, &[], []);
    resume("other").exits(1).shows("no earlier run");

    let folder = home.home.join(".askfirst/transcripts");
    let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!([&folder, &file].map(|it| it.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600]);
    home.write(&file, include_str!("transcript-v1.json"));
    resume("proj").exits(0).told(0, "1").told(1, "may not have run");
    assert_eq!(home.read("marker"), None);

    home.write(&file, r#"{"version": 2}"#);
    resume("proj").exits(1).shows("it has version 2");
}

#[test]
fn json_gives_one_event_a_line() {
    let (home, model) = (repository(), Model::following([write("a", "a"), shell("rm -rf src"), say("Done.")]));
    let output = agent(&home, &model, &["--json", "a task"]).output().unwrap();
    let mut events: Vec<Json> = text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    events.retain(|event| event["type"] != "notice");
    let kinds: Vec<_> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["start", "call", "result", "call", "result", "text", "text", "end"]);
    assert_eq!([&events[3]["level"], &events[4]["outcome"]], ["destructive", "refused"]);
    let end = &events[7];
    assert_eq!([&end["ending"], &end["refused"][0]["args"]["command"]], ["finished", "rm -rf src"]);
    assert_eq!(
        [&end["changed"], &end["tokens"]],
        [&json!([{ "path": "a", "how": "added" }]), &json!({ "input": 300, "output": 30 })]
    );
    assert_eq!(text(&output.stderr), "");
}

#[test]
fn a_folder_that_is_empty_and_not_in_git_is_returned_too() {
    let home = Home::empty();
    let ran = play(&home, &[], [write("src/a", "a"), shell("touch b")]);
    assert!(!ran.shows("Changed  A b\n         A src/a\n").offered().contains(&"commit"));
    home.ok(&["undo", "--turn", "--yes"]);
    assert_eq!(home.project.read_dir().unwrap().count(), 0);
}

#[test]
fn in_home_it_says_that_the_changes_are_not_known() {
    let (home, model) = (Home::empty(), Model::following([]));
    let ran = Ran::of(agent(&home, &model, &["a task"]).current_dir(&home.home), &model);
    ran.exits(0).shows("Changed  not known");
}
