//! The tools that read and edit object files, under the names that each toolchain gives them.

use askfirst_effects::{Access, Act, Arg, Run, Spec};

use super::{reads, writes};

pub(crate) fn nm(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("plugin= out-file=").parse(args);
    reads(run, Access::Load, &options.operands);
    if options.has("plugin|out-file") || options.has("o") && run.name().contains("dwarfdump") {
        run.act(Act::RunUnknown);
    }
}

pub(crate) fn objcopy(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let only_prints = args.iter().any(|arg| arg.starts_with("--print-"));
    run.act(Act::Build);
    writes(run, args.last().copied().filter(|last| !only_prints && !last.starts_with("-")));
}
