//! The narrowest rules that would have let a call run, for "this session" and "always".

use std::path::Path;

use askfirst_effects::{
    Analysis, Command, Effect, Extra, Fact, Level, NetworkHost, Part, Place, Registry, Roots, Subject,
};

use crate::access::{AccessRule, portable};
use crate::grant::Judged;
use crate::matching::narrow::is_ordinary;
use crate::risk::{Bulk, Class, Risk, risks};
use crate::{Layer, Policy, Rule, SavedRule, Verdict, decide};

/// Past this many rules an offer is no longer something that a person reads.
const MAX_RULES: usize = 5;

/// Whether allowing `rule` allows any code at all.
pub fn grants_arbitrary_code(rule: &Rule, programs: &dyn Registry) -> bool {
    let Rule::Command(words) = rule else { return false };
    let Some((program, args)) = words.split_first() else { return false };
    let program = program.rsplit('/').next().unwrap_or(program);
    match args {
        [] => programs.has(program, Fact::RunsCode) || programs.has(program, Fact::Launches),
        [.., last] if last.starts_with('-') => programs.has(program, Fact::RunsCode),
        [subcommand] => programs.fact(program, Fact::Launches).contains(&subcommand.as_str()),
        _ => false,
    }
}

/// Allow rules under which the call would run, or none where no grant could answer it.
pub fn narrowest_grants(tool: &str, analysis: &Analysis, policy: &Policy<'_>) -> Vec<Rule> {
    let bulk = Bulk::of(analysis);
    let mut offered: Vec<Rule> = Vec::new();
    let verdict_with = |offered: &[Rule], analysis: &Analysis| {
        let added =
            offered.iter().map(|rule| SavedRule { verdict: Verdict::Allow, rule: rule.clone(), layer: Layer::Session });
        let rules: Vec<_> = policy.rules.iter().cloned().chain(added).collect();
        decide(tool, analysis, &Policy { rules: &rules, ..*policy }).decision.verdict
    };
    for part in &analysis.parts {
        let risks = risks(part, bulk, policy);
        let asks = |risk: &&Risk<'_>| {
            part.script.is_some() || policy.mode.verdict(risk.level, policy.confinement) == Verdict::Ask
        };
        if !risks.iter().any(|risk| asks(&risk)) {
            continue;
        }
        for rule in risks
            .iter()
            .filter(|risk| risk.level > Level::Read)
            .flat_map(|risk| rules_for(part, risk, analysis, policy))
        {
            let is_held = policy.rules.iter().any(|saved| saved.verdict == Verdict::Allow && saved.rule == rule);
            if !is_held && !offered.contains(&rule) && offered.len() <= 4 * MAX_RULES {
                offered.push(rule);
            }
        }
    }
    // What other rules cover already is left out.
    for rule in offered.clone() {
        let others: Vec<Rule> = offered.iter().filter(|other| **other != rule).cloned().collect();
        if verdict_with(&others, analysis) == Verdict::Allow {
            offered = others;
        }
    }
    if offered.len() <= MAX_RULES && verdict_with(&offered, analysis) == Verdict::Allow { offered } else { Vec::new() }
}

/// The allow rules that a plain yes stores for the session, since the same question would surely come again.
pub(crate) fn lasting_rules(judged: &[Judged<'_>], analysis: &Analysis, policy: &Policy<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (part, risk) in judged.iter().flat_map(|judged| judged.risks.iter().map(|risk| (judged.part, risk))) {
        let rule = match (risk.effect, risk.class, risk.level) {
            (Effect::Widen(asked), Class::Plain, Level::Destructive) => widening_rule(asked, policy),
            // Each deployment, and each download that is run, is a new thing to agree to.
            (effect, Class::Escalated, _) if !effect.is_remote() && !effect.could_be_anything() => {
                Rule::for_script_part(part)
            }
            (Effect::File { access, target }, Class::Plain, Level::Destructive) if access.changes() => {
                let repository = analysis.repositories.iter().find(|top| target.path.starts_with(top));
                repository.filter(|_| target.place == Place::Outside).and_then(|top| path_rule(true, top, policy.roots))
            }
            _ => None,
        };
        rules.extend(rule.filter(|rule| !rules.contains(rule)));
    }
    rules
}

fn widening_rule(asked: &Extra, policy: &Policy<'_>) -> Option<Rule> {
    match asked {
        Extra::Host(NetworkHost::Named(name)) => Some(Rule::Domain { name: name.clone(), subdomains: false }),
        asked => AccessRule::naming(asked, policy.roots).map(Rule::Access),
    }
}

fn rules_for(part: &Part, risk: &Risk<'_>, analysis: &Analysis, policy: &Policy<'_>) -> Vec<Rule> {
    let whole = || match &part.subject {
        Subject::Command(command) => command_rule(outermost(command, analysis), policy.programs),
        Subject::Tool(name) => Some(Rule::Tool(name.clone())),
        Subject::Text(_) => None,
    };
    let needs_command = matches!(&part.subject, Subject::Command(command) if !command.only_files);
    let rules = match (&part.script, risk.effect) {
        (Some(script), _) => [Rule::for_script(script), None],
        (None, Effect::File { target, .. }) if needs_command && is_ordinary(target, risk) => [whole(), None],
        (None, Effect::File { access, target }) => {
            let repository = analysis.repositories.iter().find(|top| access.changes() && target.path.starts_with(top));
            let path = repository.map(AsRef::as_ref).or(target.exact());
            [path.and_then(|path| path_rule(access.changes(), path, policy.roots)), whole().filter(|_| needs_command)]
        }
        (None, Effect::Widen(asked)) => [widening_rule(asked, policy), None],
        (None, Effect::Request { host: NetworkHost::Named(name), .. }) => {
            [Some(Rule::Domain { name: name.clone(), subdomains: false }), None]
        }
        // `ssh` or `aws` alone would stand for every host and every service.
        (None, _) if risk.level == Level::Destructive => {
            [whole().filter(|rule| !matches!(rule, Rule::Command(words) if words.len() == 1)), None]
        }
        (None, _) => [whole(), None],
    };
    rules.into_iter().flatten().collect()
}

fn outermost<'a>(command: &'a Command, analysis: &'a Analysis) -> &'a Command {
    match command.launcher.and_then(|index| analysis.parts.get(index)).map(|part| &part.subject) {
        Some(Subject::Command(launcher)) => outermost(launcher, analysis),
        _ => command,
    }
}

/// The program and its subcommands, and as many more words as keep the rule from granting any code at all.
fn command_rule(command: &Command, programs: &dyn Registry) -> Option<Rule> {
    let spelling = command.usual_spelling.as_ref().filter(|_| !command.local).unwrap_or(&command.words);
    let is_short_and_plain =
        |word: &str| word.len() <= 60 && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/".contains(c));
    let is_subcommand = |word: &str| {
        word.len() <= 24
            && word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_ascii_lowercase() || "-:".contains(c))
    };
    let mut words: Vec<String> = Vec::new();
    for word in
        spelling.iter().map_while(|word| word.as_arg().literal()).take_while(|word| is_short_and_plain(word)).take(5)
    {
        let is_needed = words.is_empty() || grants_arbitrary_code(&Rule::Command(words.clone()), programs);
        let has_groups = words.first().is_some_and(|program| programs.has(program, Fact::Groups));
        if !(is_needed || is_subcommand(word) && words.len() < if has_groups { 3 } else { 2 }) {
            break;
        }
        words.push(word.to_owned());
    }
    Some(Rule::Command(words))
        .filter(|rule| *rule != Rule::Command(Vec::new()) && !grants_arbitrary_code(rule, programs))
}

fn path_rule(changes: bool, path: &Path, roots: Roots<'_>) -> Option<Rule> {
    let text = portable(path, roots)?;
    let escaped: String = text.chars().map(|c| if "*?[]".contains(c) { format!("[{c}]") } else { c.into() }).collect();
    format!("{}:{escaped}", if changes { "write" } else { "read" }).parse().ok()
}
