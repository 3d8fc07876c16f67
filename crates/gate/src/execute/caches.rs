//! Where toolchains keep their downloads. Their programs and settings lie elsewhere, and stay read-only.

use std::path::PathBuf;

use askfirst_effects::{Fact, Registry};
use askfirst_programs::BUILT_IN;

use super::site::Site;

/// Any program may keep what it likes here.
const SHARED: &str = "~/.cache";

/// A command could not create one in a read-only home, so those that it is likely to use are made here.
pub(super) fn prepare(site: &Site<'_>) -> Vec<PathBuf> {
    let builds = site.grant.runs_unread_code;
    let is_marked = |name: &&str| BUILT_IN.fact(name, Fact::Marks).iter().any(|mark| site.cwd.join(mark).exists());
    let marked = builds.then(|| BUILT_IN.stating(Fact::Marks)).into_iter().flatten().filter(is_marked);
    let likely: Vec<_> = marked.chain(site.grant.programs.iter().map(String::as_str)).collect();
    let paths = |specs: Vec<&str>, fact| -> Vec<PathBuf> {
        let paths = specs.into_iter().filter_map(|spec| site.moves.current(spec)).chain(site.granted(fact));
        paths.filter(|path| !site.home().starts_with(path)).collect()
    };
    let of_likely = |fact| likely.iter().flat_map(move |name| BUILT_IN.fact(name, fact));

    // If one cannot be made, the toolchain will say so in its own words.
    for folder in paths(of_likely(Fact::Writes).chain(builds.then_some(SHARED)).collect(), Fact::Writes) {
        _ = std::fs::create_dir_all(folder);
    }
    for lock in paths(of_likely(Fact::Locks).collect(), Fact::Locks) {
        _ = lock.parent().map(std::fs::create_dir_all);
        _ = std::fs::File::create_new(lock);
    }
    let folders = paths(BUILT_IN.every(Fact::Writes).chain([SHARED]).collect(), Fact::Writes);
    [folders, paths(BUILT_IN.every(Fact::Locks).collect(), Fact::Locks)].concat()
}

/// The variables that toolchains need in order to use their caches from the sandbox.
pub(super) fn variables(site: &Site<'_>) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let stated = BUILT_IN.every(Fact::Sets).filter_map(|setting| setting.split_once('='));
    let expanded = |value: &str| if value.starts_with('~') { site.moves.current(value) } else { Some(value.into()) };
    let unset = stated.filter(|(name, _)| site.environment.variables.get(name).is_none());
    unset.filter_map(move |(name, value)| Some((name, expanded(value)?)))
}
