//! The matrix of ordinary work. Each step runs unasked through the wrapper, with a secret in sight, as an ordinary user.

use std::io::Seek;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::claude::PlayedClaude;
use crate::common::{BINARY, Home, text};

const NOBODY: u32 = 65534;
const GIT_USER: &str = "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n";

struct Machine {
    home: Home,
    binary: PathBuf,
    /// The folder that `.ci/e2e/sandbox.sh` lays out. `TOOLS` in a step stands for it.
    tools: String,
}

impl Machine {
    fn with(files: &[(&str, &str)]) -> Machine {
        let home = Home::empty();
        home.write("../.gitconfig", GIT_USER);
        home.write(".env", "SHOP_TOKEN=k8Jq2mXv94LpTz0w\n");
        home.write(".gitignore", ".env\n.venv\nnode_modules\n.s.PGSQL*\n");
        files.iter().for_each(|(path, text)| home.write(path, text));
        let root = home.home.parent().unwrap().to_owned();
        let binary = root.join("askfirst");
        assert!(home.command("install").arg(BINARY).arg(&binary).status().unwrap().success());
        if rustix::process::geteuid().is_root() {
            assert!(home.command("chown").args(["-R", "65534:65534"]).arg(root).status().unwrap().success());
        }
        Machine { home, binary, tools: std::env::var("ASKFIRST_E2E_TOOLS").unwrap_or_default() }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, folder: &str) -> Command {
        let mut command = self.home.command(program);
        command.current_dir(self.home.home.join(folder));
        command.env("PATH", format!("{}/bin:/usr/local/bin:/usr/bin:/bin", self.tools));
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// What the user does in their own terminal.
    fn set_up(&self, script: &str) -> &Self {
        let output = self.command("bash", "proj").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", text(&output.stderr));
        self
    }

    /// One call of the agent's in `folder`, and all that it printed.
    fn call_in(&self, folder: &str, step: &str) -> String {
        let step = step.replace("TOOLS", &self.tools);
        let (cwd, start) = (self.home.home.join(folder), |program: &Path| self.command(program, folder));
        let claude = PlayedClaude::install(&self.binary, &self.home.home, start);
        assert_eq!(claude.before(&step, &cwd), None, "{step}");
        // Hosts collect output in a file, since a pipe would stay open for as long as a server holds it.
        let mut log = tempfile::tempfile().unwrap();
        let mut shell = claude.shell(&step, &cwd);
        let status = shell.stdout(log.try_clone().unwrap()).stderr(log.try_clone().unwrap()).status().unwrap();
        assert_eq!(claude.after(&step, &cwd), serde_json::json!({}), "{step}");
        log.rewind().unwrap();
        let said = std::io::read_to_string(log).unwrap();
        let complains = ["Read-only", "askfirst:", "hardlink", "resource busy"].iter().any(|it| said.contains(it));
        assert!(status.success() && !complains, "{step}: {said}");
        said
    }

    fn call(&self, step: &str) -> String {
        self.call_in("proj", step)
    }
}

/// Ends what a test left running, also when it fails.
struct Finally<'m>(&'m Machine, &'static str);

impl Drop for Finally<'_> {
    fn drop(&mut self) {
        _ = self.0.command("bash", "proj").args(["-c", self.1]).output();
    }
}

#[test]
fn make() {
    let makefile = "out: in\n\tt=$$(mktemp) && cp in $$t && mv $$t out && chmod +x out && echo done > /dev/stderr\n";
    Machine::with(&[("Makefile", makefile), ("in", "x")]).call("make -j2 && test -x out");
}

#[test]
fn git_in_a_repository_and_in_a_linked_work_tree() {
    let machine = Machine::with(&[("a", "a")]);
    machine.call("git init -q && test -d .git/hooks");
    machine.call("git add . && git commit -qm one");
    machine.call("git remote add origin . && git fetch -q && git switch -qc topic --track origin/main && git gc -q");
    machine.set_up("git worktree add -q ../linked");
    machine.call_in("linked", "echo b > b && git add b && git commit -qm two");
    machine.call_in("linked", "git switch -qc other && git status --short");
    machine.call("git merge -q other && test -f b");
}

#[test]
fn git_in_a_project_that_tracks_its_hosts_settings() {
    let machine = Machine::with(&[(".mcp.json", "{}")]);
    machine.set_up("git init -q; git add .; git commit -qm one; git switch -qc other");
    machine.set_up("echo '{ }' > .mcp.json; git commit -qam two; git switch -q main");
    machine.call("git switch -q other && git switch -q main && git merge -q other && git diff --exit-code");
    machine.set_up("echo '{  }' > .mcp.json; echo 'mode = \"auto\"' > .askfirst.toml");
    machine.call("git stash -qu && git diff --exit-code && git stash pop -q && test -f .askfirst.toml");
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn a_commit_signed_with_an_ssh_key_or_with_gpg() {
    let machine = Machine::with(&[("a", "a")]);
    let _agent = Finally(&machine, "gpgconf --kill all");
    machine.set_up("git init -q; git config --global commit.gpgsign true");
    machine.set_up("gpg --batch --passphrase '' --quick-gen-key 'dev <dev@example.com>' ed25519; gpgconf --kill all");
    assert!(machine.call("git add a && git commit -qm one && git cat-file commit HEAD").contains("PGP SIGNATURE"));
    machine.set_up("mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id_ed25519");
    machine.set_up("git config --global gpg.format ssh; git config --global user.signingkey ~/.ssh/id_ed25519");
    assert!(machine.call("git commit -q --allow-empty -m two && git cat-file commit HEAD").contains("SSH SIGNATURE"));
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn cargo() {
    let manifest = "[package]\nname = \"demo\"\nedition = \"2021\"\n";
    let code = "/// ```\n/// demo::run()\n/// ```\npub fn run() {}\n#[test]\nfn runs() { run() }\n";
    Machine::with(&[("Cargo.toml", manifest), ("src/lib.rs", code)]).call("cargo test");
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn go() {
    let code = "package main\nfunc main() { println(\"from go\") }\n";
    let machine = Machine::with(&[("main.go", code)]);
    assert!(machine.call("go mod init example.com/demo && go run .").contains("from go"));
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn maven() {
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>demo</groupId><artifactId>demo</artifactId>\
        <version>1</version><properties><maven.compiler.source>8</maven.compiler.source>\
        <maven.compiler.target>8</maven.compiler.target></properties></project>";
    let settings = "<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf>\
        <url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>";
    // Java takes home from the account, and not from the variable.
    let home = ("../.mavenrc", "MAVEN_OPTS=-Duser.home=$HOME");
    let code = ("src/main/java/A.java", "class A {}");
    let machine = Machine::with(&[("pom.xml", pom), ("../.m2/settings.xml", settings), home, code]);
    let plugin = "/usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin";
    let version = std::fs::read_dir(plugin).unwrap().flatten().find(|it| it.file_name().len() > 4).unwrap().file_name();
    machine.call(&format!("mvn -B -q org.apache.maven.plugins:maven-compiler-plugin:{}:compile", version.display()));
    machine.call("test -f target/classes/A.class && test -d ~/.m2/repository/org");
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn npm_and_pnpm() {
    let package = r#"{"scripts": {"test": "node -e \"require('assert')(require('is-number')(1))\""}}"#;
    for (manager, add) in [("npm", "install"), ("pnpm", "add")] {
        let machine = Machine::with(&[("package.json", package)]);
        machine.set_up(&format!("{manager} {add} --offline {}/husky-9.1.7.tgz", machine.tools));
        machine.call(&format!("{manager} {add} --offline TOOLS/is-number-7.0.0.tgz && {manager} test"));
    }
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn npx_and_husky() {
    let machine = Machine::with(&[("package.json", r#"{"scripts": {"test": "touch hook-ran"}}"#)]);
    machine.set_up("git init -q");
    machine.call("npm install --offline -D TOOLS/husky-9.1.7.tgz");
    machine.call("npx husky init");
    machine.call("git add . && git commit -qm one && test -f hook-ran");
    // As in a fresh clone, where the `prepare` script installs the hooks.
    machine.set_up("git config --unset core.hooksPath; rm -r hook-ran .husky/_");
    machine.call("npm install --offline");
    machine.call("git commit -q --allow-empty -m two && test -f hook-ran");
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn pip_pytest_and_pre_commit() {
    let tests = "import multiprocessing, os, pty\n\
        def test_pool(tmp_path):\n    with multiprocessing.Pool(2) as pool:\n        assert pool.map(abs, [-1]) == [1]\n\
        def test_own_socket():\n    with multiprocessing.Manager() as manager:\n        assert not manager.list()\n\
        def test_terminal():\n    assert os.isatty(pty.openpty()[1])\n";
    let hooks = "repos:\n- repo: local\n  hooks:\n  - {id: a, name: checked, entry: 'true', language: system}\n";
    let machine = Machine::with(&[("test_it.py", tests), (".pre-commit-config.yaml", hooks)]);
    machine.set_up("git init -q");
    machine.call("/usr/bin/python3 -m venv .venv");
    machine.call(". .venv/bin/activate && pip install -q --no-index --find-links TOOLS/wheels pytest pre-commit");
    machine.call(".venv/bin/pytest -q");
    machine.set_up(".venv/bin/pre-commit install");
    assert!(machine.call("git add . && git commit -qm one").contains("checked"));
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn uv_and_uvx() {
    let machine = Machine::with(&[]);
    machine.call("uv venv -q && uv pip install --no-index --find-links TOOLS/wheels pytest");
    assert!(machine.call("uvx --no-index --find-links TOOLS/wheels ruff --version").contains("ruff 0."));
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn a_dev_server_is_reached_by_the_next_call_and_by_chromium() {
    let machine = Machine::with(&[("index.html", "<script>document.write(6 * 7)</script>")]);
    let _server = Finally(&machine, "kill $(cat pid)");
    machine.call("python3 -m http.server 8123 --bind 127.0.0.1 & echo $! > pid");
    assert!(machine.call("curl -s --retry 20 --retry-connrefused --retry-delay 1 localhost:8123").contains("6 * 7"));
    let quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync";
    assert!(
        machine
            .call(&format!("timeout 60 chromium --headless {quiet} --dump-dom http://localhost:8123"))
            .contains("42")
    );
    machine.call(&format!("kill {}", machine.home.read("pid").unwrap().trim()));
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn a_local_postgresql_is_reached_by_the_next_call() {
    let machine = Machine::with(&[]);
    let _server = Finally(&machine, "pg_ctl -D ../../pg stop -m immediate");
    machine.call("initdb -N -U dev -D ../../pg && pg_ctl -D ../../pg -l log -o \"-p 5499 -k $PWD\" start");
    for host in ["localhost", machine.home.project.to_str().unwrap()] {
        assert!(machine.call(&format!("psql -h {host} -p 5499 -U dev postgres -c 'select 6 * 7'")).contains("42"));
    }
    machine.call("pg_ctl -D ../../pg stop");
}
