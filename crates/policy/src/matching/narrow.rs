//! Allow rules match only what they name.

use askfirst_effects::{
    Access, Analysis, Command, Effect, Extent, Extra, Level, NetworkHost, Part, Place, Subject, Target, Value,
};

use super::is_in_domain;
use crate::risk::{Class, Risk};
use crate::{Mode, Policy, Rule, Verdict};

/// These are granted by command or by path, never whole.
const NEVER_WHOLE: [&str; 3] = ["shell", "write", "edit"];

/// A rule that answers for `part`, if between them the rules cover every risk in it above a read.
pub(crate) fn grant<'p>(part: &Part, risks: &[Risk<'_>], analysis: &Analysis, policy: &Policy<'p>) -> Option<&'p Rule> {
    let rules = || policy.rules.iter().filter(|saved| saved.verdict == Verdict::Allow).map(|saved| &saved.rule);
    // A rule for an access, or for a folder that a program works in, answers for that alone. So the writes that the
    // mode lets run beside it need no rule.
    let has = |is_meant: fn(&Effect) -> bool| policy.mode >= Mode::Auto && part.effects.iter().any(is_meant);
    let works_in_folder =
        has(|effect| matches!(effect, Effect::File { access: Access::Fill, target } if target.place == Place::Outside));
    let free =
        if works_in_folder || has(|effect| matches!(effect, Effect::Widen(_))) { Level::Write } else { Level::Read };
    let mut risks = risks.iter().filter(|risk| risk.level > free).peekable();
    if analysis.multiline || risks.peek().is_none() || rules().next().is_none() {
        return None;
    }
    if let Some(script) = &part.script {
        let approvals = risks
            .all(|it| it.class == Class::Escalated)
            .then(|| [Rule::for_script(script), Rule::for_script_part(part)])?;
        return rules().find(|rule| approvals.iter().flatten().any(|approval| approval == *rule));
    }
    let whole = rules().find(|rule| names_whole(rule, part, analysis));
    let takes_path_rules = whole.is_some()
        || works_in_folder
        || !matches!(&part.subject, Subject::Command(command) if !command.only_files);
    let for_domain = |host: &NetworkHost| {
        rules().find(|rule| matches!(rule, Rule::Domain { name, subdomains } if is_in_domain(host, name, *subdomains)))
    };
    let covering = |risk: &Risk<'_>| match risk.effect {
        _ if risk.class != Class::Plain => None,
        Effect::File { target, .. } if is_ordinary(target, risk) && whole.is_some() => whole,
        Effect::File { access, target }
            if (takes_path_rules || !access.changes()) && target.extent != Extent::Unknown =>
        {
            rules().find(|rule| match rule {
                Rule::Read { glob, .. } => !access.changes() && glob.covers(&target.path, policy.roots),
                Rule::Write { glob, .. } => access.changes() && glob.covers(&target.path, policy.roots),
                _ => false,
            })
        }
        Effect::File { .. } => None,
        Effect::Widen(Extra::Host(host)) => for_domain(host),
        Effect::Widen(asked) => {
            rules().find(|rule| matches!(rule, Rule::Access(access) if access.covers(asked, policy.roots)))
        }
        Effect::Request { host, .. } => whole.or_else(|| for_domain(host)),
        _ => whole,
    };
    risks.map(covering).collect::<Option<Vec<_>>>()?.pop()
}

/// Neither a secret that is shown nor a path outside.
pub(crate) fn is_ordinary(target: &Target, risk: &Risk<'_>) -> bool {
    risk.level == Level::Write && target.place <= Place::Foreign
}

fn names_whole(rule: &Rule, part: &Part, analysis: &Analysis) -> bool {
    match (rule, &part.subject) {
        (Rule::Tool(name), Subject::Tool(tool)) => name == tool && !NEVER_WHOLE.contains(&name.as_str()),
        (Rule::Command(words), Subject::Command(command)) => {
            let launcher = || command.launcher.and_then(|index| analysis.parts.get(index));
            begins_with(command, words) || launcher().is_some_and(|launcher| names_whole(rule, launcher, analysis))
        }
        _ => false,
    }
}

fn begins_with(command: &Command, rule: &[String]) -> bool {
    let fits = |words: &Vec<Value>| {
        let name = words.first().map(Value::as_arg);

        let is_named = |wanted: &String| {
            name.is_some_and(|name| name.literal() == Some(wanted) || name.file_name().literal() == Some(wanted))
        };
        rule.first().is_some_and(is_named)
            && words.len() >= rule.len()
            && words.iter().zip(rule).skip(1).all(|(word, wanted)| word.as_arg().literal() == Some(wanted))
    };
    let as_typed =
        command.words.first().zip(rule.first()).is_some_and(|(name, wanted)| name.as_arg().literal() == Some(wanted));
    let is_itself = !command.steered && (as_typed || !command.local);
    is_itself
        && (fits(&command.words) || command.usual_spelling.as_ref().is_some_and(fits) && !command.local)
        && !command.words.iter().any(|word| word.as_arg().is_unknown())
}
