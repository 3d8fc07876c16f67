//! Looks a typed or imported rule over before it is stored.

use askfirst_effects::{Extra, quote};
use askfirst_policy::{AccessRule, Layer, Rule, SavedRule, grants_arbitrary_code, is_always_asked};
use askfirst_programs::BUILT_IN;
use serde_json::json;

use super::trial::Trial;
use super::{Error, portable, store};
use askfirst_effects::Call;
use askfirst_policy::{Decision, Step, Verdict};
use askfirst_state::{Environment, redact};

const ABOUT_PUSH: &str = "only `git_push = \"ask\"` in your permissions.toml turns a push into a question";

pub(super) struct Vetted {
    /// The text to store.
    pub(super) rule: String,
    pub(super) warnings: Vec<String>,
}

pub(super) fn vet(environment: &Environment, verdict: Verdict, text: &str) -> Result<Vetted, Error> {
    let typed = portable::parse(text, &environment.home).map_err(|why| Error(redact::redacted(&why.to_string())))?;
    let rule = as_tool(&typed).unwrap_or(typed);
    let (rule, warning) = match verdict {
        Verdict::Allow => {
            refuse_if_futile(environment, &rule)?;
            let warning = grants_arbitrary_code(&rule, &BUILT_IN).then(|| format!("`{rule}` can run any code at all"));
            (rule, warning)
        }
        Verdict::Ask | Verdict::Deny => {
            let storable = storable(&rule)?;
            let warning = "variables and secret-shaped values are left out, so the rule is wider than typed";
            let warning = (storable != rule).then(|| warning.to_owned()).or_else(|| likely_mistake(&rule, verdict));
            (storable, warning)
        }
    };
    Ok(Vetted { rule: portable::text(&rule, &environment.home), warnings: warning.into_iter().collect() })
}

/// A warning if one of `others` is checked first for everything that the allow rule names.
pub(super) fn overruled(environment: &Environment, allow_rule: &str, others: &[SavedRule]) -> Option<String> {
    let mut trial = Trial::new(environment);
    trial.rules = others;
    let decision = trial.judge(examples(&trial, &portable::parse(allow_rule, &environment.home).ok()?).first()?);
    let rule = decision.rule.filter(|_| matches!(decision.step, Step::DenyRule | Step::AskRule))?;
    Some(format!("the {} rule `{rule}` is checked first, and still holds", decision.verdict))
}

/// A tool's name typed without `tool:` would be stored as a command that nobody ever runs.
fn as_tool(rule: &Rule) -> Option<Rule> {
    let Rule::Command(words) = rule else { return None };
    let [name] = words.as_slice() else { return None };
    (name == "shell" || name.starts_with("mcp__") || is_always_asked(name)).then(|| Rule::Tool(name.clone()))
}

/// A restriction that misses what was meant gives no sign of it later.
fn likely_mistake(rule: &Rule, verdict: Verdict) -> Option<String> {
    let is_file = |word: &str| match word.rsplit_once('.') {
        Some((_, ending)) => ending.starts_with(char::is_alphabetic) && ending != "sh" && !word.starts_with("./"),
        None => word.ends_with('/'),
    };
    match rule {
        Rule::Command(words) if verdict == Verdict::Ask && is_push(words) => Some(ABOUT_PUSH.into()),
        Rule::Command(words) => match words.as_slice() {
            [word] if is_file(word) => {
                Some(format!("this matches a program of that name; for a path, use `read:{word}` or `write:{word}`"))
            }
            _ => None,
        },
        _ => None,
    }
}

fn is_push(words: &[String]) -> bool {
    words.iter().take(2).eq(["git", "push"])
}

/// A restriction without leading variables, which no command's words hold, and without secrets.
fn storable(rule: &Rule) -> Result<Rule, Error> {
    let Rule::Command(words) = rule else {
        return Ok(redact::redacted(&rule.to_string()).replace(redact::MARK, "*").parse()?);
    };
    let mut kept: Vec<String> = Vec::new();
    for word in words.iter().skip_while(|word| word.contains('=')) {
        kept.push(word.clone());
        if redact::holds_secret(&Rule::Command(kept.clone()).to_string()) {
            kept.pop();
            break;
        }
    }
    if kept.is_empty() { Err(Error("the rule names no command".into())) } else { Ok(Rule::Command(kept)) }
}

fn refuse_if_futile(environment: &Environment, rule: &Rule) -> Result<(), Error> {
    let why = match rule {
        _ if redact::holds_secret(&rule.to_string()) => {
            "it holds a secret-shaped value, and those are never stored".into()
        }
        Rule::Script { .. } => "a script is approved only by answering the prompt that shows it".into(),
        Rule::Tool(name) if name.starts_with("mcp__") => {
            "no allow rule covers an MCP tool; `askfirst connectors trust` and `connectors allow` rule on those".into()
        }
        Rule::Tool(name) if name.contains('*') => "an allow rule names one tool, with no wildcard".into(),
        _ => match obstacle(environment, rule) {
            Some(decision) => explain(rule, &decision),
            None => return Ok(()),
        },
    };
    Err(Error(redact::redacted(&format!("`{rule}` cannot be allowed: {why}"))))
}

/// What still stops the rule's own examples, if it answers for no part of any.
fn obstacle(environment: &Environment, rule: &Rule) -> Option<Decision> {
    let rules = [SavedRule { verdict: Verdict::Allow, rule: rule.clone(), layer: Layer::User }];
    let mut trial = Trial::new(environment);
    trial.rules = &rules;
    trial.git_push = store::read_user(environment).ok().and_then(|file| file.git_push).unwrap_or_default();
    let decisions: Vec<_> = examples(&trial, rule).iter().map(|call| trial.judge(call)).collect();
    let has_effect = decisions.iter().flat_map(|it| &it.parts).any(|part| part.step == Step::Grant);
    // What an interpreter does depends on the code that follows, which no example stands for.
    let stops = |it: &Decision| {
        it.verdict == Verdict::Deny || it.verdict == Verdict::Ask && !grants_arbitrary_code(rule, &BUILT_IN)
    };
    decisions.into_iter().find(stops).filter(|_| !has_effect)
}

fn explain(rule: &Rule, Decision { step, reason, .. }: &Decision) -> String {
    match (step, rule) {
        (Step::DenyList, Rule::Command(words)) if is_push(words) => {
            format!("{reason}, which is always refused; {ABOUT_PUSH}")
        }
        (Step::DenyList, _) => format!("{reason}, which is always refused"),
        (Step::EveryTime, Rule::Command(words)) if is_push(words) => {
            format!("{reason}, and under `git_push = \"ask\"` each push is a question of its own")
        }
        (Step::Escalated, Rule::Command(words)) if words.first().is_some_and(|name| name == "rm") => {
            let folder =
                words.iter().skip(1).find(|word| !word.starts_with('-')).map_or("FOLDER".into(), |it| quote(it));
            let remedy = format!("if it can be rebuilt, `askfirst approvals disposable {folder}` ends the question");
            format!("{reason}, and no rule answers for that; {remedy}")
        }
        (Step::EveryTime | Step::Escalated, _) => format!("{reason}, and no rule answers for that"),
        (_, Rule::Tool(_)) => "this tool is granted by command or by path, never whole".into(),
        _ => format!("{reason}, and a rule for these words does not cover that"),
    }
}

/// Calls that `rule` names, the plainest first.
fn examples(trial: &Trial<'_>, rule: &Rule) -> Vec<Call> {
    match rule {
        Rule::Command(_) => {
            let command = |rest| trial.call("shell", json!({ "command": format!("{rule}{rest}") }));
            ["", " x", " x y"].map(command).into()
        }
        Rule::Read { text, .. } => path_example(trial, "read", text),
        Rule::Write { text, .. } => path_example(trial, "write", text),
        Rule::Domain { name, subdomains } => {
            let url = format!("https://{}{name}/", if *subdomains { "x." } else { "" });
            vec![trial.call("fetch", json!({ "url": url }))]
        }
        Rule::Tool(name) => {
            let args = json!({ "command": "x", "path": "x", "pattern": "x", "query": "x", "url": "https://x/" });
            vec![trial.call(name, args)]
        }
        Rule::Access(AccessRule(extra)) => {
            let option = match extra {
                Extra::Path(used, path) => match path.strip_prefix("~/") {
                    Some(in_home) => format!("--{} ~/{}", used.name(), quote(in_home)),
                    None => format!("--{} {}", used.name(), quote(path)),
                },
                Extra::Login(program) => format!("--login {}", quote(program)),
                Extra::Host(host) => format!("--host {host}"),
                Extra::Unconfined => "--unconfined".into(),
            };
            vec![trial.call("shell", json!({ "command": format!("askfirst with {option} -- true") }))]
        }
        Rule::Script { .. } => Vec::new(),
    }
}

/// No example is made up for a character class.
fn path_example(trial: &Trial<'_>, tool: &str, glob: &str) -> Vec<Call> {
    let inside = if glob.ends_with('/') { "x" } else { "" };
    let path = format!("{}{inside}", glob.replace("**", "x").replace(['*', '?'], "x"));
    if glob.contains('[') { Vec::new() } else { vec![trial.call(tool, json!({ "path": path }))] }
}
