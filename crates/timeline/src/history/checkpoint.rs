//! A step as it is listed.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use super::Recorded;
use crate::delta::{Delta, GitItem, Standing, Version, chains, lossy};
use crate::journal::{Author, Doubt, Turn};

/// One step: what a call, an undo or the user changed. Escape its texts and paths before showing them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// What `askfirst undo ID` takes.
    pub id: String,
    /// When it ended.
    pub time: Timestamp,
    /// The workspace of its session.
    #[serde(serialize_with = "lossy_if_any")]
    pub workspace: Option<PathBuf>,
    /// The call, as a model wrote it, with secrets redacted.
    pub label: String,
    /// How many files it changed.
    pub files: usize,
    /// Whether all that it replaced was saved.
    pub complete: bool,
    /// Who made it.
    pub author: Author,
    /// The agent or command that made the call.
    pub surface: Option<String>,
    /// The call's session.
    pub session: Option<String>,
    /// The call's turn, if its host reports prompts.
    pub turn: Option<Turn>,
    /// The call's exit status, if it is known.
    pub status: Option<u8>,
    /// Set if it may hold changes that are not its author's.
    pub doubt: Option<Doubt>,
    /// All of it has been undone.
    pub undone: bool,
    /// A sentence about the uncommitted work that it threw away without naming it.
    pub lost: Option<String>,
    /// What the sandbox did not let its call do, each as in "write to /etc/hosts".
    pub refused: Vec<String>,
    /// What it changed. A checkpoint of the first format does not say.
    pub changes: Vec<Changed>,
}

/// One thing that a step changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// The file or folder, or the work tree of a ref or stash.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// What happened to it.
    pub how: How,
    /// For a part of git's state: a ref's name, `stash`, `index`, `objects`, or `file` for one in a git folder.
    pub git: Option<String>,
    /// It is a folder, or was one.
    pub folder: bool,
    /// The id of the undo that has taken it back.
    pub undone_by: Option<String>,
}

/// The kinds of [`Changed`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum How {
    /// It was not there before.
    Added,
    /// Its contents, mode or owner changed.
    Modified,
    /// It is gone.
    Deleted,
}

impl Checkpoint {
    pub(crate) fn new(id: String, time: Timestamp, workspace: Option<PathBuf>, label: String) -> Checkpoint {
        let (files, surface, session, turn, status, doubt, undone, lost, refused, changes) = Default::default();
        let (complete, author) = (true, Author::Call);
        Checkpoint {
            id,
            time,
            workspace,
            label,
            files,
            complete,
            author,
            surface,
            session,
            turn,
            status,
            doubt,
            undone,
            lost,
            refused,
            changes,
        }
    }

    pub(super) fn of(step: &Recorded, deltas: &[&Delta]) -> Checkpoint {
        let (last, net) = (step.last(), net(deltas.iter().copied()));
        let about = last.about.clone();
        let changed = |delta: &Delta| Changed { undone_by: step.undone_by(&delta.path).cloned(), ..Changed::of(delta) };
        Checkpoint {
            files: net.iter().filter(|delta| delta.is_of_file()).count(),
            complete: !net.iter().any(|delta| delta.before.as_ref().is_some_and(Version::is_unkept)),
            author: about.author,
            surface: about.surface,
            session: about.session,
            turn: about.turn,
            status: last.status,
            doubt: step.parts.iter().filter_map(|part| part.doubt).max(),
            undone: step.is_undone(),
            lost: last.lost.clone(),
            refused: last.refused.clone(),
            changes: net.iter().map(changed).collect(),
            ..Checkpoint::new(about.id, last.time, step.workspace.clone(), about.label)
        }
    }

    pub(super) fn can_be_undone(&self) -> bool {
        self.author != Author::Between && (self.refused.is_empty() || !self.changes.is_empty())
    }

    /// Makes it stand for all of `steps`, which are a turn or a session.
    pub(super) fn stand_for(&mut self, steps: &[Checkpoint], is_session: bool) {
        let count = format!("{} step{}", steps.len(), if steps.len() == 1 { "" } else { "s" });
        (self.status, self.doubt) = (None, steps.iter().filter_map(|step| step.doubt).max());
        (self.lost, self.refused) = Default::default();
        match self.turn.take().filter(|_| !is_session) {
            Some(turn) => {
                (self.id, self.label, self.turn) = (turn.id.clone(), format!("a turn of {count}"), Some(turn))
            }
            None => self.label = format!("a session of {count}"),
        }
    }
}

impl Changed {
    pub(super) fn of(delta: &Delta) -> Changed {
        let how = match (&delta.before, &delta.after) {
            (None, _) => How::Added,
            (_, None) => How::Deleted,
            _ => How::Modified,
        };
        let git = match delta.git.as_ref().map(|git| &git.item) {
            Some(GitItem::Reference(name)) => Some(name.as_str()),
            Some(GitItem::Stash(_)) => Some("stash"),
            Some(GitItem::Staged(_)) => Some("index"),
            Some(GitItem::Objects(_)) => Some("objects"),
            None => (delta.standing.0 == Standing::Internal).then_some("file"),
        };
        let folder = delta.before.iter().chain(&delta.after).all(Version::is_folder);
        Changed { path: delta.path.to_path_buf(), how, git: git.map(str::to_owned), folder, undone_by: None }
    }
}

/// One delta for each thing, from its first state to its last, in the order of paths.
fn net<'a>(deltas: impl Iterator<Item = &'a Delta>) -> Vec<Delta> {
    let ends = |chain: Vec<Delta>| chain.into_iter().reduce(|first, last| Delta { after: last.after, ..first });
    let mut net: Vec<_> = chains(deltas).into_iter().filter_map(ends).collect();
    net.sort_by(|a, b| a.path.cmp(&b.path));
    net
}

fn lossy_if_any<S: serde::Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}
