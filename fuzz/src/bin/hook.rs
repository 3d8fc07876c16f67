//! Any JSON as each host's payload.

#![no_main]

use std::sync::LazyLock;

use askfirst_gate::Gate;
use askfirst_hosts::Host;
use askfirst_hosts::hook::{Arrival, HookOptions};

static GATE: LazyLock<Gate> = LazyLock::new(|| askfirst_fuzz::gate().build().expect("a gate"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(payload) = serde_json::from_slice::<serde_json::Value>(bytes) else { return };
    for host in Host::all() {
        let environment = GATE.environment();
        let arrival = Arrival { options: HookOptions::plain(host), environment, started_in: &environment.home };
        for call in arrival.calls_in(payload.clone()).into_iter().flatten() {
            askfirst_fuzz::judge(&GATE, &call.tool, call.args);
        }
    }
});
