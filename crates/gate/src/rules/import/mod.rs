//! Brings rules in from an export of ours or from another tool. No allow rule comes out wider than it went in.

mod agi_workforce;
mod claude;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use askfirst_policy::{Layer, SavedRule};
use serde::Serialize;
use serde_json::Value;

use super::connectors::{Choice, ruling_on};
use super::copy::{copy_settings, describe, rules_of};
use super::document::Document;
use super::file::{ALL_TOOLS, RuleFile, Source};
use super::{Error, portable, store, vet};
use crate::{Folders, Verdict, log};

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Drops the user's rules first, after making a backup. An export of ours replaces the settings too.
    pub replace: bool,
    /// Reports, and writes nothing.
    pub dry_run: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Report {
    /// Each new rule or setting, as in "deny npm install".
    pub added: Vec<String>,
    /// Each rule that replacing drops.
    pub removed: Vec<String>,
    /// How many rules were saved already.
    pub already_held: usize,
    pub not_carried: Vec<NotCarried>,
    pub warnings: Vec<String>,
    /// The copy of the user's file from before it was replaced.
    pub backup: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize)]
pub struct NotCarried {
    /// As the other tool wrote it, after the name of its list.
    pub rule: String,
    pub why: String,
}

/// One entry of a file that is being imported.
struct Offered {
    original: String,
    verdict: Verdict,
    workspace: Option<PathBuf>,
    /// In our syntax, or why it has no equal there.
    rule: Result<String, String>,
}

#[derive(Default)]
struct Incoming {
    rules: Vec<Offered>,
    /// Only an export of ours has any.
    settings: Option<RuleFile>,
    warnings: Vec<String>,
}

/// Why an allow rule for fetching is left behind.
const FETCH_NEEDS_NO_RULE: &str =
    "fetching runs without a rule here, and `domain:` would also allow sending to the host";

/// Imports the file at `path`, whose format is told from its keys. `workspace` is where the user is.
pub fn file(folders: &Folders, workspace: Option<&Path>, path: &Path, options: Options) -> Result<Report, Error> {
    let text = store::read_text(path, Layer::Run)?.ok_or_else(|| Error::in_file(path, "there is no such file"))?;
    self::text(folders, workspace, path, &text, options)
}

/// As [`file`], for text that was read already. `path` names it, and tells a project's settings from a user's.
pub fn text(
    folders: &Folders,
    workspace: Option<&Path>,
    path: &Path,
    text: &str,
    options: Options,
) -> Result<Report, Error> {
    let incoming = read(folders, workspace, path, text.trim_start_matches('\u{feff}'))?;
    if options.replace && incoming.rules.is_empty() && incoming.settings.is_none() {
        return Err(Error::in_file(
            path,
            "it holds no rules, so nothing was replaced; `approvals reset` drops them all",
        ));
    }
    if options.dry_run {
        return merge(folders, incoming, &mut store::open(folders)?, options.replace);
    }
    store::edit(folders, |document, lock| {
        let report = merge(folders, incoming, document, options.replace)?;
        Ok(Report { backup: if options.replace { store::back_up(folders, lock)? } else { None }, ..report })
    })
}

fn read(folders: &Folders, workspace: Option<&Path>, path: &Path, text: &str) -> Result<Incoming, Error> {
    let in_file = |why| Error::in_file(path, why);
    if text.trim().is_empty() {
        return Err(Error::in_file(path, "it is empty"));
    }
    if text.trim_start().starts_with('{') {
        let json: Value =
            serde_json::from_str(text).map_err(|why| in_file(format!("this is not valid JSON: {why}")))?;
        return match agi_workforce::is_its_format(&json) {
            true => agi_workforce::read(&json, workspace).map_err(in_file),
            false => claude::read(&json, path, &folders.home).map_err(in_file),
        };
    }
    if let Some(toml) = toml::from_str(text).ok().filter(agi_workforce::is_its_format) {
        return agi_workforce::read(&toml, workspace).map_err(in_file);
    }
    let file = Source { path, text, layer: Layer::User, home: &folders.home }.parse()?;
    let offered = |(workspace, saved): (Option<&Path>, &SavedRule)| {
        let (verdict, rule) = (saved.verdict, portable::text(&saved.rule, &folders.home));
        Offered {
            original: format!("{verdict} {rule}"),
            verdict,
            workspace: workspace.map(Path::to_owned),
            rule: Ok(rule),
        }
    };
    Ok(Incoming { rules: rules_of(&file).map(offered).collect(), settings: Some(file), warnings: Vec::new() })
}

fn merge<'a>(
    folders: &'a Folders,
    incoming: Incoming,
    document: &mut Document<'a>,
    replace: bool,
) -> Result<Report, Error> {
    let mut report = Report { warnings: incoming.warnings, ..Report::default() };
    let mut held = store::read_user(folders)?;
    let line = |(workspace, saved): (_, &SavedRule)| {
        describe(saved.verdict, &portable::text(&saved.rule, &folders.home), workspace)
    };
    let dropped: Vec<String> = rules_of(&held).filter(|_| replace).map(line).collect();
    if replace && incoming.settings.is_some() {
        (*document, held) = (Document::blank(&folders.home)?, RuleFile::default());
    } else if replace {
        for (workspace, saved) in rules_of(&held) {
            document.remove_rules(saved.verdict, workspace, |_| true);
        }
    }
    if let Some(mut settings) = incoming.settings {
        keep_stricter_rulings(&mut settings, &held, &mut report);
        report.added = copy_settings(&settings, document, &folders.home)?;
    }
    let mut lists: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for Offered { original, verdict, workspace, rule } in incoming.rules {
        match rule.and_then(|rule| vet::vet(folders, verdict, &rule).map_err(|why| why.to_string())) {
            Ok(vetted) => {
                report.warnings.extend(vetted.warnings);
                lists.entry((workspace, verdict)).or_default().push(vetted.rule);
            }
            Err(why) => report.not_carried.push(NotCarried { rule: log::redacted(&original), why }),
        }
    }
    for ((workspace, verdict), rules) in lists {
        for (rule, is_new) in rules.iter().zip(document.add_rules(verdict, workspace.as_deref(), &rules)?) {
            if is_new {
                report.added.push(describe(verdict, rule, workspace.as_deref()));
            } else {
                report.already_held += 1;
            }
        }
    }
    report.leave_out_what_stays(dropped);
    Ok(report)
}

impl Report {
    /// A rule that is dropped and comes back is no change.
    fn leave_out_what_stays(&mut self, dropped: Vec<String>) {
        let added: HashSet<_> = self.added.iter().cloned().collect();
        let (stays, removed): (Vec<_>, _) = dropped.into_iter().partition(|rule| added.contains(rule));
        let stays: HashSet<_> = stays.into_iter().collect();
        self.added.retain(|rule| !stays.contains(rule));
        (self.removed, self.already_held) = (removed, self.already_held + stays.len());
    }
}

fn keep_stricter_rulings(incoming: &mut RuleFile, held: &RuleFile, report: &mut Report) {
    incoming.connectors.retain(|it| {
        let (tool, choice) = (it.tool.as_deref().unwrap_or(ALL_TOOLS), Choice::of(&it.ruling));
        let own = ruling_on(&held.connectors, &it.server, tool).map(Choice::of);
        let Some(stricter) = own.filter(|own| own.verdict() > choice.verdict()) else { return true };
        let why = format!("your ruling `{stricter}` is stricter");
        report.not_carried.push(NotCarried { rule: format!("{choice} {} {tool}", it.server), why });
        false
    });
}

/// Another tool's command prefix, which must not be mistaken for one of our other kinds of rule.
fn command_rule(prefix: &str) -> Result<String, String> {
    match prefix.parse() {
        Ok(askfirst_policy::Rule::Command(_)) => Ok(prefix.to_owned()),
        Ok(_) => Err("it is not a command's first words".into()),
        Err(why) => Err(log::redacted(&why.to_string())),
    }
}
