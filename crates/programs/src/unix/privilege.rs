//! Becoming another user, and changing who the users are.

use askfirst_effects::Act::{ChangeAccounts, ControlService, GainPrivilege, Inspect, RevealSecret, RunUnknown};
use askfirst_effects::{Arg, Run, Spec};

use super::given;

/// ast-grep has this name too.
pub(crate) fn sg(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.first() {
        Some(first) if first.is("run|scan|-p|--pattern|-l|--lang") => super::filters::ast_grep(run, args),
        _ => run.act(GainPrivilege),
    }
}

pub(crate) fn machinectl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("uid=").parse(args).operand(0) {
        Some(verb) if verb.is("shell|login") => run.act(GainPrivilege),
        Some(verb) if !verb.is("list|list-images|status|show") => run.act(ControlService),
        _ => run.act(Inspect),
    }
}

pub(crate) fn pw(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let looks = |verb: &Arg<'_>| verb.is("show|usershow|groupshow|list|inspect");
    run.act(if args.iter().take(2).any(looks) { Inspect } else { ChangeAccounts });
}

pub(crate) fn chpst(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = super::wrappers::wraps(run, args, "u= U= b= e= n= l= L= m= d= o= p= f= c=", 0);
    run.act(if options.has("u") || run.name() != "chpst" { GainPrivilege } else { RunUnknown });
}

pub(crate) fn faillock(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "reset", ChangeAccounts);
}

pub(crate) fn dscl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let looks = |verb: &str| ["read", "readall", "list", "ls", "search"].contains(&verb.trim_start_matches('-'));
    run.act(if args.get(1).is_some_and(|verb| looks(verb.outline())) { Inspect } else { ChangeAccounts });
}

pub(crate) fn getent(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let database = Spec::new("s=").parse(args).operand(0);
    run.act(if database.is_some_and(|it| it.is("shadow|gshadow")) { RevealSecret } else { Inspect });
}
