//! Any JSON as each host's payload.

#![no_main]

use std::sync::LazyLock;

use askfirst_gate::Gate;
use askfirst_hosts::Host;
use askfirst_hosts::hook::{Options, calls_in};

static GATE: LazyLock<Gate> = LazyLock::new(|| askfirst_fuzz::gate().build().expect("a gate"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(payload) = serde_json::from_slice::<serde_json::Value>(bytes) else { return };
    for host in Host::ALL {
        let options = Options::from_words([host.name()]).expect("a host's name");
        for call in calls_in(&options, payload.clone()).into_iter().flatten() {
            askfirst_fuzz::judge(&GATE, &call.tool, call.args);
        }
    }
});
