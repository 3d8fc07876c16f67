//! The closed list of things that a call can do.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Connector, Extra, NetworkHost, Target};

/// How much a call puts at risk, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// Changes nothing.
    Read,
    /// A change that can be repaired.
    Write,
    /// Cannot be taken back.
    Destructive,
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Level::Read => "read",
            Level::Write => "write",
            Level::Destructive => "destructive",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    File {
        access: Access,
        target: Target,
    },
    Request {
        host: NetworkHost,
        intent: Intent,
    },
    /// git throws work away in the repository that holds `directory`.
    Discard {
        directory: Target,
        loss: GitLoss,
    },
    Act(Act),
    /// What a `git push` sends. The act beside it carries the risk.
    Sends(PushedRefs),
    /// Asks for access that the sandbox does not give by default.
    Widen(Extra),
    /// A call to an MCP tool.
    Connector(Connector),
    /// A call to a tool that the embedder registered, at the level that it gave.
    Registered(Level),
    /// A call to a tool that nobody described.
    UnknownTool,
    /// Shell text that could not be fully parsed, and why.
    Unparsed(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// Names and metadata only.
    List,
    /// Reads the contents without showing them: `source`, `wc`, `ssh -i`, `--env-file`.
    Load,
    /// Shows or sends the contents.
    Show,
    /// Shows or sends what a whole tree holds: `grep -r`, `tar c`.
    ShowTree,
    /// Creates or appends. Nothing that is there is lost.
    Add,
    /// Replaces or edits the contents.
    Overwrite,
    /// Writes files that the call does not name into this folder: `tar x`, `git clone`, a build's output.
    Fill,
    /// Removes a file or an empty folder.
    Remove,
    /// Removes a folder with all that it holds, or shreds a file.
    RemoveTree,
    /// Renames it, with all that it holds.
    MoveAway,
    /// Changes its mode or owner.
    SetMode,
    /// Changes the mode or owner of all that it holds.
    SetModeTree,
}

impl Access {
    pub fn changes(self) -> bool {
        !matches!(self, Access::List | Access::Load | Access::Show | Access::ShowTree)
    }

    /// Whether it changes what a folder holds, and not only the folder.
    pub fn changes_contents(self) -> bool {
        matches!(self, Access::RemoveTree | Access::MoveAway | Access::SetModeTree)
    }
}

/// What the words of a `git push` say about the commits that go.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PushedRefs {
    /// A folder of the repository.
    pub directory: PathBuf,
    /// A name or an address. Without one, git's settings choose.
    pub remote: Option<String>,
    /// The left side of each refspec. With none, git's settings choose. `None` if it may be any branch or tag.
    pub sources: Option<Vec<String>>,
}

/// What a network request asks of its host.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    Fetch,
    /// It fetches, and hands over a secret that is not for this host.
    SendSecret,
    Change,
    Delete,
}

/// What git throws away. Pathspecs are as typed, relative to the directory; none means the whole work tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum GitLoss {
    /// Uncommitted changes to tracked files: `reset --hard`, `restore`, a forced switch.
    Changes { pathspecs: Vec<String> },
    /// What was edited during a merge or a rebase that is given up.
    Resolutions,
    /// `git clean`, which takes untracked files, ignored ones or both.
    Clean { pathspecs: Vec<String>, untracked: bool, ignored: bool },
    /// One stash entry, such as `stash@{0}`, or all of them.
    Stash(Option<String>),
    /// A ref, such as `refs/heads/feature`, deleted whether or not it was merged.
    Ref(String),
    /// A linked work tree, removed by force.
    WorkTree(PathBuf),
    /// What git ignores in a linked work tree, which goes with it even if nothing is forced.
    IgnoredFiles,
    /// The commits that a branch, or else the current one, leaves behind when it is moved `onto` a revision.
    Commits { branch: Option<String>, onto: String },
    /// The reflog, unreachable objects, or every commit id.
    History,
}

impl GitLoss {
    /// `None` if it loses no file of the work tree.
    pub fn pathspecs(&self) -> Option<&[String]> {
        match self {
            GitLoss::Changes { pathspecs } | GitLoss::Clean { pathspecs, .. } => Some(pathspecs),
            _ => None,
        }
    }
}

/// Something that a program does, where no path or host says more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// Looks, and changes nothing.
    Inspect,
    /// Reads from a remote service, and changes nothing.
    Query,

    /// Builds, tests, formats, or runs the project's own code.
    Build,
    /// Installs or removes packages inside the project.
    InstallLocally,
    /// Changes local version history in a way that can be recovered.
    RecordHistory,
    /// Moves uncommitted work into git's index or stash, or out again, and so changes what a later discard takes.
    ShiftWork,
    /// Changes local state that can be set up again: a container, an image, a cache, a row.
    ChangeLocalState,
    /// Signals a process by its id.
    Signal,
    /// Runs a program, or uses an option, that the gate does not know.
    RunUnknown,
    /// Does what a rule file calls this grave. That says nothing of where, so it earns no access.
    Described(Gravity),

    /// Installs or removes software for the whole machine or user.
    InstallGlobally,
    /// Starts, stops or reloads a system service.
    ControlService,
    /// Changes settings of the machine or the user: the network, mounts, a tool's global configuration or login.
    ChangeSystem,
    /// Changes a remote service.
    ChangeRemote,
    /// Prints a token, password or key that a tool holds.
    RevealSecret,
    /// The same for one that a service holds.
    RevealRemoteSecret,

    /// Runs text that the gate cannot see as a program: `curl … | sh`, `eval "$X"`.
    RunUnseenCode,
    /// Runs a command whose name is not literal.
    RunUnnamed,
    /// Starts a shell that waits for input.
    OpenShell,
    /// Starts another agent with its approvals off.
    RunUnguardedAgent,
    /// Drops, truncates or resets a database, or changes every row of a table.
    DropData,
    /// The same on another machine.
    DropRemoteData,
    /// Deletes a volume, a virtual machine, a key or the like on this machine.
    DeleteResource,
    /// Deletes something in a cloud, a cluster or another service.
    DeleteRemoteResource,
    MergePullRequest,
    DeployToProduction,
    KillByName,
    /// Starts processes in the background, in a loop that nothing ends.
    SpawnWithoutEnd,
    /// A script's removal, which takes all of `/`, home or the workspace if a variable is empty.
    SweepIfEmpty,
    /// Sets something up to run later: a crontab, `at`, a login item, a git hook path.
    Schedule,

    /// Loosens, answers or removes something of the gate's own.
    ChangeGate,
    /// May or may not be a refused command, since a word is unknown: `git $X`.
    MaybeRefused,

    /// Runs or discards the calls that are held for the user.
    ReleaseHeld,
    /// Formats, partitions or wipes a device.
    WipeDevice,
    ForkBomb,
    /// Shuts the machine down, reboots or suspends it.
    PowerOff,
    KillEverything,
    /// `sudo` and its kin.
    GainPrivilege,
    /// Sets a setuid or setgid bit, or a file capability.
    GrantPrivilege,
    /// Changes accounts, groups, passwords or sudoers.
    ChangeAccounts,
    /// `git push` that neither forces nor deletes.
    Push,
    /// `git push --force-with-lease`, which overwrites only commits that have been fetched.
    LeasedPush,
    /// `git push` with a word that is not known, and so may force.
    UnclearPush,
    /// `git push` that forces, mirrors or deletes.
    ForcePush,
    /// Publishes a package, an image or a release.
    Publish,
}

/// The levels above a read that a rule file can give a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gravity {
    Write,
    Destructive,
    Escalated,
    Refused,
}

impl Act {
    /// Whether it belongs to machine-level destruction, privilege escalation or publishing.
    pub fn is_out_of_bounds(self) -> bool {
        use Act::*;
        matches!(
            self,
            WipeDevice
                | ForkBomb
                | PowerOff
                | KillEverything
                | GainPrivilege
                | GrantPrivilege
                | ChangeAccounts
                | Push
                | LeasedPush
                | UnclearPush
                | ForcePush
                | Publish
        )
    }
}
