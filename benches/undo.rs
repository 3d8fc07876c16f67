//! What a snapshot costs, beside `git status`, a shadow git repository and, if it is on `PATH`, jj.
//!
//! `cargo bench --bench undo`. It fails if a figure misses its target. `UNDO_FILES` sets the large repository's size.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use askfirst_gate::{Call, Gate, Mode};

/// Does one thing in the given round, and says how long the part that counts took.
type Subject<'a> = &'a dyn Fn(usize) -> Result<Duration>;

const CHANGED_FILES: usize = 10;
/// Long enough for what was just written to get a stamp.
const TICK: Duration = Duration::from_millis(30);

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let home = folder.path().canonicalize()?;
    let files = std::env::var("UNDO_FILES").map_or(Ok(20_000), |files| files.parse())?;
    let small = small(&Project::new(&home, "small", 200)?)?;
    let (first, later) = large(&Project::new(&home, "large", files)?)?;
    ensure!(small <= 1.0, "a snapshot of a small repository must take at most `git status`");
    ensure!(later <= 1.0, "a snapshot with few changes must take at most `git status`");
    ensure!(first <= 3.0, "the first snapshot must take at most three times `git status`");
    Ok(())
}

/// A repository with all its files committed and packed, as after a clone.
struct Project {
    home: PathBuf,
    work: PathBuf,
    files: usize,
    gate: Gate,
}

impl Project {
    fn new(home: &Path, name: &str, files: usize) -> Result<Project> {
        let gate = Gate::builder().home(home).mode(Mode::Yolo).build()?;
        let project = Project { home: home.to_owned(), work: home.join(name), files, gate };
        for file in 0..files {
            fs::create_dir_all(project.path(file).parent().context("no parent")?)?;
            fs::write(project.path(file), format!("line {}\n", file % 2000).repeat(100))?;
        }
        fs::write(home.join(".gitconfig"), "[user]\nname = bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")?;
        // git reads again each file that is as new as the index, which would flatter the ratio.
        std::thread::sleep(Duration::from_secs(2));
        project.run("git", &["init -qb main", "add .", "commit -qm all", "repack -adq"])?;
        std::thread::sleep(TICK);
        Ok(project)
    }

    fn path(&self, file: usize) -> PathBuf {
        self.work.join(format!("{}/{}/{file}.txt", file / 400, file / 20 % 20))
    }

    fn run(&self, program: &str, lines: &[&str]) -> Result<()> {
        lines.iter().try_for_each(|line| {
            let status =
                command(program, &self.home, &self.work).args(line.split(' ')).stderr(Stdio::null()).status()?;
            status.success().then_some(()).with_context(|| format!("{program} {line} failed"))
        })
    }

    fn edit(&self, who: &str, round: usize, count: usize) -> Result<()> {
        let write = |file| fs::write(self.path(file * (self.files / CHANGED_FILES)), format!("{who} {round} {file}\n"));
        (0..count).try_for_each(write)?;
        std::thread::sleep(TICK);
        Ok(())
    }

    /// How long the snapshot takes after a call that changes `count` files.
    fn after_call(&self, round: usize, count: usize) -> Result<Duration> {
        let permit = self.gate.authorize(Call::shell("make", &self.work), &[])?;
        self.edit("askfirst", round, count)?;
        timed(|| (permit.finish(Some(0)).step.is_some() == (count > 0)).then_some(()).context("the step is wrong"))
    }

    fn stored_bytes(&self) -> Result<u64> {
        let output = Command::new("du").arg("-sk").arg(self.gate.environment().state.join("timeline")).output()?;
        Ok(String::from_utf8(output.stdout)?.split_whitespace().next().context("du failed")?.parse::<u64>()? << 10)
    }
}

/// The slower snapshot of a small repository, as a ratio to `git status`.
fn small(project: &Project) -> Result<f64> {
    let status = |_| timed(|| project.run("git", &["status"]));
    let [same, changed, status] =
        medians(41, [&|round| project.after_call(round, 0), &|round| project.after_call(round, 1), &status])?;
    println!("{} files: git status {status:.2} ms", project.files);
    report("snapshot, no change", same, status);
    report("snapshot, 1 file changed", changed, status);
    Ok(same.max(changed) / status)
}

/// The first snapshot and a later one, as ratios to `git status`.
fn large(project: &Project) -> Result<(f64, f64)> {
    let status = |_| timed(|| project.run("git", &["status"]));
    let first = |round: usize| {
        let gate = Gate::builder().home(project.home.join(round.to_string())).build()?;
        timed(|| gate.undo_store().uncovered(&project.work)?.is_empty().then_some(()).context("not all is covered"))
    };
    let [first, clean_status] = medians(5, [&first, &status])?;

    let shadow = |lines: [&str; 2]| {
        let lines = lines.map(|line| format!("--git-dir=../shadow --work-tree=. {line}"));
        timed(|| project.run("git", &lines.each_ref().map(String::as_str)))
    };
    project.run("git", &["init -q --bare ../shadow"])?;
    let first_shadow = shadow(["add -A", "write-tree"])?;
    project.after_call(0, 0)?;
    let (rounds, stored) = (11, project.stored_bytes()?);
    let [later, shadowed, status] = medians(
        rounds,
        [
            &|round| project.after_call(round, CHANGED_FILES),
            &|round| project.edit("shadow", round, CHANGED_FILES).and_then(|()| shadow(["add -A", "write-tree"])),
            &status,
        ],
    )?;
    // The shadow's edits are recorded too, as changes between calls.
    let each_step = project.stored_bytes()?.saturating_sub(stored) / (2 * rounds as u64);

    println!("{} files: git status {status:.2} ms", project.files);
    report("first snapshot", first, clean_status);
    report("  a shadow repository's", first_shadow.as_secs_f64() * 1000.0, clean_status);
    report("snapshot, 10 files changed", later, status);
    report("  a shadow repository's", shadowed, status);
    if project.run("jj", &["--version"]).is_ok() {
        project.run("jj", &["git init", "util snapshot"])?;
        let snapshot = || timed(|| project.run("jj", &["util snapshot"]));
        let [jj] = medians(rounds, [&|round| project.edit("jj", round, CHANGED_FILES).and_then(|()| snapshot())])?;
        report("  jj's", jj, status);
    } else {
        println!("    jj's: skipped, since it is not on PATH");
    }
    println!("  stored for such a step       {:8} KiB", each_step >> 10);
    Ok((first / clean_status, later / status))
}

fn report(name: &str, took: f64, status: f64) {
    println!("  {name:28} {took:8.2} ms  {:.2}x", took / status);
}

fn command(program: &str, home: &Path, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "TMPDIR"));
    command.env("HOME", home).current_dir(directory).stdout(Stdio::null());
    command
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

/// Each subject's median in milliseconds. They take turns, so that a busy machine slows all alike.
fn medians<const N: usize>(rounds: usize, subjects: [Subject<'_>; N]) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..rounds {
        for (subject, samples) in subjects.iter().zip(&mut samples) {
            samples.push(subject(round)?);
        }
    }
    Ok(samples.map(|mut samples| samples.select_nth_unstable(rounds / 2).1.as_secs_f64() * 1000.0))
}
