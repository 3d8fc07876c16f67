//! Where toolchains keep their downloads. Their programs and settings lie elsewhere, and stay read-only.

use std::path::PathBuf;

use askfirst_effects::{Fact, Registry};
use askfirst_programs::BUILT_IN;

use super::site::Site;

/// Any program may keep what it likes here.
const SHARED: &str = "~/.cache";

/// A command could not create one in a read-only home, so those that it is likely to use are made here.
pub(super) fn prepare(site: &Site<'_>) -> Vec<PathBuf> {
    let folder = |spec| site.moves.current(spec).filter(|folder| !site.home().starts_with(folder));
    if site.grant.runs_unread_code {
        let is_marked = |name: &&str| BUILT_IN.fact(name, Fact::Marks).iter().any(|mark| site.cwd.join(mark).exists());
        let named = site.grant.programs.iter().map(String::as_str);
        let likely = BUILT_IN.stating(Fact::Marks).into_iter().filter(is_marked).chain(named);
        for folder in likely.flat_map(|name| BUILT_IN.fact(name, Fact::Writes)).chain([SHARED]).filter_map(folder) {
            // If it cannot be made, the toolchain will say so in its own words.
            _ = std::fs::create_dir_all(folder);
        }
    }
    BUILT_IN.every(Fact::Writes).chain(BUILT_IN.every(Fact::Locks)).chain([SHARED]).filter_map(folder).collect()
}

/// The variables that toolchains need in order to use their caches from the sandbox.
pub(super) fn variables(site: &Site<'_>) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let stated = BUILT_IN.every(Fact::Sets).filter_map(|setting| setting.split_once('='));
    let expanded = |value: &str| if value.starts_with('~') { site.moves.current(value) } else { Some(value.into()) };
    let unset = stated.filter(|(name, _)| site.environment.variables.get(name).is_none());
    unset.filter_map(move |(name, value)| Some((name, expanded(value)?)))
}
