//! Utilities that change modes, owners and attributes.

use super::Program;
use super::files::changes_paths;
use super::output::is_whole_tree;
use crate::options::{Options, Spec};
use crate::reader::Run;
use crate::{Access, Act, Arg};

pub(in crate::programs) const SETUID_OR_SETGID: u32 = 0o6000;

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "chmod" => chmod,
        // e.g. write: chown dev:dev notes.txt
        // e.g. destructive: chown $OWNER_AND_FILES
        // e.g. escalated: chgrp -R staff src
        // e.g. refused: chown -R nobody /
        // e.g. refused: chown nobody ~
        "chown" | "chgrp" | "chflags" | "chcon" => |run, args| {
            let options = Spec::gnu("R|recursive reference= from= t= u=").parse(args);
            let paths = options.needed_from(usize::from(!options.has("reference|t|u")));
            changes_modes(run, &options, paths);
            // Whoever owns home controls all that it holds.
            let homes: Vec<_> = paths.iter().filter(|path| run.is_home(*path)).collect();
            run.files(Access::SetModeTree, homes);
        },
        // e.g. write: chattr +i notes.txt
        // e.g. escalated: chattr -R -i src
        "chattr" => |run, args| {
            let options = Spec::new("").parse(args);
            let paths: Vec<_> =
                options.operands.iter().copied().filter(|it| !it.outline().starts_with(['+', '='])).collect();
            changes_modes(run, &options, &paths);
        },
        // e.g. escalated: setfacl -Rm u:guest:rwx .
        "setfacl" | "setfattr" => |run, args| {
            let options = Spec::gnu("R|recursive m|modify= x|remove= M= X= set= set-file= name= value=").parse(args);
            changes_modes(run, &options, &options.operands);
        },
        // e.g. read: xattr -l notes.txt
        // e.g. write: xattr -d com.apple.quarantine target/debug/app
        "xattr" => |run, args| {
            let options = Spec::new("R|r").parse(args);
            let skipped = if options.has("w") { 2 } else { usize::from(options.has("d")) };
            let paths = options.needed_from(skipped);
            if options.has("w|d|c") { changes_modes(run, &options, paths) } else { run.act(Act::Inspect) }
        },
        _ => return None,
    })
}

// e.g. write: find . -name '*.sh' -exec chmod +x {} +
// e.g. escalated: find . -exec chmod 777 {} +
fn changes_modes(run: &mut Run<'_, '_>, options: &Options<'_>, paths: &[Arg<'_>]) {
    let is_recursive = options.has("R") || paths.iter().any(|path| is_whole_tree(*path));
    changes_paths(run, if is_recursive { Access::SetModeTree } else { Access::SetMode }, paths);
}

// e.g. write: chmod +x repro.py; chmod 0755 repro.py; chmod u-s,+t src
// e.g. write: chmod -R 755 /tmp/bench-7
// e.g. destructive: chmod -x ../other/README.md
// e.g. escalated: chmod -R 777 .
// e.g. every-time: chmod "$MODE" repro.py
// e.g. refused: chmod a+x,u=rws repro.py
// e.g. refused: chmod 2755 repro.py
fn chmod(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_dashed_mode = |arg: &Arg<'_>| {
        arg.strip_prefix("-").is_some_and(|it| it.outline().starts_with(|c| "rwxXst01234567".contains(c)))
    };
    let (dashed, others): (Vec<_>, Vec<_>) = args.iter().copied().partition(is_dashed_mode);
    let options = Spec::gnu("R|recursive reference=").parse(&others);
    let has_mode_operand = dashed.is_empty() && !options.has("reference");
    for mode in dashed.into_iter().chain(options.operand(0).filter(|_| has_mode_operand)) {
        sets_mode(run, mode);
    }
    changes_modes(run, &options, options.operands_from(usize::from(has_mode_operand)));
}

/// Reports a mode, octal or symbolic, that lets a program run as its owner or group.
pub(in crate::programs) fn sets_mode(run: &mut Run<'_, '_>, mode: Arg<'_>) {
    let Some(mode) = mode.literal() else { return run.act(Act::MaybeRefused) };
    let adds_bit = |clause: &str| {
        let mut operators = clause.match_indices(['+', '=']).filter_map(|(at, _)| clause.get(at + 1..));
        operators.any(|rest| rest.split(['+', '=', '-']).next().is_some_and(|bits| bits.contains('s')))
    };
    let octal = u32::from_str_radix(mode.trim_start_matches('='), 8);
    if octal.map_or_else(|_| mode.split(',').any(adds_bit), |bits| bits & SETUID_OR_SETGID != 0) {
        run.act(Act::GrantPrivilege);
    }
}
