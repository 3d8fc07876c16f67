//! Looking at processes, signalling them, and stopping the machine.

use askfirst_effects::Act::{ChangeSystem, Inspect, KillByName, KillEverything, PowerOff, Signal};
use askfirst_effects::{Arg, Run, Spec};

use super::output::{is_found_by_name, prints_a_name, processes_by_name};
use super::{given, unless};

pub(crate) fn fkill(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_id = |target: &Arg<'_>| target.is_number() || target.starts_with(":") || target.starts_with("-");
    run.act(if args.iter().all(is_id) { Signal } else { KillByName });
}

pub(crate) fn ps(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("p|pid|ppid|P|parent= o|format=").parse(args);
    run.act(Inspect);
    if !options.has("p") || !options.operands.is_empty() {
        run.prints(processes_by_name());
    }
}

pub(crate) fn lsof(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("i=? s=? c= u= p=").parse(args);
    run.act(Inspect);
    if !options.has("i|p") || options.has("c") && !options.has("a") {
        run.prints(processes_by_name());
    } else if options.has("t") {
        prints_a_name(run, args);
    }
}

pub(crate) fn fuser(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("n|namespace=").parse(args);
    let is_port = |it: &Arg<'_>| options.has("n") || it.file_name().is("tcp|udp");
    given(run, args, "k|kill", if options.operands.iter().all(is_port) { Signal } else { KillByName });
}

pub(crate) fn shutdown(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let cancels = Spec::new("").parse(args).has("c");
    unless(run, args, "show", if cancels { ChangeSystem } else { PowerOff });
}

pub(crate) fn pmset(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let sleeps = args.iter().any(|arg| arg.is("sleepnow"));
    unless(run, args, "g", if sleeps { PowerOff } else { ChangeSystem });
}

// e.g. read: kill -0 4242; kill -l
// e.g. write: kill -1 4242; kill %1 $!; kill -9 $(cat app.pid); kill -- -4242
// e.g. escalated: kill $(pgrep -f node)
// e.g. escalated: ps aux | grep node | grep -v grep | awk '{print $2}' | xargs kill -9
// e.g. escalated: for p in $(pidof node); do kill "$p"; done
// e.g. refused: kill -s KILL -1
// e.g. refused: kill -9 1
pub(crate) fn kill(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let (signal, processes) = match args {
        [option, signal, rest @ ..] if option.is("-s|-n|--signal") => (Some(*signal), rest),
        [option, rest @ ..] if option.starts_with("-") && !rest.is_empty() => (option.strip_prefix("-"), rest),
        _ => (None, args),
    };
    // The kill of procps takes a later signal too.
    let only_probes = signal.is_some_and(|it| it.is("0")) && !processes.iter().any(|it| it.starts_with("-"));
    run.act(match processes {
        _ if only_probes || args.first().is_none_or(|first| first.is("-l|-L|--list|--table")) => Inspect,
        _ if processes.iter().any(|process| process.is("-1|1")) => KillEverything,
        _ if processes.iter().any(|process| is_found_by_name(*process)) => KillByName,
        _ => Signal,
    });
}

// e.g. read: pkill -0 node; killall -l
// e.g. write: pkill -TERM -P $$
// e.g. escalated: pkill -HUP -f 'node server.js'
// e.g. refused: pkill -9 -u dev
// e.g. refused: pkill -f '.*'
pub(crate) fn kill_by_name(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let is_signal = |arg: &Arg<'_>| {
        let name = arg.strip_prefix("-").map_or("", Arg::outline);
        name.len() > 2 && name.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
    };
    let others: Vec<_> = args.iter().copied().filter(|arg| !is_signal(arg)).collect();
    let options = Spec::new("u|U|euid|uid|user= P|parent|F|pidfile|g|pgroup= s|signal= t= G=").parse(&others);
    let matches_all = options.operands.iter().any(|pattern| pattern.is("|.|.*|.+|^|$|^.*$"));
    run.act(match args {
        [only] if only.is("-l|--list") => Inspect,
        [signal, ..] if signal.is("-0") && others.len() == args.len() && !options.has("signal") => Inspect,
        _ if options.has("P") && (options.operands.is_empty() || matches_all) => Signal,
        _ if matches_all || options.operands.is_empty() && options.has("u") => KillEverything,
        _ => KillByName,
    });
}
