//! The user's environment variables, passed in as a value.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Folders that lie in home unless their variable moves them.
pub(crate) const USUAL_FOLDERS: [(&str, &str); 4] = [
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// Variables by name. One that is empty counts as not set.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Variables(BTreeMap<OsString, OsString>);

impl Variables {
    pub const NONE: &Variables = &Variables(BTreeMap::new());

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    /// Those whose name and value are UTF-8.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.raw().filter_map(|(name, value)| name.to_str().zip(value.to_str()))
    }

    /// All of them, to pass on to a process.
    pub fn raw(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.0.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The absolute path that `spec` names: `~/.npm`, `$XDG_CONFIG_HOME/git` or `/tmp`. `None` if its variable is not set.
    pub fn path(&self, spec: &str, home: &Path) -> Option<PathBuf> {
        let (first, rest) = spec.split_once('/').unwrap_or((spec, ""));
        let base = match first.strip_prefix('$') {
            Some(name) => self.leading_path(name).or_else(|| {
                USUAL_FOLDERS.iter().find(|(variable, _)| *variable == name).map(|(_, usual)| home.join(usual))
            })?,
            None if first == "~" => home.to_owned(),
            None => "/".into(),
        };
        Some(if rest.is_empty() { base } else { base.join(rest) })
    }

    /// A colon ends the path in a list of paths, and a comma in `TMUX`.
    pub(crate) fn leading_path(&self, name: &str) -> Option<PathBuf> {
        self.get(name)?.split([':', ',']).next().map(PathBuf::from).filter(|path| path.is_absolute())
    }
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Variables {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Variables(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// Only the names, since a value may be a secret.
impl std::fmt::Debug for Variables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
