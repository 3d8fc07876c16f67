//! Brings rules in from an export of ours or from another tool. No allow rule comes out wider than it went in, and a
//! restriction keeps to its project.
//!
//! The hosts' formats are handed in, and are built from the parts that this module exports.

mod agi_workforce;
mod format;
mod meaning;
mod offered;
mod owner;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use askfirst_policy::{Layer, SavedRule};
use serde::Serialize;

pub use self::format::{ForeignFile, Format, Resemblance};
use self::format::{Incoming, Whereabouts};
pub use self::meaning::{Fit, Meaning, NO_EQUAL, allowed_files, tool_and_detail};
pub use self::offered::{Offered, permission_lists, texts_at, verdict_named};
pub use self::owner::{Owner, is_named};
use super::connectors::{Choice, ruling_on};
use super::copy::{copy_settings, describe, rules_of};
use super::document::Document;
use super::file::{ALL_TOOLS, RuleFile};
use super::{Error, portable, store, vet};
use askfirst_policy::Verdict;
use askfirst_state::{Environment, redact};

#[derive(Debug, Clone, Copy, Default)]
pub struct ImportOptions<'a> {
    /// Drops the user's rules first, after making a backup. An export of ours replaces the settings too.
    pub replace: bool,
    /// Reports, and writes nothing.
    pub dry_run: bool,
    /// Where the hosts keep this user's own settings, so that no file there is taken for a project's.
    pub user_folders: &'a [PathBuf],
    /// The formats of the hosts.
    pub formats: &'a [&'a Format],
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct ImportReport {
    /// The tools whose formats the files were read in. Empty if no file holds rules.
    pub formats: Vec<&'static str>,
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

/// Imports the files as one set, since a rule in one can be an exception to a rule in another. `workspace` is where
/// the user is.
pub fn files(
    environment: &Environment,
    workspace: Option<&Path>,
    paths: &[PathBuf],
    options: ImportOptions<'_>,
) -> Result<ImportReport, Error> {
    let read = |path| store::read_text(path, Layer::Run)?.ok_or_else(|| Error::in_file(path, "there is no such file"));
    let texts = paths.iter().map(|path| Ok((path.as_path(), read(path)?))).collect::<Result<Vec<_>, Error>>()?;
    self::texts(environment, workspace, &texts, options)
}

/// As [`files`], for texts that were read already. Each path names its text, and tells a project's from a user's.
pub fn texts(
    environment: &Environment,
    workspace: Option<&Path>,
    texts: &[(&Path, String)],
    options: ImportOptions<'_>,
) -> Result<ImportReport, Error> {
    let ImportOptions { user_folders, formats, .. } = options;
    let mut incoming = Incoming::new(Whereabouts { home: &environment.home, workspace, user_folders, formats });
    texts.iter().try_for_each(|(path, text)| incoming.add(path, text))?;
    offered::settle(&mut incoming.rules);
    if incoming.rules.is_empty() && incoming.settings.is_none() {
        let why = "it holds no rules, so nothing was replaced; `approvals reset` drops them all";
        return match texts.first() {
            Some((path, _)) if options.replace => Err(Error::in_file(path, why)),
            _ => Ok(ImportReport { formats: incoming.formats, ..ImportReport::default() }),
        };
    }
    if options.dry_run {
        return merge(environment, incoming, &mut store::open(environment)?, options.replace);
    }
    store::edit(environment, |document, lock| {
        let report = merge(environment, incoming, document, options.replace)?;
        Ok(ImportReport { backup: if options.replace { store::back_up(environment, lock)? } else { None }, ..report })
    })
}

fn merge<'a>(
    environment: &'a Environment,
    incoming: Incoming<'_>,
    document: &mut Document<'a>,
    replace: bool,
) -> Result<ImportReport, Error> {
    let mut report = ImportReport { formats: incoming.formats, ..ImportReport::default() };
    let mut held = store::read_user(environment)?;
    let line = |(workspace, saved): (_, &SavedRule)| {
        describe(saved.verdict, &portable::text(&saved.rule, &environment.home), workspace)
    };
    let dropped: Vec<String> = rules_of(&held).filter(|_| replace).map(line).collect();
    if replace && incoming.settings.is_some() {
        (*document, held) = (Document::blank(&environment.home)?, RuleFile::default());
    } else if replace {
        for (workspace, saved) in rules_of(&held) {
            document.remove_rules(saved.verdict, workspace, |_| true);
        }
    }
    if let Some(mut settings) = incoming.settings {
        keep_stricter_rulings(&mut settings, &held, &mut report);
        report.added = copy_settings(&settings, document, &environment.home)?;
    }
    let lists = report.vet_all(environment, incoming.rules);
    report.warn_of_overruled(environment, &lists);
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

/// Rules by the workspace and the list that they go to.
type Lists = BTreeMap<(Option<PathBuf>, Verdict), Vec<String>>;

impl ImportReport {
    fn vet_all(&mut self, environment: &Environment, all: Vec<Offered>) -> Lists {
        let mut lists = Lists::new();
        for Offered { original, verdict, meaning, workspace, .. } in all {
            let vet = |rule: &String| vet::vet(environment, verdict, rule).map_err(|why| why.to_string());
            let vetted = meaning.rules.and_then(|rules| rules.iter().map(vet).collect::<Result<Vec<_>, _>>());
            let leave = |why| self.not_carried.push(NotCarried { rule: redact::redacted(&original), why });
            for vet::Vetted { rule, warnings } in vetted.map_err(leave).unwrap_or_default() {
                if let Fit::Wider(how) | Fit::Narrower(how) = meaning.fit {
                    self.warnings.push(redact::redacted(&format!("`{rule}`, from `{original}`, {how}")));
                }
                self.warnings.extend(warnings);
                lists.entry((workspace.clone(), verdict)).or_default().push(rule);
            }
        }
        lists
    }

    /// In some hosts an allow rule can be an exception to a restriction. Here it cannot.
    fn warn_of_overruled(&mut self, environment: &Environment, lists: &Lists) {
        let all = lists.iter().flat_map(|((_, verdict), rules)| rules.iter().map(|rule| (*verdict, rule)));
        let (allows, others): (Vec<_>, Vec<_>) = all.partition(|(verdict, _)| *verdict == Verdict::Allow);
        let saved = |(verdict, rule): (_, &String)| {
            Some(SavedRule { verdict, rule: portable::parse(rule, &environment.home).ok()?, layer: Layer::User })
        };
        let others: Vec<_> = others.into_iter().filter_map(saved).collect();
        let warning =
            |(_, rule): (_, &String)| Some(format!("allow `{rule}`: {}", vet::overruled(environment, rule, &others)?));
        self.warnings.extend(allows.into_iter().filter_map(warning));
    }

    /// A rule that is dropped and comes back is no change.
    fn leave_out_what_stays(&mut self, dropped: Vec<String>) {
        let added: HashSet<_> = self.added.iter().cloned().collect();
        let (stays, removed): (Vec<_>, _) = dropped.into_iter().partition(|rule| added.contains(rule));
        let stays: HashSet<_> = stays.into_iter().collect();
        self.added.retain(|rule| !stays.contains(rule));
        (self.removed, self.already_held) = (removed, self.already_held + stays.len());
    }
}

fn keep_stricter_rulings(incoming: &mut RuleFile, held: &RuleFile, report: &mut ImportReport) {
    incoming.connectors.retain(|it| {
        let (tool, choice) = (it.tool.as_deref().unwrap_or(ALL_TOOLS), Choice::of(&it.ruling));
        let own = ruling_on(&held.connectors, &it.server, tool).map(Choice::of);
        let Some(stricter) = own.filter(|own| own.verdict() > choice.verdict()) else { return true };
        let why = format!("your ruling `{stricter}` is stricter");
        report.not_carried.push(NotCarried { rule: format!("{choice} {} {tool}", it.server), why });
        false
    });
}
