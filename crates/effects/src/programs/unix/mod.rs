//! Core utilities, shells, wrappers and the system.

mod archives;
mod awk;
mod binutils;
mod copies;
mod desktop;
mod devices;
mod editors;
mod enclosures;
mod files;
mod filters;
mod finders;
mod keys;
mod macos;
mod media;
mod modes;
mod packages;
mod printers;
mod privilege;
mod processes;
mod readers;
mod search;
mod sed;
mod services;
mod settings;
mod shells;
mod terminals;
mod wrappers;
mod xargs;

pub(super) use modes::{SETUID_OR_SETGID, sets_mode};

use super::{Program, output};
use crate::options::{Options, Spec};
use crate::reader::Run;
use crate::{Access, Act, Arg};

type Family = fn(&str) -> Option<Program>;

/// The families of everyday tools, which Homebrew also installs with a `g` before their names.
const UTILITIES: &[Family] = &[
    readers::find,
    sed::find,
    search::find,
    printers::find,
    filters::find,
    shells::find,
    finders::find,
    files::find,
    copies::find,
    modes::find,
    wrappers::find,
    xargs::find,
    awk::find,
    archives::find,
    editors::find,
    binutils::find,
];

const SYSTEM: &[Family] = &[
    processes::find,
    privilege::find,
    devices::find,
    services::find,
    packages::find,
    settings::find,
    keys::find,
    terminals::find,
    desktop::find,
    enclosures::find,
    macos::find,
    media::find,
];

pub(super) fn find(name: &str) -> Option<Program> {
    let among = |families: &[Family], name: &str| families.iter().find_map(|family| family(name));
    // e.g. read: gsed -n 1p notes.txt
    // e.g. escalated: grm -r src
    among(UTILITIES, name).or_else(|| among(SYSTEM, name)).or_else(|| among(UTILITIES, name.strip_prefix('g')?))
}

fn inspects(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(Act::Inspect);
}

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
