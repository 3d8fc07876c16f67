//! Held calls, `askfirst review` and `askfirst away`. Every remote is a folder in the test's own home.

use std::time::Duration;

use askfirst_gate::outbox::NotRun;
use askfirst_gate::{Answer, Call, Gate, Handover, Request, execute};
use serde_json::{Value, json};

use crate::common::{BINARY, Home, text};
use crate::pty::Pty;

const CHOICE: &str = "[r/S/d] ";

/// A project whose `main` is one commit, `second`, ahead of its remote.
fn project() -> Home {
    let home = Home::new();
    home.git(&["init", "--bare", "-b", "main", "../remote.git"]);
    home.git(&["remote", "add", "origin", "../remote.git"]);
    home.git(&["push", "-u", "origin", "main"]);
    home.git(&["config", "user.name", "dev"]);
    home.git(&["config", "user.email", "dev@example.com"]);
    commit(&home, "second");
    home
}

fn commit(home: &Home, subject: &str) {
    home.git(&["commit", "--allow-empty", "-m", subject]);
}

fn published(home: &Home) -> String {
    home.git(&["-C", "../remote.git", "log", "--format=%s", "-1"]).trim().to_owned()
}

fn gate(home: &Home) -> Gate {
    Gate::builder().home(&home.home).surface("tester").build().unwrap()
}

/// What the model is told. The call is only judged.
fn refusal(home: &Home, command: &str) -> String {
    gate(home).authorize(Call::shell(command, &home.project), &[]).unwrap_err().to_string()
}

fn held(home: &Home) -> Vec<String> {
    gate(home).tickets().iter().map(|ticket| ticket.request.call.command().unwrap().to_owned()).collect()
}

fn review(home: &Home) -> Value {
    serde_json::from_str(&home.ok(&["review", "--json"])).unwrap()
}

fn at_terminal(home: &Home) -> Pty {
    Pty::open().start(Pty::command(home, BINARY).arg("review").env("PAGER", "cat"))
}

fn choose(pty: &mut Pty, keys: &str) {
    pty.expect(CHOICE);
    pty.press(keys);
}

#[test]
fn a_push_is_held_shown_and_published_by_the_user() {
    let home = project();
    assert!(home.run(&["exec", "echo new > new.txt && git add new.txt && git commit -qm third"]).status.success());
    let told = refusal(&home, "git push");
    assert!(
        told.contains("askfirst review") && told.contains("git_push = \"ask\"") && !told.contains("approve"),
        "{told}"
    );
    refusal(&home, "rm -rf build");
    refusal(&home, "rm -rf dist");
    refusal(&home, "git push");
    assert_eq!(held(&home), ["git push", "rm -rf build", "rm -rf dist"]);

    let seen = review(&home);
    let subjects = |commits: &Value| Vec::from_iter(commits.as_array().unwrap().iter().map(|it| it["subject"].clone()));
    assert_eq!(subjects(&seen["commits"]), ["third"]);
    assert_eq!(subjects(&seen["held"][0]["pushes"][0]["commits"]), ["third", "second"]);
    assert_eq!(seen["files"][0]["hunks"][0]["lines"], json!(["+new\n"]));
    assert!(home.ok(&["review"]).contains("2 commits would go to origin (../remote.git)"));
    assert_eq!(published(&home), "start");

    let mut pty = at_terminal(&home);
    ["r\r", "\r", "d\r"].iter().for_each(|keys| choose(&mut pty, keys));
    assert_eq!(pty.exit_code(), Some(0), "{}", pty.screen());
    assert_eq!((published(&home).as_str(), held(&home)), ("third", vec!["rm -rf build".to_owned()]));
    assert!(home.project.join("build").exists() && home.project.join("dist").exists());
    assert_eq!(review(&home)["commits"], json!([]));

    let mut pty = at_terminal(&home);
    choose(&mut pty, "r\r");
    assert_eq!(pty.exit_code(), Some(0), "{}", pty.screen());
    assert!(!home.project.join("build").exists() && held(&home).is_empty());
}

#[test]
fn a_review_names_lost_work_and_what_the_sandbox_refused() {
    let home = project();
    home.write("tidy.py", "import os\nos.remove('notes' + '.txt')\n");
    home.write("stray.py", "import os\nopen(os.path.expanduser('~/Documents/' + 'stray'), 'w')\n");
    home.ok(&["exec", "python3 tidy.py"]);
    let is_confined = !home.run(&["exec", "python3 stray.py"]).status.success();
    let shown = home.ok(&["review"]);
    assert!(shown.contains("Lost work") && shown.contains("-not committed"), "{shown}");
    assert_eq!(shown.contains("python3 stray.py: write to"), is_confined, "{shown}");
    refusal(&home, "git push");
    let path = format!("{}:{}", BINARY.trim_end_matches("askfirst"), std::env::var("PATH").unwrap());
    let from_inside = home.command(BINARY).args(["exec", "askfirst review --json"]).env("PATH", path).output().unwrap();
    let from_inside = text(&from_inside.stdout) + &text(&from_inside.stderr);
    assert!(from_inside.contains("\"subject\":\"second\""), "{from_inside}");
}

#[test]
fn only_what_the_user_could_run_is_held() {
    let home = project();
    home.ok(&["approvals", "deny", "cargo publish"]);
    for command in [
        "sudo git push",
        "git push; reboot",
        "git push --force",
        "git push origin +main",
        "git push --force-with-lease -f",
        "git push origin :feature",
        "cargo publish",
        "askfirst review",
    ] {
        assert!(!refusal(&home, command).contains("is held for"), "{command}");
    }
    let push = || Call::shell("git push", &home.project);
    gate(&home).in_mode(askfirst_gate::Mode::Plan).authorize(push(), &[]).unwrap_err();
    Gate::builder().home(&home.home).local().build().unwrap().authorize(push(), &[]).unwrap_err();
    gate(&home)
        .authorize(Call::shell("rm -rf web", &home.project), &[&|_: &Request| Answer::No(String::new())])
        .unwrap_err();
    assert_eq!(held(&home), [""; 0]);

    let holdable = ["git push --force-with-lease", "git push origin \"$B\"", "npm run ship", "scripts/release.sh"];
    holdable.iter().for_each(|command| drop(refusal(&home, command)));
    assert_eq!(held(&home), holdable);
    assert!(gate(&home).approve(gate(&home).tickets().remove(0)).is_err());
}

#[test]
fn of_a_commit_and_a_push_only_the_push_is_held() {
    let home = project();
    let told = refusal(&home, "cd web && git commit -am x && git push origin main 2>&1 | tail -3");
    assert!(told.contains("run `git commit`") && told.contains("`git push origin main` is held"), "{told}");
    assert_eq!(gate(&home).tickets()[0].request.call.cwd, home.project.join("web"));
    ["cd web && git push origin main", "git push -q", "git push -q 2>&1 | tail; echo done", "git push -q || true"]
        .iter()
        .for_each(|command| drop(refusal(&home, command)));
    assert_eq!(held(&home), ["git push origin main", "cd web && git push origin main", "git push -q"]);
    for command in [
        "git switch -c later && git push origin HEAD",
        "gh pr checkout 5 && git push",
        "npm version patch && npm publish",
        "if [ -f ok ]; then git commit -am x; git push origin main:a; fi",
        "git commit -am x || git push origin main:b",
    ] {
        assert!(refusal(&home, command).contains("a call of its own, which will be held"), "{command}");
    }
    assert_eq!(held(&home).len(), 3);
}

#[test]
fn a_held_call_leaves_only_once_it_has_worked() {
    let home = project();
    let (gate, command) = (gate(&home), "git push ../missing.git main");
    refusal(&home, &format!("{command} 2>&1 | tail -5"));
    let shown = gate.held(&gate.tickets()[0]);
    let ran = gate.run_held(&shown.id, &shown.seal, |it| execute::captured(it, Duration::from_secs(60), 99, || false));
    assert_eq!((ran.unwrap().code, held(&home)), (128, vec![command.to_owned()]));

    refusal(&home, "gh pr comment 1 -b hi");
    home.ok(&["approvals", "allow", "gh pr comment"]);
    assert!(gate.authorize(Call::shell("gh pr comment 1 -b hi", &home.project), &[]).is_ok());
    assert_eq!(held(&home), [command]);
    refusal(&home, "gh pr comment 1 -b 'two\nlines'");
    assert!(review(&home)["held"][1]["warnings"].to_string().contains("may have done it already"));
}

#[test]
fn a_review_shows_a_body_a_hook_and_the_commits_that_a_lease_would_drop() {
    let (home, value) = (project(), "q8Zr2LmX7vB4nT9cK1wY");
    home.write(".env", format!("SHOP_TOKEN={value}\n"));
    home.write("body.md", "Says hello.\n");
    home.git(&["push"]);
    home.git(&["reset", "--soft", "HEAD~"]);
    home.git(&["config", "core.hooksPath", ".husky"]);
    home.write(".husky/pre-push", "true\n");
    refusal(&home, "gh pr create --body-file body.md");
    refusal(&home, "git push --force-with-lease");
    let before = review(&home);
    assert_eq!(before["held"][0]["files"], json!([{"name": "body.md", "lines": ["Says hello."]}]));
    let warnings = before["held"][1]["warnings"].to_string();
    assert!(warnings.contains("1 in all: second") && warnings.contains(".husky/pre-push"), "{warnings}");

    home.write("body.md", format!("Try {value}\n"));
    home.write(".husky/pre-push", "false\n");
    let after = review(&home);
    assert!((0..2).all(|call| after["held"][call]["seal"] != before["held"][call]["seal"]));
    assert!(after.to_string().contains("body.md holds the secret SHOP_TOKEN") && !after.to_string().contains(value));
    home.write("body.md", "line\n".repeat(203));
    assert_eq!(review(&home)["held"][0]["files"][0]["lines"][200], "(and 3 more lines)");
    home.write("body.md", "line\n".repeat(1 << 20));
    assert!(review(&home)["held"][0]["warnings"].to_string().contains("too large to be shown"));
}

#[test]
fn the_work_of_a_work_tree_is_reviewed_after_it_is_gone_and_its_checkout_is_not() {
    let home = project();
    home.ok(&["exec", "git worktree add -qb inner .worktrees/inner"]);
    home.git(&["worktree", "add", "-b", "side", "../feature"]);
    let exec = |command| home.command(BINARY).args(["exec", command]).current_dir(home.home.join("feature")).output();
    assert!(exec("echo new > new.txt && git add new.txt && git commit -qm third").unwrap().status.success());
    gate(&home).authorize(Call::shell("git push origin side", home.home.join("feature")), &[]).unwrap_err();
    home.git(&["worktree", "remove", "../feature"]);
    let seen = review(&home);
    assert_eq!((seen["files"].as_array().unwrap().len(), seen["held"].as_array().unwrap().len()), (1, 1), "{seen}");
    assert!(seen["commits"].to_string().contains("third"), "{seen}");
}

#[test]
fn what_runs_is_what_was_shown() {
    let home = project();
    refusal(&home, "git push");
    let gate = gate(&home);
    let show = || gate.held(&gate.tickets()[0]);
    let run = |seal: &str| {
        gate.run_held(&show().id, seal, |permit| execute::captured(permit, Duration::from_secs(60), 4096, || false))
    };
    let changes: [&dyn Fn(); 3] = [
        &|| commit(&home, "slipped in"),
        &|| drop(home.git(&["commit", "--amend", "--allow-empty", "-m", "slipped in", "--date=2001-01-01T00:00"])),
        &|| drop(home.git(&["config", "remote.origin.pushurl", "../missing.git"])),
    ];
    for change in changes {
        let seal = show().seal;
        change();
        assert!(matches!(run(&seal), Err(NotRun::Changed)));
    }
    assert_ne!(run(&show().seal).unwrap().code, 0);
    home.git(&["config", "--unset", "remote.origin.pushurl"]);
    let seal = show().seal;
    home.ok(&["approvals", "deny", "git push"]);
    assert!(matches!(run(&seal), Err(NotRun::Obstacle(_))));
    assert_eq!(published(&home), "start");
    home.ok(&["approvals", "remove", "git push"]);
    assert!(text(&run(&seal).unwrap().output).contains("main -> main"));
    assert!(published(&home) == "slipped in" && held(&home).is_empty());
}

#[test]
fn a_push_warns_of_a_secret_that_a_later_commit_took_out_and_of_another_branch() {
    let (home, value) = (project(), "q8Zr2LmX7vB4nT9cK1wY");
    home.write(".env", format!("SHOP_TOKEN={value}\n"));
    for content in [value, "gone"] {
        home.write("web/index.js", content);
        home.git(&["commit", "-m", "configure", "web/index.js"]);
    }
    refusal(&home, "git push origin HEAD");
    assert_eq!(review(&home)["held"][0]["pushes"][0]["secrets"], json!(["SHOP_TOKEN"]));
    assert!(!review(&home).to_string().contains(value));
    home.git(&["switch", "-c", "later"]);
    refusal(&home, "git push origin HEAD");
    let seen = review(&home);
    assert!(seen["held"][0]["obstacle"].to_string().contains("held on the branch main"));
    assert_eq!(seen["held"][1]["obstacle"], Value::Null);
    refusal(&home, "gh pr create --fill");
    home.git(&["switch", "main"]);
    refusal(&home, "gh pr create --fill");
    assert!(held(&home).len() == 4 && review(&home)["held"][2]["warnings"].to_string().contains("the branch later"));
}

#[test]
fn no_call_can_run_a_held_one_though_it_has_a_terminal_and_no_sandbox() {
    let home = project();
    refusal(&home, "git push");
    for mode in ["auto", "yolo"] {
        assert_eq!(home.check(&["--mode", mode, "script -qc 'askfirst review' /dev/null"])["verdict"], "deny");
    }
    // The judge cannot read a Python file, so these reach the command itself.
    let program =
        "import os, sys\nos.environ.pop('ASKFIRST_CALL', None)\nos.execv(sys.argv[1], [sys.argv[1], 'review'])\n";
    home.write("try.py", program);
    let orphan = "import os, sys, time\nos.environ.pop('ASKFIRST_CALL')\nparent = os.getpid()\n\
        if os.fork() == 0:\n  while os.getppid() == parent: time.sleep(0.01)\n  \
        os.execv(sys.argv[1], [sys.argv[1], 'review'])\n";
    home.write("orphan.py", orphan);
    for script in ["try.py", "orphan.py"] {
        let command = format!("python3 {script} '{BINARY}'; read -r");
        Pty::askfirst(&home, &["exec", "--no-sandbox", &command]).expect("only the user can do this");
    }
    // Under a hook alone, the host runs the call.
    let mut host = Pty::command(&home, "bash");
    host.args(["-c", &format!("exec -a claude bash -c \"python3 try.py '{BINARY}'; read -r\"")]);
    Pty::open().start(&mut host).expect("started by `claude`");
    assert!(published(&home) == "start" && held(&home) == ["git push"]);
}

#[test]
fn away_holds_every_question_at_once() {
    let home = project();
    let (gate, removal) = (gate(&home), || Call::shell("rm -rf web", &home.project));
    assert_eq!(gate.waiting_line(&home.project, None), None);
    home.ok(&["away"]);
    let told = gate.authorize(removal(), &[&|_: &Request| panic!("nobody is to be asked")]).unwrap_err().to_string();
    assert!(told.contains("carry on"), "{told}");
    assert!(matches!(gate.hand_over(removal()), Handover::Refuse(_)));
    assert!(matches!(gate.hand_over(Call::shell("touch a", &home.project)), Handover::Allow(_)));
    assert!(gate.waiting_line(&home.project, None).unwrap().starts_with("1 call waits"));
    assert_eq!(gate.waiting_line(&home.home.join("other"), None), None);

    home.ok(&["away", "--off"]);
    assert!(matches!(gate.hand_over(removal()), Handover::Ask(..)));
    assert!(held(&home).is_empty());
}
