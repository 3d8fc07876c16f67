//! What the benchmarks beside other gates share. Commands are only judged, never executed.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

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
