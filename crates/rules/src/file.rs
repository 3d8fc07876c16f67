//! Reads a rule file. Whatever is not understood is an error, since it may have been meant as a prohibition.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_effects::PathGlob;
use askfirst_policy::{ConnectorRuling, GitPush, Layer, Ruling, SavedRule};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::programs::Described;
use super::{AgentSettings, Error, portable};
use askfirst_policy::{Mode, Reach, Verdict};

pub(super) const VERSION: i64 = 1;
/// In a `[connectors.SERVER]` table, the key that stands for every tool.
pub(super) const ALL_TOOLS: &str = "*";
pub(super) const REACHES: [(&str, Reach); 3] =
    [("network", Reach::Network), ("local", Reach::Local), ("open", Reach::Open)];
const MAX_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;
const KEYS: [&str; 13] = [
    "version",
    "mode",
    "reach",
    "git_push",
    "timeout",
    "disposable",
    "allow",
    "ask",
    "deny",
    "workspace",
    "connectors",
    "agent",
    "programs",
];

/// What one file says, less what its layer may not.
#[derive(Debug, Default)]
pub(super) struct RuleFile {
    pub(super) mode: Option<Mode>,
    pub(super) reach: Option<Reach>,
    pub(super) git_push: Option<GitPush>,
    pub(super) timeout: Option<Duration>,
    pub(super) disposable: Vec<Disposable>,
    pub(super) rules: Vec<SavedRule>,
    pub(super) workspaces: Vec<Workspace>,
    pub(super) connectors: Vec<ConnectorRuling>,
    pub(super) agent: AgentSettings,
    pub(super) programs: Option<Described>,
    pub(super) ignored: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub(super) folder: PathBuf,
    pub(super) rules: Vec<SavedRule>,
    pub(super) disposable: Vec<Disposable>,
}

#[derive(Debug)]
pub(super) struct Disposable {
    pub(super) text: String,
    pub(super) glob: PathGlob,
}

/// A file's text, and what is needed to read it.
pub(super) struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
    pub(super) layer: Layer,
    pub(super) home: &'a Path,
}

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

impl Source<'_> {
    pub(super) fn parse(&self) -> Result<RuleFile, Error> {
        let table = DeTable::parse(self.text).map_err(|error| {
            self.error(error.span().unwrap_or_default(), format!("{}; correct the TOML there", error.message()))
        })?;
        // A newer file's keys are not mistakes, so its version is looked at first.
        table.get_ref().get("version").map(|version| self.version(version)).transpose()?;
        let mut file = RuleFile::default();
        for (key, value) in table.get_ref() {
            if self.would_loosen(key.get_ref(), value) {
                let notice = format!("`{key}` is ignored, since only the user's own file may set it");
                file.ignored.push(self.error(key.span(), notice).to_string());
            } else {
                self.entry(key, value, &mut file)?;
            }
        }
        Ok(file)
    }

    pub(super) fn only_tightens(&self) -> bool {
        matches!(self.layer, Layer::Managed | Layer::Project)
    }

    fn would_loosen(&self, key: &str, value: &Value<'_>) -> bool {
        match key {
            "allow" | "disposable" | "timeout" => self.only_tightens(),
            "agent" => self.layer != Layer::User,
            "reach" => self.layer != Layer::User && self.reach(value).is_ok_and(|it| it == Reach::Open),
            "git_push" => self.layer != Layer::User && self.git_push(value).is_ok_and(|it| it == GitPush::Ask),
            _ => false,
        }
    }

    fn entry(&self, key: &Key<'_>, value: &Value<'_>, file: &mut RuleFile) -> Result<(), Error> {
        match key.get_ref().as_ref() {
            "version" => {}
            "mode" => file.mode = Some(self.string(value)?.parse().map_err(|why| self.error(value.span(), why))?),
            "reach" => file.reach = Some(self.reach(value)?),
            "git_push" => file.git_push = Some(self.git_push(value)?),
            "timeout" => file.timeout = Some(self.timeout(value)?),
            "disposable" => file.disposable = self.disposable(value)?,
            "allow" => self.rules(value, Verdict::Allow, self.layer, &mut file.rules)?,
            "ask" => self.rules(value, Verdict::Ask, self.layer, &mut file.rules)?,
            "deny" => self.rules(value, Verdict::Deny, self.layer, &mut file.rules)?,
            "workspace" | "connectors" if self.only_tightens() => {
                let remedy = "use `ask` and `deny` here, with `tool:mcp__SERVER__TOOL` for a connector";
                return Err(self.error(key.span(), format!("`{key}` belongs in the user's own file; {remedy}")));
            }
            "workspace" => {
                let sections = self.table(value)?.iter().map(|(folder, section)| self.workspace(folder, section));
                file.workspaces = sections.collect::<Result<_, _>>()?;
            }
            "connectors" => file.connectors = self.connectors(value)?,
            "agent" => file.agent = self.agent(value)?,
            "programs" => self.programs(value, file)?,
            _ => return Err(self.unknown(key, &KEYS)),
        }
        Ok(())
    }

    fn version(&self, value: &Value<'_>) -> Result<(), Error> {
        match integer(value) {
            Some(VERSION) => Ok(()),
            Some(newer) if newer > VERSION => Err(self.error(
                value.span(),
                format!("version {newer} is newer than this askfirst, which reads version {VERSION}; upgrade askfirst"),
            )),
            _ => Err(self.error(value.span(), format!("write `version = {VERSION}`"))),
        }
    }

    fn reach(&self, value: &Value<'_>) -> Result<Reach, Error> {
        self.choice(value, REACHES)
    }

    fn git_push(&self, value: &Value<'_>) -> Result<GitPush, Error> {
        self.choice(value, [("refuse", GitPush::Refuse), ("ask", GitPush::Ask)])
    }

    fn timeout(&self, value: &Value<'_>) -> Result<Duration, Error> {
        let seconds = integer(value).and_then(|it| u64::try_from(it).ok());
        seconds.filter(|it| (1..=MAX_TIMEOUT_SECONDS).contains(it)).map(Duration::from_secs).ok_or_else(|| {
            self.error(value.span(), format!("write a whole number of seconds, from 1 to {MAX_TIMEOUT_SECONDS}"))
        })
    }

    fn rules(&self, list: &Value<'_>, verdict: Verdict, layer: Layer, into: &mut Vec<SavedRule>) -> Result<(), Error> {
        let items = self.list(list)?;
        into.reserve(items.len());
        for item in items {
            let rule = portable::parse(self.string(item)?, self.home).map_err(|why| self.error(item.span(), why))?;
            into.push(SavedRule { verdict, rule, layer });
        }
        Ok(())
    }

    fn disposable(&self, list: &Value<'_>) -> Result<Vec<Disposable>, Error> {
        let one = |item| {
            let text = self.string(item)?.trim();
            let glob = if text.is_empty() { Err("it is empty") } else { PathGlob::new(text).map_err(|it| it.msg) };
            let glob = glob.map_err(|why| self.error(item.span(), format!("`{text}` is no glob: {why}")))?;
            Ok(Disposable { text: text.to_owned(), glob })
        };
        self.list(list)?.iter().map(one).collect()
    }

    fn workspace(&self, folder: &Key<'_>, section: &Value<'_>) -> Result<Workspace, Error> {
        let mut workspace = Workspace { folder: portable::expand(folder.get_ref(), self.home), ..Workspace::default() };
        if !workspace.folder.is_absolute() {
            return Err(self.error(folder.span(), r#"name the workspace by its whole path: [workspace."~/project"]"#));
        }
        let layer = if self.layer == Layer::User { Layer::Workspace } else { self.layer };
        for (key, value) in self.table(section)? {
            match key.get_ref().as_ref() {
                "allow" => self.rules(value, Verdict::Allow, layer, &mut workspace.rules)?,
                "ask" => self.rules(value, Verdict::Ask, layer, &mut workspace.rules)?,
                "deny" => self.rules(value, Verdict::Deny, layer, &mut workspace.rules)?,
                "disposable" => workspace.disposable = self.disposable(value)?,
                _ => return Err(self.unknown(key, &["allow", "ask", "deny", "disposable"])),
            }
        }
        Ok(workspace)
    }

    fn connectors(&self, servers: &Value<'_>) -> Result<Vec<ConnectorRuling>, Error> {
        let mut rulings = Vec::new();
        for (server, tools) in self.table(servers)? {
            for (tool, value) in self.table(tools)? {
                let ruling = match value.get_ref().as_str().and_then(|text| text.split_once('@')) {
                    Some(("trust", fingerprint)) => Ok(Ruling::Trust(Some(fingerprint.to_owned()))),
                    Some(("allow", fingerprint)) => Ok(Ruling::Allow(Some(fingerprint.to_owned()))),
                    _ => {
                        let (trust, allow) = (("trust", Ruling::Trust(None)), ("allow", Ruling::Allow(None)));
                        self.choice(value, [("block", Ruling::Block), ("ask", Ruling::Ask), trust, allow])
                    }
                };
                let is_misplaced = KEYS.contains(&tool.get_ref().as_ref());
                let ruling = ruling.map_err(|error| if is_misplaced { self.unknown(tool, &[]) } else { error })?;
                let tool = Some(tool.to_string()).filter(|tool| tool != ALL_TOOLS);
                rulings.push(ConnectorRuling { server: server.to_string(), tool, ruling });
            }
        }
        Ok(rulings)
    }

    fn agent(&self, table: &Value<'_>) -> Result<AgentSettings, Error> {
        let mut agent = AgentSettings::default();
        for (key, value) in self.table(table)? {
            let setting = match key.get_ref().as_ref() {
                "model" => &mut agent.model,
                "base_url" => &mut agent.base_url,
                _ => return Err(self.unknown(key, &["model", "base_url"])),
            };
            *setting = Some(self.string(value)?.to_owned());
        }
        Ok(agent)
    }

    fn choice<T, const N: usize>(&self, value: &Value<'_>, choices: [(&str, T); N]) -> Result<T, Error> {
        let (given, names) = (value.get_ref().as_str().unwrap_or_default(), choices.each_ref().map(|(name, _)| *name));
        let chosen = choices.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim()));
        chosen
            .map(|(_, it)| it)
            .ok_or_else(|| self.error(value.span(), format!("write \"{}\"", names.join("\" or \""))))
    }

    fn string<'v>(&self, value: &'v Value<'_>) -> Result<&'v str, Error> {
        value.get_ref().as_str().ok_or_else(|| self.error(value.span(), "write text in quotes here"))
    }

    fn list<'v, 't>(&self, value: &'v Value<'t>) -> Result<&'v [Value<'t>], Error> {
        let items = value.get_ref().as_array().map(|items| &**items);
        items.ok_or_else(|| self.error(value.span(), r#"write a list here, as in ["one", "two"]"#))
    }

    fn table<'v, 't>(&self, value: &'v Value<'t>) -> Result<&'v DeTable<'t>, Error> {
        value.get_ref().as_table().ok_or_else(|| {
            self.error(value.span(), r#"write a table here: [agent], [connectors.SERVER] or [workspace."~/project"]"#)
        })
    }

    fn unknown(&self, key: &Key<'_>, known: &[&str]) -> Error {
        let typed = key.get_ref().to_lowercase();
        let distances = known.iter().map(|name| (strsim::damerau_levenshtein(&typed, name), name));
        let nearest = distances.filter(|(distance, name)| *distance <= 2 || typed.contains(**name)).min();
        let remedy = match nearest {
            _ if KEYS.contains(&key.get_ref().as_ref()) => "move it above the first [table]".to_owned(),
            Some((_, name)) => format!("did you mean `{name}`?"),
            None => format!("the keys are {}", known.join(", ")),
        };
        self.error(key.span(), format!("`{key}` is not a key here; {remedy}"))
    }

    pub(super) fn error(&self, span: Range<usize>, what: impl Display) -> Error {
        error_at(self.path, self.text.as_bytes(), span.start, what)
    }
}

pub(super) fn error_at(path: &Path, text: &[u8], offset: usize, what: impl Display) -> Error {
    let line = 1 + text.iter().take(offset).filter(|byte| **byte == b'\n').count();
    Error(format!("{}, line {line}: {what}", path.display()))
}

fn integer(value: &Value<'_>) -> Option<i64> {
    value.get_ref().as_integer().and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok())
}
