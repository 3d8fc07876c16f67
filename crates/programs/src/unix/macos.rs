//! Tools that come with macOS and Xcode.

use askfirst_effects::Act::{Build, ChangeSystem, Inspect, Publish};
use askfirst_effects::{Access, Arg, Run, Spec};

use super::output::prints_a_name;
use super::{given, reads, writes};

pub(crate) fn arch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("arch= e= d=").single_dash().in_order().parse(args).operands.as_slice() {
        [] => prints_a_name(run, args),
        command => run.runs(command),
    }
}

pub(crate) fn xcrun(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("sdk= toolchain= f|find").single_dash().in_order().parse(args);
    if options.operands.is_empty() || options.has("f") { run.act(Inspect) } else { run.launches(&options.operands) }
}

pub(crate) fn altool(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.iter().any(|arg| arg.starts_with("--upload")) { Publish } else { Build });
}

pub(crate) fn mdutil(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "E|i|d|X|p", ChangeSystem);
}

pub(crate) fn dscacheutil(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(if args.first().is_some_and(|it| it.is("-q")) { Inspect } else { ChangeSystem });
}

pub(crate) fn nvram(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.iter().any(|arg| arg.outline().contains('=')) {
        true => run.act(ChangeSystem),
        false => given(run, args, "c|d|f", ChangeSystem),
    }
}

pub(crate) fn codesign(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options =
        Spec::gnu("s|sign= remove-signature o|options= i|identifier= entitlements= extract-certificates").parse(args);
    let signs = options.has("sign|remove-signature|extract-certificates");
    reads(run, if signs { Access::Fill } else { Access::Load }, &options.operands);
    writes(run, options.value("entitlements").filter(|path| !signs && !path.is(":-")));
}

pub(crate) fn sips(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("g|getProperty= o|out=").parse(args);
    let only_looks = options.has("g") && options.all_understood();
    let image = options.value("out").or(options.operands.last().copied());
    reads(run, if only_looks { Access::Load } else { Access::Fill }, image.as_slice());
}
