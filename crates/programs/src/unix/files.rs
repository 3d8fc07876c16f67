//! Utilities that make, empty and remove files.

use askfirst_effects::Access::{Add, Load, MoveAway, Overwrite, Remove, RemoveTree, Show};
use askfirst_effects::{Access, Act, Arg, Options, Run, Spec, Stream};

use super::reads;

pub(crate) fn rmdir(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = changes(run, args, Remove, "");
}

pub(crate) fn shred(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = changes(run, args, Overwrite, "n|iterations= s|size= random-source=");
    run.files(RemoveTree, &options.operands);
}

pub(crate) fn trash(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = changes(run, args, MoveAway, "");
}

pub(crate) fn fdupes(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("r|recurse d|delete S|size q|quiet m|summarize").parse(args);
    let removes =
        if run.name() == "rdfind" { args.contains(&"-deleteduplicates".into()) } else { options.has("delete") };
    reads(run, Load, &options.operands);
    if removes {
        options.operands.iter().for_each(|folder| run.file(Remove, &folder.some_below("*".into())));
    } else if !options.all_understood() || run.name() == "rdfind" {
        run.act(Act::RunUnknown);
    }
}

pub(crate) fn ddrescue(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.files(Overwrite, Spec::gnu("b= c= i= o= r= s=").parse(args).needed_from(1));
}

pub(crate) fn trash_empty(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.file(RemoveTree, Arg::UNKNOWN);
}

pub(crate) fn mkdir(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("m|mode=").parse(args);
    run.only_touches_files();
    for folder in &options.operands {
        // One that is there stays as it is, wherever it lies.
        if run.is_folder(folder) && !run.is_ordinary(folder) {
            run.file(Access::List, folder)
        } else {
            run.file(Add, folder)
        }
        run.makes_folder(folder);
    }
}

pub(crate) fn touch(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = changes(run, args, Add, "d|date= r|reference= t= A=");
}

pub(crate) fn mkfifo(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = changes(run, args, Add, "m|mode=");
}

pub(crate) fn truncate(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = changes(run, args, Overwrite, "s|size= r|reference=");
}

pub(crate) fn fallocate(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    _ = changes(run, args, Overwrite, "l|length= o|offset=");
}

/// Changes each operand, and does nothing else.
pub(super) fn changes<'a>(run: &mut Run<'_, '_>, args: &[Arg<'a>], access: Access, spec: &'static str) -> Options<'a> {
    let options = Spec::gnu(spec).parse(args);
    changes_paths(run, access, &options.operands);
    options
}

pub(super) fn changes_paths(run: &mut Run<'_, '_>, access: Access, paths: &[Arg<'_>]) {
    run.only_touches_files();
    run.files(access, paths);
    if paths.is_empty() {
        run.act(Act::Inspect);
    }
}

// e.g. write: rm -f repro.py *.orig
// e.g. write: rm -- -r
// e.g. write: rm -rf /tmp/bench-7
// e.g. write: rm papers
// e.g. escalated: rm src --rec
// e.g. escalated: rm -f "$FILE"
// e.g. refused: rm -fr ~/
pub(crate) fn remove(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("r|R|recursive f|force").parse(args);
    let recurses = options.has("r") || options.has(Arg::UNKNOWN.outline());
    changes_paths(run, if recurses { RemoveTree } else { Remove }, &options.operands);
    let flags = match (recurses, options.has("f")) {
        (true, true) => "-rf",
        (true, false) => "-r",
        (false, true) => "-f",
        (false, false) => return,
    };
    run.is_usually_spelled(&[&[flags.into()], options.operands.as_slice()].concat());
}

// e.g. read: dd if=target/debug/app bs=1 count=16
// e.g. write: dd if=/dev/zero of=blob bs=1M count=1
// e.g. destructive: dd if=.env
// e.g. refused: dd if=/dev/zero of=/dev/nvme0n1
pub(crate) fn dd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let values = |key: &'static str| args.iter().filter_map(move |arg| arg.strip_prefix(key));
    let stays_secret = values("of=").next_back().is_some_and(|output| run.is_secret(output));
    reads(run, if stays_secret { Load } else { Show }, &values("if=").collect::<Vec<_>>());
    run.only_touches_files();
    for output in values("of=").chain(args.iter().copied().filter(|arg| arg.could_be_option())) {
        run.file(Overwrite, output);
        if values("if=").next().is_none() {
            run.saves(output, &Stream::Unknown, false);
        }
    }
}
