//! Real processes under real profiles. Every file, socket and process that they try to reach is the test's own.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod calls;
mod creation;
mod files;
mod nested;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use askfirst_sandbox::{Profile, Report, Support};

struct World {
    root: tempfile::TempDir,
    profile: Profile,
    support: Support,
}

impl World {
    fn new() -> World {
        let root = tempfile::tempdir().unwrap();
        for file in ["work/a", "work/rules", "work/.git/hooks/h", "home/keys/id", "home/token", "home/notes"] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "text\n").unwrap();
        }
        let paths = |names: &[&str]| names.iter().map(|name| root.path().join(name)).collect();
        let profile = Profile {
            writable: paths(&["work"]),
            read_only: paths(&["work/rules", "work/.git/hooks"]),
            hidden: paths(&["home/keys", "home/token", "home/not-there"]),
            network: true,
            ..Profile::default()
        };
        let support = Support::probe();
        assert!(support.supervisor && support.landlock >= 3, "these tests need more: {support:?}");
        World { root, profile, support }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn bash(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(self.path("work")).env("HOME", self.path("home"));
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    fn run(&self, command: Command) -> (bool, Report) {
        let (mut child, report) = self.profile.spawn_with(command, self.support).unwrap();
        (child.wait().unwrap().success(), report)
    }

    fn allows(&self, script: &str) -> bool {
        self.run(self.bash(script)).0
    }
}

/// Each script must fail in the sandbox, and succeed without it.
fn assert_stopped(world: impl Fn() -> World, scripts: &[&str]) {
    for script in scripts {
        let (world, control) = (world(), world());
        assert!(!world.allows(script), "not stopped with {:?}: {script}", world.support);
        assert!(control.bash(script).status().unwrap().success(), "fails anyway: {script}");
    }
}

/// Root and other users take different ways into a namespace, so root runs all the other tests again as nobody.
#[test]
fn everything_holds_for_an_ordinary_user() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("tests");
    // `install` copies it, since a file that this process had open for writing may be busy when it is run.
    assert!(Command::new("install").arg(std::env::current_exe().unwrap()).arg(&copy).status().unwrap().success());
    fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut again = Command::new(&copy);
    again.args(["--skip", "ordinary_user"]).current_dir(&folder).env_remove("TMPDIR").env("PATH", "/usr/bin:/bin");
    if copy.metadata().unwrap().uid() == 0 {
        again.uid(65534).gid(65534);
    }
    let output = again.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
