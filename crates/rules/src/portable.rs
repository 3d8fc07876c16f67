//! Paths below home are stored as `~/…`, so that rules survive the move to another machine.

use std::path::{Path, PathBuf};

use askfirst_effects::Extra;
use askfirst_policy::{AccessRule, BadRule, Rule};

/// Reads a stored rule for this machine. Path rules keep their `~`, which matching understands.
pub(super) fn parse(text: &str, home: &Path) -> Result<Rule, BadRule> {
    let mut rule: Rule = text.parse()?;
    let paths = match &mut rule {
        Rule::Command(words) => words.as_mut_slice(),
        Rule::Script { name, .. } => std::slice::from_mut(name),
        _ => &mut [],
    };
    for path in paths.iter_mut().filter(|path| path.starts_with("~/")) {
        *path = expand(path, home).to_string_lossy().into_owned();
    }
    Ok(rule)
}

/// The text under which `rule` is stored, listed and compared.
pub(super) fn text(rule: &Rule, home: &Path) -> String {
    match rule {
        Rule::Command(words) => Rule::Command(words.iter().map(|word| shorten(word, home)).collect()).to_string(),
        Rule::Script { name, digest } => Rule::Script { name: shorten(name, home), digest: digest.clone() }.to_string(),
        Rule::Read { text, .. } => format!("read:{}", shorten(text, home)),
        Rule::Write { text, .. } => format!("write:{}", shorten(text, home)),
        Rule::Access(AccessRule(Extra::Path(used, path))) => {
            Rule::Access(AccessRule(Extra::Path(*used, shorten(path, home)))).to_string()
        }
        Rule::Domain { .. } | Rule::Tool(_) | Rule::Access(_) => rule.to_string(),
    }
}

pub(super) fn expand(path: &str, home: &Path) -> PathBuf {
    path.strip_prefix("~/").map_or_else(|| path.into(), |rest| home.join(rest.trim_start_matches('/')))
}

pub(super) fn shorten(path: &str, home: &Path) -> String {
    let rest = home.to_str().and_then(|home| path.strip_prefix(home)).filter(|rest| rest.starts_with('/'));
    rest.map_or_else(|| path.to_owned(), |rest| format!("~{rest}"))
}
