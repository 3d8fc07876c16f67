//! Hosts gain tools between our releases. The log shows which of them have stopped the user.

use std::collections::BTreeMap;

use askfirst_gate::{Call, Gate, Step, Verdict};
use askfirst_state::log;
use serde_json::json;

use super::Finding;
use crate::Host;
use crate::hook::HookOptions;
use crate::payload::{Arrival, ToolKind};

/// A note for each tool that `host` has asked about only because it is unknown, and would ask about again.
pub(super) fn tools(gate: &Gate, host: &'static Host) -> Vec<Finding> {
    let environment = gate.environment();
    let was_asked = |entry: &log::Entry| {
        let is_granted_whole = entry.grants == [format!("tool:{}", entry.call.tool)];
        entry.surface == host.name && entry.verdict == Verdict::Ask && entry.step == Step::Mode && is_granted_whole
    };
    let asked = log::Reader::open(environment).and_then(|mut log| log.read(usize::MAX, was_asked));
    let mut counts = BTreeMap::<String, usize>::new();
    asked.into_iter().flatten().for_each(|entry| *counts.entry(entry.call.tool).or_default() += 1);

    let arrival = Arrival { options: HookOptions::plain(host), environment, started_in: &environment.home };
    let still_asks = |tool: &str| {
        let translated = arrival.translate(host.adapter.sample(tool, json!({}), "/"));
        translated.is_ok_and(|(_, uses)| uses.iter().any(|it| it.kind == ToolKind::Unlisted))
            && gate.check(&Call::new(tool, json!({}), &environment.home)).verdict == Verdict::Ask
    };
    let note = |(tool, count): (String, usize)| {
        let rule = askfirst_effects::quote(&format!("tool:{tool}")).to_string();
        let times = if count == 1 { "once".into() } else { format!("{count} times") };
        Finding::Note(format!(
            "its tool `{tool}` is unknown, and has asked {times}; if it is harmless, run `askfirst approvals allow {rule}`"
        ))
    };
    counts.into_iter().filter(|(tool, _)| still_asks(tool)).map(note).collect()
}
