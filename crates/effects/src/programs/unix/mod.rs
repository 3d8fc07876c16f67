//! Core utilities, shells, wrappers and the system.

mod awk;
mod copies;
mod files;
mod filters;
mod finders;
mod modes;
mod output;
mod printers;
mod readers;
mod search;
mod sed;
mod shells;
mod wrappers;
mod xargs;

use super::Program;
use crate::options::Options;
use crate::reader::Run;
use crate::{Access, Act, Arg};

/// The families of everyday tools, which Homebrew also installs with a `g` before their names.
const UTILITIES: &[fn(&str) -> Option<Program>] = &[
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
];

pub(super) fn find(name: &str) -> Option<Program> {
    let utility = |name: &str| UTILITIES.iter().find_map(|family| family(name));
    // e.g. read: gsed -n 1p notes.txt
    // e.g. escalated: grm -r src
    utility(name).or_else(|| utility(name.strip_prefix('g')?))
}

fn inspects(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(Act::Inspect);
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
