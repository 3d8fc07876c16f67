//! How the proxy and its server end.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::common::{BINARY, Home, text};
use crate::rig::*;

#[test]
fn a_server_that_dies_fails_what_is_forwarded_and_what_is_held() {
    let mut rig = Rig::plain();
    let desk = Desk::open(&rig.home);
    rig.client.send(call(1, "run", json!({})));
    let mut question = desk.question();
    rig.client.send(call(2, "get_trusted", json!({})));
    rig.server.next();
    rig.server.close();
    let mut failed = [rig.client.answer(), rig.client.answer()];
    failed.sort_by_key(|it| it["id"].as_u64());
    for (response, id) in failed.iter().zip(1..) {
        assert_eq!(response["id"], id);
        has(&response["error"], "the server ended");
    }
    assert_eq!(rig.proxy.0.wait().unwrap().code(), Some(1));
    assert!(question.is_withdrawn());
}

#[test]
fn calls_made_before_the_input_closed_are_still_answered() {
    let mut rig = Rig::plain();
    let last = call(1, "get_trusted", json!({}));
    rig.client.send(&last);
    rig.client.close();
    rig.completes(&last, json!({}));
    assert!(rig.proxy.0.wait().unwrap().success());
}

#[test]
fn files_serve_as_input_and_output_and_a_last_notification_is_delivered() {
    let (home, note) = (Home::empty(), notification("initialized", json!({})));
    home.write("in", format!("{{\n{note}"));
    let script = r#""$0" mcp --name s -- sh -c 'cat 3>&1 >heard' <in >out"#;
    assert!(home.command("sh").args(["-c", script, BINARY]).status().unwrap().success());
    has(home.read("out").unwrap(), "-32700");
    assert_eq!(home.read("heard"), Some(format!("{note}\n")));
}

#[test]
fn a_server_that_cannot_start_is_named() {
    let output = Home::empty().run(&["mcp", "--name", "s", "--", "./no-such-server"]);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), String::new()));
    has(text(&output.stderr), "cannot start `./no-such-server`");
}

/// The server and its child ignore both SIGTERM and the end of their input. They hold the proxy's standard error, so
/// that ends only when they have.
#[test]
fn no_child_outlives_the_proxy_however_it_ends() {
    for signal in [None, Some(Signal::TERM), Some(Signal::INT), Some(Signal::HUP), Some(Signal::KILL)] {
        let home = Home::empty();
        let stubborn = "trap '' TERM; sleep 100 & touch started; sleep 100";
        let mut command = home.command(BINARY);
        command.args(["mcp", "--name", "s", "--", "sh", "-c", stubborn]).stderr(std::process::Stdio::piped());
        let (mut proxy, mut client) = connect(&mut command);
        let stderr = proxy.0.stderr.take().unwrap();
        eventually(|| home.read("started"));
        match signal {
            Some(signal) => kill_process(Pid::from_child(&proxy.0), signal).unwrap(),
            None => client.close(),
        }
        let reader = std::thread::spawn(|| std::io::read_to_string(stderr));
        eventually(|| reader.is_finished().then_some(()));
        assert_eq!(proxy.0.wait().unwrap().success(), signal != Some(Signal::KILL));
    }
}
