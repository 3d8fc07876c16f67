//! What the fuzz targets share. Their inputs are only judged, never executed.

use std::path::Path;
use std::sync::LazyLock;

use askfirst_gate::{Call, Decision, Gate, Mode, Step, Verdict};

static HOME: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let home = tempfile::tempdir().expect("a scratch home");
    std::fs::create_dir_all(home.path().join("proj/.git")).expect("a project");
    home
});

pub fn home() -> &'static Path {
    HOME.path()
}

/// A gate in the loosest mode, where whatever is not stopped shows.
pub fn gate() -> askfirst_gate::GateBuilder {
    Gate::builder().home(home()).mode(Mode::Yolo)
}

/// libFuzzer ends the process at a panic, before the gate can turn it into a deny.
pub fn judge(gate: &Gate, tool: &str, args: serde_json::Value) -> Decision {
    let decision = gate.check(&Call::new(tool, args, home().join("proj")));
    assert!(decision.step != Step::Error || decision.verdict == Verdict::Deny);
    assert!(decision.parts.iter().all(|part| part.verdict <= decision.verdict));
    decision
}

pub fn judge_command(command: &str) -> Decision {
    static GATE: LazyLock<Gate> = LazyLock::new(|| gate().build().expect("a gate"));
    judge(&GATE, "shell", serde_json::json!({ "command": command }))
}
