//! What programs do, a file a family.
//!
//! A comment of the form `// e.g. KIND: COMMAND` is a test. KIND is `read`, `write`, `destructive`, `escalated`,
//! `every-time` or `refused`, and `⏎` stands for a newline. The policy crate's `examples` test judges each.

mod code;
mod development;
mod output;
mod services;
mod table;
mod unix;

use crate::Arg;
use crate::reader::Run;

/// Says what one run of a program does, given its arguments.
pub(crate) type Program = fn(&mut Run<'_, '_>, &[Arg<'_>]);

// e.g. refused: git.exe push
// e.g. refused: npm.cmd publish
pub(crate) fn find(name: &str) -> Option<Program> {
    // WSL and Git Bash run Windows programs by these names.
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    unix::find(name).or_else(|| development::find(name)).or_else(|| code::find(name)).or_else(|| services::find(name))
}

/// Whether `option`, given alone, makes the known program `name` print its help or version and do nothing else.
// e.g. read: bundle -v; rails -v; ffmpeg -version; java -version; xcodebuild -version
pub(crate) fn only_describes_itself(name: Arg<'_>, option: Arg<'_>) -> bool {
    option.is("--help|--version")
        || option.is("-v") && name.is("bundle|bundler|gem|rails|gradle|elixir|mix|lua|hugo|make|gmake|mvn|mvnw")
        || option.is("-V") && name.is("composer|rake|poetry|pip|pip3|uv")
        || option.is("-version") && name.is("ffmpeg|magick|convert|java|gradle|ant|terraform|mvn|mvnw|xcodebuild")
}

/// Programs whose names are no subcommand of another, so that after an unknown word they are what runs.
pub(crate) fn is_never_an_operand(name: &str) -> bool {
    Arg::new(name).is("cargo|chmod|chown|dd|docker|gh|git|npm|rm|sudo|twine")
}
