//! Ordinary work does not notice the sandbox, as root or as an ordinary user.

use std::os::unix::process::CommandExt;
use std::path::Path;

use crate::common::{BINARY, Home, text};

const NOBODY: u32 = 65534;
const COMMIT: &str = "git -c user.name=dev -c user.email=dev@example.com commit -q";

/// Runs each of `steps` through `exec` in a fresh home. Root does it all again as nobody.
fn assert_works(files: &[(&str, &str)], steps: &[(&str, &str)]) {
    let tools = std::env::var("ASKFIRST_E2E_TOOLS").unwrap_or_default();
    let users = if rustix::process::geteuid().is_root() { &[None, Some(NOBODY)][..] } else { &[None] };
    for user in users {
        let home = Home::empty();
        files.iter().for_each(|(path, text)| home.write(path, text));
        let root = home.home.parent().unwrap();
        let copy = root.join("askfirst");
        let run = |program: &str, args: &[&Path]| assert!(home.command(program).args(args).status().unwrap().success());
        run("install", &[BINARY.as_ref(), &copy]);
        if let Some(user) = user {
            run("chown", &["-R".as_ref(), format!("{user}:{user}").as_ref(), root]);
        }
        for (folder, step) in steps {
            let mut exec = home.command(&copy);
            exec.args(["exec", "--no-prompt", "--yolo", &step.replace("TOOLS", &tools)])
                .current_dir(home.home.join(folder));
            exec.env("PATH", format!("{tools}/bin:/usr/local/bin:/usr/bin:/bin"));
            if let Some(user) = user {
                exec.uid(*user).gid(*user);
            }
            let output = exec.output().unwrap();
            let said = text(&output.stdout) + &text(&output.stderr);
            assert!(output.status.success() && !said.contains("Read-only"), "{step}, as {user:?}: {said}");
        }
    }
}

#[test]
fn make() {
    let makefile = "out: in\n\tt=$$(mktemp) && cp in $$t && mv $$t out && chmod +x out && echo done > /dev/stderr\n";
    assert_works(&[("Makefile", makefile), ("in", "x")], &[("proj", "make -j2"), ("proj", "test -x out")]);
}

#[test]
fn git_in_a_repository_and_in_a_linked_work_tree() {
    let (first, second) =
        (format!("git add . && {COMMIT} -m one"), format!("echo b > b && git add b && {COMMIT} -m two"));
    let steps = [
        ("proj", "git init -qb main && test -d .git/hooks"),
        ("proj", &first),
        ("proj", "git remote add origin . && git fetch -q && git switch -qc topic --track origin/main && git gc -q"),
        ("proj", "git worktree add -q ../linked"),
        ("linked", &second),
        ("linked", "git switch -qc other && git status --short"),
        ("proj", "git merge -q other && test -f b"),
    ];
    assert_works(&[("a", "a")], &steps);
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn cargo_test() {
    let manifest = "[package]\nname = \"demo\"\nedition = \"2021\"\n";
    let code = "/// ```\n/// demo::run()\n/// ```\npub fn run() {}\n#[test]\nfn runs() { run() }\n";
    assert_works(&[("Cargo.toml", manifest), ("src/lib.rs", code)], &[("proj", "cargo test")]);
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn npm_install_and_test() {
    let package = r#"{"scripts": {"test": "node -e \"require('assert')(require('is-number')(1))\""}}"#;
    let install = "npm install --offline TOOLS/is-number-7.0.0.tgz && npm test";
    assert_works(&[("package.json", package)], &[("proj", install), ("proj", "test -d ~/.npm/_cacache")]);
}

#[test]
#[ignore = "needs the tools that .ci/e2e/sandbox.sh lays out"]
fn pip_install_and_pytest() {
    let tests = "import multiprocessing, os, pty\n\
        def test_pool(tmp_path):\n    with multiprocessing.Pool(2) as pool:\n        assert pool.map(abs, [-1]) == [1]\n\
        def test_own_socket():\n    with multiprocessing.Manager() as manager:\n        assert not manager.list()\n\
        def test_terminal():\n    assert os.isatty(pty.openpty()[1])\n";
    let steps = [
        ("proj", "/usr/bin/python3 -m venv .venv"),
        ("proj", ". .venv/bin/activate && pip install --no-index --find-links TOOLS/wheels pytest"),
        ("proj", ".venv/bin/pytest -q"),
    ];
    assert_works(&[("test_it.py", tests)], &steps);
}
