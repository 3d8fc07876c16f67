//! The command-line tools of frameworks: those that start another tool inside a project.

use askfirst_effects::Act::*;
use askfirst_effects::{Access, Arg, Run};

use super::{launches_after, launches_as};
use crate::records;

pub(crate) fn spring(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(tool) if tool.is("rails|rake|rspec|flutter|dart") => run.launches(args),
        _ => records::NG.describe(run, args),
    }
}

pub(crate) fn microk8s(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.split_first() {
        Some((tool, rest)) if tool.is("helm|helm3") => launches_as(run, "helm".into(), rest),
        Some((tool, _)) if tool.is("kubectl") => run.launches(args),
        Some((verb, _)) if verb.is("reset") => run.act(DeleteResource),
        Some((verb, _)) if verb.is("status|version") => run.act(Inspect),
        _ => run.act(ControlService),
    }
}

pub(crate) fn ng_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    launches_after(run, records::NG.options(), args);
}

pub(crate) fn jupyter_nbconvert(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.files(Access::Overwrite, records::JUPYTER.options().parse(args).operands);
}
