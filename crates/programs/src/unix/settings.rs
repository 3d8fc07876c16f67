//! The machine's mounts, network, kernel and preferences.

use askfirst_effects::Act::{ChangeSystem, Inspect};
use askfirst_effects::{Access, Arg, Run, Spec};

use super::{given, reads};

pub(crate) fn mount(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    sets_with(run, args, "t|types= a|all", 0, "a");
}

pub(crate) fn hostname(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    sets_with(run, args, "F|file=", 0, "F");
}

pub(crate) fn swapon(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    sets_with(run, args, "a|all", 0, "a");
}

pub(crate) fn ifconfig(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    sets_with(run, args, "", 1, "");
}

pub(crate) fn losetup(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    sets_with(run, args, "d|detach|D|detach-all", 0, "d");
}

pub(crate) fn route(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    by_verb(run, args, 0, "get");
}

pub(crate) fn sysctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args.iter().any(|arg| arg.outline().contains('=')) {
        true => run.act(ChangeSystem),
        false => given(run, args, "w|write|p|f|load|system", ChangeSystem),
    }
}

pub(crate) fn ss(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "K|kill|D|diag", ChangeSystem);
}

pub(crate) fn arp(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "d|s|f|delete|set", ChangeSystem);
}

pub(crate) fn hwclock(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "set|w|systohc|s|hctosys|a|adjust", ChangeSystem);
}

pub(crate) fn iptables(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("t|table= L|list|S|list-rules|C|check Z|zero").parse(args);
    run.act(if options.has("L") && !options.has("Z") { Inspect } else { ChangeSystem });
}

pub(crate) fn pfctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    sets_with(run, args, "s= a=", 0, "d|e|E|f|F|k|K|T|X");
}

pub(crate) fn firewall_cmd(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let looks = |option: &Arg<'_>| {
        let name = option.outline().trim_start_matches('-');
        ["get", "list", "query", "stat", "print", "dns", "proxy", "assess"].iter().any(|it| name.starts_with(it))
    };
    let mut options = args.iter().filter(|arg| arg.starts_with("-")).peekable();
    run.act(if options.peek().is_some() && options.all(looks) { Inspect } else { ChangeSystem });
}

pub(crate) fn ufw(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    by_verb(run, args, 0, "status|show|list|get|query|read|dump|list-keys|list-timezones");
}

pub(crate) fn defaults(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let verb = args.iter().find(|arg| !arg.starts_with("-"));
    run.act(if verb.is_none_or(|it| it.is("read|read-type|domains|find|help")) { Inspect } else { ChangeSystem });
}

pub(crate) fn nmcli(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    by_verb(run, args, 1, "show|status|list");
}

pub(crate) fn nvidia_smi(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let looks = |arg: &Arg<'_>| {
        arg.is("-L|-q|-l|-i") || arg.is_number() || arg.starts_with("--query") || arg.starts_with("--format")
    };
    run.act(if args.iter().all(looks) { Inspect } else { ChangeSystem });
}

pub(crate) fn plutil(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [verb, paths @ ..] if verb.is("-p|-lint") => reads(run, Access::Show, paths),
        _ => {
            let output = Spec::new("o=").single_dash().parse(args).value("o").or(args.last().copied());
            reads(run, Access::Overwrite, output.as_slice());
        }
    }
}

/// It looks, unless it has more than `operands` operands or one of the options in `changes`.
fn sets_with(run: &mut Run<'_, '_>, args: &[Arg<'_>], spec: &'static str, operands: usize, changes: &str) {
    let options = Spec::gnu(spec).parse(args);
    run.act(if options.operands.len() > operands || options.has(changes) { ChangeSystem } else { Inspect });
}

/// It looks if the operand at `position` is missing, or is one of `looks`.
fn by_verb(run: &mut Run<'_, '_>, args: &[Arg<'_>], position: usize, looks: &str) {
    let options = Spec::new("").parse(args);
    let only_looks = options.operand(position).is_none_or(|verb| verb.is(looks)) && !options.has("f|file|b|batch");
    run.act(if only_looks { Inspect } else { ChangeSystem });
}

// e.g. read: ip -br a; ip route get 1.1.1.1
// e.g. destructive: ip link set eth0 down
// e.g. refused: ip netns exec test git push
pub(crate) fn ip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("n|netns= f|family= b|batch=").single_dash().in_order().parse(args);
    let only_looks = options.operand(1).is_none_or(|verb| verb.is("show|sh|list|ls|lst|get")) && !options.has("b");
    run.act(if only_looks { Inspect } else { ChangeSystem });
    if options.operand(1).is_some_and(|verb| verb.is("exec")) {
        run.runs(options.operands_from(3));
    }
}
