//! What there is to know about an agent that the gate can stand in front of.

use std::fmt;
use std::path::{Path, PathBuf};

use askfirst_effects::{Fact, Moves, Registry};
use askfirst_programs::BUILT_IN;
use askfirst_rules::import::Format;
use askfirst_state::{Environment, resolved};
use serde_json::{Value, json};

use crate::SettingsError;
use crate::doctor::{Examination, Finding};
use crate::hook::{HookOptions, Remark};
use crate::install::{Draft, Hookup, InstallScope};
use crate::payload::{Arrival, BadPayload, Envelope, JsonFields, Translated};
use crate::servers::ServerLists;
use crate::wrapper::Wrapping;

pub struct Host {
    /// Its name on our command line, and in the log.
    pub name: &'static str,
    pub(crate) title: &'static str,
    /// The command that starts it, whose record among the programs says where its folder is.
    pub(crate) program: &'static str,
    /// The option of that command by which the user adds folders to the workspace.
    pub(crate) folder_option: Option<&'static str>,
    /// Whether a hook's `ask` brings up a prompt, and blocks the call where nobody is there to see one.
    pub honours_ask: bool,
    /// Whether a hook's `allow` skips the host's prompt and still leaves the user's deny rules standing.
    pub may_approve: bool,
    /// The seconds after which it gives up on a hook that states no timeout, and runs the call.
    pub(crate) default_timeout: u32,
    /// The file that holds our hook: in the host's folder, and in a project.
    pub(crate) hook_file: [&'static str; 2],
    pub(crate) hookup: &'static dyn Hookup,
    pub(crate) wrapping: Option<Wrapping>,
    /// Where its payload after a call holds a result that a hook may replace, as a JSON pointer.
    pub(crate) result_at: Option<&'static str>,
    /// The files in which a setting can switch our hook off.
    pub(crate) switch_files: HostFiles,
    pub(crate) servers: ServerLists,
    /// The files that may hold its own permission rules, in the order in which it reads them.
    pub(crate) rule_files: HostFiles,
    pub(crate) rule_format: Format,
    pub(crate) adapter: &'static dyn Adapter,
}

/// What a host does, where a value cannot say it. An adapter decides nothing.
pub(crate) trait Adapter: Sync {
    /// What each of its payloads says, whatever the event.
    fn envelope(&self, payload: &mut JsonFields, arrival: &Arrival<'_>) -> Result<Envelope, BadPayload>;

    /// Its payload about a tool, as our calls. A tool that it does not list keeps its name, and is unknown.
    fn translate(&self, payload: JsonFields, arrival: &Arrival<'_>) -> Translated;

    /// Whether a payload that came to the hook of `other` is this host's, which runs that one's hooks too.
    fn sent_to(&self, _other: &Host, _payload: &JsonFields) -> bool {
        false
    }

    /// The answer that it obeys. `decision` is `allow`, `ask` or `deny`.
    fn reply(&self, decision: &str, reason: &str) -> Value;

    /// The answer that brings up its prompt, with `advice` for the model if that can go along.
    fn ask(&self, question: &str, _advice: Option<&str>) -> Value {
        self.reply("ask", question)
    }

    /// The lines that say `remark`.
    fn remark(&self, remark: &Remark) -> Vec<Value>;

    /// Changes what else its settings need for the wrapper, or with that not `wanted` changes it back.
    fn set_wrapper(&self, _draft: &mut Draft, _scope: InstallScope<'_>, _wanted: bool) -> Result<(), SettingsError> {
        Ok(())
    }

    /// The tool by which it runs a command.
    fn shell_tool(&self) -> &'static str;

    /// A payload as it would send one.
    fn sample(&self, tool: &str, args: Value, cwd: &str) -> Value {
        json!({"cwd": cwd, "tool_name": tool, "tool_input": args})
    }

    /// The setting in one of [`Host::switch_files`] that turns our hook off, as the user would look for it.
    fn switch_in(&self, _settings: &Value) -> Option<&'static str> {
        None
    }

    /// What else `doctor` has to say.
    fn findings(&self, _examination: &Examination<'_>) -> Vec<Finding> {
        Vec::new()
    }
}

/// Names of files, of which the last part may be `*.EXTENSION`.
pub(crate) struct HostFiles {
    pub(crate) in_folder: &'static [&'static str],
    pub(crate) in_project: &'static [&'static str],
}

impl Host {
    pub fn all() -> impl Iterator<Item = &'static Host> + Clone {
        crate::hosts::ALL.iter().copied()
    }

    pub fn named(name: &str) -> Option<&'static Host> {
        Host::all().find(|host| host.name.eq_ignore_ascii_case(name))
    }

    /// Where it keeps the user's settings.
    pub fn folder(&self, environment: &Environment) -> PathBuf {
        let usual = BUILT_IN.fact(self.program, Fact::Folders).first().copied().unwrap_or_default();
        let places = Moves::of(&BUILT_IN, &environment.variables, &environment.home).all(usual);
        match places.as_slice() {
            // A host that keys its records by path resolves a folder that a variable names, and not the usual one.
            [moved, _, ..] => resolved(moved),
            usual => usual.first().cloned().unwrap_or_default(),
        }
    }

    /// Whether this user has its settings, or its program.
    pub fn is_present(&self, environment: &Environment) -> bool {
        self.folder(environment).is_dir() || on_path(environment, self.program).next().is_some()
    }

    /// Whether its shell commands can be run in the sandbox.
    pub fn can_be_wrapped(&self) -> bool {
        self.wrapping.is_some()
    }

    /// Each host's form of rules, for an import.
    pub fn rule_formats() -> Vec<&'static Format> {
        Host::all().map(|host| &host.rule_format).collect()
    }

    /// Our tool that a host's `tool` is judged as, where that has another name.
    pub fn tool_for(tool: &str, environment: &Environment) -> Option<String> {
        let under = |host: &'static Host| {
            let args = json!({"command": "x", "url": "https://example.org"});
            let arrival = Arrival { environment, started_in: &environment.home, options: HookOptions::plain(host) };
            let (_, uses) = arrival.translate(host.adapter.sample(tool, args, "/")).ok()?;
            uses.into_iter().next().filter(|it| it.is_translated() && it.tool != tool).map(|it| it.tool)
        };
        Host::all().find_map(under)
    }
}

impl HostFiles {
    pub(crate) const NONE: HostFiles = HostFiles { in_folder: &[], in_project: &[] };

    /// One that is named in full need not exist.
    pub(crate) fn of(&self, host: &Host, scope: InstallScope<'_>) -> Vec<PathBuf> {
        let (folder, names) = match scope.project {
            Some(project) => (project.to_owned(), self.in_project),
            None => (host.folder(scope.environment), self.in_folder),
        };
        let named = |name: &&str| match name.split_once("/*.") {
            Some((below, extension)) => files_in(&folder.join(below), extension),
            None => vec![folder.join(name)],
        };
        names.iter().flat_map(named).collect()
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Host) -> bool {
        self.name == other.name
    }
}

impl Eq for Host {}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.title)
    }
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    paths.sort();
    paths
}

/// Each file of that name on `PATH`, the one that a shell would run first.
pub(crate) fn on_path<'a>(environment: &'a Environment, program: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    let folders = std::env::split_paths(environment.variables.get("PATH").unwrap_or_default());
    folders.map(move |folder| folder.join(program)).filter(|it| it.is_absolute() && it.is_file())
}
