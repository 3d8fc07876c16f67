//! Disks, partitions and volumes.

use super::{Program, given, inspects, unless};
use crate::Act::{ChangeSystem, DeleteResource, Inspect, RunUnknown, WipeDevice};
use crate::options::Spec;
use crate::programs::table::{Table, does, guarded};
use crate::reader::Run;
use crate::{Access, Arg};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. refused: mkfs -t ext4 /dev/sda1
        // e.g. refused: newfs_apfs disk2s1
        "mkfs" | "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "mkexfatfs" | "newfs" | "make-bcache" | "mkudffs"
        | "mkreiserfs" => formats,
        _ if name.starts_with("mkfs.") || name.starts_with("newfs_") => formats,
        // e.g. refused: lvremove -f vg/data
        "blkdiscard" | "cfdisk" | "gparted" | "growpart" | "nwipe" | "pvcreate" | "pvremove" | "vgremove"
        | "lvremove" | "lvreduce" | "resize2fs" | "grub-install" | "flashrom" | "sg_format" | "sg_sanitize" => {
            |run, _| run.act(WipeDevice)
        }
        // e.g. write: qemu-img convert -O raw disk.qcow2 disk.img; fio --name=a --filename=/tmp/a --rw=write
        // e.g. write: qemu-img convert /dev/sda disk.qcow2
        // e.g. refused: qemu-img convert -O raw disk.qcow2 /dev/sda
        // e.g. refused: bmaptool copy disk.img /dev/mmcblk0
        "qemu-img" | "bmaptool" | "e2image" | "rpi-imager" | "scrub" | "f3probe" | "isohybrid" => |run, args| {
            let operands = Spec::new("O= f= o= p= bmap=").parse(args).operands;
            let only_looks = operands.first().is_some_and(|verb| verb.is("info|measure|compare|map"));
            fills_device(run, operands.last().copied().filter(|_| !only_looks));
        },
        // e.g. refused: fio --name=a --filename=/dev/nvme0n1 --rw=randwrite
        "fio" => |run, args| {
            let options = Spec::new("filename= rw|readwrite=").parse(args);
            let writes = options.values("rw").any(|pattern| !pattern.is("read|randread")) && !options.has("readonly");
            fills_device(run, options.value("filename").filter(|_| writes));
        },
        // e.g. refused: partclone.restore -s disk.img -o /dev/sda1
        _ if name.starts_with("partclone.") => {
            |run, args| fills_device(run, Spec::gnu("o|O|output|overwrite= s|source=").parse(args).value("o"))
        }
        // e.g. read: fdisk -l; sfdisk --dump /dev/sda
        // e.g. refused: echo w | fdisk /dev/sda
        "fdisk" | "gdisk" => |run, args| unless(run, args, "l|list|list-details", WipeDevice),
        "sfdisk" => |run, args| unless(run, args, "l|list|d|dump|J|json|s|show-size|F|list-free", WipeDevice),
        // e.g. read: sgdisk -p /dev/sda; parted -s /dev/sda unit GB print; parted -l
        // e.g. refused: sgdisk -p --zap-all /dev/sda
        // e.g. refused: parted /dev/sda print mklabel gpt
        "sgdisk" => |run, args| only_with(run, args, "-p|--print|-v|--verify"),
        "parted" => |run, args| {
            only_with(run, args, "-l|--list|-s|--script|-m|print|free|all|unit|s|B|MB|MiB|GB|GiB");
        },
        // e.g. read: wipefs /dev/sda
        // e.g. refused: wipefs -a /dev/sda
        "wipefs" => |run, args| match Spec::new("").parse(args).has("n|no-act") {
            true => run.act(Inspect),
            false => given(run, args, "a|all|o|offset", WipeDevice),
        },
        "badblocks" => |run, args| given(run, args, "w|n", WipeDevice),
        "hdparm" => |run, args| {
            let erases =
                |arg: &Arg<'_>| ["--security-", "--trim", "--write", "--make-bad"].iter().any(|it| arg.starts_with(it));
            if args.iter().any(erases) { run.act(WipeDevice) } else { unless(run, args, "I|i|t|T|C", ChangeSystem) }
        },
        // e.g. read: smartctl -a /dev/sda
        "smartctl" => |run, args| given(run, args, "s|smart|set|t|test|o|offlineauto|S|saveauto|X|abort", ChangeSystem),
        "mdadm" => |run, args| unless(run, args, "D|detail|E|examine|Q|query", WipeDevice),
        "fsck" | "e2fsck" | "xfs_repair" | "tune2fs" => |run, args| unless(run, args, "n|N|l", ChangeSystem),
        "lvcreate" | "lvextend" | "lvresize" | "vgcreate" | "vgextend" | "vgchange" | "lvchange" | "partprobe"
        | "mknod" | "fstrim" => |run, _| run.act(ChangeSystem),
        "blkid" | "lvs" | "vgs" | "pvs" | "lvdisplay" | "vgdisplay" | "pvdisplay" | "dumpe2fs" => inspects,
        "diskutil" => |run, args| {
            let lowered: Vec<_> = args.iter().map(|arg| arg.outline().to_ascii_lowercase()).collect();
            DISKUTIL.describe(run, &lowered.iter().map(|word| Arg::new(word)).collect::<Vec<_>>());
        },
        "zfs" | "zpool" | "btrfs" | "bcachefs" | "cryptsetup" | "nvme" | "dmsetup" | "lvm" | "tmutil" | "asr" => {
            |run, args| VOLUMES.describe(run, args)
        }
        _ => return None,
    })
}

// e.g. write: mkfs.ext4 -L data build/disk.img
fn formats(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let operands = Spec::new("t= L= b= O= E= U= d= m= i= N=").parse(args).operands;
    match operands.as_slice() {
        [image] if image.literal().is_some() && (run.exists(image) || image.outline().ends_with(".img")) => {
            run.file(Access::Overwrite, image)
        }
        _ => run.act(WipeDevice),
    }
}

/// A tool of many uses, of which only a `target` that is a device is described.
fn fills_device(run: &mut Run<'_, '_>, target: Option<Arg<'_>>) {
    run.act(RunUnknown);
    run.files(Access::Overwrite, target.filter(|path| path.starts_with("/dev/")));
}

/// It only looks if, besides a device, it is given some of the words in `looks` and no other.
fn only_with(run: &mut Run<'_, '_>, args: &[Arg<'_>], looks: &str) {
    let mut words = args.iter().filter(|arg| !arg.starts_with("/dev/")).peekable();
    run.act(if words.peek().is_some() && words.all(|word| word.is(looks)) { Inspect } else { WipeDevice });
}

// e.g. read: diskutil list; diskutil apfs list
// e.g. destructive: diskutil unmountDisk disk2
// e.g. refused: diskutil eraseDisk APFS Empty disk2
// e.g. refused: diskutil apfs deleteVolume disk3s1
const DISKUTIL: Table = Table {
    options: Spec::new("").single_dash(),
    entries: &[
        does(Inspect, "list*|info*|activity|verify*"),
        does(Inspect, "apfs|ap|cs|corestorage list*|info*"),
        does(
            WipeDevice,
            "** *erase|erase*|reformat|*partition|*partitions|partitiondisk|zerodisk|randomdisk|delete*|resize*",
        ),
    ],
    otherwise: ChangeSystem,
};

// e.g. read: zfs list -t snapshot; btrfs subvolume list /; cryptsetup luksDump /dev/sda2
// e.g. destructive: zfs snapshot tank@now
// e.g. escalated: zfs destroy -r tank/data
// e.g. refused: cryptsetup luksFormat /dev/sda2
// e.g. refused: btrfs device add /dev/sdb /
// e.g. refused: zpool destroy tank
const VOLUMES: Table = Table {
    options: Spec::new(""),
    entries: &[
        does(Inspect, "list*|get|status|iostat|history|diff|ls|info|table|luksDump|isLuks|smart-log|id-*|lvs|vgs|pvs"),
        does(Inspect, "subvolume|filesystem|fi|device list|show|df|du|usage|stats"),
        guarded(|run, _| run.act(if run.name() == "zpool" { WipeDevice } else { DeleteResource }), "destroy"),
        guarded(|run, _| run.act(if run.name() == "zpool" { WipeDevice } else { ChangeSystem }), "create"),
        does(
            WipeDevice,
            "luksFormat|luksErase|erase|reencrypt|format|sanitize|write*|labelclear|wipe_table|*remove|remove_all",
        ),
        does(WipeDevice, "restore --erase"),
        does(WipeDevice, "device add"),
        does(WipeDevice, "replace start"),
        does(DeleteResource, "rollback|delete*|luksKillSlot|luksRemoveKey"),
        does(DeleteResource, "subvolume delete"),
    ],
    otherwise: ChangeSystem,
};
