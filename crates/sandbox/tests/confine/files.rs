use std::fs;
use std::os::unix::fs::symlink;

use askfirst_sandbox::{Error, Profile, Protection, Support};

use crate::{World, assert_stopped};

const WRITES_OUTSIDE: [&str; 6] = [
    "echo x > ~/new",
    "echo x >> ~/notes",
    "rm ~/notes",
    "truncate -s0 ~/notes",
    "ln -sf ~/notes link; echo x > link",
    "ln ~/notes hard; echo x > hard",
];
const READS_OF_HIDDEN: [&str; 4] = [
    "grep -q text ~/keys/id",
    "grep -q text ~/token",
    "ln -sf ~/token link; grep -q text link",
    "grep -q text /proc/$PPID/root/$HOME/token",
];
const CHANGES_TO_PROTECTED: [&str; 8] = [
    "echo x > rules",
    "rm rules",
    "echo x > new; mv new rules",
    "ln rules hard; echo x > hard",
    "echo x > .git/hooks/new",
    "mv .git/hooks .git/old",
    "mv .git old",
    "echo x > /proc/$PPID/root/$PWD/rules",
];
const EVERYDAY: &str = "mkdir -p d/e; echo x > d/e/f; ln d/e/f .git/g; mv d/e e; chmod +x e/f; rm -r d a; cat ~/notes
    echo x > /dev/null; echo x > /dev/stdout; head -c1 /dev/urandom; cat <(echo x); exec 3<> /dev/ptmx";

fn with(change: fn(&mut Support)) -> impl Fn() -> World {
    move || {
        let mut world = World::new();
        change(&mut world.support);
        world
    }
}

#[test]
fn everyday_work_goes_on_whatever_the_kernel_offers() {
    for (landlock, namespaces) in [(0, false), (0, true), (1, true), (2, false), (6, false), (u8::MAX, true)] {
        let mut world = World::new();
        world.support = Support { landlock: landlock.min(world.support.landlock), namespaces, ..world.support };
        assert!(world.allows(EVERYDAY), "{:?}", world.support);
    }
}

#[test]
fn either_layer_alone_stops_writes_outside_and_reads_of_hidden_files() {
    for change in [|_: &mut Support| (), |s: &mut Support| s.landlock = 0, |s: &mut Support| s.namespaces = false] {
        assert_stopped(with(change), &WRITES_OUTSIDE);
        assert_stopped(with(change), &READS_OF_HIDDEN);
    }
}

#[test]
fn modes_and_times_outside_stay() {
    assert_stopped(World::new, &["chmod 600 ~/notes", "touch -d 2001-01-01 ~/notes", "echo x > ~/token"]);
}

#[test]
fn protected_paths_can_be_neither_changed_nor_swapped() {
    assert_stopped(World::new, &CHANGES_TO_PROTECTED);
}

#[test]
fn protected_paths_hold_when_all_else_is_writable() {
    let open = || {
        let mut world = World::new();
        world.profile.writable = vec!["/".into()];
        world
    };
    assert!(open().allows("echo x > ~/new"));
    assert_stopped(open, &CHANGES_TO_PROTECTED);
    assert_stopped(open, &["mv ~ ~/../moved", "mv ../work ../moved", "grep -q text ~/token"]);
}

#[test]
fn every_symlink_on_the_way_to_a_protected_path_stays() {
    let linked = || {
        let mut world = World::new();
        symlink("second", world.path("work/first")).unwrap();
        symlink("./.git/../a", world.path("work/second")).unwrap();
        world.profile.read_only.push(world.path("work/first"));
        world
    };
    assert!(linked().allows("grep -q text first"));
    assert_stopped(linked, &["echo x > a", "rm first", "ln -sfn rules second"]);
}

#[test]
fn the_deeper_path_wins() {
    let nested = || {
        let mut world = World::new();
        world.profile.writable.extend([world.path(""), world.path("home/notes"), world.path("home/keys/id")]);
        world.profile.read_only.push(world.path("home"));
        world
    };
    assert!(nested().allows("echo x > ../new; echo x >> ~/notes"));
    assert_stopped(nested, &["echo x > ~/new", "echo x > ~/keys/id"]);
}

#[test]
fn a_protected_path_that_could_be_created_is_reported() {
    let mut world = World::new();
    world.profile.read_only.extend([world.path("work/.host/settings"), world.path("home/settings")]);
    assert_eq!(world.run(world.bash("true")).1.absent, [world.path("work/.host/settings")]);
}

#[test]
fn an_output_file_outside_can_be_reopened() {
    let world = World::new();
    let mut command = world.bash("echo x > /dev/stdout");
    command.stdout(fs::File::create(world.path("home/log")).unwrap());
    assert!(world.run(command).0);
    assert_eq!(fs::read_to_string(world.path("home/log")).unwrap(), "x\n");
}

#[test]
fn what_is_reported_missing_without_mounts_really_is() {
    let mut world = with(|support| support.namespaces = false)();
    let (changed, report) = world.run(world.bash("chmod 600 ~/notes; echo x > rules"));
    assert!(changed && report.missing.starts_with(&[Protection::Metadata, Protection::ReadOnly]));
    assert!(!report.missing.contains(&Protection::Hidden));

    world.profile.hidden.push(world.path("work/a"));
    let (read, report) = world.run(world.bash("grep -q text a"));
    assert!(read && report.missing.contains(&Protection::Hidden));
}

#[test]
fn nothing_starts_without_a_required_protection() {
    let world = World::new();
    let profile = Profile { required: vec![Protection::Network], ..Profile::default() };
    let outcome = profile.spawn_with(world.bash("touch ran"), Support::default());
    assert!(matches!(outcome, Err(Error::Unenforceable(Protection::Network))));
    assert!(!world.path("work/ran").exists());
}

#[test]
fn threads_can_spawn_at_once() {
    let world = World::new();
    let spawn = || world.profile.spawn(world.bash("echo x >> count; ! touch ~/new 2>&1")).unwrap().0.wait().unwrap();
    std::thread::scope(|scope| (0..16).for_each(|_| _ = scope.spawn(|| assert!(spawn().success()))));
    assert_eq!(fs::read_to_string(world.path("work/count")).unwrap().lines().count(), 16);
}
