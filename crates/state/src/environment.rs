//! All that the gate takes from the process that runs it, gathered once and passed on as a value.

use std::path::{Path, PathBuf};

use askfirst_effects::Variables;

use crate::paths::resolved;

/// Home is not known, so nothing can be told to lie outside it.
#[derive(Debug, thiserror::Error)]
#[error("the home folder is not known: set HOME to an absolute path in UTF-8")]
#[non_exhaustive]
pub struct NoHome;

/// The user's folders and variables. Paths are absolute, with symlinks resolved.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Environment {
    /// The user's home.
    pub home: PathBuf,
    /// `~/.askfirst`, or `$ASKFIRST_HOME`. It may not exist yet.
    pub state: PathBuf,
    /// `$TMPDIR`.
    pub temp: Option<PathBuf>,
    /// The administrator's rule file.
    pub managed: PathBuf,
    /// The `askfirst` binary, which no call may replace unasked. A library does not know it: its process may be Python.
    pub binary: Option<PathBuf>,
    /// The path by which the binary was started, if that is another. Its symlinks are not resolved.
    pub started_as: Option<PathBuf>,
    /// What the judge goes by, and what commands are given.
    pub variables: Variables,
}

impl Environment {
    /// That of this process, with no binary.
    pub fn of_process() -> Result<Environment, NoHome> {
        let mut environment = Environment::in_home(&std::env::home_dir().ok_or(NoHome)?)?;
        environment.state = environment.path_in("ASKFIRST_HOME").unwrap_or(environment.state);
        Ok(environment)
    }

    /// This process's variables, with another home and the state folder in it.
    pub fn in_home(home: &Path) -> Result<Environment, NoHome> {
        Environment::new(home, std::env::vars_os().collect())
    }

    /// One that takes nothing from this process. The state folder lies in `home`.
    pub fn new(home: &Path, variables: Variables) -> Result<Environment, NoHome> {
        let home = Some(resolved(home)).filter(|home| home.is_absolute() && home.to_str().is_some()).ok_or(NoHome)?;
        let (state, managed) = (home.join(".askfirst"), "/etc/askfirst/permissions.toml".into());
        let environment = Environment { home, state, temp: None, managed, binary: None, started_as: None, variables };
        Ok(Environment { temp: environment.path_in("TMPDIR"), ..environment })
    }

    /// The link that `install` makes to the path by which hosts start the binary.
    pub fn installed_link(&self) -> PathBuf {
        self.state.join("links/askfirst")
    }

    /// The path that `variable` holds, if it is set.
    pub fn path_in(&self, variable: &str) -> Option<PathBuf> {
        Some(resolved(&std::path::absolute(self.variables.get(variable)?).ok()?))
    }
}
