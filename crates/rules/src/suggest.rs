//! The narrowest rulings that would have saved the most prompts.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use askfirst_effects::{Connector, Shape, quote};
use askfirst_policy::{Step, Verdict, freeing_ruling, is_same_name};
use askfirst_state::log::{Entry, Reader, short_path};
use askfirst_state::{Environment, work_trees};
use serde::Serialize;

use crate::connectors::{self, Choice};
use crate::{Error, Tab};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Suggestion {
    /// Allow rules that together would have answered the prompts.
    pub rules: Vec<String>,
    /// The arguments of each `askfirst` command that takes the suggestion. It may store a disposable glob or a ruling
    /// on a connector in place of rules.
    pub commands: Vec<Vec<String>>,
    pub prompts: usize,
    /// The latest call that asked.
    pub example: String,
}

impl Suggestion {
    /// Its commands as one line for a shell.
    pub fn command_line(&self) -> String {
        let line = |words: &Vec<String>| words.iter().fold("askfirst".to_owned(), |line, it| line + " " + &quote(it));
        self.commands.iter().map(line).collect::<Vec<_>>().join(" && ")
    }

    /// The one that stores the allow `rules`, or else the `disposable` globs. A script is approved only at its prompt.
    pub fn storing(rules: &[String], disposable: &[String], in_workspace: bool) -> Option<Suggestion> {
        let has_rules = !rules.is_empty() && !rules.iter().any(|rule| rule.starts_with("script:"));
        let (verb, items) = if has_rules { ("allow", rules) } else { ("disposable", disposable) };
        let start = ["approvals", verb].into_iter().chain(in_workspace.then_some("--workspace"));
        let command = |item: &String| start.clone().map(str::to_owned).chain([item.clone()]).collect();
        let rules = if has_rules { rules.to_vec() } else { Vec::new() };
        (!items.is_empty()).then(|| Suggestion {
            rules,
            commands: items.iter().map(command).collect(),
            ..Suggestion::default()
        })
    }
}

/// For the prompts in `workspace`, or for all. What was ever answered with a no is not suggested, nor is what is saved
/// already.
pub fn suggest(environment: &Environment, workspace: Option<&Path>) -> Result<Vec<Suggestion>, Error> {
    let folders: Vec<_> =
        workspace.iter().flat_map(|it| work_trees(it, &environment.home)).map(|it| Some(short_path(&it))).collect();
    let was_stop = |entry: &Entry| entry.verdict == Verdict::Ask || entry.step == Step::Blocked;
    let is_wanted = |entry: &Entry| was_stop(entry) && (folders.is_empty() || folders.contains(&entry.workspace));
    let stops = Reader::open(environment)?.read(usize::MAX, is_wanted)?;
    let declined = || stops.iter().filter(|entry| entry.answer.as_deref() == Some("no"));
    let refused: HashSet<_> =
        declined().flat_map(|it| it.grants.iter().chain(&it.disposable).chain([&it.call.tool])).collect();
    let listing = crate::list(environment, workspace)?;
    let lasting =
        listing.rules.iter().filter(|it| matches!(it.tab, Tab::Allow | Tab::Workspace) && it.session.is_none());
    let held: HashSet<_> = lasting.map(|it| &it.rule).chain(listing.disposable.iter().map(|it| &it.glob)).collect();
    let unruled = UnruledTools::among(&stops, &refused, &connectors::list(environment)?);

    let mut found: BTreeMap<Vec<Vec<String>>, Suggestion> = BTreeMap::new();
    for entry in &stops {
        let new = |items: &[String]| {
            let items: BTreeSet<_> = items.iter().filter(|item| !held.contains(item)).cloned().collect();
            if items.iter().any(|item| refused.contains(item)) { Vec::new() } else { Vec::from_iter(items) }
        };
        let storing = || Suggestion::storing(&new(&entry.grants), &new(&entry.disposable), workspace.is_some());
        let Some(suggestion) = unruled.ruling(&entry.call.tool).or_else(storing) else { continue };
        let suggestion = found.entry(suggestion.commands.clone()).or_insert(suggestion);
        (suggestion.prompts, suggestion.example) = (suggestion.prompts + 1, entry.call.to_string());
    }
    let mut suggestions: Vec<_> = found.into_values().collect();
    suggestions.sort_by_key(|it| (std::cmp::Reverse(it.prompts), it.commands.len()));
    Ok(suggestions)
}

/// The connector tools that were stopped, and that a ruling could free.
struct UnruledTools {
    tools: BTreeMap<String, Connector>,
    /// The servers with a tool that the user declined, blocked or set to ask.
    doubted: HashSet<String>,
}

impl UnruledTools {
    fn among(stops: &[Entry], refused: &HashSet<&String>, listed: &[connectors::Listed]) -> UnruledTools {
        let mut unruled = UnruledTools { tools: BTreeMap::new(), doubted: HashSet::new() };
        for name in stops.iter().map(|entry| &entry.call.tool).collect::<BTreeSet<_>>() {
            let Some(connector) = Connector::named(name, None) else { continue };
            let on_server = || listed.iter().filter(|it| is_same_name(&it.server, &connector.server));
            let on_tool =
                || on_server().filter(|it| it.tool.as_ref().is_none_or(|it| is_same_name(it, &connector.tool)));
            let is_settled = |it: &connectors::Listed| match it.ruling {
                Some(Choice::Block | Choice::Ask) => true,
                Some(Choice::Trust) => {
                    it.verdict == Verdict::Allow && (it.tool.is_some() || connector.shape == Shape::Read)
                }
                Some(Choice::Allow) => {
                    it.verdict == Verdict::Allow && (it.tool.is_some() || connector.shape != Shape::Write)
                }
                None => false,
            };
            if refused.contains(name) {
                unruled.doubted.insert(connector.server);
            } else if !on_tool().any(is_settled) && freeing_ruling(&connector).is_some() {
                unruled.tools.insert(name.clone(), connector);
            }
        }
        unruled
    }

    /// One ruling stands for a server of which several tools were stopped, since its others are sure to follow.
    fn ruling(&self, tool: &str) -> Option<Suggestion> {
        let connector = self.tools.get(tool)?;
        let peers = self.tools.values().filter(|it| it.server == connector.server && it.shape != Shape::Write);
        let verbs: Vec<_> = peers.filter_map(freeing_ruling).collect();
        let is_whole = verbs.len() > 1 && connector.shape != Shape::Write && !self.doubted.contains(&connector.server);
        let words = match is_whole {
            true if verbs.contains(&"allow") => vec!["allow", &connector.server],
            true => vec!["trust", &connector.server, "--reads"],
            false => vec![freeing_ruling(connector)?, &connector.server, &connector.tool],
        };
        let command = ["connectors"].into_iter().chain(words).map(str::to_owned).collect();
        Some(Suggestion { commands: vec![command], ..Suggestion::default() })
    }
}
