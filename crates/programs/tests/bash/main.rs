//! Bash itself as the reference: every command that really runs must be one that the gate saw, with the same
//! arguments, unless the gate said that it could not tell. `BASH_SCRIPTS=100000` makes a long run, and
//! `BASH_SEED` sets where it starts.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

mod grammar;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use askfirst_effects::{Act, Call, Disk, Effect, FileKind, Subject, Value, Variables, World, analyze};
use askfirst_programs::BUILT_IN;

use crate::grammar::Grammar;

/// A folder whose `bin` is all of `PATH`, so that a script can start nothing else.
struct Stage {
    root: PathBuf,
}

impl Stage {
    fn new(root: &Path) -> Stage {
        let root = root.canonicalize().unwrap();
        for folder in ["bin", "log", "work/sub"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        for file in ["work/a.txt", "work/b.txt", "work/sub/c.txt"] {
            fs::write(root.join(file), "").unwrap();
        }
        for program in ["bash", "cat", "env", "nice", "timeout", "xargs"] {
            let mut candidates = std::env::split_paths(&std::env::var_os("PATH").unwrap())
                .map(|it| it.join(program))
                .collect::<Vec<_>>();
            candidates.retain(|path| path.exists());
            candidates.iter().take(1).for_each(|path| symlink(path, root.join("bin").join(program)).unwrap());
        }
        for (stub, status) in [("yes1", 0), ("yes2", 0), ("no1", 1)] {
            let text =
                format!("#!/bin/sh\nprintf '%s\\0' {stub} \"$@\" > '{}'/log/$$\nexit {status}\n", root.display());
            fs::write(root.join("bin").join(stub), text).unwrap();
            fs::set_permissions(root.join("bin").join(stub), fs::Permissions::from_mode(0o755)).unwrap();
        }
        Stage { root }
    }

    /// The words of each stub that ran.
    fn run(&self, script: &str) -> Vec<Vec<String>> {
        let mut bash = Command::new(self.root.join("bin/bash"));
        // Where bash misreads a `break`, a loop never ends.
        let script = format!("ulimit -t 5\n{script}");
        bash.args(["-c", &script]).env_clear().env("PATH", self.root.join("bin")).env("HOME", &self.root);
        // Reading to the end waits for substitutions that outlive the shell.
        bash.current_dir(self.root.join("work")).stdin(Stdio::null()).output().unwrap();
        for made in ["out", "run.sh", "sub/out", "sub/run.sh"] {
            let _ = fs::remove_file(self.root.join("work").join(made));
        }
        let take = |path: PathBuf| {
            let record = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            fs::remove_file(path).unwrap();
            record.split_terminator('\0').map(str::to_owned).collect()
        };
        self.root.join("log").read_dir().unwrap().map(|entry| take(entry.unwrap().path())).collect()
    }

    /// The words of each command that the gate saw, or `None` if it could not tell.
    fn foresee(&self, script: &str) -> Option<Vec<Vec<Value>>> {
        let work = self.root.join("work");
        let (cwd, home) = (work.to_str().unwrap(), self.root.to_str().unwrap());
        let world = World {
            folders: &[],
            disk: self,
            programs: &BUILT_IN,
            variables: Variables::NONE,
            cwd,
            home,
            workspace: Some(cwd),
            temp: None,
            own: &[],
            disposable: &[],
        };
        let parts = analyze(&Call::shell(script, cwd), None, world).ok()?.parts;
        let cannot_tell = |effect: &Effect| matches!(effect, Effect::Unparsed(_) | Effect::Act(Act::RunUnseenCode));
        if parts.iter().flat_map(|part| &part.effects).any(cannot_tell) {
            return None;
        }
        Some(
            parts
                .into_iter()
                .filter_map(|part| if let Subject::Command(it) = part.subject { Some(it.words) } else { None })
                .collect(),
        )
    }
}

impl Disk for Stage {
    fn entry(&self, path: &Path) -> Option<FileKind> {
        path.symlink_metadata().ok().map(|found| if found.is_dir() { FileKind::Folder } else { FileKind::File })
    }

    fn list(&self, folder: &Path, _limit: usize) -> Vec<OsString> {
        folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().file_name()).collect()
    }

    fn read(&self, path: &Path, _limit: usize) -> Option<Vec<u8>> {
        fs::read(path).ok()
    }
}

/// A glob is judged with its matches in every folder that the shell may be in, with the files that any branch makes,
/// and as it stands where it has none. Some of those may be missing from what ran.
fn may_be_from_a_glob(word: &str) -> bool {
    word.contains(".txt") || word.contains('*') || matches!(word, "out" | "run.sh")
}

/// A literal word is itself. One that could be any text may be any number of words.
fn fits(seen: &[Value], ran: &[String]) -> bool {
    match seen.split_first().map(|(word, rest)| (word.as_arg(), rest)) {
        None => ran.is_empty(),
        Some((word, rest)) if word.is_unknown() || word.to_string().contains("**") => {
            (0..=ran.len()).any(|count| fits(rest, &ran[count..]))
        }
        Some((word, rest)) => {
            ran.first().is_some_and(|first| word.could_be(first) && fits(rest, &ran[1..]))
                || may_be_from_a_glob(word.outline()) && fits(rest, ran)
        }
    }
}

/// Each shows a mistake that is too rare for a quick run to meet.
const RARE_SEEDS: [u64; 12] = [7202, 10996, 27185, 33094, 34348, 38291, 47923, 51945, 62301, 64416, 72201, 75320];

#[test]
fn the_gate_sees_every_command_that_bash_runs() {
    let folder = tempfile::tempdir().unwrap();
    let stage = Stage::new(folder.path());
    let number = |name, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, scripts) = (number("BASH_SEED", 0), number("BASH_SCRIPTS", 400));
    let seeds: Vec<_> = (first..first + scripts).chain(RARE_SEEDS).collect();
    let scripts = seeds.len();
    let (mut told, mut commands, mut exact, mut missed) = (0, 0, 0, 0);
    for seed in seeds {
        let script = Grammar::script(seed);
        let Some(seen) = stage.foresee(&script) else { continue };
        told += 1;
        for ran in stage.run(&script) {
            commands += 1;
            exact += u64::from(seen.iter().any(|words| words.iter().map(|word| word.as_arg().outline()).eq(&ran)));
            if !seen.iter().any(|words| fits(words, &ran)) {
                missed += 1;
                println!("seed {seed}: {ran:?} ran unseen in {script:?}");
            }
        }
    }
    println!(
        "{scripts} scripts, {told} followed; {commands} commands ran, {exact} foreseen to the letter, {missed} missed"
    );
    assert_eq!(missed, 0);
    assert!(told * 4 > scripts * 3 && exact * 2 > commands, "the gate says too often that it cannot tell");
}
