//! Where the repository of a git command lies, and what its files say about it.

use askfirst_effects::{Arg, GitLoss, Run, Stream, Value};

/// The top of the work tree.
pub(super) fn top(run: &Run<'_, '_>) -> Option<Value> {
    Some(holder_of(run.find_upward(".git")?.as_arg()).to_value())
}

/// The work tree of a `.git` folder. A bare repository stands for itself.
pub(super) fn holder_of(git_folder: Arg<'_>) -> Arg<'_> {
    let path = git_folder.outline().trim_end_matches('/');
    Arg::new(if path == ".git" { "." } else { path.strip_suffix("/.git").unwrap_or(path) })
}

/// The folder with the configuration and the refs, which linked work trees share.
pub(super) fn common_folder(run: &mut Run<'_, '_>) -> Option<Value> {
    let git = run.variable("GIT_DIR").or_else(|| run.find_upward(".git"))?;
    let Some(pointer) = run.read_settings(&git) else { return Some(git) };
    let own = pointer.outline().strip_prefix("gitdir:")?.trim();
    let common = own.rsplit_once("/worktrees/").map_or(own, |(common, _)| common);
    Some(holder_of(git.as_arg()).join(Arg::new(common)))
}

/// Whether there is such a local branch.
pub(super) fn has_branch(run: &mut Run<'_, '_>, name: Arg<'_>) -> bool {
    let Some(folder) = common_folder(run) else { return false };
    let reference = branch_ref(name);
    let loose = folder.as_arg().join(Arg::new(&reference));
    let is_listed = |packed: Value| packed.outline().lines().any(|line| line.split(' ').nth(1) == Some(&reference));
    run.exists(&loose) && !run.is_folder(&loose)
        || run.read_settings(&folder.as_arg().join("packed-refs".into())).is_some_and(is_listed)
}

pub(super) fn is_current_branch(run: &mut Run<'_, '_>, name: Arg<'_>) -> bool {
    let head = run.find_upward(".git").and_then(|git| run.read_settings(&git.as_arg().join("HEAD".into())));
    head.is_some_and(|head| head.outline().trim_end().strip_prefix("ref: ") == Some(&branch_ref(name)))
}

pub(super) fn branch_ref(name: Arg<'_>) -> String {
    format!("refs/heads/{}", name.outline())
}

// e.g. write: git -C /tmp/clone reset --hard
// e.g. write: git worktree add /tmp/wt && git -C /tmp/wt reset --hard
// e.g. escalated: git worktree add /tmp/wt && git -C /tmp/wt branch -D feature
// e.g. escalated: cd /tmp/clone && git --work-tree ~/proj reset --hard
// e.g. escalated: cd /tmp/clone && GIT_DIR=~/proj/.git git stash clear
// e.g. escalated: if test -d x; then cd /tmp/clone; fi; git stash clear
/// Reports a loss where it happens: files in the work tree, and all else in the repository that it belongs to.
pub(super) fn discards(run: &mut Run<'_, '_>, loss: GitLoss) {
    let elsewhere = match loss {
        GitLoss::Changes { .. }
        | GitLoss::Commits { .. }
        | GitLoss::Resolutions
        | GitLoss::Clean { .. }
        | GitLoss::WorkTree(_)
        | GitLoss::IgnoredFiles => run.variable("GIT_WORK_TREE"),
        GitLoss::Stash(_) | GitLoss::Ref(_) | GitLoss::History => {
            let shared = common_folder(run).filter(|folder| Some(folder) != run.find_upward(".git").as_ref());
            shared.map(|folder| holder_of(folder.as_arg()).to_value())
        }
    };
    run.scoped(|run| {
        elsewhere.iter().for_each(|directory| run.enter(directory));
        run.discards(loss);
    });
}

/// Reports that `branch`, if it exists, or else the current one, may leave commits behind.
pub(super) fn moves_branch(run: &mut Run<'_, '_>, branch: Option<Arg<'_>>, onto: Arg<'_>) {
    if let Some(onto) = onto.literal().filter(|_| branch.is_none_or(|name| has_branch(run, name))) {
        discards(run, GitLoss::Commits { branch: branch.map(branch_ref), onto: onto.to_owned() });
    }
}

/// Notes that `folder` will be a repository of its own.
pub(super) fn will_be_at(run: &mut Run<'_, '_>, folder: Arg<'_>) {
    run.makes_folder(folder);
    run.makes_folder(&folder.join(".git".into()));
}

/// Notes that `folder` will be a linked work tree of this repository.
pub(super) fn will_be_linked_at(run: &mut Run<'_, '_>, folder: Arg<'_>) {
    let common = common_folder(run).unwrap_or_else(Value::unknown);
    let pointer = Value::literal("gitdir: ").followed_by(common.as_arg());
    run.makes_folder(folder);
    run.saves(&folder.join(".git".into()), &Stream::Text(pointer), false);
}
