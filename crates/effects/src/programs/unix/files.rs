//! Utilities that make, empty and remove files.

use super::{Program, reads};
use crate::Access::{Add, Load, MoveAway, Overwrite, Remove, RemoveTree, Show};
use crate::options::{Options, Spec};
use crate::reader::{Run, Stream};
use crate::{Access, Act, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "rm" => remove,
        // e.g. write: rmdir build; unlink notes.txt
        "rmdir" | "unlink" => |run, args| _ = changes(run, args, Remove, ""),
        // e.g. escalated: shred -n 3 notes.txt
        // e.g. refused: shred /dev/sda
        "shred" | "srm" | "wipe" => |run, args| {
            let options = changes(run, args, Overwrite, "n|iterations= s|size= random-source=");
            run.files(RemoveTree, &options.operands);
        },
        // e.g. write: trash src
        // e.g. destructive: trash-put ~/Documents
        "trash" | "trash-put" | "rmtrash" | "gvfs-trash" => |run, args| _ = changes(run, args, MoveAway, ""),
        // e.g. read: fdupes -r .
        // e.g. escalated: fdupes -rdN .
        // e.g. escalated: rdfind -deleteduplicates true .
        "fdupes" | "jdupes" | "rdfind" => |run, args| {
            let options = Spec::new("r|recurse d|delete S|size q|quiet m|summarize").parse(args);
            let removes =
                if run.name() == "rdfind" { args.contains(&"-deleteduplicates".into()) } else { options.has("delete") };
            reads(run, Load, &options.operands);
            if removes {
                options.operands.iter().for_each(|folder| run.file(Remove, &folder.some_below("*".into())));
            } else if !options.all_understood() || run.name() == "rdfind" {
                run.act(Act::RunUnknown);
            }
        },
        // e.g. refused: ddrescue disk.img /dev/sda rescue.map
        "ddrescue" => |run, args| run.files(Overwrite, Spec::gnu("b= c= i= o= r= s=").parse(args).needed_from(1)),
        // e.g. escalated: trash-empty
        "trash-empty" | "trash-rm" => |run, _| run.file(RemoveTree, Arg::UNKNOWN),
        // e.g. write: mkdir -p -m 700 /tmp/a/b; cd /tmp/a/b; rm -rf *
        // e.g. write: mkdir -p /tmp src
        // e.g. destructive: mkdir ~/new
        "mkdir" => |run, args| {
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
        },
        // e.g. write: touch -d yesterday -r ~/.bashrc notes.txt
        "touch" => |run, args| _ = changes(run, args, Add, "d|date= r|reference= t= A="),
        "mkfifo" => |run, args| _ = changes(run, args, Add, "m|mode="),
        // e.g. write: truncate -s 0 notes.txt
        // e.g. escalated: truncate -s0 .git/index
        "truncate" => |run, args| _ = changes(run, args, Overwrite, "s|size= r|reference="),
        "fallocate" => |run, args| _ = changes(run, args, Overwrite, "l|length= o|offset="),
        "dd" | "dcfldd" => dd,
        _ => return None,
    })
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
fn remove(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn dd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
