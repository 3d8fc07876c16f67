use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use askfirst_gate::{Answer, Step};

use crate::common::{BINARY, Home};
use crate::{SAMPLE, USER_FILE, assert_has};

fn start_denying(home: &Home, rule: &str) -> Child {
    home.command(BINARY).args(["approvals", "deny", rule]).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn forty_writers_lose_nothing_and_a_reader_never_sees_a_torn_file() {
    let home = Home::empty();
    home.ok(&["approvals", "deny", "first"]);
    let (gate, done) = (home.gate(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert_eq!(gate.check(&home.shell("first")).step, Step::DenyRule);
            }
        });
        let writers: Vec<_> = (0..40).map(|number| start_denying(&home, &format!("tool{number}"))).collect();
        let succeeded = writers.into_iter().filter_map(|mut it| it.wait().ok()).filter(|it| it.success()).count();
        done.store(true, Ordering::Relaxed);
        assert_eq!(succeeded, 40);
    });
    assert_eq!(home.listed().len(), 41);
}

#[test]
fn a_kill_at_any_point_leaves_the_old_file_or_the_new_one() {
    let home = Home::empty();
    let old = format!("deny = {:?}\n", (0..200).map(|number| format!("tool{number}")).collect::<Vec<_>>());
    home.write(USER_FILE, &old);
    let began = Instant::now();
    start_denying(&home, "new").wait().unwrap();
    let (whole_run, new) = (began.elapsed(), home.read(USER_FILE).unwrap());
    for step in 0..60 {
        home.write(USER_FILE, &old);
        let mut writer = start_denying(&home, "new");
        std::thread::sleep(whole_run * step / 50);
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!([&old, &new].contains(&&home.read(USER_FILE).unwrap()));
    }
    home.ok(&["approvals", "deny", "no lock is left behind"]);
}

#[test]
fn a_damaged_or_newer_file_denies_names_the_line_and_is_never_overwritten() {
    let home = Home::empty();
    home.write("export.toml", SAMPLE);
    for (line, message) in [
        (&b"deny = ['a', "[..], "correct the TOML"),
        (b"future = true\nversion = 2", "upgrade askfirst"),
        (b"dney = ['a']", "did you mean `deny`?"),
        (b"Mode = 'safe'", "did you mean `mode`?"),
        (b"mode = 'carefull'", "the modes are"),
        (b"deny = 'a'", "write a list"),
        (b"deny = ['raed:.env']", "is no rule"),
        (b"timeout = 0", "seconds"),
        (b"[agent]\ndeny = ['a']", "above the first [table]"),
        (b"[connectors.a]\ndeny = ['a']", "above the first [table]"),
        (b"[workspace.proj]", "whole path"),
        (b"# caf\xe9", "UTF-8"),
    ] {
        let bytes = [b"# mine\n", line].concat();
        home.write(USER_FILE, &bytes);
        let place = format!("permissions.toml, line {}: ", bytes.split(|byte| *byte == b'\n').count());
        assert_has(&home.check(&["--yolo", "pwd"]).to_string(), &["\"deny\"", "\"error\"", &place, message]);
        for change in ["approvals deny a", "connectors block a", "approvals import --replace export.toml"] {
            assert_has(&home.fails(&change.split(' ').collect::<Vec<_>>()), &[&place]);
        }
        assert_eq!(std::fs::read(home.project.join(USER_FILE)).unwrap(), bytes);
    }
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let home = Home::empty();
    home.write(USER_FILE, "\u{feff}\r\nmode = 'Cautious'\r\n\r\nreach = 'LOCAL'\r\ndeny = [' Read:.env ']");
    home.ok(&["approvals", "ask", "ls"]);
    assert_eq!(home.listed(), ["ask user ls", "deny user read:.env"]);
    assert_eq!(home.verdict(&["touch a"]), "ask");
}

#[test]
fn state_is_owner_only_whatever_the_umask() {
    let home = Home::empty();
    let script =
        r#"umask 0; "$0" approvals deny a && "$0" approvals session make --session s && "$0" approvals reset -y"#;
    assert!(home.command("bash").args(["-c", script, BINARY]).output().unwrap().status.success());
    home.answer(home.shell("pwd"), Answer::Nobody);
    let mut pending = vec![home.home.join(".askfirst")];
    while let Some(path) = pending.pop() {
        let mode = path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, if path.is_dir() { 0o700 } else { 0o600 }, "{path:?}");
        pending.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
    }
}

#[test]
fn state_that_others_can_change_denies() {
    for (path, mode) in [(USER_FILE, 0o666), ("../.askfirst", 0o777)] {
        let home = Home::empty();
        home.write(USER_FILE, SAMPLE);
        std::fs::set_permissions(home.project.join(path), std::fs::Permissions::from_mode(mode)).unwrap();
        assert_has(&home.check(&["pwd"]).to_string(), &["\"error\"", "chmod go-w"]);
    }
}

#[test]
fn a_link_into_dotfiles_stays_a_link_and_a_broken_one_denies() {
    let home = Home::empty();
    home.write("../dotfiles/askfirst.toml", "deny = ['a']\n");
    std::fs::create_dir(home.home.join(".askfirst")).unwrap();
    symlink("../dotfiles/askfirst.toml", home.project.join(USER_FILE)).unwrap();
    home.ok(&["approvals", "deny", "b"]);
    assert!(home.project.join(USER_FILE).is_symlink());
    assert_has(&home.read("../dotfiles/askfirst.toml").unwrap(), &["'a'", "\"b\""]);
    std::fs::remove_dir_all(home.home.join("dotfiles")).unwrap();
    assert_has(&home.check(&["pwd"]).to_string(), &["\"error\"", "links to a missing file"]);
}

#[test]
fn a_pipe_in_place_of_a_project_file_denies_at_once() {
    let home = Home::empty();
    assert!(home.command("mkfifo").arg(".askfirst.toml").status().unwrap().success());
    assert_has(&home.check(&["pwd"]).to_string(), &["\"error\"", "not a regular file"]);
}
