//! Finds a work tree's git folders without running git.

use std::path::{Path, PathBuf};

use askfirst_state::files::read_regular;

pub(super) struct Repository {
    /// This work tree's own folder, with its index and `HEAD`.
    pub(super) own: PathBuf,
    /// The folder with the objects, hooks and configuration. It differs in a linked work tree.
    pub(super) common: PathBuf,
}

impl Repository {
    /// A `.git` file is believed only if the folder that it names points back. Otherwise one line written in the
    /// workspace would make any folder writable.
    pub(super) fn of(work_tree: &Path) -> Option<Repository> {
        let marker = work_tree.join(".git");
        if marker.symlink_metadata().ok()?.is_dir() {
            return Some(Repository { own: marker.clone(), common: marker });
        }
        let own = path_in(&marker, "gitdir:")?;
        if path_in(&own.join("gitdir"), "").is_some_and(|back| back == marker) {
            let common = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?.to_owned();
            return common.join("objects").is_dir().then_some(Repository { own, common });
        }
        let is_submodule = path_in(&own.join("config"), "worktree =").is_some_and(|back| back == work_tree);
        (is_submodule && own.join("objects").is_dir()).then(|| Repository { common: own.clone(), own })
    }

    /// The files that say which programs git runs, or where it finds those that do.
    pub(super) fn settings(&self) -> [PathBuf; 3] {
        [self.common.join("config"), self.own.join("config.worktree"), self.own.join("commondir")]
    }
}

/// The path that follows `key` on a line of `file`, resolved.
fn path_in(file: &Path, key: &str) -> Option<PathBuf> {
    let text = String::from_utf8(read_regular(file, 1 << 20).ok()?).ok()?;
    let path = text.lines().find_map(|line| line.trim().strip_prefix(key))?;
    file.parent()?.join(path.trim()).canonicalize().ok()
}
