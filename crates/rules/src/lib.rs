//! Internal to askfirst: saved rules and settings, from every layer.

pub mod catalog;
mod change;
pub mod connectors;
mod copy;
pub mod described;
pub mod disposable;
mod document;
mod file;
pub mod import;
mod list;
mod portable;
mod programs;
mod store;
mod suggest;
mod trial;
mod vet;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_effects::PathGlob;
pub use askfirst_policy::Layer;
use askfirst_policy::{ConnectorRuling, GitPush, SavedRule};
use askfirst_programs::Programs;

pub use self::change::{Added, add, add_to_session, allow, allow_in_session, export, remove, reset, set_mode};
use self::file::{Disposable, RuleFile};
pub use self::list::{Listed, Listing, Tab, list, workspaces};
pub use self::store::{MAX_FILE_BYTES, user_file};
pub use self::suggest::{Suggestion, suggest};
use askfirst_policy::{Mode, Reach, Verdict};
use askfirst_state::Environment;
use askfirst_state::{main_work_tree, session};

pub const PROJECT_FILE: &str = ".askfirst.toml";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// All layers merged, for one workspace and session.
#[derive(Debug, Clone)]
pub struct InForce {
    pub mode: Mode,
    /// The cap that the managed and project layers set.
    pub loosest_mode: Mode,
    pub reach: Reach,
    pub git_push: GitPush,
    pub timeout: Duration,
    pub disposable: Vec<PathGlob>,
    /// The folders that the user added to the session's host.
    pub added_folders: Vec<PathBuf>,
    pub rules: Vec<SavedRule>,
    pub connectors: Vec<ConnectorRuling>,
    /// The built-in ones, and those that the files describe.
    pub programs: Programs,
    /// The built-in agent's defaults, from the user's own file only.
    pub agent: AgentSettings,
    /// What a file says that its layer may not, and that therefore has no effect. Each names its file and line.
    pub ignored: Vec<String>,
}

/// The `[agent]` table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AgentSettings {
    pub model: Option<String>,
    pub base_url: Option<String>,
}

/// Names the file, the line and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn in_file(path: &Path, what: impl Display) -> Error {
        Error(format!("{}: {what}", path.display()))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error(error.to_string())
    }
}

impl From<askfirst_policy::BadRule> for Error {
    fn from(error: askfirst_policy::BadRule) -> Error {
        Error(error.to_string())
    }
}

/// Merges the user's file, `run_files`, the project's, the administrator's and the session's rules.
pub fn load(
    environment: &Environment,
    workspace: Option<&Path>,
    session: Option<&session::Session>,
    run_files: &[PathBuf],
) -> Result<InForce, Error> {
    let mut user = store::read_user(environment)?;
    let mut all = InForce {
        mode: Mode::default(),
        loosest_mode: Mode::Yolo,
        reach: user.reach.unwrap_or_default(),
        git_push: user.git_push.unwrap_or_default(),
        timeout: DEFAULT_TIMEOUT,
        disposable: Vec::new(),
        added_folders: session.map(|session| session.folders.clone()).unwrap_or_default(),
        rules: std::mem::take(&mut user.rules),
        connectors: Vec::new(),
        programs: Programs::default(),
        agent: std::mem::take(&mut user.agent),
        ignored: Vec::new(),
    };
    let main = workspace.filter(|_| !user.workspaces.is_empty()).map(|it| main_work_tree(it, &environment.home));
    all.take_in(user, &[workspace, main.as_deref()]);
    for path in run_files {
        let file = store::read(path, Layer::Run, &environment.home)?;
        all.take_in(file.ok_or_else(|| Error::in_file(path, "there is no such rule file"))?, &[workspace]);
    }
    let project = workspace.map(|folder| (folder.join(PROJECT_FILE), Layer::Project));
    for (path, layer) in project.into_iter().chain([(environment.managed.clone(), Layer::Managed)]) {
        if let Some(mut file) = store::read(&path, layer, &environment.home)? {
            all.loosest_mode = file.mode.take().map_or(all.loosest_mode, |mode| mode.min(all.loosest_mode));
            all.take_in(file, &[]);
        }
    }
    for rule in session.iter().flat_map(|session| &session.allow) {
        let rule = portable::parse(rule, &environment.home)?;
        all.rules.push(SavedRule { verdict: Verdict::Allow, rule, layer: Layer::Session });
    }
    Ok(all)
}

impl InForce {
    /// `file` holds only what its layer may say, since the rest was set aside as it was read.
    fn take_in(&mut self, file: RuleFile, sections: &[Option<&Path>]) {
        let globs = |disposable: Vec<Disposable>| disposable.into_iter().map(|it| it.glob);
        self.mode = file.mode.unwrap_or(self.mode);
        self.timeout = file.timeout.unwrap_or(self.timeout);
        self.reach = file.reach.map_or(self.reach, |reach| reach.min(self.reach));
        if file.git_push == Some(GitPush::Refuse) {
            self.git_push = GitPush::Refuse;
        }
        self.rules.extend(file.rules);
        self.disposable.extend(globs(file.disposable));
        self.connectors.extend(file.connectors);
        file.programs.into_iter().for_each(|described| self.programs.add(described.descriptions));
        self.ignored.extend(file.ignored);
        for section in file.workspaces.into_iter().filter(|it| sections.contains(&Some(&it.folder))) {
            self.rules.extend(section.rules);
            self.disposable.extend(globs(section.disposable));
        }
    }
}
