//! Other version control systems, and the tools that are built on git.

use askfirst_effects::{Access, Arg, GitLoss, Run};

pub(crate) fn bfg(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.discards(GitLoss::History);
}

pub(crate) fn jj_op(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.discards(GitLoss::History);
}

pub(crate) fn jj_util(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.discards(GitLoss::History);
}

/// Outside git, what a discard takes is not known, beyond that it lies here.
pub(crate) fn discards(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.file(Access::Remove, &Arg::new(".").some_below("*.*".into()));
}
