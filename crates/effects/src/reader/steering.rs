//! Variables that change which code a command runs, or where it acts.

use crate::Arg;

const PREFIXES: &str = "BASH_ DYLD_ GIT_ LD_ LESS NPM_CONFIG_ PERL PIP_ RUBY RUSTC RUSTDOC RUSTUP_ SSH_ UV_ XDG_ YARN_";

const ENDINGS: &str = "ASKPASS BROWSER CMD COMMAND CONFIG CONTEXT EDITOR EXEC FLAGS HOME HOST LINKER OPTIONS OPTS PAGER \
    PATH PLUGINS PRELOAD PROGRAM PROXY REGISTRY RUNNER SHELL STARTUP WRAPPER";

const NAMES: &str = "AR CC CXX ENV GLOBIGNORE IFS LD MAKEFILES PS4 VISUAL ZDOTDIR";

/// They match the lists above, and only say who commits or whether to prompt.
const HARMLESS_PREFIXES: &str = "GIT_AUTHOR_ GIT_COMMITTER_ GIT_MERGE_AUTOEDIT GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT";

/// Whether setting `name` keeps a command from being taken at its word. Well-known names may be exported already.
// e.g. write: PATH=. ls
// e.g. read: LC_ALL=C PAGER=cat git log
// e.g. refused: GIT_PAGER='git push' git log
// e.g. read: OUT_PATH=/tmp/x; ls $OUT_PATH
// e.g. write: export RIPGREP_CONFIG_PATH=/tmp/x; rg a
pub(super) fn steers(name: &str, value: Option<Arg<'_>>, exported: bool) -> bool {
    // The shell's own variables are lower case by custom, and of those in the environment only these are.
    let is_environment =
        !name.contains(char::is_lowercase) || name.ends_with("_proxy") || name.starts_with("npm_config_");
    if !is_environment || holds_command(name) && value.is_some_and(|value| value.is("|cat|true|:|less|more")) {
        return false;
    }
    let name = name.to_ascii_uppercase();
    let starts = |list: &str| list.split_ascii_whitespace().any(|prefix| name.starts_with(prefix));
    starts(PREFIXES) && !starts(HARMLESS_PREFIXES)
        || (exported || !name.contains('_')) && ENDINGS.split_ascii_whitespace().any(|ending| name.ends_with(ending))
        || NAMES.split(' ').any(|it| it == name)
}

/// Whether programs run the value of `name` as a shell command.
pub(super) fn holds_command(name: &str) -> bool {
    name.ends_with("PAGER")
        || name.ends_with("EDITOR")
        || matches!(name, "VISUAL" | "BROWSER" | "GIT_SSH_COMMAND" | "GIT_EXTERNAL_DIFF" | "PROMPT_COMMAND")
}
