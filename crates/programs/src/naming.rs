//! From the word that names a program to its record.

use askfirst_effects::{Arg, Fact};

use crate::program::{Compiled, Program};

/// How the names of LLVM's tools, elfutils' and those for another machine begin.
const TOOLCHAINS: &str = "llvm|eu|wasm|x86_64|i686|aarch64|arm|riscv32|riscv64|avr|xtensa|mips|powerpc64le|s390x";

// e.g. refused: git.exe push
// e.g. refused: npm.cmd publish
// e.g. read: gsed -n 1p notes.txt
// e.g. escalated: grm -r src
pub(crate) fn find<'t>(tables: &'t Compiled, name: &str) -> Option<Program<'t>> {
    // WSL and Git Bash run Windows programs by these names.
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let spelled = |spelling: &str, plain: Option<&str>| {
        exactly(tables, plain?).filter(|program| program.fact(Fact::Spellings).any(|listed| listed == spelling))
    };
    exactly(tables, name)
        .or_else(|| spelled("version", Some(name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))))
        .or_else(|| spelled("gnu", name.strip_prefix('g')))
        .or_else(|| spelled("script", name.strip_suffix(".sh")))
        .or_else(|| spelled("toolchain", without_toolchain(name)))
        .or_else(|| {
            let mut starts = name.match_indices(['.', '_', '-']).take(2).filter_map(|(at, _)| name.get(..=at));
            starts.find_map(|start| exactly(tables, &format!("{start}*")))
        })
}

fn exactly<'t>(tables: &'t Compiled, name: &str) -> Option<Program<'t>> {
    let position = tables.names.binary_search_by(|(listed, _)| tables.text(*listed).cmp(name)).ok()?;
    Some(Program::at(tables, tables.names.get(position)?.1))
}

fn without_toolchain(name: &str) -> Option<&str> {
    let (_, rest) = name.split_once('-').filter(|(toolchain, _)| Arg::new(toolchain).is(TOOLCHAINS))?;
    rest.rsplit('-').find(|word| !Arg::new(word).is_number())
}

/// Programs whose names are no subcommand of another, so that after an unknown word they are what runs.
pub(crate) fn is_never_an_operand(name: &str) -> bool {
    Arg::new(name).is("cargo|chmod|chown|dd|docker|gh|git|npm|rm|sudo|twine")
}
