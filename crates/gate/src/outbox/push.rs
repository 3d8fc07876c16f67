//! What a push would send, read from the repository alone. No remote is contacted and no hook runs.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use askfirst_effects::{Act, Effect, PushedRefs};
use askfirst_secrets::marked_names;
use askfirst_state::{Repository, files};
use askfirst_timeline::{Git, enclosing_work_tree};
use serde::Serialize;

use crate::{Call, Grant, Secrets};

const MAX_COMMITS: usize = 200;
const EVERY_REF: [&str; 2] = ["--branches", "--tags"];

/// What one `git push` would send. Escape its texts before showing them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outgoing {
    /// The remote's name.
    pub remote: String,
    /// Where that leads.
    pub address: String,
    /// The commits that the remote did not have when it was last fetched, the latest first, up to 200.
    pub commits: Vec<Commit>,
    /// How many there are in all.
    pub count: usize,
    /// It may send any branch or tag, so the commits of all are listed.
    pub of_every_branch: bool,
    /// The names of the known secrets that those commits add.
    pub secrets: Vec<String>,
    /// The subjects of the commits on the remote's branches of the same names that it lacks.
    #[serde(skip)]
    pub(super) behind: Vec<String>,
    /// The `pre-push` hook that git would run.
    #[serde(skip)]
    pub(super) hook: Option<PathBuf>,
    /// A digest of the commits at the tips, and of git's settings and that hook.
    #[serde(skip)]
    pub(super) digest: String,
}

/// One commit. Escape its texts before showing them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Commit {
    /// Its full id.
    pub id: String,
    /// Its author's name.
    pub author: String,
    /// The first line of its message, with secrets masked.
    pub subject: String,
}

pub(super) fn pushes<'e>(effects: impl IntoIterator<Item = &'e Effect>) -> impl Iterator<Item = &'e PushedRefs> {
    effects.into_iter().filter_map(|effect| match effect {
        Effect::Sends(refs) => Some(refs),
        _ => None,
    })
}

pub(super) fn goes_by_head(refs: &PushedRefs) -> bool {
    refs.sources.as_ref().is_none_or(|sources| sources.is_empty() || sources.iter().any(|it| it == "HEAD"))
}

/// The branch that is checked out, if the call sends something that may depend on it, as `git push`, `npm publish` and
/// `gh pr create` do. It starts no process.
pub(super) fn deciding_branch(call: &Call, grant: &Grant) -> Option<String> {
    let sends_more = |effect: &Effect| {
        matches!(
            effect,
            Effect::Act(Act::Publish | Act::ChangeRemote | Act::MergePullRequest | Act::DeployToProduction)
        )
    };
    let of_push = pushes(grant.approved_effects()).find(|refs| goes_by_head(refs)).map(|refs| &refs.directory);
    branch_of(&git_folder(of_push.or(grant.approved_effects().any(sends_more).then_some(&call.cwd))?)?)
}

fn branch_of(git_folder: &Path) -> Option<String> {
    let head = String::from_utf8(files::read_regular(&git_folder.join("HEAD"), 4096).ok()?).ok()?;
    Some(head.strip_prefix("ref: refs/heads/")?.trim_end().to_owned())
}

fn git_folder(directory: &Path) -> Option<PathBuf> {
    Some(Repository::of(enclosing_work_tree(directory)?)?.own)
}

fn pre_push_hook(git: &Git, directory: &Path) -> Option<PathBuf> {
    let top = enclosing_work_tree(directory)?;
    let paths = git.text(&["config", "--type=path", "--get-all", "core.hooksPath"]).ok()?;
    // The last is our own, which keeps hooks from running.
    let moved = paths.lines().nth_back(1).map(|path| top.join(path));
    Some(moved.unwrap_or(Repository::of(top)?.common.join("hooks")).join("pre-push")).filter(|hook| hook.is_file())
}

impl Outgoing {
    pub(super) fn of(refs: &PushedRefs, secrets: &Secrets) -> io::Result<Outgoing> {
        let folder =
            git_folder(&refs.directory).ok_or_else(|| files::error_in(&refs.directory, "there is no repository"))?;
        let git = Git::watched(&folder);
        let settings = git.text(&["config", "--list", "-z"])?;
        let setting = |key: &str| settings.rsplit('\0').find_map(|entry| entry.strip_prefix(key)?.strip_prefix('\n'));
        let of_branch = |key: &str| setting(&format!("branch.{}.{key}", branch_of(&folder)?));
        let configured =
            || of_branch("pushremote").or_else(|| setting("remote.pushdefault")).or_else(|| of_branch("remote"));
        let remote = refs.remote.as_deref().or_else(configured).unwrap_or("origin");
        let address =
            git.text(&["remote", "get-url", "--push", "--all", "--", remote]).unwrap_or_else(|_| remote.into());

        let picks_others = setting("push.default") == Some("matching")
            || ["push", "mirror"].iter().any(|key| setting(&format!("remote.{remote}.{key}")).is_some());
        let named: Option<Vec<&str>> = match refs.sources.as_deref() {
            Some([]) => (!picks_others).then(|| vec!["HEAD"]),
            sources => sources.map(|sources| sources.iter().map(String::as_str).collect()),
        };
        let tip = |name: &&str| {
            let found = git.text(&["rev-parse", "--verify", "--end-of-options", name]);
            found.map_err(|_| io::Error::other(format!("the repository has no `{name}`")))
        };
        let tips = match &named {
            Some(names) => names.iter().map(tip).collect::<io::Result<Vec<_>>>()?.join("\n"),
            None => git.text(&[&["rev-parse"], &EVERY_REF[..]].concat())?,
        };
        let known = format!("--remotes={remote}");
        let range: Vec<&str> = tips.lines().chain(["--not", &known]).collect();
        let lacked_by = |name: &&str| {
            let branch =
                if *name == "HEAD" { branch_of(&folder)? } else { name.trim_start_matches("refs/heads/").into() };
            commits(&git, &[&format!("refs/remotes/{remote}/{branch}"), &format!("^{name}")], secrets).ok()
        };
        let behind = named.iter().flatten().filter_map(lacked_by).flatten().map(|commit| commit.subject).collect();
        let hook = pre_push_hook(&git, &refs.directory);
        let hook_text = hook.as_ref().and_then(|hook| std::fs::read(hook).ok());
        let head = branch_of(&folder).filter(|_| named.as_ref().is_some_and(|it| it.contains(&"HEAD")));
        let mut commits = commits(&git, &range, secrets)?;
        let count = commits.len();
        commits.truncate(MAX_COMMITS);
        Ok(Outgoing {
            remote: secrets.excerpt(remote, 400),
            address: secrets.excerpt(&address.replace('\n', ", "), 400),
            commits,
            count,
            of_every_branch: named.is_none(),
            secrets: added_secrets(&git, &range, secrets)?,
            behind,
            hook,
            digest: files::digest(&serde_json::to_vec(&(&tips, head, &settings, hook_text))?),
        })
    }
}

/// The commits in `range`, the latest first.
pub(crate) fn commits(git: &Git, range: &[&str], secrets: &Secrets) -> io::Result<Vec<Commit>> {
    let commit = |line: &str| {
        let mut fields = line.splitn(3, '\0').map(|field| secrets.mask(field).into_owned());
        Some(Commit { id: fields.next()?, author: fields.next()?, subject: fields.next()? })
    };
    Ok(log(git, &["--format=%H%x00%an%x00%s"], range)?.split('\n').filter_map(commit).collect())
}

fn added_secrets(git: &Git, range: &[&str], secrets: &Secrets) -> io::Result<Vec<String>> {
    if secrets.is_empty() {
        return Ok(Vec::new());
    }
    // Each commit counts by itself: a value that a later one takes out is published all the same.
    let options = ["--format=%w(0,1,1)%B", "--cc", "--root", "--text", "--unified=0", "--no-ext-diff", "--no-textconv"];
    let mut names = BTreeSet::new();
    for line in log(git, &options, range)?.lines().filter(|line| !line.starts_with('-')) {
        if let std::borrow::Cow::Owned(masked) = secrets.mask(line) {
            names.extend(marked_names(&masked).map(str::to_owned));
        }
    }
    Ok(names.into_iter().collect())
}

/// A push sends the real commits, whatever `git replace` shows in their place.
fn log(git: &Git, options: &[&str], range: &[&str]) -> io::Result<String> {
    git.text(&[&["--no-replace-objects", "log", "--no-color"], options, range, &["--"]].concat())
}
