//! Tells whose format a file is in, and has it read.

use std::path::{Path, PathBuf};

use askfirst_policy::{Layer, SavedRule};
use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::meaning::Meaning;
use super::offered::Offered;
use super::owner::Owner;
use super::{agi_workforce, claude, codex, copilot, cursor, gemini, opencode};
use crate::copy::rules_of;
use crate::file::{RuleFile, Source};
use crate::{Error, portable};

/// What the files hold between them.
pub(super) struct Incoming<'a> {
    pub(super) rules: Vec<Offered>,
    /// Only an export of ours has any.
    pub(super) settings: Option<RuleFile>,
    pub(super) formats: Vec<&'static str>,
    place: Place<'a>,
}

/// Where the user is, and where their own settings are.
pub(super) struct Place<'a> {
    pub(super) home: &'a Path,
    pub(super) workspace: Option<&'a Path>,
    pub(super) user_folders: &'a [PathBuf],
}

/// A format's name, and the entries of a file in it.
type Reading = (&'static str, Result<Vec<Offered>, String>);

impl<'a> Incoming<'a> {
    pub(super) fn new(place: Place<'a>) -> Self {
        Incoming { rules: Vec::new(), settings: None, formats: Vec::new(), place }
    }

    /// A host's settings with no rules in them add nothing.
    pub(super) fn add(&mut self, path: &Path, text: &str) -> Result<(), Error> {
        let text = text.trim_start_matches('\u{feff}');
        let owner = Owner::of(path, self.place.home, self.place.user_folders);
        let reading = match text.trim_start().chars().next() {
            None => None,
            Some('{' | '/') => self.json(&parse_json(text).map_err(|why| Error::in_file(path, why))?, path, &owner),
            Some(_) if codex::is_its_format(text, path) => Some(("Codex CLI", codex::read(text))),
            Some(_) => Some(self.toml(path, text)?),
        };
        let Some((format, rules)) = reading else { return Ok(()) };
        let rules = rules.map_err(|why| Error::in_file(path, askfirst_state::redact::redacted(&why)))?;
        self.rules.extend(rules.into_iter().map(|offered| offered.owned_by(&owner)));
        if !self.formats.contains(&format) {
            self.formats.push(format);
        }
        Ok(())
    }

    fn json(&self, file: &Value, path: &Path, owner: &Owner) -> Option<Reading> {
        Some(match file {
            _ if agi_workforce::is_its_format(file) => {
                ("AGI Workforce", agi_workforce::read(file, self.place.workspace))
            }
            _ if cursor::is_its_format(file, path) => ("Cursor", cursor::read(file, owner)),
            _ if gemini::is_its_settings(file) => ("Gemini CLI", gemini::read_settings(file)),
            _ if copilot::is_its_format(file) => ("Copilot CLI", copilot::read(file, self.place.home)),
            _ if opencode::is_its_format(file) => ("OpenCode", opencode::read(file, owner, self.rules.len())),
            _ if file.get("permissions").is_some() => ("Claude Code", claude::read(file, owner)),
            _ => return None,
        })
    }

    fn toml(&mut self, path: &Path, text: &str) -> Result<Reading, Error> {
        // What is wrong with a file that does not parse is told below, with its line.
        let file: Value = toml::from_str(text).unwrap_or_default();
        if agi_workforce::is_its_format(&file) {
            return Ok(("AGI Workforce", agi_workforce::read(&file, self.place.workspace)));
        }
        if file.get("rule").is_some() || path.parent().is_some_and(|it| it.ends_with("policies")) && file.is_object() {
            return Ok(("Gemini CLI", gemini::read_policy(&file)));
        }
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
        Ok(("askfirst", Ok(rules_of(file).map(offer).collect())))
    }
}

/// With the comments and trailing commas that several hosts allow.
fn parse_json(text: &str) -> Result<Value, String> {
    let syntax =
        ParseOptions { allow_loose_object_property_names: false, allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_serde_value(text, &syntax).map_err(|why| format!("this is not valid JSON: {why}"))
}
