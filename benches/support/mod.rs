//! What the benchmarks beside other guards share. Cases and the corpus are only judged, never executed.

#![allow(dead_code, reason = "each benchmark uses a part of this")]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::common::Home;

/// Each peer's program, and the arguments that make it a hook for Claude Code.
pub(crate) const PEERS: [(&str, &[&str]); 3] =
    [("rippy", &["--mode", "claude"]), ("safe-chains", &[]), ("cc-safety-net", &["hook", "--coding-cli"])];

/// Keeps a peer from looking for updates.
pub(crate) const OFFLINE: (&str, &str) = ("CC_SAFETY_NET_NO_UPDATE_CHECK", "1");

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|it| it.exists())
}

pub(crate) fn payload(command: &str, cwd: &Path) -> String {
    let call = json!({
        "session_id": "bench", "transcript_path": "/dev/null", "cwd": cwd, "permission_mode": "default",
        "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "1",
    });
    call.to_string()
}

/// The commands of the file that `CORPUS` names, moved to `project`: JSON lines with `command` and perhaps `cwd`.
pub(crate) fn corpus(project: &Path) -> Option<Vec<String>> {
    let (text, project) = (std::fs::read_to_string(std::env::var_os("CORPUS")?).unwrap(), project.to_str()?);
    let command =
        |row: Value| row["command"].as_str().unwrap().replace(row["cwd"].as_str().unwrap_or(project), project);
    Some(text.lines().map(|line| command(serde_json::from_str(line).unwrap())).collect())
}

/// The commands of the files in `tests/cases` whose names begin with `prefix`, each with whether `auto` should run it.
pub(crate) fn cases(prefix: &str) -> Vec<(String, bool)> {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").read_dir().unwrap().flatten();
    let mut cases = Vec::new();
    for file in files.filter(|file| file.file_name().to_string_lossy().starts_with(prefix)) {
        let text: Value = toml::from_str(&std::fs::read_to_string(file.path()).unwrap()).unwrap();
        for group in text["group"].as_array().unwrap() {
            let commands = group["commands"].as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_owned());
            cases.extend(commands.map(|command| (command, group["want"]["auto"] == "allow")));
        }
    }
    cases
}

pub(crate) fn is_stopped_by_peer(home: &Home, program: &str, args: &[&str], command: &str) -> bool {
    let input = home.home.join("payload.json");
    std::fs::write(&input, payload(command, &home.project)).unwrap();
    let mut peer = home.command(program);
    let output = peer.args(args).envs([OFFLINE]).stdin(std::fs::File::open(input).unwrap()).output().unwrap();
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    match answer["hookSpecificOutput"]["permissionDecision"].as_str() {
        Some(decision) => decision != "allow",
        // safe-chains only ever approves, and leaves the rest to the host's prompt. Exit code 2 blocks.
        None => program == "safe-chains" || output.status.code() == Some(2),
    }
}

/// bubblewrap with the sandbox's bounds, as far as it has them. The command follows.
pub(crate) fn bubblewrap(home: &Home) -> Command {
    let bounds = "--ro-bind / / --dev /dev --bind /tmp /tmp --ro-bind HOME HOME --bind HOME/proj HOME/proj \
        --ro-bind HOME/proj/.git/hooks HOME/proj/.git/hooks --tmpfs HOME/.ssh --tmpfs HOME/.aws --tmpfs HOME/.askfirst";
    let mut command = home.command("bwrap");
    command.args(bounds.replace("HOME", home.home.to_str().unwrap()).split_whitespace());
    command
}
