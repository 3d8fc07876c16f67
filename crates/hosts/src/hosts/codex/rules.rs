//! Codex's `rules/*.rules`.

use std::path::Path;

use askfirst_policy::Verdict;
use askfirst_rules::import::{Format, Meaning, Offered, verdict_named};
use serde_json::Value;

use super::starlark::{self, FunctionCall};

pub(super) const FORMAT: Format = Format {
    name: "Codex CLI",
    folder: Some(".codex"),
    subfolder: Some("rules"),
    loose_files: &[],
    resemblance: |file| (file.json().is_none() && is_its_format(file.text, file.path)).into(),
    read: |file| read(file.text),
};

const FUNCTIONS: [&str; 3] = ["prefix_rule", "network_rule", "host_executable"];
/// Alternatives multiply.
const MAX_PREFIXES: usize = 1000;

fn is_its_format(text: &str, path: &Path) -> bool {
    let is_call = |line: &str| line.split_once('(').is_some_and(|(name, _)| FUNCTIONS.contains(&name.trim()));
    path.extension() == Some("rules".as_ref()) || text.lines().any(is_call)
}

fn read(text: &str) -> Result<Vec<Offered>, String> {
    let mut all = Vec::new();
    for call in starlark::calls(text)? {
        all.extend(translate(&call).map_err(|why| format!("line {}: {why}", call.line))?);
    }
    Ok(all)
}

fn translate(call: &FunctionCall) -> Result<Vec<Offered>, String> {
    match call.function.as_str() {
        "prefix_rule" => {
            let [pattern, decision, ..] =
                call.arguments(["pattern", "decision", "match", "not_match", "justification"])?;
            let decision = decision.map_or(Ok("allow"), |it| text(Some(it), "decision"))?;
            let verdict = verdict_named(decision, ["allow", "prompt", "forbidden"])?;
            let offer = |words: Vec<&str>| {
                Offered::new(format!("{decision} {}", words.join(" ")), verdict, Meaning::words(&words))
            };
            Ok(prefixes(pattern)?.into_iter().map(offer).collect())
        }
        "network_rule" => {
            let [host, _, decision, _] = call.arguments(["host", "protocol", "decision", "justification"])?;
            let (host, decision) = (text(host, "host")?, text(decision, "decision")?);
            let verdict = verdict_named(&decision.replace("forbidden", "deny"), ["allow", "prompt", "deny"])?;
            Ok(vec![Offered::new(format!("{decision} {host}"), verdict, Meaning::domain(host, verdict))])
        }
        "host_executable" => {
            let [name, _] = call.arguments(["name", "paths"])?;
            let name = text(name, "name")?;
            let meaning = Meaning::words(&[name]).left_behind("a rule here cannot tie a program to certain paths");
            Ok(vec![Offered::new(format!("host_executable {name}"), Verdict::Ask, meaning)])
        }
        other => Err(format!("`{other}` is not one of {}", FUNCTIONS.join(", "))),
    }
}

fn text<'v>(argument: Option<&'v Value>, name: &str) -> Result<&'v str, String> {
    argument.and_then(Value::as_str).ok_or_else(|| format!("`{name}` needs text"))
}

/// Every way to choose one word at each place of the pattern.
fn prefixes(pattern: Option<&Value>) -> Result<Vec<Vec<&str>>, String> {
    let places =
        pattern.and_then(Value::as_array).filter(|it| !it.is_empty()).ok_or("`pattern` needs a list of words")?;
    let mut prefixes = vec![Vec::new()];
    for place in places {
        let choices = place.as_array().map_or(std::slice::from_ref(place), Vec::as_slice);
        let choices = choices.iter().map(|word| text(Some(word), "pattern")).collect::<Result<Vec<_>, _>>()?;
        if !(1..=MAX_PREFIXES).contains(&(prefixes.len() * choices.len())) {
            return Err(format!("the alternatives in `pattern` must make 1 to {MAX_PREFIXES} commands"));
        }
        let longer =
            |start: &Vec<_>| choices.iter().map(|word| [start.as_slice(), &[*word]].concat()).collect::<Vec<_>>();
        prefixes = prefixes.iter().flat_map(longer).collect();
    }
    Ok(prefixes)
}
