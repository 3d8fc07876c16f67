//! What saving costs: one small file in a hook, and 10 dirty files in a large repository.
//!
//! `cargo bench --bench undo`. It fails if a figure misses its target. `UNDO_FILES` sets the repository's size.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use askfirst_gate::{Call, Gate, Handover, Mode};
use serde_json::json;

/// Does one thing in the given round, and says how long the part that counts took.
type Subject<'a> = &'a dyn Fn(usize) -> Result<Duration>;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let home = folder.path().canonicalize()?;
    let (added, ratio) = (small_file(&home)?, large_repository(&home)?);
    ensure!(added <= 1.0, "saving one small file must add at most 1 ms");
    ensure!(ratio <= 2.0, "saving 10 dirty files must take at most twice `git status`");
    Ok(())
}

/// The milliseconds that a save adds to a fresh hook process. The baseline writes to scratch, which is not saved.
fn small_file(home: &Path) -> Result<f64> {
    const ROUNDS: usize = 500;
    let (work, scratch) = (home.join("small"), tempfile::tempdir()?);
    fs::create_dir(&work)?;
    let hook = |path: &Path, round: usize| {
        // New contents each time, so that the store never has them already.
        fs::write(path, format!("{round:>63}\n").repeat(64))?;
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "bench", "cwd": work, "permission_mode": "default",
            "tool_name": "Write", "tool_input": { "file_path": path, "content": "new" },
        });
        timed(|| {
            let mut command = command(env!("CARGO_BIN_EXE_askfirst"), home, &work);
            let mut child = command.args(["hook", "claude"]).stdin(Stdio::piped()).spawn()?;
            child.stdin.take().context("no pipe")?.write_all(payload.to_string().as_bytes())?;
            ensure!(child.wait()?.success(), "the hook failed");
            Ok(())
        })
    };
    let [plain, saving] = medians(
        ROUNDS,
        [&|round| hook(&scratch.path().join("a.txt"), round), &|round| hook(&work.join("a.txt"), round)],
    )?;
    let saved = Gate::builder().home(home).build()?.undo_store().list()?.len();
    ensure!(saved == ROUNDS, "{saved} checkpoints after {ROUNDS} writes");
    println!("hook, nothing to save      {plain:8.2} ms");
    println!("hook, saving 4 KiB         {saving:8.2} ms  {:+.2} ms", saving - plain);
    Ok(saving - plain)
}

/// The slower of the two ways of saving, as a ratio to `git status`.
fn large_repository(home: &Path) -> Result<f64> {
    let files = std::env::var("UNDO_FILES").map_or(Ok(100_000), |files| files.parse())?;
    let work = home.join("large");
    let path = |file: usize| work.join(format!("{}/{}/{file}.txt", file / 1000, file / 50 % 20));
    for file in 0..files {
        fs::create_dir_all(path(file).parent().context("no parent")?)?;
        fs::write(path(file), format!("{}\n", file % 1000))?;
    }
    // git reads again each file that is as new as the index, which would flatter the ratio.
    std::thread::sleep(Duration::from_secs(2));
    let git = |arguments: &str| {
        ensure!(command("git", home, &work).args(arguments.split(' ')).status()?.success(), "git {arguments} failed");
        Ok(())
    };
    git("init -qb main")?;
    git("add .")?;
    git("-c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm all")?;

    let gate = Gate::builder().home(home).build()?;
    let reset = || Call::shell("git reset --hard", &work);
    let when_dirty = |way: &str, round: usize, save: &dyn Fn() -> Result<()>| {
        (0..10).try_for_each(|file| fs::write(path(file * (files / 10)), format!("{way} {round} {file}")))?;
        let took = timed(save)?;
        let latest = gate.undo_store().latest(Some(&work))?;
        ensure!(latest.is_some_and(|saved| saved.files == 10 && saved.complete), "{way} did not save the 10 files");
        Ok(took)
    };
    let call = || Ok(gate.in_mode(Mode::Yolo).authorize(reset(), &[]).map(drop)?);
    let run = || Ok(gate.undo_store().save_workspace(&work, "run").map(drop)?);
    let ask = || matches!(gate.hand_over(reset()), Handover::Ask(_, _)).then_some(()).context("it did not ask");
    let [call, run, ask, status] = medians(
        15,
        [
            &|round| when_dirty("call", round, &call),
            &|round| when_dirty("run", round, &run),
            &|round| when_dirty("ask", round, &ask),
            &|_| timed(|| git("status")),
        ],
    )?;
    println!("git status, {files:>6} files   {status:8.2} ms");
    for (name, took) in [("saving for a reset", call), ("saving for a run", run), ("counting, then saving", ask)] {
        println!("{name:26} {took:8.2} ms  {:.2}x", took / status);
    }
    Ok(call.max(run) / status)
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
