//! Phones and their emulators.

use crate::Act::{ChangeLocalState, DeleteResource, Inspect};
use crate::Arg;
use crate::options::Spec;
use crate::programs::Program;
use crate::programs::output::joined;
use crate::programs::table::{Table, does, via};
use crate::reader::{Run, Site};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        "adb" => |run, args| ADB.describe(run, args),
        "simctl" => |run, args| SIMULATOR.describe(run, args),
        _ => return None,
    })
}

// e.g. read: adb devices
// e.g. write: adb install app.apk; adb shell input tap 1 1
// e.g. escalated: adb -s emulator-5554 shell rm -rf /sdcard/DCIM
const ADB: Table = Table {
    options: Spec::new("s= t= H= P=").in_order(),
    entries: &[does(Inspect, "devices|version|get-state"), via(shell, "shell|exec-out")],
    otherwise: ChangeLocalState,
};

fn shell(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    run.act(ChangeLocalState);
    run.moves_to(Site::Remote);
    run.runs_shell(&joined(&ADB.options.parse(args).operands), &[]);
}

// e.g. read: xcrun simctl list devices
// e.g. write: xcrun simctl boot 'iPhone 16'
// e.g. escalated: xcrun simctl erase all
const SIMULATOR: Table = Table {
    options: Spec::new("set="),
    entries: &[does(Inspect, "list|listapps|get_app_container|help"), does(DeleteResource, "erase|delete")],
    otherwise: ChangeLocalState,
};
