//! Disks, partitions and volumes.

use askfirst_effects::Act::{ChangeSystem, DeleteResource, Inspect, RunUnknown, WipeDevice};
use askfirst_effects::{Access, Arg, Run, Spec};

use super::{given, unless};
use crate::records;

pub(crate) fn qemu_img(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let operands = Spec::new("O= f= o= p= bmap=").parse(args).operands;
    let only_looks = operands.first().is_some_and(|verb| verb.is("info|measure|compare|map"));
    fills_device(run, operands.last().copied().filter(|_| !only_looks));
}

pub(crate) fn fio(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::new("filename= rw|readwrite=").parse(args);
    let writes = options.values("rw").any(|pattern| !pattern.is("read|randread")) && !options.has("readonly");
    fills_device(run, options.value("filename").filter(|_| writes));
}

pub(crate) fn partclone(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    fills_device(run, Spec::gnu("o|O|output|overwrite= s|source=").parse(args).value("o"));
}

pub(crate) fn sgdisk(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    only_with(run, args, "-p|--print|-v|--verify");
}

pub(crate) fn parted(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    only_with(run, args, "-l|--list|-s|--script|-m|print|free|all|unit|s|B|MB|MiB|GB|GiB");
}

pub(crate) fn wipefs(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    match Spec::new("").parse(args).has("n|no-act") {
        true => run.act(Inspect),
        false => given(run, args, "a|all|o|offset", WipeDevice),
    }
}

pub(crate) fn badblocks(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "w|n", WipeDevice);
}

pub(crate) fn hdparm(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let erases =
        |arg: &Arg<'_>| ["--security-", "--trim", "--write", "--make-bad"].iter().any(|it| arg.starts_with(it));
    if args.iter().any(erases) { run.act(WipeDevice) } else { unless(run, args, "I|i|t|T|C", ChangeSystem) }
}

pub(crate) fn smartctl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    given(run, args, "s|smart|set|t|test|o|offlineauto|S|saveauto|X|abort", ChangeSystem);
}

pub(crate) fn diskutil(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let lowered: Vec<_> = args.iter().map(|arg| arg.outline().to_ascii_lowercase()).collect();
    records::DISKUTIL.describe(run, &lowered.iter().map(|word| Arg::new(word)).collect::<Vec<_>>());
}

pub(crate) fn zfs_destroy(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(if run.name() == "zpool" { WipeDevice } else { DeleteResource });
}

pub(crate) fn zfs_create(run: &mut Run<'_, '_>, _: &[Arg<'_>]) {
    run.act(if run.name() == "zpool" { WipeDevice } else { ChangeSystem });
}

// e.g. write: mkfs.ext4 -L data build/disk.img
pub(crate) fn formats(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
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
