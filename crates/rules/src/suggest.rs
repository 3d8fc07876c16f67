//! The narrowest rules that would have saved the most prompts.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Serialize;

use crate::Tab;
use askfirst_policy::Verdict;
use askfirst_state::Environment;
use askfirst_state::log::{Entry, Reader, short_path};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Suggestion {
    /// Allow rules that together would have answered the prompts.
    pub rules: Vec<String>,
    pub prompts: usize,
    /// The latest call that asked.
    pub example: String,
}

/// For the prompts in `workspace`, or for all. What was ever answered with a no is not suggested, nor is a rule that
/// is saved already.
pub fn suggest(environment: &Environment, workspace: Option<&Path>) -> std::io::Result<Vec<Suggestion>> {
    let folder = workspace.map(short_path);
    let was_prompt = |entry: &Entry| entry.verdict == Verdict::Ask && (folder.is_none() || entry.workspace == folder);
    let prompts = Reader::open(environment)?.read(usize::MAX, was_prompt)?;
    let refused = prompts.iter().filter(|entry| entry.answer.as_deref() == Some("no"));
    let refused: HashSet<_> = refused.flat_map(|entry| &entry.grants).collect();
    let listed = crate::list(environment, workspace).map_err(std::io::Error::other)?.rules;
    let lasting = listed.into_iter().filter(|it| matches!(it.tab, Tab::Allow | Tab::Workspace) && it.session.is_none());
    let held: HashSet<_> = lasting.map(|it| it.rule).collect();

    let mut found: BTreeMap<Vec<String>, Suggestion> = BTreeMap::new();
    for entry in &prompts {
        let mut rules: Vec<_> = entry.grants.iter().filter(|rule| !held.contains(*rule)).cloned().collect();
        // A script is approved only at its prompt.
        if rules.is_empty() || rules.iter().any(|rule| refused.contains(rule) || rule.starts_with("script:")) {
            continue;
        }
        rules.sort();
        let suggestion = found.entry(rules.clone()).or_insert(Suggestion { rules, prompts: 0, example: String::new() });
        (suggestion.prompts, suggestion.example) = (suggestion.prompts + 1, entry.call.to_string());
    }
    let mut suggestions: Vec<_> = found.into_values().collect();
    suggestions.sort_by_key(|it| (std::cmp::Reverse(it.prompts), it.rules.len()));
    Ok(suggestions)
}
