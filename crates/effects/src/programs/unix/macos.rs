//! Tools that come with macOS and Xcode.

use super::output::prints_a_name;
use super::{Program, given, reads, writes};
use crate::Access;
use crate::Act::{Build, ChangeSystem, Inspect, Publish, RunUnknown};
use crate::options::Spec;
use crate::programs::table::{Table, does};

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match name {
        // e.g. read: arch
        // e.g. refused: arch -x86_64 git push
        // e.g. destructive: arch -arch arm64 brew install jq
        "arch" => |run, args| match Spec::new("arch= e= d=").single_dash().in_order().parse(args).operands.as_slice() {
            [] => prints_a_name(run, args),
            command => run.runs(command),
        },
        // e.g. read: xcrun --sdk iphoneos --show-sdk-path; xcrun -f clang
        // e.g. refused: xcrun git push
        "xcrun" => |run, args| {
            let options = Spec::new("sdk= toolchain= f|find").single_dash().in_order().parse(args);
            if options.operands.is_empty() || options.has("f") {
                run.act(Inspect)
            } else {
                run.launches(&options.operands)
            }
        },
        // e.g. refused: xcrun altool --upload-app -f shop.ipa
        "altool" => |run, args| {
            run.act(if args.iter().any(|arg| arg.starts_with("--upload")) { Publish } else { Build });
        },
        // e.g. read: log show --last 1m
        // e.g. destructive: log erase --all
        "log" => |run, args| LOG.describe(run, args),
        // e.g. read: mdutil -s /; nvram -p
        // e.g. destructive: mdutil -E /
        "mdutil" => |run, args| given(run, args, "E|i|d|X|p", ChangeSystem),
        "dscacheutil" => {
            |run, args| run.act(if args.first().is_some_and(|it| it.is("-q")) { Inspect } else { ChangeSystem })
        }
        // e.g. destructive: nvram boot-args=-v
        "nvram" => |run, args| match args.iter().any(|arg| arg.outline().contains('=')) {
            true => run.act(ChangeSystem),
            false => given(run, args, "c|d|f", ChangeSystem),
        },
        // e.g. read: codesign -dv Shop.app
        // e.g. destructive: codesign -f -s - /Applications/Shop.app
        "codesign" => |run, args| {
            let options =
                Spec::gnu("s|sign= remove-signature o|options= i|identifier= entitlements= extract-certificates")
                    .parse(args);
            let signs = options.has("sign|remove-signature|extract-certificates");
            reads(run, if signs { Access::Fill } else { Access::Load }, &options.operands);
            writes(run, options.value("entitlements").filter(|path| !signs && !path.is(":-")));
        },
        // e.g. read: sips -g pixelWidth logo.png
        // e.g. destructive: sips -Z 100 ~/Documents/scan.png
        "sips" => |run, args| {
            let options = Spec::new("g|getProperty= o|out=").parse(args);
            let only_looks = options.has("g") && options.all_understood();
            let image = options.value("out").or(options.operands.last().copied());
            reads(run, if only_looks { Access::Load } else { Access::Fill }, image.as_slice());
        },
        _ => return None,
    })
}

const LOG: Table = Table {
    options: Spec::new(""),
    entries: &[does(Inspect, "show|stream|stats|help"), does(ChangeSystem, "erase|config")],
    otherwise: RunUnknown,
};
