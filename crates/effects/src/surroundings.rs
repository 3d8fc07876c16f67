//! What can be said about a call's paths once all of its parts are known.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::filesystem::Filesystem;
use crate::{Access, Analysis, Effect, Extent, Extra, Part, Place, Target, World, places};

/// Each path costs a look at the folders above it.
const MAX_LOOKS: usize = 50;

pub(crate) fn complete(mut parts: Vec<Part>, multiline: bool, files: &Filesystem<'_>) -> Analysis {
    let world = files.world();
    clear_output_as_scratch(&mut parts, world);
    excuse_folders_for_work_trees(&mut parts, files);
    let effects = || parts.iter().flat_map(|part| &part.effects);
    let paths = || effects().filter_map(target).map(|target| &*target.path).chain([Path::new(world.cwd)]);
    let folders = files.folders().filter(|folder| paths().any(|path| path.starts_with(folder)));
    let changed_outside = effects().filter_map(|effect| match effect {
        Effect::File { access, target } if access.changes() && target.place == Place::Outside => target.exact(),
        _ => None,
    });
    let repositories: BTreeSet<_> =
        changed_outside.take(MAX_LOOKS).filter_map(|path| repository(path, world)).collect();
    let (folders, repositories) = (folders.map(PathBuf::from).collect(), Vec::from_iter(repositories));
    Analysis { parts, multiline, folders, repositories }
}

/// A script that clears its own output before a build loses nothing. The same removal, typed, still asks.
fn clear_output_as_scratch(parts: &mut [Part], world: &World<'_>) {
    let in_scripts = parts.iter_mut().filter(|part| part.script.is_some()).flat_map(|part| &mut part.effects);
    let removed = in_scripts.filter_map(|effect| match effect {
        Effect::File { access: Access::Remove | Access::RemoveTree, target } => Some(target),
        _ => None,
    });
    for target in removed.filter(|target| target.place == Place::Workspace).take(MAX_LOOKS) {
        if target.bound().is_some_and(|path| world.disk.is_rebuildable(&path))
            || target.extent == Extent::Many && world.disk.is_rebuildable(Path::new(&target.to_string()))
        {
            target.place = Place::Scratch;
        }
    }
}

// e.g. write: mkdir -p ../wts && git worktree add ../wts/a
// e.g. destructive: mkdir -p ../wts/b && git worktree add ../wts/a
// e.g. destructive: mkdir -p ~/bin && git worktree add ~/bin/a
fn excuse_folders_for_work_trees(parts: &mut [Part], files: &Filesystem<'_>) {
    for effect in parts.iter_mut().flat_map(|part| &mut part.effects) {
        if let Effect::File { access: access @ Access::Add, target } = effect
            && target.place == Place::Outside
            && target.path.to_str().is_some_and(|path| files.leads_to_new_work_tree(path))
        {
            *access = Access::List;
        }
    }
}

fn target(effect: &Effect) -> Option<&Target> {
    match effect {
        Effect::File { target, .. } | Effect::Discard { directory: target, .. } => Some(target),
        Effect::Widen(Extra::Path(_, target)) => Some(target),
        _ => None,
    }
}

/// Neither home, a system tree nor a hidden folder counts: those that are repositories hold settings.
fn repository(path: &Path, world: &World<'_>) -> Option<PathBuf> {
    let top = path.ancestors().find(|folder| world.disk.entry(&folder.join(".git")).is_some())?.to_str()?;
    let below_home = crate::world::within(top, world.home).unwrap_or(top);
    (!places::is_vital(top, world) && !below_home.split('/').any(|name| name.starts_with('.'))).then(|| top.into())
}
