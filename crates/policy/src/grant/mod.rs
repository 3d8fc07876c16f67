//! All that a yes means. Whatever runs a call follows its grant, and classifies nothing again.

mod extras;
mod hosts;
mod listed;
mod logins;
mod terms;

use std::path::{Path, PathBuf};

use askfirst_effects::{Access, Effect, Fact, Level, PathGlob};
use serde::{Deserialize, Serialize};

pub use hosts::{Domain, Hosts, KnownHosts};
pub(crate) use terms::Judged;

/// What a call may do beyond what every command may: change its workspace, scratch and caches, and read what is not
/// a credential. The default is nothing more, and no network.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grant {
    /// False for a command that came with no verdict, and so gets only the default.
    pub was_judged: bool,
    /// The effects that the verdict covered, by part. Most lines of a script are never judged, and so earn no access.
    pub approved: Vec<ApprovedPart>,
    /// What it is known to change or discard, in its scripts too. Outside the workspace, these are saved by name.
    pub losses: Vec<Effect>,
    /// The other folders that are workspace for this call: open to it, guarded and recorded as the first is.
    pub folders: Vec<PathBuf>,
    pub writable: Vec<Opening>,
    /// What was approved could lie anywhere.
    pub writes_anywhere: bool,
    /// Of the gate's and the hosts' own settings.
    pub settings: Unguarded,
    /// Of what git would run later, outside the sandbox.
    pub git_hooks: Unguarded,
    pub git_config: Unguarded,
    /// Credentials that it may read.
    pub revealed: Vec<Reveal>,
    /// The secrets that it was approved in order to show. All others are masked in what it returns.
    pub shown: ShownSecrets,
    /// What the user's `read:` rules deny. None of its programs may open such a file.
    pub denied: Vec<PathGlob>,
    /// It would have needed approval if they could, so it must not run where that cannot be enforced.
    pub relies_on_hiding: bool,
    /// It may read the state folder.
    pub reads_state: bool,
    /// Other programs' Unix sockets that it may connect to.
    pub sockets: Vec<PathBuf>,
    pub logins: Vec<Login>,
    /// The logins that its programs do not get, since other code runs beside them.
    pub withheld: Vec<Login>,
    /// The programs that it names, whose caches are made ready.
    pub programs: Vec<String>,
    /// Paths to treat as if a built-in record listed them: those in the user's own, and what its programs keep.
    pub listed: Vec<(Fact, PathBuf)>,
    pub runs_unread_code: bool,
    /// It installs packages, which may go to the active environment wherever that lies.
    pub installs: bool,
    /// It may signal processes that it did not start.
    pub signals: bool,
    /// It may talk to the machine's services and, as root, set up the machine.
    pub administers: bool,
    pub network: Network,
    pub hosts: Hosts,
    /// Without a sandbox that has no network it would have needed approval, so it must not run in a weaker one.
    pub relies_on_sandbox: bool,
    /// It runs with no sandbox at all.
    pub unconfined: bool,
    /// The rules that a plain yes stores for the session. The question says so.
    pub lasts: Vec<String>,
}

/// The effects of one part that were put to the policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovedPart {
    pub level: Level,
    pub effects: Vec<Effect>,
}

/// A path to make writable. The kernel opens a folder to any change or to none, so the kind of change matters.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Opening {
    /// What it holds is changed. If it is not there, it is created.
    Contents(PathBuf),
    /// A program may put a new file in its place, or write into it if it is a folder.
    Replacement(PathBuf),
    /// What it holds is changed, if it is there.
    Existing(PathBuf),
    /// It is removed or renamed.
    Entry(PathBuf),
    /// The git work tree in which it lies is changed.
    WorkTree(PathBuf),
}

/// Which of a kind of guarded file the call may change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unguarded {
    /// Those that lie in one of these paths, or hold one.
    At(Vec<PathBuf>),
    All,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reveal {
    /// This path, if it is a credential or lies in a folder of them.
    Itself(PathBuf),
    /// That, and every credential below it.
    Tree(PathBuf),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownSecrets {
    /// Those in these files and folders.
    pub files: Vec<PathBuf>,
    /// The parts that ask a variable or a program for one, by where they stand in the call's text.
    pub requests: Vec<std::ops::Range<usize>>,
}

/// What one program needs in order to act as the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub program: String,
    /// Files that it reads and sockets that it connects to.
    pub uses: Vec<PathBuf>,
    /// Where it keeps the tokens that it renews.
    pub renews: Vec<PathBuf>,
    /// It is needed only where git is set up to sign.
    pub only_to_sign: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Network {
    /// Only a loopback of its own.
    #[default]
    Closed,
    Open,
}

impl Grant {
    /// The level of its riskiest part.
    pub fn level(&self) -> Level {
        self.approved.iter().map(|part| part.level).fold(Level::Read, Level::max)
    }

    /// The folders from anywhere in which it shows files. git is left out: it shows none that it ignores.
    pub fn shown_trees(&self) -> impl Iterator<Item = PathBuf> {
        let is_only_git = self.programs == ["git"];
        self.approved_effects().filter(move |_| !is_only_git).filter_map(|effect| match effect {
            Effect::File { access: Access::ShowTree, target } => target.bound(),
            Effect::File { access: Access::Show, target } if target.exact().is_none() => target.bound(),
            _ => None,
        })
    }

    /// The files and folders of secrets that it names, or that its programs log in with.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let named = self.approved_effects().filter_map(|effect| match effect {
            Effect::File { access, target } if target.secret && *access != Access::List => target.exact(),
            _ => None,
        });
        let logins = self.logins.iter().filter(|login| !login.only_to_sign);
        named.chain(logins.flat_map(|login| &login.uses).map(PathBuf::as_path))
    }

    pub fn approved_effects(&self) -> impl Iterator<Item = &Effect> {
        self.approved.iter().flat_map(|part| &part.effects)
    }
}

impl Default for Unguarded {
    fn default() -> Self {
        Unguarded::At(Vec::new())
    }
}

impl Unguarded {
    fn add(&mut self, more: impl IntoIterator<Item = PathBuf>) {
        if let Unguarded::At(paths) = self {
            paths.extend(more);
        }
    }
}
