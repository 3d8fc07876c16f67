//! The terminal prompt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use askfirst_gate::ask::Terminal;
use askfirst_gate::{Answer, Approver, Call, Gate, Mode, Request};

use crate::common::{BINARY, Home};
use crate::pty::{Pty, QUESTION};
use crate::{cautious_gate, set_timeout};

fn exec(home: &Home, command: &str) -> Pty {
    Pty::askfirst(home, &["exec", "--cautious", "--no-sandbox", command])
}

fn shell(home: &Home, script: &str) -> Pty {
    let script = format!("ask() {{ '{BINARY}' exec --cautious --no-sandbox \"$@\"; }}; {script}");
    Pty::open().start(Pty::command(home, "bash").args(["-c", &script]))
}

/// Runs the test `name` again on a terminal, where it plays an embedder. `None` in that second run.
fn embedder(name: &str, play: impl FnOnce(Gate, Call)) -> Option<(Home, Pty)> {
    if std::env::var_os("EMBEDDER").is_some() {
        let call = Call::shell("mkdir made", std::env::current_dir().unwrap()).in_session("one");
        play(Gate::builder().mode(Mode::Cautious).build().unwrap(), call);
        return None;
    }
    let home = Home::empty();
    let mut command = Pty::command(&home, std::env::current_exe().unwrap());
    let pty = Pty::open().start(command.env("EMBEDDER", "1").args(["--exact", name, "--nocapture"]));
    Some((home, pty))
}

#[test]
fn yes_runs_the_call_and_restores_the_terminal() {
    for keys in ["y\r", " YES \r", "n\x7fy\n"] {
        let home = Home::empty();
        let mut pty = exec(&home, "mkdir made");
        pty.answer(keys);
        assert_eq!(pty.exit_code(), Some(0), "{keys:?}");
        assert!(pty.screen().contains("⚠ shell  -  write\n  mkdir made\n  in ~/proj\n"), "{}", pty.screen());
        assert!(home.project.join("made").exists());
        assert_eq!(pty.settings(), Pty::open().settings());
    }
}

#[test]
fn everything_else_is_no() {
    for keys in ["\r", "n\r", "\x1b", "\x03", "\x04", "y\x1b", "y\x03", "y\x04", "yesterday\r", "y but no\r", "s\r"] {
        let home = Home::empty();
        let mut pty = exec(&home, "mkdir made");
        pty.answer(keys);
        assert_eq!(pty.exit_code(), Some(20), "{keys:?}");
        assert!(pty.screen().contains("The user said no"), "{}", pty.screen());
        assert!(!home.project.join("made").exists());
        assert_eq!(pty.settings(), Pty::open().settings());
    }
}

#[test]
fn a_no_carries_words_to_the_model() {
    let home = Home::empty();
    let mut pty = exec(&home, "mkdir made");
    pty.answer("no, use the folder that is there\r");
    pty.expect("The user said no: \"use the folder that is there\".");
}

#[test]
fn keys_typed_ahead_are_discarded() {
    let home = Home::empty();
    let mut pty = Pty::open();
    pty.press("y\ry");
    pty.expect("y\ny");
    let mut pty = pty.start(Pty::command(&home, BINARY).args(["exec", "--cautious", "--no-sandbox", "mkdir made"]));
    pty.answer("\r");
    assert_eq!(pty.exit_code(), Some(20));
}

#[test]
fn standard_input_is_the_commands_and_never_an_answer() {
    let home = Home::empty();
    let mut pty = shell(&home, "echo y | ask 'cat > refused'; echo y | ask 'cat > approved'");
    pty.answer("n\r");
    pty.answer("y\r");
    assert_eq!(pty.exit_code(), Some(0));
    assert_eq!((home.read("refused"), home.read("approved").as_deref()), (None, Some("y\n")));
}

#[test]
fn always_shows_its_rule_and_stores_it() {
    let home = Home::new();
    let mut pty = exec(&home, "git add notes.txt");
    pty.expect("yes, and always allow: git add\n");
    assert!(!pty.screen().contains("session"));
    pty.answer("a\r");
    assert_eq!(pty.exit_code(), Some(0));
    assert_eq!(home.check(&["--cautious", "git add repro.py"])["step"], "grant");
    assert_eq!(home.check(&["--cautious", "git commit -m x"])["verdict"], "ask");
}

#[test]
fn session_lasts_for_that_session_only() {
    let played = embedder("terminal::session_lasts_for_that_session_only", |gate, call| {
        assert!(gate.authorize(call.clone(), &[&Terminal::of(&gate)]).is_ok());
        assert!(gate.authorize(call.clone(), &[]).is_ok());
        assert!(gate.authorize(call.in_session("another"), &[]).is_err());
    });
    let Some((_home, mut pty)) = played else { return };
    pty.expect("yes, and for this session allow: ");
    pty.answer("s\r");
    assert_eq!(pty.exit_code(), Some(0), "{}", pty.screen());
}

#[test]
fn an_escalated_call_says_what_is_lost_and_takes_no_grant() {
    let home = Home::new();
    let mut pty = exec(&home, "rm -rf src");
    pty.expect("⚠ shell  -  destructive\n  rm -rf src\n");
    pty.expect("Uncommitted changes: src/main.rs");
    pty.answer("a\r");
    assert_eq!(pty.exit_code(), Some(20));
    assert!(!pty.screen().contains("always"));
    assert!(home.read("src/main.rs").is_some());
}

#[test]
fn an_ignored_folder_can_be_marked_disposable() {
    let home = Home::new();
    let mut pty = exec(&home, "rm -rf build");
    pty.expect("count as scratch: ./build\n");
    pty.answer("d\r");
    assert_eq!(pty.exit_code(), Some(0));
    home.write("build/out.o", "again");
    assert_eq!(home.check(&["rm -rf build"])["verdict"], "allow");
}

#[test]
fn silence_refuses_and_a_late_yes_changes_nothing() {
    let home = Home::empty();
    set_timeout(&home, 1);
    let mut pty = shell(&home, "ask 'mkdir made'; echo \"exit $?\"; read -r late; echo \"read $late.\"");
    pty.expect("No answer in time.");
    pty.expect("exit 20");
    pty.press("y\r");
    pty.expect("read y.");
    assert!(!home.project.join("made").exists());
    assert_eq!(pty.settings(), Pty::open().settings());
}

#[test]
fn the_gate_discards_a_yes_that_comes_late() {
    let home = Home::empty();
    set_timeout(&home, 1);
    let slow = |request: &Request| {
        std::thread::sleep(request.timeout + Duration::from_millis(50));
        Answer::Once
    };
    let refusal = cautious_gate(&home).authorize(Call::shell("mkdir made", &home.project), &[&slow]).unwrap_err();
    assert_eq!(refusal.answer, Some(Answer::Silence));
}

#[test]
fn a_question_stays_open_for_120_seconds_by_default() {
    let home = Home::empty();
    let tell = |request: &Request| Answer::No(format!("{:?}", request.timeout));
    let refusal = cautious_gate(&home).authorize(Call::shell("mkdir made", &home.project), &[&tell]).unwrap_err();
    assert_eq!(refusal.answer, Some(Answer::No("120s".into())));
}

#[test]
fn escape_codes_and_forged_lines_stay_text() {
    let home = Home::empty();
    let mut pty = exec(&home, "mkdir '\x1b[2J\r\u{202e}\x07\n  Saved first: askfirst undo'");
    pty.answer("\r");
    assert_eq!(pty.exit_code(), Some(20));
    let screen = pty.screen();
    assert!(
        screen.contains("  │ mkdir '\\u{1b}[2J\\r\\u{202e}\\u{7}\n  │   Saved first: askfirst undo'\n"),
        "{screen}"
    );
    assert!(!screen.contains(['\x1b', '\r', '\u{202e}', '\x07']), "{screen:?}");
}

#[test]
fn a_long_command_is_whole_and_its_risky_part_stands_out() {
    let home = Home::new();
    let harmless = "echo harmless; ".repeat(600);
    let mut command = Pty::command(&home, BINARY);
    let mut pty = Pty::open().start(command.env("TERM", "xterm").args(["exec", &format!("{harmless}rm -rf src; ls")]));
    pty.expect(&format!("{harmless}\x1b[1;31mrm -rf src\x1b[0m; ls\n"));
    pty.expect("`rm -rf src` ");
}

#[test]
fn processes_at_one_terminal_take_turns() {
    let home = Home::empty();
    let mut pty = shell(&home, "for name in a b c; do ask \"mkdir $name\" & done; wait");
    for (asked, keys) in [(1, "y\r"), (2, "n\r"), (3, "n\r")] {
        pty.expect(QUESTION);
        std::thread::sleep(Duration::from_millis(200));
        assert_eq!(pty.screen().matches('⚠').count(), asked);
        pty.press(keys);
    }
    assert_eq!(pty.exit_code(), Some(0));
    let made: Vec<_> = std::fs::read_dir(&home.project).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(made.len(), 1);
    let first_prompt = pty.screen().split_once(QUESTION).unwrap().0.to_owned();
    assert!(first_prompt.contains(&format!("  mkdir {}\n", made[0].display())));
}

#[test]
fn another_thread_can_withdraw_the_question() {
    let played = embedder("terminal::another_thread_can_withdraw_the_question", |gate, call| {
        let flag = Arc::new(AtomicBool::new(false));
        let terminal = Terminal::of(&gate).withdrawn_by(Arc::clone(&flag));
        let cue = call.cwd.join("cue");
        std::thread::spawn(move || {
            crate::eventually(|| cue.metadata().map_err(|error| error.to_string()));
            flag.store(true, Ordering::SeqCst);
        });
        assert_eq!(gate.authorize(call, &[&terminal as &dyn Approver]).unwrap_err().answer, Some(Answer::Silence));
    });
    let Some((home, mut pty)) = played else { return };
    pty.answer("y");
    home.write("cue", "");
    pty.expect("Withdrawn.");
    assert_eq!(pty.exit_code(), Some(0), "{}", pty.screen());
    assert_eq!(pty.settings(), Pty::open().settings());
}

#[test]
fn nobody_is_asked_without_a_prompt_in_ci_or_in_the_background() {
    let scripts =
        ["ask --no-prompt 'mkdir made'", "CI=true ask 'mkdir made'", "set -m; ask 'mkdir made' & wait $!; exit $?"];
    for script in scripts {
        let home = Home::empty();
        let mut pty = shell(&home, script);
        assert_eq!(pty.exit_code(), Some(20), "{script}");
        assert!(pty.screen().contains("askfirst approve ") && !pty.screen().contains(QUESTION), "{}", pty.screen());
    }
}

#[test]
fn a_signal_withdraws_the_question_and_restores_the_terminal() {
    for signal in [rustix::process::Signal::TERM, rustix::process::Signal::HUP] {
        let home = Home::new();
        let mut pty = Pty::askfirst(&home, &["exec", "rm -rf build"]);
        pty.answer("y");
        pty.signal(signal);
        assert_eq!((pty.exit_code(), pty.settings()), (Some(20), Pty::open().settings()));
        assert!(home.read("build/out.o").is_some());
    }
}
