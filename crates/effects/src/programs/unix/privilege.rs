//! Becoming another user, and changing who the users are.

use super::{Program, given, inspects, unless};
use crate::Act::{ChangeAccounts, ControlService, GainPrivilege, GrantPrivilege, Inspect, RevealSecret, RunUnknown};
use crate::Arg;
use crate::options::Spec;

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. refused: sudo -n true
        // e.g. refused: su - root -c ls
        // e.g. refused: nsenter -t 1 -m ls
        "sudo" | "sudo-rs" | "sudoedit" | "su" | "doas" | "pkexec" | "run0" | "runuser" | "gosu" | "su-exec"
        | "gksu" | "gksudo" | "kdesu" | "kdesudo" | "ksu" | "gsudo" | "dzdo" | "pfexec" | "pbrun" | "newgrp"
        | "setpriv" | "capsh" | "chroot" | "nsenter" | "sulogin" | "systemd-nspawn" | "please" | "login" => {
            |run, _| run.act(GainPrivilege)
        }
        // ast-grep has this name too.
        // e.g. refused: sg docker -c id
        "sg" => |run, args| match args.first() {
            Some(first) if first.is("run|scan|-p|--pattern|-l|--lang") => super::filters::ast_grep(run, args),
            _ => run.act(GainPrivilege),
        },
        // e.g. refused: machinectl shell root@
        "machinectl" => |run, args| match Spec::new("uid=").parse(args).operand(0) {
            Some(verb) if verb.is("shell|login") => run.act(GainPrivilege),
            Some(verb) if !verb.is("list|list-images|status|show") => run.act(ControlService),
            _ => run.act(Inspect),
        },
        // e.g. refused: setcap cap_net_raw+ep target/debug/app
        "setcap" => |run, args| unless(run, args, "v", GrantPrivilege),
        // e.g. refused: usermod -aG docker dev
        "useradd" | "userdel" | "usermod" | "adduser" | "deluser" | "groupadd" | "groupdel" | "groupmod"
        | "addgroup" | "delgroup" | "gpasswd" | "chpasswd" | "chgpasswd" | "newusers" | "chfn" | "chpass" | "vipw"
        | "vigr" | "sysadminctl" | "dseditgroup" | "dsenableroot" | "pwpolicy" | "smbpasswd" | "pwconv"
        | "pwunconv" | "grpconv" | "grpunconv" | "systemd-sysusers" | "luseradd" | "luserdel" | "lusermod"
        | "lpasswd" | "pam-auth-update" | "rmuser" => |run, _| run.act(ChangeAccounts),
        // e.g. read: passwd -S; chage -l dev; visudo -c
        // e.g. refused: passwd -l dev
        "passwd" => |run, args| unless(run, args, "S|status", ChangeAccounts),
        "chage" | "chsh" => |run, args| unless(run, args, "l|list|list-shells", ChangeAccounts),
        "visudo" => |run, args| unless(run, args, "c|check", ChangeAccounts),
        // e.g. read: pw usershow dev; homectl list; groupmems -g docker -l
        // e.g. refused: pw useradd guest
        // e.g. refused: groupmems -g docker -a dev
        "pw" | "homectl" => |run, args| {
            let looks = |verb: &Arg<'_>| verb.is("show|usershow|groupshow|list|inspect");
            run.act(if args.iter().take(2).any(looks) { Inspect } else { ChangeAccounts });
        },
        "groupmems" => |run, args| unless(run, args, "l|list", ChangeAccounts),
        // e.g. refused: chpst -u root id
        "chpst" | "setuidgid" | "s6-setuidgid" => |run, args| {
            let options = super::wrappers::wraps(run, args, "u= U= b= e= n= l= L= m= d= o= p= f= c=", 0);
            run.act(if options.has("u") || run.name() != "chpst" { GainPrivilege } else { RunUnknown });
        },
        "faillock" => |run, args| given(run, args, "reset", ChangeAccounts),
        // e.g. read: dscl . -read /Users/dev
        // e.g. refused: dscl . -append /Groups/admin GroupMembership dev
        "dscl" => |run, args| {
            let looks =
                |verb: &str| ["read", "readall", "list", "ls", "search"].contains(&verb.trim_start_matches('-'));
            run.act(if args.get(1).is_some_and(|verb| looks(verb.outline())) { Inspect } else { ChangeAccounts });
        },
        // e.g. read: getent passwd dev
        // e.g. destructive: getent shadow
        "getent" => |run, args| {
            let database = Spec::new("s=").parse(args).operand(0);
            run.act(if database.is_some_and(|it| it.is("shadow|gshadow")) { RevealSecret } else { Inspect });
        },
        "lslogins" | "lastlog" | "finger" => inspects,
        _ => return None,
    })
}
