//! The subcommands that change the index and the files of a work tree.

use askfirst_effects::{Access, Act, Arg, EACH, GitLoss, Options, Run, Spec};

use super::repository::{self, discards, moves_branch};
use super::{records, records_unless, shifts_work};
use crate::output::is_given_uncommitted_patch;

pub(crate) fn add(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|dry-run no-dry-run p|patch i|interactive e|edit").parse(args);
    if options.has("patch|interactive|edit") {
        super::looking::shows_any_file(run);
    }
    match options.is_on("n") {
        true => run.act(Act::Inspect),
        false => shifts_work(run),
    }
}

pub(crate) fn update_index(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    shifts_work(run);
}

pub(crate) fn read_tree(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("reset n|dry-run prefix=").parse(args);
    discards_if(run, options.has("u") && options.has("reset") && !options.is_on("n"), &[]);
}

pub(crate) fn checkout_index(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("f|force prefix=").parse(args);
    match options.value("prefix") {
        Some(folder) => run.file(Access::Fill, folder),
        None => discards_if(run, options.has("force"), &options.operands),
    }
}

pub(crate) fn sparse_checkout(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first().map_or("", |verb| verb.outline()) {
        "clean" if !Spec::gnu("n|dry-run").parse(args).is_on("n") => {
            discards(run, GitLoss::Clean { pathspecs: Vec::new(), untracked: true, ignored: true });
        }
        verb => records_unless(run, matches!(verb, "list" | "check-rules")),
    }
}

fn as_pathspecs(paths: &[Arg<'_>]) -> Vec<String> {
    paths.iter().map(|path| path.outline().to_owned()).collect()
}

/// Throws away the uncommitted changes to `paths`, or to everything, if `loses_changes`.
pub(super) fn discards_if(run: &mut Run<'_, '_>, loses_changes: bool, paths: &[Arg<'_>]) {
    if !loses_changes {
        return records(run);
    }
    discards(run, GitLoss::Changes { pathspecs: as_pathspecs(paths) });
    // Naming the files lets path rules, and the guard on the gate's own settings, see them.
    let files: Vec<_> = paths.iter().filter(|path| path.literal().is_some() && !run.is_folder(*path)).collect();
    run.files(Access::Add, files);
}

const CHECKOUT: Spec = Spec::gnu(
    "b= B= orphan= f|force p|patch m|merge 2|ours 3|theirs d|detach t|track=? conflict= pathspec-from-file= \
     overlay overwrite-ignore",
);

// e.g. write: git checkout feature
// e.g. write: git checkout -
// e.g. write: git checkout -b fix origin/main
// e.g. write: git checkout -B src
// e.g. write: git checkout v1.2.x
// e.g. write: git checkout release/2.0 --
// e.g. escalated: git checkout .
// e.g. escalated: git checkout src
// e.g. escalated: git checkout lib/gone.py
// e.g. escalated: git checkout '*.rs'
// e.g. escalated: git checkout HEAD~1 Makefile
// e.g. escalated: git checkout --theirs -- src/main.rs
// e.g. escalated: git checkout --forc feature
// e.g. escalated: git checkout "$X"
// e.g. every-time: git checkout HEAD~9 -- .claude/settings.json
pub(crate) fn checkout(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = CHECKOUT.parse(args);
    let names_branch = options.has("b|B|orphan|detach|track");
    let first_path = match (options.before_dashes, options.operand(0)) {
        (Some(revisions), _) => revisions,
        (None, Some(first)) if !names_branch && (options.has("ours|theirs") || is_path(run, first)) => 0,
        _ => 1,
    };
    let paths = options.operands_from(first_path);
    discards_if(run, !paths.is_empty() || options.has("force|patch|pathspec-from-file"), paths);
    options.values("B").for_each(|branch| moves_branch(run, Some(branch), options.operand(0).unwrap_or("HEAD".into())));
}

/// Whether git would take the first operand of `checkout` for a path, and not for a branch or a commit.
fn is_path(run: &mut Run<'_, '_>, operand: Arg<'_>) -> bool {
    let Some(text) = operand.literal() else { return operand.is_unknown() || operand.outline().contains(EACH) };
    let cannot_be_ref = text.contains(['*', '?', '[']) || text.starts_with([':', '.', '/']) || text.ends_with('/');
    let is_version = text.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit());
    let is_extension =
        |it: &str| it != "x" && it.starts_with(char::is_alphabetic) && it.chars().all(char::is_alphanumeric);
    let has_extension = text.rsplit_once('.').is_some_and(|(stem, it)| is_extension(it) && !stem.ends_with('.'));
    cannot_be_ref || (run.exists(operand) || has_extension && !is_version) && !repository::has_branch(run, operand)
}

// e.g. write: git switch -c fix
// e.g. write: git switch --force-create fix
// e.g. escalated: git switch --discard-changes main
pub(crate) fn switch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("c|create= C|force-create= orphan= f|force|discard-changes d|detach").parse(args);
    discards_if(run, options.has("force"), &[]);
    options.values("C").for_each(|branch| moves_branch(run, Some(branch), options.operand(0).unwrap_or("HEAD".into())));
}

// e.g. write: git restore --staged src/main.rs
// e.g. escalated: git restore -SW src
// e.g. escalated: git restore --source HEAD~2 .
pub(crate) fn restore(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("s|source= S|staged no-staged W|worktree conflict= pathspec-from-file=").parse(args);
    discards_if(run, options.has("worktree") || !options.is_on("staged"), &options.operands);
}

// e.g. write: git reset --soft HEAD~1
// e.g. write: git reset HEAD -- --hard
// e.g. write: git reset --keep "$COMMIT"
// e.g. escalated: git reset HEAD~1 --har
// e.g. escalated: git reset --merge
// e.g. escalated: git reset $MODE HEAD~1
// e.g. escalated: git reset --$MODE
pub(crate) fn reset(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("hard merge soft mixed keep pathspec-from-file=").parse(args);
    let is_unknown_mode = |arg: &Arg<'_>| arg.could_be("--hard") && (arg.starts_with("-") || args.len() > 1);
    let may_be_hard =
        !options.has("soft|mixed|keep") && options.before_dashes.is_none() && args.first().is_some_and(is_unknown_mode);
    discards_if(run, options.has("hard|merge") || may_be_hard, &[]);
    if let (true, [onto]) = (options.has("hard|merge|keep"), options.operands.as_slice()) {
        moves_branch(run, None, *onto);
    }
}

// e.g. read: git clean -fdxn
// e.g. escalated: git clean -fd -e -n
// e.g. escalated: git clean -n --no-dry-run -f
// e.g. escalated: git -c clean.requireForce=false clean
pub(crate) fn clean(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|dry-run no-dry-run e|exclude= f|force").parse(args);
    if options.is_on("dry-run") {
        return run.act(Act::Inspect);
    }
    let mut pathspecs = as_pathspecs(&options.operands);
    pathspecs.extend(options.values("exclude").map(|pattern| format!(":!{}", pattern.outline())));
    discards(run, GitLoss::Clean { pathspecs, untracked: !options.has("X"), ignored: options.has("x|X") });
}

// e.g. read: git rm -rn src
// e.g. write: git rm notes.txt
// e.g. write: git rm -r --cached .
// e.g. escalated: git rm -rf src
// e.g. every-time: git rm .askfirst.toml
pub(crate) fn remove(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|dry-run no-dry-run f|force cached no-cached pathspec-from-file=").parse(args);
    if options.is_on("dry-run|cached") {
        return records_unless(run, options.is_on("dry-run"));
    }
    // Unforced, git removes only what a commit holds.
    discards_if(run, options.has("force|r"), &options.operands);
    run.files(Access::Remove, options.operands.iter().filter(|path| path.literal().is_some()));
}

// e.g. write: git mv notes.txt docs.txt
// e.g. every-time: git mv .claude/settings.json old.json
pub(crate) fn rename(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("n|dry-run no-dry-run f|force").parse(args);
    records_unless(run, options.is_on("dry-run"));
    let Some((destination, sources)) = options.operands.split_last().filter(|_| !options.is_on("n")) else { return };
    // git moves nothing out of the work tree, so a path that is not known lies in it.
    run.files(Access::MoveAway, sources.iter().filter(|path| !path.is_unknown()));
    if !destination.is_unknown() {
        let replaces = options.has("force") && !run.is_folder(destination);
        run.file(if replaces { Access::Overwrite } else { Access::Add }, destination);
    }
}

// e.g. read: git apply --check fix.patch
// e.g. write: git apply --stat --apply fix.patch
// e.g. destructive: git apply --unsafe-paths --directory=/etc fix.patch
pub(crate) fn apply(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::gnu("check stat numstat summary apply cached R|reverse directory= exclude= include= p= C=").parse(args);
    let only_looks = options.has("check|stat|numstat|summary") && !options.has("apply");
    records_unless(run, only_looks);
    if !only_looks && options.has("R") && !options.has("cached") && is_given_uncommitted_patch(run) {
        discards_if(run, true, &[]);
    }
    run.files(Access::Fill, options.value("directory").filter(|_| !only_looks));
}

// e.g. read: git worktree list
// e.g. write: git worktree add -b fix /tmp/fix main
// e.g. write: git worktree remove ../fix
// e.g. write: git worktree remove --force /tmp/fix
// e.g. write: git worktree add ../fix
// e.g. escalated: git worktree remove -f ../fix
pub(crate) fn worktree(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("b= B= reason= expire= f|force n|dry-run").parse(args);
    match (options.operand(0).map_or("", Arg::outline), options.operands_from(1)) {
        ("list" | "", _) => run.act(Act::Inspect),
        ("add", [folder, ..]) | ("move", [_, folder]) => {
            records(run);
            if options.operand(0).is_some_and(|verb| verb.is("add")) && run.variable("GIT_DIR").is_none() {
                run.makes_work_tree(*folder);
            }
            run.file(Access::Fill, folder);
            repository::will_be_linked_at(run, *folder);
        }
        ("remove", [folder, ..]) if options.has("force") => {
            run.enter(folder);
            run.discards(GitLoss::WorkTree(".".into()));
        }
        ("remove", [folder, ..]) => {
            records(run);
            // git removes nothing but a linked work tree, whose `.git` is a file.
            let marker = folder.join(".git".into());
            if run.exists(&marker) && !run.is_folder(&marker) {
                run.enter(folder);
                run.discards(GitLoss::IgnoredFiles);
            }
        }
        (verb, _) => records_unless(run, is_dry_prune(verb, &options)),
    }
}

pub(super) fn is_dry_prune(verb: &str, options: &Options<'_>) -> bool {
    verb == "prune" && options.is_on("dry-run")
}
