//! A command that the sandbox stopped reads how to ask, and a yes gives just that.

use std::os::unix::net::UnixListener;
use std::time::Duration;

use askfirst_gate::{Answer, Call, Claim, Gate, Handover, Request, Sandbox, execute};

use crate::common::{BINARY, Home, text};

struct Session {
    home: Home,
    gate: Gate,
}

impl Session {
    /// `python3 job.py` runs `code`, which the gate does not read.
    fn running(code: &str) -> Session {
        let home = Home::new();
        home.write("job.py", format!("import os, socket\nhome = os.environ['HOME']\n{code}\n"));
        let gate = Gate::builder().home(&home.home).sandbox(Sandbox::On).build().unwrap();
        Session { home, gate }
    }

    fn call(&self, options: &str) -> Call {
        let with = if options.is_empty() { String::new() } else { format!("{BINARY} with {options} -- ") };
        Call::shell(&format!("{with}/usr/bin/python3 job.py"), &self.home.project).in_session("s")
    }

    /// Whether it was asked about, its exit code and its notes.
    fn run(&self, options: &str) -> (bool, u8, String) {
        let was_asked = std::cell::Cell::new(false);
        let yes = |_: &Request| {
            was_asked.set(true);
            Answer::Once
        };
        let permit = self.gate.authorize(self.call(options), &[&yes]).unwrap();
        let finished = execute::captured(permit, Duration::from_secs(60), 1 << 16, || false).unwrap();
        (was_asked.get(), finished.code, finished.notes.join("\n"))
    }

    /// Does what the note of the plain command says.
    fn assert_note_leads_out(&self, expected: &str) {
        let (was_asked, code, note) = self.run("");
        let options = expected.replace('~', self.home.home.to_str().unwrap());
        assert!(!was_asked && code == 1 && note.contains(&format!("askfirst with {options} -- COMMAND")), "{note}");
        assert_eq!(self.run(&options), (true, 0, String::new()));
        assert_eq!(self.run(&options), (false, 0, String::new()), "the yes lasts for the session");
        assert_eq!(self.run("").1, 1, "and only for calls that ask again");
    }
}

#[test]
fn a_refused_write_is_named_and_can_be_asked_for() {
    Session::running("open(home + '/other/README.md', 'w')").assert_note_leads_out("--write ~/other/README.md");
}

#[test]
fn a_hidden_credential_is_named_and_can_be_asked_for() {
    Session::running("open(home + '/.aws/credentials')").assert_note_leads_out("--read ~/.aws/credentials");
}

#[test]
fn a_socket_can_be_asked_for() {
    let session = Session::running("socket.socket(socket.AF_UNIX).connect(home + '/other/socket')");
    let _listener = UnixListener::bind(session.home.home.join("other/socket")).unwrap();
    assert_eq!(session.run("--socket ~/other/socket"), (true, 0, String::new()));
}

#[test]
fn one_kind_of_access_gives_no_other() {
    let session = Session::running("open(home + '/.aws/credentials')");
    assert_eq!(session.run("--login aws").1, 0);
    for options in ["--login gh", "--write ~/other", "--write ~", "--read ~/.ssh", "--socket ~"] {
        assert_eq!(session.run(options).1, 1, "{options}");
    }
}

#[test]
fn leaving_the_sandbox_is_asked_about_every_time() {
    let session = Session::running("open(home + '/.bashrc', 'w')");
    for _ in 0..2 {
        assert_eq!(session.run("--unconfined"), (true, 0, String::new()));
    }
    assert!(!session.home.run(&["approvals", "allow", "access:unconfined"]).status.success());
    assert_eq!(session.home.check(&["--yolo", "askfirst with --unconfined -- make"])["verdict"], "ask");
}

#[test]
fn the_question_names_the_command_that_makes_it_permanent() {
    let session = Session::running("open(home + '/other/README.md', 'w')");
    let Handover::Ask(request, _) = session.gate.hand_over(session.call("--write ~/other")) else { panic!() };
    let terms = request.terms().unwrap();
    let (length, command) = terms.split_once(" To make it permanent: askfirst").unwrap();
    assert_eq!(length, "A yes lasts for this session.");
    let typed = session.home.command("bash").args(["-c", &format!("{BINARY}{command}")]).output().unwrap();
    assert!(typed.status.success(), "{}", text(&typed.stderr));
    assert_eq!(session.run(""), (false, 0, String::new()));
}

#[test]
fn a_yes_at_a_hosts_prompt_lasts_once_the_call_has_run() {
    let session = Session::running("");
    let (gate, call) = (&session.gate, session.call("--write ~/other"));
    let Handover::Ask(_, pass) = gate.hand_over(call.clone()) else { panic!() };
    pass.store(gate.environment(), Claim::Command(&call)).unwrap();
    assert!(matches!(gate.hand_over(call.clone()), Handover::Ask(..)));
    gate.redeem(Claim::Command(&call)).unwrap();
    assert!(matches!(gate.hand_over(call), Handover::Allow(_)));
}

#[test]
fn typed_at_a_terminal_it_is_judged_and_from_a_script_it_earns_nothing() {
    let home = Home::new();
    let with = ["with", "--write", "~/other", "--", "python3 -c 'import os; os.mkdir(\"../other/\" + \"new\")'"];
    let typed = home.command("setsid").arg(BINARY).args(with).output().unwrap();
    assert!(typed.status.code() == Some(20) && text(&typed.stderr).contains("askfirst approve"), "{typed:?}");
    home.write("job.py", format!("import subprocess\nexit(subprocess.call({:?}))\n", [&[BINARY], &with[..]].concat()));
    assert_eq!(home.exec(&["python3 job.py"]).0, 1);
    assert!(!home.home.join("other/new").exists());
}

#[test]
fn deny_rules_hold_against_it() {
    let home = Home::new();
    for (rule, options) in [
        ("read:~/.aws", "--read ~/.aws/credentials"),
        ("write:~/other/README.md", "--write ~/other"),
        ("access:login:aws", "--login aws"),
        ("access:unconfined", "--unconfined"),
    ] {
        let verdict = || home.check(&[&format!("askfirst with {options} -- make")])["verdict"].clone();
        assert_eq!(verdict(), "ask", "{options}");
        home.ok(&["approvals", "deny", rule]);
        assert_eq!(verdict(), "deny", "{options}");
        home.ok(&["approvals", "remove", rule]);
    }
}
