//! `commit`: becomes a judged `git commit` of the files that hold only the agent's changes.
//!
//! A file that was uncommitted when the run began is the user's. Naming the others to `git commit --only` leaves it out,
//! and leaves it staged if it was.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use askfirst_gate::Call;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{ToolFault, parsed, shell};
use crate::keeper::Keeper;

const STATUS: &str = "git --no-optional-locks status --porcelain -z --no-renames --untracked-files=all \
                      --ignore-submodules=dirty 2>/dev/null";
const STATUS_SECONDS: u64 = 120;
const STATUS_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
struct CommitArgs {
    message: String,
    paths: Option<Vec<PathBuf>>,
}

/// Differs once a file has been written: its size and time of change. `None` if there is no file.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(Option<(u64, i64, i64)>);

impl Stamp {
    fn of(file: &Path) -> Stamp {
        Stamp(file.symlink_metadata().ok().map(|it| (it.len(), it.mtime(), it.mtime_nsec())))
    }
}

pub(super) struct WorkTree {
    root: PathBuf,
    /// The user's uncommitted files as the run found them.
    users: BTreeMap<String, Stamp>,
}

struct Uncommitted {
    path: String,
    is_tracked: bool,
}

impl WorkTree {
    pub(super) fn survey(keeper: &mut Keeper<'_>, own: &BTreeMap<String, Stamp>) -> Option<WorkTree> {
        let run = keeper.run;
        let root = run.workspace.filter(|it| !run.is_read_only() && it.join(".git").exists())?;
        let found = uncommitted(root, keeper).inspect_err(|fault| {
            run.notice(format!("your uncommitted files are not known, so the agent gets no commit tool. {fault}"));
        });
        let stamped = found.ok()?.into_iter().map(|file| (Stamp::of(&root.join(&file.path)), file.path));
        let users = stamped.filter(|(stamp, path)| own.get(path) != Some(stamp)).map(|(stamp, path)| (path, stamp));
        Some(WorkTree { root: root.to_owned(), users: users.collect() })
    }

    pub(super) fn users_files(&self) -> usize {
        self.users.len()
    }

    /// Those of `paths` that are not the user's, as they are now.
    pub(super) fn own(&self, paths: impl Iterator<Item = String>, keeper: &Keeper<'_>) -> BTreeMap<String, Stamp> {
        let own = paths.filter(|path| !self.users.contains_key(path) && !self.changed_between_calls(path, keeper));
        own.map(|path| (path.clone(), Stamp::of(&self.root.join(path)))).collect()
    }

    /// Then it was the user, in an editor, or else a process that a call left in the background.
    fn changed_between_calls(&self, path: &str, keeper: &Keeper<'_>) -> bool {
        let file = self.root.join(path).symlink_metadata().ok();
        let age =
            file.and_then(|it| Some(Duration::new(it.ctime().try_into().ok()?, it.ctime_nsec().try_into().ok()?)));
        age.and_then(|age| UNIX_EPOCH.checked_add(age)).is_some_and(|time| keeper.was_paused_at(time))
    }

    fn is_shared(&self, path: &str) -> bool {
        self.users.get(path).is_some_and(|stamp| *stamp != Stamp::of(&self.root.join(path)))
    }
}

pub(super) fn commit(
    args: &Json,
    tree: Option<&WorkTree>,
    keeper: &mut Keeper<'_>,
    limit: usize,
) -> Result<String, ToolFault> {
    let CommitArgs { message, paths } = parsed(args)?;
    let tree = tree.ok_or_else(|| ToolFault::Invalid("`commit` is not available in this run.".into()))?;
    let named: Vec<_> = paths.iter().flatten().map(|path| without_dots(&keeper.run.cwd.join(path))).collect();
    let mut files = uncommitted(&tree.root, keeper)?;
    files.retain(|file| named.is_empty() || named.iter().any(|it| tree.root.join(&file.path).starts_with(it)));

    let shared: Vec<_> = files.iter().map(|file| file.path.as_str()).filter(|path| tree.is_shared(path)).collect();
    let note = (!shared.is_empty()).then(|| {
        let shared = shared.join(", ");
        keeper.run.notice(format!("not committed, since your earlier changes are mixed with the agent's: {shared}"));
        format!("\nLeft uncommitted, since the user's earlier changes are mixed with yours: {shared}. Tell the user.")
    });
    let mut note = note.unwrap_or_default();
    files.retain(|file| !tree.users.contains_key(&file.path));
    let is_doubtful = |file: &mut Uncommitted| {
        !named.contains(&tree.root.join(&file.path)) && tree.changed_between_calls(&file.path, keeper)
    };
    let doubtful: Vec<_> = files.extract_if(.., is_doubtful).map(|file| file.path).collect();
    if !doubtful.is_empty() {
        note += &format!(
            "\nLeft uncommitted, since they changed while none of your calls ran: {}. Name one in `paths` only if you \
             are sure that it is not the user's.",
            doubtful.join(", ")
        );
    }
    if files.is_empty() {
        return Err(ToolFault::Failed(format!("Nothing was committed: no file there holds only your changes.{note}")));
    }
    let permit = keeper.permit(in_root(&command(&message, &files)?, &tree.root, keeper))?;
    Ok(shell::run(permit, keeper.run, limit)? + &note)
}

fn command(message: &str, files: &[Uncommitted]) -> Result<String, ToolFault> {
    let git = |words: &[&str], paths: Vec<&str>| {
        // Otherwise git would read a file named `*.rs` as all such files.
        let is_pattern = paths.iter().any(|path| path.contains(['*', '?', '[', '\\']) || path.starts_with(':'));
        let options = ["git"].into_iter().chain(is_pattern.then_some("--literal-pathspecs"));
        let words = options.chain(words.iter().copied()).chain(["--"]).chain(paths);
        shlex::try_join(words).map_err(|error| ToolFault::Invalid(error.to_string()))
    };
    let commit = git(&["commit", "--only", "-m", message], files.iter().map(|file| file.path.as_str()).collect())?;
    let new: Vec<_> = files.iter().filter(|file| !file.is_tracked).map(|file| file.path.as_str()).collect();
    Ok(if new.is_empty() { commit } else { format!("{} && {commit}", git(&["add"], new)?) })
}

/// git runs programs that a repository names, so even this goes through the gate and into the sandbox.
fn uncommitted(root: &Path, keeper: &mut Keeper<'_>) -> Result<Vec<Uncommitted>, ToolFault> {
    let permit = keeper.permit_quietly(in_root(STATUS, root, keeper))?;
    let finished = shell::finish(permit, keeper.run, STATUS_SECONDS, STATUS_BYTES)?;
    if finished.code != 0 {
        return Err(ToolFault::Failed(format!("`git status` ended with exit code {}.", finished.code)));
    }
    let entries =
        finished.output.split(|byte| *byte == 0).filter_map(|it| str::from_utf8(it).ok()?.split_at_checked(3));
    Ok(entries.map(|(state, path)| Uncommitted { path: path.to_owned(), is_tracked: state != "?? " }).collect())
}

fn in_root(command: &str, root: &Path, keeper: &Keeper<'_>) -> Call {
    Call::shell(command, root).in_session(keeper.run.session)
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |above, step| match step {
        Component::ParentDir => above.parent().unwrap_or(&above).to_owned(),
        step => above.join(step),
    })
}
