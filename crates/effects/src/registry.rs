//! What this crate and those above it ask about programs. The `programs` crate answers.

use serde::{Deserialize, Serialize};

use crate::{Arg, Run};

/// Stands for the path of the workspace, as in `{workspace}__worktrees`.
pub const WORKSPACE: &str = "{workspace}";

pub trait Registry: std::fmt::Debug + Sync {
    /// Says what one run of the program at `path` does. One of which nothing is said counts as unknown.
    fn describe(&self, run: &mut Run<'_, '_>, path: Arg<'_>, args: &[Arg<'_>]);
    /// Whether the program's record states `fact`, be it a flag or an empty list.
    fn has(&self, program: &str, fact: Fact) -> bool;
    /// The items that the program's record lists under `fact`.
    fn fact(&self, program: &str, fact: Fact) -> Vec<&str>;
    /// The first name of each record that states `fact`.
    fn stating(&self, fact: Fact) -> Vec<&str>;
    /// The items that any record lists under `fact`.
    fn every(&self, fact: Fact) -> Box<dyn Iterator<Item = &str> + '_>;
    /// Of those, the ones in the user's own records, which a process that loads no rules cannot look up.
    fn added(&self, fact: Fact) -> Vec<&str>;
}

/// What a record says of a program, whatever its arguments. Each is a key of the record, in kebab case.
///
/// A path is `~/x`, `/x` or `$VARIABLE/x`, and a folder stands for all that it holds. [`crate::Moves`] expands them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    /// All of its names. `mkfs.*` stands for any ending.
    Names,
    /// Other forms of them: `gnu` (`gsed`), `version` (`python3.12`), `script` (`NAME.sh`), `toolchain` (`llvm-nm`).
    Spellings,
    /// A flag: what it deletes, drops or reveals lies at a service.
    Remote,
    /// A flag: it runs whatever code or command its next word names.
    RunsCode,
    /// The subcommands that do so, such as `run` in `uv run`.
    Launches,
    /// A flag: its subcommands come in groups, so that a rule needs two words of them.
    Groups,
    /// Options besides `--version` that, given alone, only print its version.
    VersionOptions,
    /// The first arguments with which it prints shell code that only sets variables and hooks. `$` stands for none.
    SetsUpShell,
    /// The options that take a secret, though their names do not say so.
    SecretOptions,

    /// The files that hold its credentials. They are secret, and the sandbox shows them only to it.
    Login,
    /// Files that are secret and not hidden, since it often runs through `npx` or beside the project's code.
    Tokens,
    /// The variables that hold its credentials.
    LoginVariables,
    /// The domains to which those may be sent, besides the one that each is called after.
    Domains,
    /// Programs whose login, sockets and renewed files it uses too.
    Borrows,
    /// If stated, it needs its login only to install, to reach its service, and for these subcommands.
    LoginFor,
    /// Where it keeps the tokens that it renews.
    Renews,
    /// The sockets of services that act for it. The sandbox hides them from other programs.
    Sockets,
    /// The subcommands that sign, where a repository is set up to.
    Signs,
    /// The subcommands that write a repository's settings. `$` stands for none.
    Configures,

    /// Folders for its downloads and caches, which any call may write.
    Writes,
    /// Folders that only a call in which it changes something may write. One may begin with [`WORKSPACE`].
    Keeps,
    /// Files that it locks. Any call may write them, and they are made for it.
    Locks,
    /// `NAME=VALUE`: a variable that it needs in the sandbox, where the user has not set it.
    Sets,
    /// Files that mark a project of its own.
    Marks,
    /// The processes that download for it, which may reach the web whatever is in sight. Each is the end of the path of
    /// an executable or of its script, and perhaps a subcommand. `PARENT > CHILD` names a helper.
    Fetchers,
    /// The variables and files that may point those to a mirror on another port. A relative one lies in the project.
    Mirrors,
    /// `USUAL=MOVED`, such as `~/.codex=$CODEX_HOME`: where a variable puts one of its paths.
    Moves,

    /// An agent's folders, the user's first. To put one in place, or take it away, changes the settings in it.
    Folders,
    /// Its rule, hook, permission and MCP settings. A relative one may lie in home or in any project.
    Settings,
    /// Where it keeps scripts that it runs later, likewise.
    Hooks,
    /// Where it has its model keep plans and notes. `*` stands for one name.
    Scratch,

    /// `KIND: COMMAND`.
    Examples,
}

impl Fact {
    /// Whether it is stated as `true`, and has no items.
    pub fn is_flag(self) -> bool {
        matches!(self, Fact::Remote | Fact::RunsCode | Fact::Groups)
    }
}
