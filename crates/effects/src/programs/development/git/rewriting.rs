//! The subcommands that add to history, rewrite it or prune it.

use super::repository::discards;
use super::{Program, records, records_unless, runs_each};
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Act, Arg, GitLoss};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "commit" => commit,
        "commit-graph" | "commit-tree" | "fast-import" | "index-pack" | "interpret-trailers" | "merge-file"
        | "mktag" | "mktree" | "multi-pack-index" | "pack-objects" | "pack-refs" | "prune-packed"
        | "unpack-objects" | "update-server-info" | "write-tree" => |run, _| records(run),
        // e.g. write: git merge --abort
        "am" | "cherry-pick" | "merge" | "revert" => |run, args| {
            records(run);
            may_give_up(run, args);
        },
        // e.g. write: git rebase -i --autosquash main
        // e.g. refused: git rebase main -x 'git push'
        "rebase" => |run, args| {
            let options =
                Spec::gnu("x|exec= onto= s|strategy= X|strategy-option= S=? C= show-current-patch").parse(args);
            records_unless(run, options.has("show-current-patch"));
            may_give_up(run, args);
            options.values("exec").for_each(|command| run.runs_shell(command, &[]));
        },
        // e.g. read: git bisect log
        // e.g. escalated: git bisect run rm -rf src
        "bisect" => |run, args| {
            records_unless(run, args.first().is_some_and(|verb| verb.is("log|terms")));
            run.runs(args.split_first().filter(|(verb, _)| verb.is("run")).map_or(&[], |(_, command)| command));
        },
        // e.g. refused: git for-each-repo --config=all.repo push
        "for-each-repo" => |run, args| {
            run.enter(Arg::UNKNOWN);
            run.runs(&[&["git".into()], Spec::gnu("config=").in_order().parse(args).operands.as_slice()].concat());
        },
        // e.g. write: git gc --aggressive
        // e.g. write: git gc --prune=never
        // e.g. escalated: git gc --prune=now
        "gc" => |run, args| {
            let age = Spec::gnu("prune=?").parse(args).value("prune");
            loses_history_if(run, age.is_some_and(|age| !age.is("never")));
        },
        // e.g. write: git repack -d
        // e.g. escalated: git repack -ad
        "repack" => |run, args| {
            let options = Spec::gnu("k|keep-unreachable cruft").parse(args);
            loses_history_if(run, options.has("a") && options.has("d") && !options.has("k|cruft"));
        },
        // e.g. read: git prune -n
        // e.g. escalated: git prune
        "prune" => |run, args| match Spec::gnu("n|dry-run no-dry-run expire=").parse(args).is_on("dry-run") {
            true => run.act(Act::Inspect),
            false => discards(run, GitLoss::History),
        },
        "filter-branch" | "filter-repo" => filter,
        _ => return None,
    })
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
fn commit(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::gnu("m|message= F|file= C= c= t|template= author= date= S=? u=? dry-run no-dry-run").parse(args);
    records_unless(run, options.is_on("dry-run"));
    run.files(Access::Show, options.value("file"));
}

// e.g. write: git filter-repo --analyze
// e.g. escalated: git filter-repo --invert-paths --path .env
// e.g. refused: git filter-branch --tree-filter 'npm publish' HEAD
fn filter(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "setup|env-filter|tree-filter|index-filter|parent-filter|msg-filter|commit-filter|tag-name-filter= analyze dry-run",
    );
    let options = OPTIONS.parse(args);
    loses_history_if(run, !options.is_on("analyze|dry-run"));
    runs_each(run, options.values("setup"));
}
