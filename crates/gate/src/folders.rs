//! Where things are on this machine: home, the state folder and the workspace.

use std::path::{Component, Path, PathBuf};

use askfirst_effects::HOST_SETTINGS;

/// Home is not known, so nothing can be told to lie outside it.
#[derive(Debug, thiserror::Error)]
#[error("the home folder is not known: set HOME to an absolute path in UTF-8")]
#[non_exhaustive]
pub struct NoHome;

#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct Folders {
    pub home: PathBuf,
    /// `~/.askfirst`, or `$ASKFIRST_HOME`. It may not exist yet.
    pub state: PathBuf,
    /// `$TMPDIR`.
    pub temp: Option<PathBuf>,
    /// The administrator's rule file.
    pub managed: PathBuf,
}

impl Folders {
    pub fn from_environment() -> Result<Folders, NoHome> {
        let mut folders = Folders::in_home(&std::env::home_dir().ok_or(NoHome)?)?;
        folders.state = path_in("ASKFIRST_HOME").unwrap_or(folders.state);
        Ok(folders)
    }

    pub fn in_home(home: &Path) -> Result<Folders, NoHome> {
        let home = Some(resolved(home)).filter(|home| home.is_absolute() && home.to_str().is_some()).ok_or(NoHome)?;
        let managed = PathBuf::from("/etc/askfirst/permissions.toml");
        Ok(Folders { state: home.join(".askfirst"), home, temp: path_in("TMPDIR"), managed })
    }

    /// The gate's own files that no table can name: these, the binary, and hosts' settings that were moved.
    pub(crate) fn own(&self) -> Vec<PathBuf> {
        let moved = [
            ("CLAUDE_CONFIG_DIR", ".claude/"),
            ("CODEX_HOME", ".codex/"),
            ("COPILOT_HOME", ".copilot/"),
            ("XDG_CONFIG_HOME", ".config/"),
        ];
        let moved = moved.into_iter().filter_map(|(variable, usual)| Some((path_in(variable)?, usual)));
        let settings = moved.flat_map(|(folder, usual)| {
            HOST_SETTINGS.iter().filter_map(move |settings| Some(folder.join(settings.strip_prefix(usual)?)))
        });
        // This one lies beside Claude Code's usual folder, and inside a moved one.
        let settings = settings.chain(path_in("CLAUDE_CONFIG_DIR").map(|folder| folder.join(".claude.json")));
        let state = if self.state.is_symlink() { resolved(&self.state) } else { self.state.clone() };
        // The rule file may be a link into the user's dotfiles.
        let linked_rules =
            Some(crate::rules::user_file(self)).filter(|file| file.is_symlink()).map(|file| resolved(&file));
        [state].into_iter().chain(linked_rules).chain(std::env::current_exe().ok()).chain(settings).collect()
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    let path = std::path::absolute(std::env::var_os(variable)?).ok()?;
    Some(resolved(&path))
}

/// `path` with symlinks resolved as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    if is_resolved(path) {
        return path.components().collect();
    }
    let existing =
        path.ancestors().find_map(|folder| Some((folder.canonicalize().ok()?, path.strip_prefix(folder).ok()?)));
    existing.map_or_else(|| path.to_owned(), |(real, rest)| real.components().chain(rest.components()).collect())
}

/// Whether `..` in `path` leads to one folder, whether it is followed on the disk or folded as text. Hosts do either.
pub(crate) fn is_unambiguous(path: &Path) -> bool {
    if !path.components().any(|name| name == Component::ParentDir) {
        return true;
    }
    let mut folded = PathBuf::new();
    path.components().for_each(|name| if name == Component::ParentDir { _ = folded.pop() } else { folded.push(name) });
    resolved(&folded) == resolved(path)
}

/// Linux can tell in one call what `realpath` needs one for each component to find out.
fn is_resolved(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
        let is_plain = path.is_absolute() && !path.components().any(|it| it == Component::ParentDir);
        is_plain && openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS).is_ok()
    }
    #[cfg(not(target_os = "linux"))]
    {
        path == Path::new("/")
    }
}

/// The workspace of a session that begins in `directory`, which has its symlinks resolved.
#[doc(hidden)]
pub fn workspace_of(directory: &Path, home: &Path) -> Option<PathBuf> {
    // A repository of dotfiles does not make all of home a workspace.
    let mut candidates = directory.ancestors().take_while(|folder| !home.starts_with(folder)).peekable();
    let itself = *candidates.peek()?;
    Some(candidates.find(|folder| folder.join(".git").exists()).unwrap_or(itself).to_owned())
}
