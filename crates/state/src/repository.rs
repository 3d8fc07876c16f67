//! Finds a work tree's git folders without running git.

use std::path::{Path, PathBuf};

use crate::files::read_regular;

const MAX_WORK_TREES: usize = 500;

#[derive(Debug)]
pub struct Repository {
    /// This work tree's own folder, with its index and `HEAD`.
    pub own: PathBuf,
    /// The folder with the objects, hooks and configuration. It differs in a linked work tree.
    pub common: PathBuf,
}

impl Repository {
    /// A `.git` file is believed only if the folder that it names points back. Otherwise one line written in the
    /// workspace would make any folder writable.
    pub fn of(work_tree: &Path) -> Option<Repository> {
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
    pub fn settings(&self) -> [PathBuf; 3] {
        [self.common.join("config"), self.own.join("config.worktree"), self.own.join("commondir")]
    }
}

/// `workspace`, then the other work trees of its repository, the main one first.
///
/// The list of work trees lies where any command can write. So an entry counts only if the folder that it names points
/// back, which takes a write there.
pub fn work_trees(workspace: &Path, home: &Path) -> Vec<PathBuf> {
    let mut found = vec![workspace.to_owned()];
    let Some(Repository { own, common }) = Repository::of(workspace) else { return found };
    let main = common.parent().filter(|_| own != common && common.ends_with(".git")).map(Path::to_owned);
    let entries = common.join("worktrees").read_dir().into_iter().flatten().flatten().take(MAX_WORK_TREES);
    let linked = entries.filter_map(|entry| Some(path_in(&entry.path().join("gitdir"), "")?.parent()?.to_owned()));
    let belongs = |top: &PathBuf| Repository::of(top).is_some_and(|it| it.common == common);
    found.extend(
        main.into_iter().chain(linked).filter(|top| top != workspace && !home.starts_with(top) && belongs(top)),
    );
    found
}

/// The main work tree, if `workspace` is a linked one, and else `workspace`. Rules for a workspace are kept under it.
pub fn main_work_tree(workspace: &Path, home: &Path) -> PathBuf {
    let linked = Repository::of(workspace).filter(|it| it.own != it.common && it.common.ends_with(".git"));
    let main = linked.as_ref().and_then(|it| it.common.parent()).filter(|top| !home.starts_with(top));
    main.unwrap_or(workspace).to_owned()
}

/// The path that follows `key` on a line of `file`, resolved.
fn path_in(file: &Path, key: &str) -> Option<PathBuf> {
    let text = String::from_utf8(read_regular(file, 1 << 20).ok()?).ok()?;
    let path = text.lines().find_map(|line| line.trim().strip_prefix(key))?;
    file.parent()?.join(path.trim()).canonicalize().ok()
}
