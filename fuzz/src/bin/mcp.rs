//! Any bytes as an MCP message. What is passed on is one line that says what was judged, and no call runs unasked.

#![no_main]

use std::sync::LazyLock;

use askfirst_gate::{Gate, Verdict};
use serde_json::Value;

static GATE: LazyLock<Gate> = LazyLock::new(|| askfirst_fuzz::gate().build().expect("a gate"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((params, line)) = askfirst_mcp::as_relayed(bytes) else { return };
    assert!(!line.trim_end_matches('\n').contains(['\n', '\r']));
    if let Ok(message) = serde_json::from_str::<Value>(&line) {
        assert_eq!(message["params"], params);
    }
    if let Some(tool) = params["name"].as_str() {
        let decision = askfirst_fuzz::judge(&GATE, &format!("mcp__server__{tool}"), params["arguments"].clone());
        assert_ne!(decision.verdict, Verdict::Allow);
    }
});
