//! What a work tree's own rules ignore. They are compiled only when somebody asks, which a usual snapshot does not.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::enclosing_work_tree;
use crate::disk;

#[derive(Default)]
pub(crate) struct Ignores {
    by_folder: HashMap<PathBuf, Gitignore>,
    tops: HashMap<PathBuf, Option<PathBuf>>,
}

impl Ignores {
    /// Whether `path`, or a folder above it, is ignored. It need not exist.
    pub(crate) fn has(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(parent) = path.parent() else { return false };
        let top = self.tops.entry(parent.to_owned()).or_insert_with(|| enclosing_work_tree(parent).map(Into::into));
        let Some(top) = top.clone() else { return false };
        let mut route = path.ancestors().take_while(|step| *step != top);
        route.any(|step| self.names(&top, step, is_folder || step != path))
    }

    /// The nearest rule decides.
    fn names(&mut self, top: &Path, path: &Path, is_folder: bool) -> bool {
        let mut folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let decides = |folder: &Path| {
            let rules = self.by_folder.entry(folder.to_owned()).or_insert_with(|| rules_of(folder));
            let found = rules.matched(path, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        };
        folders.find_map(decides).unwrap_or(false)
    }
}

fn rules_of(folder: &Path) -> Gitignore {
    let mut rules = GitignoreBuilder::new(folder);
    for file in [".git/info/exclude", ".gitignore"] {
        for line in disk::text(&folder.join(file)).trim_start_matches('\u{feff}').lines() {
            // git skips a bad pattern too.
            _ = rules.add_line(None, line);
        }
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}
