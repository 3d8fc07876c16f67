//! A gate, and how one is set up.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Level, Mode, Reach};
use askfirst_rules as rules;
use askfirst_state::{Environment, NoHome, resolved};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Decides calls by the user's rules, which it reads anew for each. Clones share one gate, across threads too.
#[derive(Debug, Clone)]
pub struct Gate {
    pub(crate) options: Arc<GateBuilder>,
    pub(crate) environment: Arc<Environment>,
    pub(crate) own: Arc<[String]>,
    /// The workspace of each session that is not stored yet. `check` stores nothing.
    workspaces: Arc<Mutex<HashMap<String, Option<PathBuf>>>>,
}

/// Sets up a [`Gate`]. What is not set here comes from the user's own settings.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct GateBuilder {
    pub(crate) mode: Option<Mode>,
    pub(crate) reach: Reach,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) filters_searches: bool,
    pub(crate) begun_in: Option<PathBuf>,
    pub(crate) rule_files: Vec<PathBuf>,
    pub(crate) tools: HashMap<String, Level>,
    pub(crate) surface: Option<String>,
    home: Option<PathBuf>,
    environment: Option<Environment>,
}

/// Whether the commands that a gate permits are confined when they are run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sandbox {
    /// As far as the kernel allows.
    On,
    /// Not at all.
    Off,
}

impl Gate {
    /// Starts setting up a gate.
    pub fn builder() -> GateBuilder {
        GateBuilder::default()
    }

    /// A gate like this one in another mode.
    #[must_use]
    pub fn in_mode(&self, mode: Mode) -> Gate {
        Gate { options: Arc::new(GateBuilder::clone(&self.options).mode(mode)), ..self.clone() }
    }

    /// A gate like this one that knows one more tool, as from [`GateBuilder::tool`].
    #[must_use]
    pub fn with_tool(&self, name: &str, level: Level) -> Gate {
        Gate { options: Arc::new(GateBuilder::clone(&self.options).tool(name, level)), ..self.clone() }
    }

    /// A gate like this one for calls that nothing confines, so that no verdict relies on the sandbox.
    #[must_use]
    pub fn unconfined(&self) -> Gate {
        Gate { options: Arc::new(GateBuilder::clone(&self.options).sandbox(Sandbox::Off)), ..self.clone() }
    }

    /// The folders and variables that it goes by.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub(crate) fn unstored_sessions(&self) -> MutexGuard<'_, HashMap<String, Option<PathBuf>>> {
        self.workspaces.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn surface(&self) -> &str {
        self.options.surface.as_deref().unwrap_or("library")
    }
}

impl GateBuilder {
    /// Uses `mode` in place of the user's. A project's or an administrator's stricter mode still holds.
    pub fn mode(self, mode: Mode) -> Self {
        GateBuilder { mode: Some(mode), ..self }
    }

    /// Refuses the network, whatever the user's setting.
    pub fn local(self) -> Self {
        GateBuilder { reach: Reach::Local, ..self }
    }

    /// Says that `shell` calls will be run through [`execute`](crate::execute), which verdicts may then rely on.
    pub fn sandbox(self, sandbox: Sandbox) -> Self {
        GateBuilder { sandbox: Some(sandbox), ..self }
    }

    /// Says that the `grep` tool shows a file only if [`Gate::check`] allows a `read` of it. Otherwise a search of a
    /// folder that holds a denied file needs approval.
    pub fn filters_searches(self) -> Self {
        GateBuilder { filters_searches: true, ..self }
    }

    /// The directory in which sessions begin, which fixes the workspace. By default, that of a session's first call.
    pub fn begun_in(self, directory: impl Into<PathBuf>) -> Self {
        GateBuilder { begun_in: Some(resolved(&directory.into())), ..self }
    }

    /// Adds the rules in `file` to the user's.
    pub fn rules(mut self, file: impl Into<PathBuf>) -> Self {
        self.rule_files.push(file.into());
        self
    }

    /// Gives the level of a tool of your own. One with a built-in tool's name and arguments is judged as that, and at
    /// no lower level than this. MCP tools and the nineteen keep their treatment.
    pub fn tool(mut self, name: impl Into<String>, level: Level) -> Self {
        self.tools.insert(name.into(), level);
        self
    }

    /// The name of your agent, for prompts and the log.
    pub fn surface(self, name: impl Into<String>) -> Self {
        GateBuilder { surface: Some(name.into()), ..self }
    }

    /// Takes `folder` for the user's home, with the state folder in it, in place of `$HOME` and `$ASKFIRST_HOME`.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        GateBuilder { home: Some(folder.into()), ..self }
    }

    /// Goes by `environment`, and takes nothing from this process's own.
    pub fn environment(self, environment: Environment) -> Self {
        GateBuilder { environment: Some(environment), ..self }
    }

    /// Makes the gate. It reads no rule yet and writes nothing.
    pub fn build(mut self) -> Result<Gate, NoHome> {
        let of_process = || self.home.as_deref().map_or_else(Environment::of_process, Environment::in_home);
        let environment = self.environment.take().map_or_else(of_process, Ok)?;
        let own = own_files(&environment).into_iter().chain(self.rule_files.iter().map(|file| resolved(file)));
        let own = own.map(|path| path.to_string_lossy().into_owned()).collect();
        Ok(Gate { options: Arc::new(self), environment: Arc::new(environment), own, workspaces: Arc::default() })
    }
}

/// The gate's own files that no table can name: the state folder, a linked rule file, the binary and the links
/// through which hosts start it.
fn own_files(environment: &Environment) -> Vec<PathBuf> {
    let state = if environment.state.is_symlink() { resolved(&environment.state) } else { environment.state.clone() };
    // The rule file may be a link into the user's dotfiles.
    let linked_rules = Some(rules::user_file(environment)).filter(|file| file.is_symlink()).map(|file| resolved(&file));
    let mut own: Vec<_> = [state].into_iter().chain(linked_rules).chain(environment.binary.clone()).collect();
    let named = environment.installed_link().read_link().ok().into_iter().chain(environment.started_as.clone());
    for path in named.flat_map(way_from) {
        if !own.iter().any(|known| path.starts_with(known)) {
            own.push(path);
        }
    }
    own
}

/// `path` as it is spelled, then each symlink that it leads through, and the file at the end.
fn way_from(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    let entry = |path: &Path| Some(resolved(path.parent().filter(|it| it.is_absolute())?).join(path.file_name()?));
    let next = move |link: &PathBuf| entry(&link.parent()?.join(link.read_link().ok()?));
    let entries = std::iter::successors(entry(&path), next).take(MAX_LINKS);
    Some(path).filter(|it| it.is_absolute()).into_iter().chain(entries)
}
