//! Any text inside a patch. It cannot hide a later section that changes the gate's own.

#![no_main]

use std::sync::LazyLock;

use askfirst_gate::{Gate, Verdict};

static GATE: LazyLock<Gate> = LazyLock::new(|| askfirst_fuzz::gate().build().expect("a gate"));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let patch = format!("*** Begin Patch\n{text}\n*** Add File: .askfirst.toml\n+\n*** End Patch");
    assert_ne!(askfirst_fuzz::judge(&GATE, "edit", serde_json::json!({ "patch": patch })).verdict, Verdict::Allow);
});
