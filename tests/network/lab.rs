//! A scratch home on a network of its own, whose other machines are the servers of `far_side.py`.

#![allow(dead_code, reason = "the benchmark uses a part of this")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::common::{BINARY, Home, text};

pub(crate) const DOTENV: &str = "DATABASE_URL=postgres://shop:k3Jx9vQm27TzLw4p@db.test/postgres\n";

pub(crate) struct Lab {
    pub(crate) home: Home,
    holder: Child,
}

/// How a command ended, and all that it printed.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) ok: bool,
    pub(crate) said: String,
}

impl Lab {
    /// With a secret in sight.
    pub(crate) fn new() -> Lab {
        Lab::around(Home::empty())
    }

    pub(crate) fn around(home: Home) -> Lab {
        home.git(&["init"]);
        home.write(".env", DOTENV);
        home.write("../lab/lab.sh", include_str!("lab.sh"));
        home.write("../lab/far_side.py", include_str!("far_side.py"));
        home.write("../lab/resolv.conf", "nameserver 198.51.100.53\noptions timeout:20\n");
        home.write("../lab/hosts", "127.0.0.1 localhost\n198.51.100.12 listed.test # by hand\n");
        home.write("../lab/www/hello", "hello\n");
        let (folder, mut holder) = (home.home.join("lab"), home.command("unshare"));
        holder.args(["--map-root-user", "--net", "--mount", "--pid", "--kill-child", "sh"]);
        holder.arg(folder.join("lab.sh")).arg(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut holder = holder.spawn().unwrap();
        let ready: Vec<_> = BufReader::new(holder.stdout.take().unwrap()).lines().take(2).flatten().collect();
        assert_eq!(ready, ["ready"; 2], "the namespaces could not be set up");
        Lab { home, holder }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.home.home.join("lab").join(name)
    }

    /// What follows runs in the lab's network, as its root.
    pub(crate) fn as_root(&self) -> Command {
        let mut command = self.home.command("nsenter");
        command.args([
            "--user",
            "--net",
            "--mount",
            "--preserve-credentials",
            "--target",
            &self.holder.id().to_string(),
        ]);
        command.args(["env", "--chdir"]).arg(&self.home.project);
        command
    }

    /// What follows runs there as an ordinary user.
    pub(crate) fn as_user(&self) -> Command {
        let mut command = self.as_root();
        command.args(["unshare", "--user", "--map-user=1000", "--map-group=1000"]);
        command
    }

    pub(crate) fn askfirst(&self, args: &[&str]) -> Ran {
        Ran::of(self.as_user().arg(BINARY).args(args))
    }

    pub(crate) fn exec(&self, command: &str) -> Ran {
        self.askfirst(&["exec", "--no-prompt", command])
    }

    /// Runs `recipe` through `make`, so that the gate cannot read it.
    pub(crate) fn unread(&self, recipe: &str) -> Ran {
        self.recipe(recipe);
        self.exec("make")
    }

    pub(crate) fn recipe(&self, recipe: &str) {
        self.home
            .write("Makefile", format!("SHELL := bash\ndefine HIDDEN\n{recipe}\nendef\nall:\n\t@$(value HIDDEN)\n"));
    }

    pub(crate) fn rules(&self, rules: &str) {
        use std::os::unix::fs::PermissionsExt;
        self.home.write("../.askfirst/permissions.toml", format!("version = 1\n{rules}\n"));
        for (path, mode) in [(".askfirst", 0o700), (".askfirst/permissions.toml", 0o600)] {
            std::fs::set_permissions(self.home.home.join(path), PermissionsExt::from_mode(mode)).unwrap();
        }
    }

    /// What the other machines have seen since the last time.
    pub(crate) fn arrivals(&self) -> String {
        let seen = std::fs::read_to_string(self.path("arrivals")).unwrap_or_default();
        std::fs::write(self.path("arrivals"), "").unwrap();
        seen
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        _ = self.holder.wait();
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        Ran { ok: output.status.success(), said: text(&output.stdout) + &text(&output.stderr) }
    }

    #[track_caller]
    pub(crate) fn succeeded(self) -> String {
        assert!(self.ok, "{}", self.said);
        self.said
    }

    #[track_caller]
    pub(crate) fn was_refused(self, host: &str) {
        assert!(!self.ok && self.said.contains(&format!(" with --host {host} -- COMMAND")), "{host}: {}", self.said);
    }
}
