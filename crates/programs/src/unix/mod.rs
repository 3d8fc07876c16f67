//! Core utilities, shells, wrappers and the system.

pub(crate) mod archives;
pub(crate) mod awk;
pub(crate) mod binutils;
pub(crate) mod copies;
pub(crate) mod desktop;
pub(crate) mod devices;
pub(crate) mod editors;
pub(crate) mod enclosures;
pub(crate) mod files;
pub(crate) mod filters;
pub(crate) mod finders;
pub(crate) mod keys;
pub(crate) mod macos;
pub(crate) mod media;
pub(crate) mod modes;
pub(crate) mod packages;
pub(crate) mod printers;
pub(crate) mod privilege;
pub(crate) mod processes;
pub(crate) mod readers;
pub(crate) mod search;
pub(crate) mod sed;
pub(crate) mod services;
pub(crate) mod settings;
pub(crate) mod shells;
pub(crate) mod terminals;
pub(crate) mod wrappers;
pub(crate) mod xargs;

pub(crate) use modes::{SETUID_OR_SETGID, sets_mode};

use askfirst_effects::{Access, Act, Arg, Options, Run, Sieve, Spec};

use super::output;

/// It does `act`, unless one of the options in `looks` is given.
fn unless(run: &mut Run<'_, '_>, args: &[Arg<'_>], looks: &str, act: Act) {
    run.act(if Spec::new("").parse(args).has(looks) { Act::Inspect } else { act });
}

/// It only looks, unless one of the options in `changes` is given, or a word that could be one.
fn given(run: &mut Run<'_, '_>, args: &[Arg<'_>], changes: &str, act: Act) {
    let options = Spec::new("").parse(args);
    run.act(if options.has(changes) { act } else { Act::Inspect });
    doubts_unknown_words(run, &options);
}

/// Reads `paths`, of which `-` is standard input.
fn reads(run: &mut Run<'_, '_>, access: Access, paths: &[Arg<'_>]) {
    run.act(Act::Inspect);
    run.files(access, paths.iter().filter(|path| !path.is("-")));
    if access == Access::Load {
        run.sieves(Sieve::NoValues);
    }
}

/// Writes `paths`, of which `-` is standard output.
fn writes<'a>(run: &mut Run<'_, '_>, paths: impl IntoIterator<Item = Arg<'a>>) {
    run.files(Access::Overwrite, paths.into_iter().filter(|path| !path.is("-")));
}

/// A program with options that write or run is no read while an unknown word could be one of them.
fn doubts_unknown_words(run: &mut Run<'_, '_>, options: &Options<'_>) {
    let mut open = options.operands.iter().take(options.before_dashes.unwrap_or(usize::MAX));
    if open.any(|operand| operand.could_be_option()) || options.has(Arg::UNKNOWN.outline()) {
        run.act(Act::RunUnknown);
    }
}

fn or_here<'p, 'a>(paths: &'p [Arg<'a>]) -> &'p [Arg<'a>] {
    const HERE: &[Arg<'_>] = &[Arg::new(".")];
    if paths.is_empty() { HERE } else { paths }
}
