//! What would let a stopped call get further, where no single part can say.

use askfirst_effects::{Act, Analysis, Effect, Level, Part};

use crate::{Decision, Policy, Step, Verdict, decide};

pub(crate) fn on_whole_call(
    tool: &str,
    analysis: &Analysis,
    decision: &Decision,
    policy: &Policy<'_>,
) -> Option<String> {
    match decision.verdict {
        Verdict::Allow => None,
        Verdict::Ask => kept_from_rule(tool, analysis, policy),
        Verdict::Deny => work_left_undone(decision),
    }
}

fn kept_from_rule(tool: &str, analysis: &Analysis, policy: &Policy<'_>) -> Option<String> {
    const FROM_FILE: &str = "write any long text to a file first, and pass that with `--body-file` or the like";
    if let Some(rule) = rule_kept_by_newline(tool, analysis, policy) {
        return Some(format!(
            "The rule `{rule}` would allow this, but no allow rule matches a command with a newline. Put it on one \
             line: {FROM_FILE}."
        ));
    }
    let changes_remote = |part: &Part| part.script.is_none() && part.effects.contains(&Effect::Act(Act::ChangeRemote));
    (analysis.multiline && analysis.parts.iter().any(changes_remote))
        .then(|| format!("No allow rule can match a command with a newline. Next time, {FROM_FILE}."))
}

/// The allow rule under which a call would run, if it had no newline.
pub fn rule_kept_by_newline(tool: &str, analysis: &Analysis, policy: &Policy<'_>) -> Option<String> {
    if !analysis.multiline || policy.rules.iter().all(|saved| saved.verdict != Verdict::Allow) {
        return None;
    }
    let on_one_line = decide(tool, &Analysis { multiline: false, ..analysis.clone() }, policy).decision;
    let granted = on_one_line.parts.iter().filter(|part| part.step == Step::Grant).max_by_key(|part| part.level);
    granted.filter(|_| on_one_line.verdict == Verdict::Allow)?.rule.clone()
}

/// A model tends to take `git commit && git push` as refused for good, or the commit as made.
fn work_left_undone(decision: &Decision) -> Option<String> {
    let refused = decision.deciding_part().filter(|part| part.step == Step::DenyList)?.span.as_ref()?;
    let mut earlier = decision.parts.iter().filter(|part| part.span.as_ref().is_some_and(|it| it.end <= refused.start));
    let work = earlier.rfind(|part| part.level > Level::Read).filter(|part| part.verdict == Verdict::Allow)?;
    let name = work.text.split(' ').take(2).collect::<Vec<_>>().join(" ");
    let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
    let name = if is_plain { format!("`{name}` and whatever else comes") } else { "what comes".into() };
    Some(format!("No part of the call ran: run {name} before the refused command alone, in a call of its own."))
}
