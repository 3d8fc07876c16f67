//! Tells whose format a file is in, and has it read.

use std::path::{Path, PathBuf};

use askfirst_policy::{Layer, SavedRule};
use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::agi_workforce;
use super::meaning::Meaning;
use super::offered::Offered;
use super::owner::Owner;
use crate::copy::rules_of;
use crate::file::{RuleFile, Source};
use crate::{Error, portable};

/// Another tool's way of writing rules.
#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    /// The folder that holds the tool's files, in a project or in home.
    pub folder: Option<&'static str>,
    /// A folder in that one, if rules lie there too.
    pub subfolder: Option<&'static str>,
    /// Files that lie in a project with no folder of the tool's around them.
    pub loose_files: &'static [&'static str],
    pub resemblance: fn(&ForeignFile<'_>) -> Resemblance,
    pub read: fn(&ForeignFile<'_>) -> Result<Vec<Offered>, String>,
}

/// Whether a file is in a format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resemblance {
    None,
    /// If no other format is sure of it.
    Possible,
    Certain,
}

impl From<bool> for Resemblance {
    fn from(is_certain: bool) -> Resemblance {
        if is_certain { Resemblance::Certain } else { Resemblance::None }
    }
}

/// A file to import.
pub struct ForeignFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// What it holds as JSON or as TOML, and null if it is neither.
    pub value: Value,
    pub owner: Owner,
    pub home: &'a Path,
    /// Where the user is.
    pub workspace: Option<&'a Path>,
    /// A rank above that of every rule in the files before this one.
    pub first_rank: usize,
    is_json: bool,
}

impl ForeignFile<'_> {
    pub fn json(&self) -> Option<&Value> {
        self.is_json.then_some(&self.value)
    }
}

/// What the files hold between them.
pub(super) struct Incoming<'a> {
    pub(super) rules: Vec<Offered>,
    /// Only an export of ours has any.
    pub(super) settings: Option<RuleFile>,
    pub(super) formats: Vec<&'static str>,
    place: Whereabouts<'a>,
}

/// Where the user is, and where their own settings are.
#[derive(Clone, Copy)]
pub(super) struct Whereabouts<'a> {
    pub(super) home: &'a Path,
    pub(super) workspace: Option<&'a Path>,
    pub(super) user_folders: &'a [PathBuf],
    pub(super) formats: &'a [&'a Format],
}

impl<'a> Incoming<'a> {
    pub(super) fn new(place: Whereabouts<'a>) -> Self {
        Incoming { rules: Vec::new(), settings: None, formats: Vec::new(), place }
    }

    /// A host's settings with no rules in them add nothing.
    pub(super) fn add(&mut self, path: &Path, text: &str) -> Result<(), Error> {
        let text = text.trim_start_matches('\u{feff}');
        let Some(first) = text.trim_start().chars().next() else { return Ok(()) };
        let is_json = matches!(first, '{' | '/');
        let value = match is_json {
            true => parse_json(text).map_err(|why| Error::in_file(path, why))?,
            // What is wrong with TOML that does not parse is told, with its line, when it is read as an export.
            false => toml::from_str(text).unwrap_or_default(),
        };
        let (Whereabouts { home, workspace, formats, .. }, first_rank) = (self.place, self.rules.len());
        let file = ForeignFile {
            path,
            text,
            value,
            owner: Owner::of(path, &self.place),
            home,
            workspace,
            first_rank,
            is_json,
        };
        let with = |resemblance| {
            [&agi_workforce::FORMAT].iter().chain(formats).copied().find(|it| (it.resemblance)(&file) == resemblance)
        };
        let (name, rules) = match with(Resemblance::Certain).or_else(|| with(Resemblance::Possible)) {
            Some(format) => {
                let named = |why: String| Error::in_file(path, askfirst_state::redact::redacted(&why));
                (format.name, (format.read)(&file).map_err(named)?)
            }
            None if is_json => return Ok(()),
            None => ("askfirst", self.export(path, text)?),
        };
        self.rules.extend(rules.into_iter().map(|offered| offered.owned_by(&file.owner)));
        if !self.formats.contains(&name) {
            self.formats.push(name);
        }
        Ok(())
    }

    fn export(&mut self, path: &Path, text: &str) -> Result<Vec<Offered>, Error> {
        if self.settings.is_some() {
            return Err(Error::in_file(path, "import one export of askfirst's at a time"));
        }
        let home = self.place.home;
        let file = self.settings.insert(Source { path, text, layer: Layer::User, home }.parse()?);
        let offer = |(workspace, saved): (Option<&Path>, &SavedRule)| {
            let rule = portable::text(&saved.rule, home);
            let offered = Offered::new(format!("{} {rule}", saved.verdict), saved.verdict, Meaning::of(Ok(rule)));
            Offered { workspace: workspace.map(Path::to_owned), ..offered }
        };
        Ok(rules_of(file).map(offer).collect())
    }
}

/// With the comments and trailing commas that several hosts allow.
fn parse_json(text: &str) -> Result<Value, String> {
    let syntax =
        ParseOptions { allow_loose_object_property_names: false, allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_serde_value(text, &syntax).map_err(|why| format!("this is not valid JSON: {why}"))
}
