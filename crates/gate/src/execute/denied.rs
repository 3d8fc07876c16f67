//! Keeps what the user's `read:` rules deny from every program of a command.

use std::path::PathBuf;

use askfirst_effects::PathGlob;
use askfirst_sandbox::{Profile, Protection, Unreadable};

use super::site::Site;
use crate::examine::roots;

/// Call it once the credentials are hidden and revealed.
pub(super) fn apply(site: &Site<'_>, profile: &mut Profile) {
    if site.grant.denied.is_empty() {
        return;
    }
    let home = site.home().to_owned();
    let work_trees = site.workspace.into_iter().flat_map(|top| askfirst_state::work_trees(top, &home));
    let tops: Vec<_> = work_trees.chain(site.grant.folders.iter().cloned()).map(Some).chain([None]).collect();
    // Checking each open has its price, so it is not done for what is absent or hidden anyway, such as `~/.ssh`.
    let is_exposed = |glob: &&PathGlob| {
        let mut extents = tops.iter().filter_map(|top| glob.extent(roots(&home, top.as_deref())));
        extents.any(|it| it.exists() && !profile.hidden.iter().any(|hidden| it.starts_with(hidden)))
    };
    let globs: Vec<_> = site.grant.denied.iter().filter(is_exposed).cloned().collect();
    if globs.is_empty() {
        return;
    }
    // The rule keeps a file from the model. ssh still needs its key, and what it prints is masked.
    let logins: Vec<PathBuf> = site.grant.logins.iter().flat_map(|login| login.uses.clone()).collect();
    profile.unreadable = Some(Unreadable::files_where(move |file| {
        let is_denied = |top: &Option<PathBuf>| globs.iter().any(|it| it.hides(file, roots(&home, top.as_deref())));
        tops.iter().any(is_denied) && !logins.iter().any(|login| file.starts_with(login))
    }));
    profile.required.extend(site.grant.relies_on_hiding.then_some(Protection::Reading));
}
