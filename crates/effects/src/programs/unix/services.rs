//! System services, and jobs that run later.

use super::wrappers::wraps;
use super::{Program, given, inspects, unless};
use crate::Act::{
    ChangeLocalState, ChangeRemote, ChangeSystem, ControlService, GainPrivilege, Inspect, KillByName, PowerOff,
    Publish, RunUnknown, Schedule,
};
use crate::Arg;
use crate::options::Spec;
use crate::programs::table::{Table, does, via};
use crate::reader::{Input, Run};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "systemctl" | "loginctl" => |run, args| SYSTEMCTL.describe(run, args),
        "launchctl" => |run, args| LAUNCHCTL.describe(run, args),
        // e.g. read: service nginx status; service --status-all
        // e.g. destructive: service postgresql restart
        "service" | "rc-service" | "invoke-rc.d" => |run, args| match args {
            [_, verb] if verb.is("status") => run.act(Inspect),
            _ => unless(run, args, "status-all|list", ControlService),
        },
        // e.g. read: supervisorctl status
        "supervisorctl" | "sv" | "initctl" => |run, args| {
            let verb = Spec::new("c= s= u= p=").parse(args).operand(0);
            run.act(if verb.is_some_and(|it| it.is("status|tail|pid|avail|list")) { Inspect } else { ControlService });
        },
        // e.g. read: nginx -t
        // e.g. destructive: nginx -s reload
        "nginx" | "apachectl" | "apache2ctl" => |run, args| match args {
            [only] if only.is("-t|-T|-v|-V|configtest|status") => run.act(Inspect),
            // e.g. write: nginx -t -c nginx.conf
            _ if args.contains(&"-t".into()) && !args.contains(&"-s".into()) => run.act(ChangeLocalState),
            _ => run.act(ControlService),
        },
        "pm2" => |run, args| PM2.describe(run, args),
        // A server whose data lies in the workspace or scratch is the project's own.
        // e.g. write: pg_ctl -D /tmp/pg start
        // e.g. destructive: pg_ctl -D /var/lib/postgresql/data stop
        // e.g. destructive: pg_ctlcluster 16 main restart
        "pg_ctl" | "pg_ctlcluster" | "mysql.server" => |run, args| {
            let data =
                Spec::new("D|pgdata= l= o= m=").parse(args).value("D").map(Arg::to_value).or(run.variable("PGDATA"));
            let changes =
                if data.is_some_and(|folder| run.is_ordinary(&folder)) { ChangeLocalState } else { ControlService };
            run.act(if args.contains(&"status".into()) { Inspect } else { changes });
        },
        "update-rc.d" | "rc-update" | "chkconfig" => |run, args| unless(run, args, "list", Schedule),
        // e.g. read: journalctl -u nginx --since today
        // e.g. destructive: journalctl --vacuum-time=1d
        "journalctl" => |run, args| {
            given(run, args, "vacuum-time|vacuum-size|vacuum-files|rotate|flush|setup-keys|cursor-file", ChangeSystem)
        },
        "dmesg" => |run, args| given(run, args, "c|C|clear|read-clear|D|E|n|console-level", ChangeSystem),
        // e.g. read: crontab -u dev -l
        // e.g. escalated: (crontab -l; echo '@daily make') | crontab -
        "crontab" => |run, args| {
            let options = Spec::new("u=").parse(args);
            run.act(if options.has("l") && !options.has("r|e") && options.operands.is_empty() {
                Inspect
            } else {
                Schedule
            });
        },
        "at" | "batch" => at,
        "dbus-send" | "busctl" | "gdbus" | "qdbus" => bus,
        // e.g. read: systemd-analyze blame; coredumpctl list
        "systemd-analyze" | "coredumpctl" => |run, args| {
            let looks = args.first().is_none_or(|verb| verb.is("blame|time|critical-chain|calendar|list|info"));
            run.act(if looks { Inspect } else { RunUnknown });
        },
        // e.g. destructive: start-stop-daemon --stop --name nginx
        "start-stop-daemon" => |run, args| unless(run, args, "T|status|t|test", ControlService),
        "atrm" => |run, _| run.act(Schedule),
        "atq" | "rc-status" | "systemd-cgls" => inspects,
        // e.g. escalated: systemd-run --user --on-active=60 make
        // e.g. refused: systemd-run --user -p Nice=5 git push
        // e.g. refused: systemd-run make
        "systemd-run" => |run, args| {
            let options = wraps(run, args, "p|property= u|unit= E|setenv= on-active= on-calendar= uid= user", 0);
            run.act(if options.has("user") { Schedule } else { GainPrivilege });
        },
        _ => return None,
    })
}

// e.g. write: busctl --user list
// e.g. refused: busctl call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager Reboot b 0
// e.g. refused: dbus-send --system --dest=org.freedesktop.login1 / org.freedesktop.login1.Manager.PowerOff boolean:true
fn bus(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
fn at(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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

// e.g. read: systemctl --user status app; systemctl -t service list-units; systemctl --failed
// e.g. destructive: systemctl restart nginx
// e.g. escalated: systemctl --user enable --now app
// e.g. refused: systemctl suspend
// e.g. refused: systemctl start reboot.target
const SYSTEMCTL: Table = Table {
    options: Spec::gnu("t|type= p|property= state= n|lines= o|output= s|signal= H|host= M|machine="),
    entries: &[
        does(Inspect, "$"),
        does(Inspect, "status|*-status|show*|cat|list-*|is-*|get-default|help"),
        does(PowerOff, "poweroff|reboot|soft-reboot|halt|kexec|suspend*|hibernate|hybrid-sleep|sleep|rescue|emergency"),
        does(
            PowerOff,
            "start|isolate poweroff.target|reboot.target|halt.target|suspend.target|rescue.target|emergency.target",
        ),
        does(KillByName, "terminate-*|kill-*"),
        does(Schedule, "enable|reenable|enable-linger|link|edit"),
    ],
    otherwise: ControlService,
};

// e.g. read: launchctl list
// e.g. destructive: launchctl stop com.example.app
// e.g. escalated: launchctl load -w app.plist
// e.g. refused: launchctl reboot system
const LAUNCHCTL: Table = Table {
    options: Spec::new(""),
    entries: &[
        does(Inspect, "list|print*|blame|getenv|version|help|dumpstate"),
        does(PowerOff, "reboot"),
        does(Schedule, "load|bootstrap|enable|submit"),
    ],
    otherwise: ControlService,
};

// e.g. read: pm2 list; pm2 logs api --lines 20
// e.g. write: pm2 start app.js; pm2 restart api
// e.g. escalated: pm2 delete all
// e.g. escalated: pm2 startup
// e.g. refused: pm2 start 'git push'
const PM2: Table = Table {
    options: Spec::new("n|name= i|instances= lines= env= cwd="),
    entries: &[
        does(Inspect, "list|ls|l|status|jlist|prettylist|describe|show|info|logs|monit|pid"),
        does(KillByName, "kill"),
        does(KillByName, "stop|delete|del all"),
        does(Schedule, "startup|unstartup|save"),
        does(ChangeRemote, "deploy"),
        does(Publish, "publish"),
        via(pm2_start, "start"),
    ],
    otherwise: ChangeLocalState,
};

fn pm2_start(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(ChangeLocalState);
    match PM2.options.parse(args).operands.as_slice() {
        [text] if text.outline().contains(' ') => run.runs_shell(text, &[]),
        [] | [_] => {}
        command => run.runs(command),
    }
}
