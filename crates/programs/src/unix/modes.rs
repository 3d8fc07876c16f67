//! Utilities that change modes, owners and attributes.

use askfirst_effects::{Access, Act, Arg, Options, Run, Spec};

use super::files::changes_paths;
use super::output::is_whole_tree;

pub(crate) const SETUID_OR_SETGID: u32 = 0o6000;

pub(crate) fn chown(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("R|recursive reference= from= t= u=").parse(args);
    let paths = options.needed_from(usize::from(!options.has("reference|t|u")));
    changes_modes(run, &options, paths);
    // Whoever owns home controls all that it holds.
    let homes: Vec<_> = paths.iter().filter(|path| run.is_home(*path)).collect();
    run.files(Access::SetModeTree, homes);
}

pub(crate) fn chattr(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("").parse(args);
    let paths: Vec<_> = options.operands.iter().copied().filter(|it| !it.outline().starts_with(['+', '='])).collect();
    changes_modes(run, &options, &paths);
}

pub(crate) fn setfacl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("R|recursive m|modify= x|remove= M= X= set= set-file= name= value=").parse(args);
    changes_modes(run, &options, &options.operands);
}

pub(crate) fn xattr(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("R|r").parse(args);
    let skipped = if options.has("w") { 2 } else { usize::from(options.has("d")) };
    let paths = options.needed_from(skipped);
    if options.has("w|d|c") { changes_modes(run, &options, paths) } else { run.act(Act::Inspect) }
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
pub(crate) fn chmod(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
pub(crate) fn sets_mode(run: &mut Run<'_, '_>, mode: Arg<'_>) {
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
