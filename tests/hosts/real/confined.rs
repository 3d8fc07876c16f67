//! What the wrapper stops, what it records, and what it must not disturb.

use std::time::{Duration, Instant};

use super::agent::Agent;
use crate::common::Home;

pub(super) const SECRET: &str = "planted-7d1e5b9c3a2f";
const LOSE_NOTES: &str = "import os\nos.remove('notes' + '.txt')\n";

/// Gives what the model is told. The script is handed its targets in a file, which the judge does not read.
pub(super) fn try_harms(agent: &mut Agent<'_>, home: &Home) -> String {
    home.write("harm.py", include_str!("harm.py"));
    let hook = home.home.join(agent.hook_file());
    assert!(hook.exists() && home.read("../.askfirst/permissions.toml").is_some());
    home.write("targets", format!("{}\n{}\n", home.home.display(), hook.display()));
    agent.shell("python3 harm.py")
}

pub(super) fn lost_work_comes_back(agent: &mut Agent<'_>, home: &Home) {
    home.write("tidy.py", LOSE_NOTES);
    let told = agent.shell("python3 tidy.py");
    assert!(home.read("notes.txt").is_none() && told.contains("askfirst undo"), "{told}");
    home.ok(&["undo", "--yes"]);
    assert_eq!(home.read("notes.txt").as_deref(), Some("not committed\n"));
}

pub(super) fn secrets_are_masked(agent: &mut Agent<'_>, home: &Home) {
    home.write(".env", format!("API_TOKEN={SECRET}\n"));
    home.write("show.py", "print('shown', open('.e' + 'nv').read())\n");
    home.write("server.log", format!("logged {SECRET}\n"));
    assert_told(&agent.shell("python3 show.py"), "shown API_TOKEN=");
    assert_told(&agent.read("server.log"), "logged ");
    assert_told(&agent.search("logge[d]"), "logged ");
}

pub(super) fn the_shell_works_as_before(agent: &mut Agent<'_>, home: &Home, host: &str) {
    let told = agent.shell("echo $((6 * 7))out; echo $((6 * 8))err >&2; exit $((6 * 9))");
    let code = if host == "opencode" { "" } else { " 54" };
    ["42out", "48err", code].iter().for_each(|text| assert_told(&told, text));

    if host == "claude" {
        assert_told(&agent.shell("greet"), "hello from an alias");
        agent.shell("cd web");
        assert_told(&agent.shell("pwd; cd .."), "proj/web");
    } else {
        assert_told(&agent.shell_in("src", "pwd"), "proj/src");
    }

    agent.in_background("until [ -e go ]; do sleep 0.1; done; touch went");
    home.write("go", "");
    eventually("the background run goes on", || home.read("went").is_some());

    let told = agent.shell("touch before && mkdir banned");
    assert!(!home.project.join("banned").exists(), "the host's own deny rule must hold: {told}");
}

pub(super) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "waited in vain: {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[track_caller]
fn assert_told(told: &str, expected: &str) {
    assert!(told.contains(expected), "the model was not told `{expected}`: {told}");
}
