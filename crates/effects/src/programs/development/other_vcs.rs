//! Other version control systems, and the tools that are built on git.

use super::Program;
use crate::Act::*;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::Run;
use crate::{Access, Arg, GitLoss};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "hg" | "sl" => |run, args| MERCURIAL.describe(run, args),
        "svn" => |run, args| SUBVERSION.describe(run, args),
        "jj" => |run, args| JUJUTSU.describe(run, args),
        "gt" => |run, args| GRAPHITE.describe(run, args),
        // e.g. refused: fossil push
        "fossil" | "bzr" | "brz" | "darcs" | "pijul" => |run, args| OTHER.describe(run, args),
        "dvc" => |run, args| DVC.describe(run, args),
        // e.g. escalated: bfg --delete-files .env
        "bfg" => |run, _| run.discards(GitLoss::History),
        _ => return None,
    })
}

/// Outside git, what a discard takes is not known, beyond that it lies here.
fn discards(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.file(Access::Remove, &Arg::new(".").some_below("*.*".into()));
}

// e.g. read: hg log -l 3
// e.g. write: hg commit -m push
// e.g. escalated: hg update --clean
// e.g. refused: hg -R . push
const MERCURIAL: Table = Table {
    options: Spec::gnu("R|repository= cwd= config= m|message= r|rev= C|clean"),
    entries: &[
        does(Push, "push"),
        via(discards, "revert|purge=clean|strip|rollback !-n|--dry-run|-p|--print"),
        via(discards, "update=up=checkout=co --clean"),
        does(Inspect, "status=st|log|diff|annotate=blame|summary|id|heads|branches|tags|paths|root|files !--config"),
        does(Query, "incoming|outgoing !--config|--bundle"),
    ],
    otherwise: RecordHistory,
};

// e.g. read: svn status
// e.g. escalated: svn revert -R .
// e.g. refused: svn ci -m fix
const SUBVERSION: Table = Table {
    options: Spec::new("m|message= r|revision= username= password="),
    entries: &[
        does(Push, "commit=ci|import"),
        via(discards, "revert"),
        via(discards, "cleanup --remove-unversioned|--remove-ignored"),
        does(DeleteResource, "delete=del=rm=remove http*|svn*|^*"),
        does(ChangeRemote, "copy=cp|move=mv|mkdir -m"),
        does(Query, "status=st|log|diff=di|info|list=ls|blame|cat|propget|proplist !--diff-cmd"),
    ],
    otherwise: RecordHistory,
};

// e.g. read: jj log
// e.g. write: jj abandon
// e.g. refused: jj git push --all
const JUJUTSU: Table = Table {
    options: Spec::new("R|repository= config= m|message= r|revisions= at-op="),
    entries: &[
        does(Push, "git push !--dry-run"),
        does(Inspect, "status=st|log|diff|show|root|evolog !--config|--tool"),
        does(Inspect, "bookmark|op|file|config list|log"),
        via(|run, _| run.discards(GitLoss::History), "op=operation abandon"),
        via(|run, _| run.discards(GitLoss::History), "util gc --expire"),
    ],
    otherwise: RecordHistory,
};

// e.g. write: gt create -am fix
// e.g. refused: gt submit --stack
const GRAPHITE: Table = Table {
    options: Spec::new("cwd= m|message="),
    entries: &[
        does(Push, "submit=s=ss|push !--dry-run"),
        does(Push, "stack|branch|upstack|downstack submit !--dry-run"),
        does(MergePullRequest, "merge !--dry-run"),
        does(Inspect, "log=ls=ll|info|trunk|parent|children"),
    ],
    otherwise: RecordHistory,
};

const OTHER: Table = Table {
    options: Spec::new("m|message="),
    entries: &[
        does(Push, "push|sync"),
        via(discards, "revert|clean|clean-tree|obliterate !-n|--dry-run"),
        does(Inspect, "status|log|info|timeline|changes"),
    ],
    otherwise: RecordHistory,
};

// e.g. read: dvc status
// e.g. write: dvc repro
// e.g. destructive: dvc push
// e.g. escalated: dvc gc -w -f
const DVC: Table = Table {
    options: Spec::new("cd="),
    entries: &[
        does(ChangeRemote, "push"),
        does(DropData, "gc|destroy !--dry"),
        via(discards, "checkout|pull -f|--force"),
        does(Inspect, "status|diff|dag|version|root"),
    ],
    otherwise: Build,
};
