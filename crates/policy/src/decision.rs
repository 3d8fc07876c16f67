//! The answer, with what decided it.

use std::cmp::Reverse;
use std::ops::Range;

use askfirst_effects::Level;
use serde::{Deserialize, Serialize};

/// What happens to a call, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It runs.
    Allow,
    /// It runs if a person approves it.
    Ask,
    /// It does not run.
    Deny,
}

/// The check that decided, in the order in which they are made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Step {
    /// Bad input, a limit, a broken rule file or a failure of the gate.
    Error,
    /// The always-refused list.
    DenyList,
    /// A deny rule, or Local.
    DenyRule,
    /// A blocked connector tool.
    Blocked,
    /// Anything above read, in `safe` and `plan`.
    ReadOnly,
    /// What is asked about in every mode.
    EveryTime,
    /// An ask rule.
    AskRule,
    /// The escalation list.
    Escalated,
    /// An allow rule or a trusted connector tool.
    Grant,
    /// The mode's verdict for the level.
    Mode,
    /// Only in the log: the hosts that a command reached or was refused while it ran.
    Network,
}

/// The verdict on a call, which is that of its strictest part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// What happens to the call.
    pub verdict: Verdict,
    /// The level of its riskiest part.
    pub level: Level,
    /// The check that decided.
    pub step: Step,
    /// Why, in a sentence for a person or a model.
    pub reason: String,
    /// The saved rule that decided, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// A safer way to the same end, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safer: Option<String>,
    /// Each command, redirect or path that was judged.
    #[serde(default)]
    pub parts: Vec<PartDecision>,
}

/// The verdict on one command, redirect or path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartDecision {
    /// The part as the gate read it, with `…` for what is unknown.
    pub text: String,
    /// Where it stands in a shell call's text, in bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
    /// What would happen to this part alone.
    pub verdict: Verdict,
    /// What it puts at risk.
    pub level: Level,
    /// The check that decided it.
    pub step: Step,
    /// What it does, as a phrase that follows `text`.
    pub reason: String,
    /// The saved rule that decided it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// A safer way to the same end, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safer: Option<String>,
}

/// A reason quotes at most this many characters of its part. The exact call is always shown beside it.
const MAX_QUOTED: usize = 80;

impl Decision {
    /// A refusal because the call could not be judged.
    pub fn error(cause: impl std::fmt::Display) -> Decision {
        let (verdict, level, step) = (Verdict::Deny, Level::Destructive, Step::Error);
        Decision { verdict, level, step, reason: cause.to_string(), rule: None, safer: None, parts: Vec::new() }
    }

    /// The part whose verdict is the call's. `None` if the call could not be judged.
    pub fn deciding_part(&self) -> Option<&PartDecision> {
        strictest(&self.parts)
    }

    pub(crate) fn of_strictest(parts: Vec<PartDecision>) -> Decision {
        let Some(strictest) = strictest(&parts) else {
            return Decision::error("the call has no parts");
        };
        Decision {
            verdict: strictest.verdict,
            level: parts.iter().map(|part| part.level).fold(strictest.level, Level::max),
            step: strictest.step,
            reason: strictest.sentence(),
            rule: strictest.rule.clone(),
            safer: strictest.safer.clone(),
            parts,
        }
    }
}

fn strictest(parts: &[PartDecision]) -> Option<&PartDecision> {
    let weight = |part: &&PartDecision| match part.verdict {
        Verdict::Allow => (part.verdict, Reverse(Step::Mode), part.level, Reverse(part.step)),
        Verdict::Ask | Verdict::Deny => (part.verdict, Reverse(part.step), part.level, Reverse(part.step)),
    };
    parts.iter().rev().max_by_key(weight)
}

impl PartDecision {
    /// The start of its text, and its reason.
    pub fn sentence(&self) -> String {
        let quoted: String = self.text.chars().take(MAX_QUOTED).collect();
        let cut = if quoted.len() < self.text.len() { " …" } else { "" };
        format!("`{quoted}{cut}` {}", self.reason)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Verdict::Allow => "allow",
            Verdict::Ask => "ask",
            Verdict::Deny => "deny",
        })
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Serde writes a variant's name, padded like any text.
        self.serialize(f)
    }
}

/// What an example can call a command, the mildest first.
pub const KINDS: [&str; 6] = ["read", "write", "destructive", "escalated", "every-time", "refused"];

/// The name that examples use for a decision that no rule and no read-only mode had a part in.
pub fn kind_of(decision: &Decision) -> &'static str {
    match (decision.step, decision.verdict, decision.level) {
        (Step::Error, ..) => "error",
        (_, Verdict::Deny, _) => "refused",
        (Step::EveryTime, ..) => "every-time",
        (Step::Escalated, ..) => "escalated",
        (_, _, Level::Destructive) => "destructive",
        (_, _, Level::Write) => "write",
        (_, _, Level::Read) => "read",
    }
}
