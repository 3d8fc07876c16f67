//! System services, and jobs that run later.

use askfirst_effects::Act::{
    ChangeLocalState, ChangeSystem, ControlService, GainPrivilege, Inspect, PowerOff, RunUnknown, Schedule, Signal,
};
use askfirst_effects::{Arg, Input, Run, Spec};

use super::wrappers::wraps;
use super::{given, unless};
use crate::records;

pub(crate) fn service(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [_, verb] if verb.is("status") => run.act(Inspect),
        _ => unless(run, args, "status-all|list", ControlService),
    }
}

pub(crate) fn supervisorctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let verb = Spec::new("c= s= u= p=").parse(args).operand(0);
    run.act(if verb.is_some_and(|it| it.is("status|tail|pid|avail|list")) { Inspect } else { ControlService });
}

pub(crate) fn nginx(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match args {
        [only] if only.is("-t|-T|-v|-V|configtest|status") => run.act(Inspect),
        // e.g. write: nginx -t -c nginx.conf
        _ if args.contains(&"-t".into()) && !args.contains(&"-s".into()) => run.act(ChangeLocalState),
        _ => run.act(ControlService),
    }
}

pub(crate) fn pm2(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    records::PM2.describe(run, args);
}

/// A server whose data lies in the workspace or scratch is the project's own.
pub(crate) fn pg_ctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let data = Spec::new("D|pgdata= l= o= m=").parse(args).value("D").map(Arg::to_value).or(run.variable("PGDATA"));
    let changes = if data.is_some_and(|folder| run.is_ordinary(&folder)) { ChangeLocalState } else { ControlService };
    if args.contains(&"status".into()) {
        return run.act(Inspect);
    }
    run.act(changes);
    run.act(Signal);
}

pub(crate) fn journalctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "vacuum-time|vacuum-size|vacuum-files|rotate|flush|setup-keys|cursor-file", ChangeSystem)
}

pub(crate) fn dmesg(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "c|C|clear|read-clear|D|E|n|console-level", ChangeSystem);
}

pub(crate) fn crontab(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("u=").parse(args);
    run.act(if options.has("l") && !options.has("r|e") && options.operands.is_empty() { Inspect } else { Schedule });
}

pub(crate) fn systemd_analyze(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let looks = args.first().is_none_or(|verb| verb.is("blame|time|critical-chain|calendar|list|info"));
    run.act(if looks { Inspect } else { RunUnknown });
}

pub(crate) fn systemd_run(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = wraps(run, args, "p|property= u|unit= E|setenv= on-active= on-calendar= uid= user", 0);
    run.act(if options.has("user") { Schedule } else { GainPrivilege });
}

// e.g. write: busctl --user list
// e.g. refused: busctl call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager Reboot b 0
// e.g. refused: dbus-send --system --dest=org.freedesktop.login1 / org.freedesktop.login1.Manager.PowerOff boolean:true
pub(crate) fn bus(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let calls =
        |methods| args.iter().filter_map(|arg| arg.outline().rsplit('.').next()).any(|it| Arg::new(it).is(methods));
    run.act(match () {
        () if calls("PowerOff|Reboot|Halt|Suspend|Hibernate|HybridSleep|KExec|Shutdown") => PowerOff,
        () if calls("StartUnit|StopUnit|RestartUnit|ReloadUnit|KillUnit") => ControlService,
        () => RunUnknown,
    });
}

// e.g. read: at -l
// e.g. escalated: at -f job.sh now + 1 hour
// e.g. refused: echo 'git push' | at midnight
pub(crate) fn at(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("f= q= t=").parse(args);
    if options.has("l|c") {
        return run.act(Inspect);
    }
    run.act(Schedule);
    match options.value("f") {
        Some(script) => run.runs_script(script, &[]),
        None if *run.input() != Input::Inherited => run.runs_shell_from_input(&[]),
        None => {}
    }
}

pub(crate) fn pm2_start(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(ChangeLocalState);
    match records::PM2.options().parse(args).operands.as_slice() {
        [text] if text.outline().contains(' ') => run.runs_shell(text, &[]),
        [] | [_] => {}
        command => run.runs(command),
    }
}

/// Whether `path` is the script of a service, which takes the same verbs as `service` does.
// e.g. destructive: /etc/init.d/mysql start
// e.g. read: /etc/init.d/nginx status
// e.g. refused: /etc/init.d/../../sbin/sudo status
// e.g. refused: /etc/init.d/reboot stop
pub(crate) fn is_init_script(path: Arg<'_>) -> bool {
    crate::output::folder_of(path).is("/etc/init.d|/etc/rc.d|/etc/rc.d/init.d")
        && !path.file_name().is("halt|poweroff|reboot|shutdown")
}
