//! The subcommands that add to history, rewrite it or prune it.

use askfirst_effects::{Access, Act, Arg, GitLoss, Run, Spec};

use super::repository::discards;
use super::{records, records_unless, runs_each};

pub(crate) fn commit_graph(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    records(run);
}

pub(crate) fn am(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records(run);
    may_give_up(run, args);
}

pub(crate) fn rebase(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("x|exec= onto= s|strategy= X|strategy-option= S=? C= show-current-patch").parse(args);
    records_unless(run, options.has("show-current-patch"));
    may_give_up(run, args);
    options.values("exec").for_each(|command| run.runs_shell(command, &[]));
}

pub(crate) fn bisect(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records_unless(run, args.first().is_some_and(|verb| verb.is("log|terms")));
    run.runs(args.split_first().filter(|(verb, _)| verb.is("run")).map_or(&[], |(_, command)| command));
}

pub(crate) fn for_each_repo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.enter(Arg::UNKNOWN);
    run.runs(&[&["git".into()], Spec::gnu("config=").in_order().parse(args).operands.as_slice()].concat());
}

pub(crate) fn gc(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let age = Spec::gnu("prune=?").parse(args).value("prune");
    loses_history_if(run, age.is_some_and(|age| !age.is("never")));
}

pub(crate) fn repack(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("k|keep-unreachable cruft").parse(args);
    loses_history_if(run, options.has("a") && options.has("d") && !options.has("k|cruft"));
}

pub(crate) fn prune(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::gnu("n|dry-run no-dry-run expire=").parse(args).is_on("dry-run") {
        true => run.act(Act::Inspect),
        false => discards(run, GitLoss::History),
    }
}

fn may_give_up(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if Spec::gnu("abort skip m|message=").parse(args).has("abort|skip") {
        discards(run, GitLoss::Resolutions);
    }
}

fn loses_history_if(run: &mut Run<'_, '_>, loses: bool) {
    if loses { discards(run, GitLoss::History) } else { records(run) }
}

// e.g. read: git commit --dry-run
// e.g. write: git commit -m --dry-run
// e.g. write: git commit --amend --no-edit --no-verify
// e.g. destructive: git commit -F .env
pub(crate) fn commit(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("m|message= F|file= C= c= t|template= author= date= S=? u=? v|verbose dry-run no-dry-run")
        .parse(args);
    records_unless(run, options.is_on("dry-run"));
    if options.has("verbose") && options.is_on("dry-run") {
        super::looking::shows_any_file(run);
    }
    run.files(Access::Show, options.value("file"));
}

// e.g. write: git filter-repo --analyze
// e.g. escalated: git filter-repo --invert-paths --path .env
// e.g. refused: git filter-branch --tree-filter 'npm publish' HEAD
pub(crate) fn filter(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "setup|env-filter|tree-filter|index-filter|parent-filter|msg-filter|commit-filter|tag-name-filter= analyze dry-run",
    );
    let options = OPTIONS.parse(args);
    loses_history_if(run, !options.is_on("analyze|dry-run"));
    runs_each(run, options.values("setup"));
}
