//! The answer before a tool runs.

use std::fmt::Display;

use askfirst_gate::{Decision, Refusal, Request, escaped};
use serde_json::{Value, json};

use crate::Host;

/// Loosest first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reply {
    Allow,
    NoOpinion,
    Ask(String),
    Deny(String),
}

impl Reply {
    pub(super) fn failure(cause: impl Display) -> Reply {
        Reply::Deny(Refusal::from(Decision::error(cause)).to_string())
    }

    /// The words for the host's prompt, which shows the call itself. With nobody there, they go to the model.
    pub(super) fn question(Request { decision, stakes, .. }: &Request) -> Reply {
        let reason =
            format!("askfirst needs approval ({}): {}.", decision.level, decision.reason.trim_end_matches('.'));
        let sentences = [Some(reason), stakes.sentence().map(|sentence| sentence + "."), decision.safer.clone()];
        Reply::Ask(escaped(&sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")).into_owned())
    }

    pub(super) fn shaped_for(&self, host: &Host) -> Value {
        let (decision, reason) = match self {
            Reply::NoOpinion => return json!({}),
            Reply::Allow if !host.may_approve => return json!({}),
            Reply::Allow => ("allow", "askfirst allows this call."),
            Reply::Ask(question) if host.honours_ask => ("ask", question.as_str()),
            Reply::Ask(reason) | Reply::Deny(reason) => ("deny", reason.as_str()),
        };
        host.adapter.reply(decision, reason)
    }
}
