//! The clipboard, and other ways to reach the user's desktop.

use askfirst_effects::Act::{ChangeGate, ChangeLocalState, Inspect, InstallGlobally, RunUnknown};
use askfirst_effects::{Access, Arg, Intent, Run, Spec};

use super::reads;

pub(crate) fn pbpaste(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    if args.is_empty() { run.act(Inspect) } else { run.act(RunUnknown) }
}

pub(crate) fn xclip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("selection|sel|se= t|target= d|display=").single_dash().parse(args);
    reads(run, Access::Show, &options.operands);
    run.act(if options.has("o|out") { Inspect } else { ChangeLocalState });
}

pub(crate) fn open(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(RunUnknown);
    for operand in Spec::new("a= b=").parse(args).operands {
        if operand.starts_with("http") { run.request(Intent::Fetch, operand) } else { run.file(Access::Load, operand) }
    }
}

pub(crate) fn code(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(match Spec::new("").parse(args) {
        options if options.has("add-mcp") => ChangeGate,
        options if options.has("install-extension|uninstall-extension|update-extensions") => InstallGlobally,
        _ => RunUnknown,
    });
}

pub(crate) fn gio(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.split_first() {
        Some((verb, paths)) if verb.is("trash|remove") => {
            let options = Spec::new("").parse(paths);
            run.files(if verb.is("trash") { Access::MoveAway } else { Access::Remove }, &options.operands);
            run.files(Access::RemoveTree, options.has("empty").then_some(Arg::UNKNOWN));
        }
        _ => run.act(RunUnknown),
    }
}
