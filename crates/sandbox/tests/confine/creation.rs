//! Read-only paths that do not exist: the command cannot make them, and a process outside can.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use askfirst_sandbox::Protection;

use crate::{World, assert_stopped};

fn reserving() -> World {
    let mut world = World::new();
    let reserved = ["work/.settings", "work/.host/settings", "work/.hub/deep/Hooks"];
    world.profile.read_only.extend(reserved.map(|name| world.path(name)));
    world
}

#[test]
fn no_way_of_making_a_name_makes_a_reserved_one() {
    let scripts = [
        "echo x > .settings",
        "echo x > $PWD/.git/../.settings",
        "echo x > /proc/self/cwd/.settings",
        "cp a .settings",
        "mv a .settings",
        "ln a .settings",
        "ln -s a .settings",
        "mkfifo .settings",
        "ln -s .settings link; echo x > link",
        "ln -s . here; echo x > here/.settings",
        "mkdir .host; cd .host; echo x > settings",
        "mkdir d; echo x > d/settings; mv d .host",
        "mkdir d; ln -s d .host",
        "mkdir d; ln -s d link; mv link .host",
        "mkdir d; ln -s d link; ln -P link .host",
        "mkdir d; ln -s gone d/deep; mv d .hub",
        "mkdir -p .hub/deep/Hooks",
        "mkdir -p d/deep/Hooks; mv d .hub",
        "mkdir -p d/.host; echo x > d/.host/settings; tar -cC d . | tar -x",
    ];
    assert_stopped(reserving, &scripts);
}

#[test]
fn their_neighbours_and_namesakes_can_be_made() {
    let script = "mkdir -p .host d .git/hooks e/deep; echo x > .host/other; echo x > d/.settings; mv a d/settings
        mv e .hub; ln -s d link; echo x > link/settings; echo x > /dev/stdout; echo x > .settings.old";
    assert!(reserving().allows(script));
}

#[test]
fn a_process_outside_creates_and_replaces_them_and_they_stay_guarded() {
    let world = reserving();
    let mut command =
        world.bash("echo ready; read; for f in .settings rules; do ! cp a $f && ! mv a $f || exit 1; done");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, _) = world.profile.spawn(command).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    for name in ["work/.settings", "work/rules"] {
        fs::write(world.path("work/saved"), "mine").unwrap();
        fs::rename(world.path("work/saved"), world.path(name)).unwrap();
    }
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(["work/.settings", "work/rules"].map(|name| fs::read(world.path(name)).unwrap()), [b"mine"; 2]);
}

#[test]
fn a_process_left_in_the_background_keeps_its_rights_and_its_limits() {
    let world = reserving();
    let mut command = world.bash("(read; touch new && echo made; touch .settings || echo refused) <&0 &");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, _) = world.profile.spawn(command).unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    child.wait().unwrap();
    input.write_all(b"\n").unwrap();
    assert_eq!(std::io::read_to_string(output).unwrap(), "made\nrefused\n");
}

#[test]
fn without_a_supervisor_that_is_reported() {
    let mut world = reserving();
    world.support.supervisor = false;
    let (made, report) = world.run(world.bash("touch .settings"));
    assert!(made && report.missing.contains(&Protection::Creation));
}
