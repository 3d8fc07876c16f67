//! The machine's mounts, network, kernel and preferences.

use super::{Program, given, inspects, reads};
use crate::Act::{ChangeSystem, Inspect};
use crate::options::Spec;
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. read: mount -t ext4; hostname -f; ifconfig en0; route -n; swapon --show
        // e.g. destructive: mount -o remount,rw /
        // e.g. destructive: hostname box
        // e.g. destructive: ifconfig en0 down
        "mount" => |run, args| sets_with(run, args, "t|types= a|all", 0, "a"),
        "hostname" => |run, args| sets_with(run, args, "F|file=", 0, "F"),
        "swapon" => |run, args| sets_with(run, args, "a|all", 0, "a"),
        "ifconfig" | "iwconfig" => |run, args| sets_with(run, args, "", 1, ""),
        "losetup" => |run, args| sets_with(run, args, "d|detach|D|detach-all", 0, "d"),
        "route" => |run, args| by_verb(run, args, 0, "get"),
        "umount"
        | "swapoff"
        | "modprobe"
        | "insmod"
        | "rmmod"
        | "ifup"
        | "ifdown"
        | "dhclient"
        | "setenforce"
        | "setsebool"
        | "iptables-restore"
        | "update-grub"
        | "update-initramfs"
        | "update-ca-certificates"
        | "update-ca-trust"
        | "locale-gen"
        | "ntpdate"
        | "wg-quick"
        | "tccutil"
        | "kextload"
        | "kextunload" => |run, _| run.act(ChangeSystem),
        "iptables-save" | "getenforce" | "sestatus" | "modinfo" | "sensors" | "systemd-detect-virt" => inspects,
        // e.g. read: sysctl -n hw.ncpu
        // e.g. destructive: sysctl vm.swappiness=1
        "sysctl" => |run, args| match args.iter().any(|arg| arg.outline().contains('=')) {
            true => run.act(ChangeSystem),
            false => given(run, args, "w|write|p|f|load|system", ChangeSystem),
        },
        "ip" => ip,
        // e.g. read: ss -ltnp; iptables -t nat -nvL
        // e.g. destructive: iptables -F
        "ss" => |run, args| given(run, args, "K|kill|D|diag", ChangeSystem),
        "arp" => |run, args| given(run, args, "d|s|f|delete|set", ChangeSystem),
        "hwclock" => |run, args| given(run, args, "set|w|systohc|s|hctosys|a|adjust", ChangeSystem),
        "iptables" | "ip6tables" => |run, args| {
            let options = Spec::gnu("t|table= L|list|S|list-rules|C|check Z|zero").parse(args);
            run.act(if options.has("L") && !options.has("Z") { Inspect } else { ChangeSystem });
        },
        "pfctl" => |run, args| sets_with(run, args, "s= a=", 0, "d|e|E|f|F|k|K|T|X"),
        "firewall-cmd" | "networksetup" | "systemsetup" | "scutil" | "spctl" => |run, args| {
            let looks = |option: &Arg<'_>| {
                let name = option.outline().trim_start_matches('-');
                ["get", "list", "query", "stat", "print", "dns", "proxy", "assess"]
                    .iter()
                    .any(|it| name.starts_with(it))
            };
            let mut options = args.iter().filter(|arg| arg.starts_with("-")).peekable();
            run.act(if options.peek().is_some() && options.all(looks) { Inspect } else { ChangeSystem });
        },
        // e.g. read: ufw status; defaults read com.apple.dock; timedatectl; nmcli device status
        // e.g. destructive: ufw disable
        // e.g. destructive: defaults write com.apple.dock autohide -bool true
        "ufw" | "nft" | "hostnamectl" | "timedatectl" | "localectl" | "resolvectl" | "networkctl" | "csrutil"
        | "fdesetup" | "gsettings" | "dconf" | "xdg-settings" | "xdg-mime" => {
            |run, args| by_verb(run, args, 0, "status|show|list|get|query|read|dump|list-keys|list-timezones")
        }
        "defaults" => |run, args| {
            let verb = args.iter().find(|arg| !arg.starts_with("-"));
            run.act(if verb.is_none_or(|it| it.is("read|read-type|domains|find|help")) {
                Inspect
            } else {
                ChangeSystem
            });
        },
        "nmcli" | "tc" | "bridge" => |run, args| by_verb(run, args, 1, "show|status|list"),
        "nvidia-smi" => |run, args| {
            let looks = |arg: &Arg<'_>| {
                arg.is("-L|-q|-l|-i") || arg.is_number() || arg.starts_with("--query") || arg.starts_with("--format")
            };
            run.act(if args.iter().all(looks) { Inspect } else { ChangeSystem });
        },
        // e.g. read: plutil -p Info.plist
        // e.g. write: plutil -replace Version -string 2 Info.plist
        "plutil" => |run, args| match args {
            [verb, paths @ ..] if verb.is("-p|-lint") => reads(run, Access::Show, paths),
            _ => {
                let output = Spec::new("o=").single_dash().parse(args).value("o").or(args.last().copied());
                reads(run, Access::Overwrite, output.as_slice());
            }
        },
        _ => return None,
    })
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
fn ip(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("n|netns= f|family= b|batch=").single_dash().in_order().parse(args);
    let only_looks = options.operand(1).is_none_or(|verb| verb.is("show|sh|list|ls|lst|get")) && !options.has("b");
    run.act(if only_looks { Inspect } else { ChangeSystem });
    if options.operand(1).is_some_and(|verb| verb.is("exec")) {
        run.runs(options.operands_from(3));
    }
}
