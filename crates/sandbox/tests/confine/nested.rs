//! Starting a command inside another sandbox, or in a container.

use std::process::Command;

use crate::World;

#[test]
#[ignore = "a helper that the other tests start"]
fn inner() {
    let Some(folder) = std::env::var_os("INNER") else { return };
    let folder = std::path::PathBuf::from(folder);
    for network in [true, false] {
        let (writable, read_only) = (vec![folder.join(".git")], vec![folder.join(".git/absent")]);
        let profile = askfirst_sandbox::Profile { writable, read_only, network, ..Default::default() };
        let mut command = Command::new("bash");
        command.args(["-ec", "echo x > .git/new; ! echo x > a"]).current_dir(&folder);
        let (mut child, report) = profile.spawn(command).unwrap();
        assert!(child.wait().unwrap().success());
        println!("missing {:?}", report.missing);
    }
}

fn inside(world: &World, outer: &str) -> Command {
    let mut command = world.bash(&format!("{outer} \"$0\" --ignored --exact --nocapture nested::inner > said"));
    command.arg(std::env::current_exe().unwrap()).env("INNER", world.path("work"));
    command
}

fn said(world: &World) -> String {
    std::fs::read_to_string(world.path("work/said")).unwrap()
}

#[test]
fn inside_this_sandbox_it_runs_and_reports_what_is_missing() {
    for network in [true, false] {
        let mut world = World::new();
        world.profile.network = network;
        assert!(world.run(inside(&world, "")).0, "{}", said(&world));
        assert!(said(&world).contains("missing [Metadata, ReadOnly, Creation"), "{}", said(&world));
    }
}

#[test]
fn inside_bubblewrap_it_runs_with_or_without_user_namespaces() {
    for (option, has_mounts) in [("", true), ("--disable-userns", false)] {
        let world = World::new();
        let outer = format!(
            "bwrap --unshare-all --unshare-user --uid 1000 {option} --ro-bind / / --dev /dev --proc /proc --bind $PWD $PWD"
        );
        assert!(inside(&world, &outer).status().unwrap().success(), "{}", said(&world));
        assert_eq!(said(&world).contains("missing [Metadata"), !has_mounts, "{}", said(&world));
    }
}
