//! The tools that read and edit object files, under the names that each toolchain gives them.

use super::{Program, reads, writes};
use crate::options::Spec;
use crate::{Access, Act, Arg};

/// How the names of LLVM's tools, elfutils' and those for another machine begin.
const TOOLCHAINS: &str = "llvm|eu|wasm|x86_64|i686|aarch64|arm|riscv32|riscv64|avr|xtensa|mips|powerpc64le|s390x";

pub(super) fn find(name: &str) -> Option<Program> {
    Some(match without_toolchain(name) {
        // e.g. read: nm -C target/debug/app; llvm-objdump-18 -d target/debug/app; arm-none-eabi-size a.elf
        // e.g. write: nm --plugin ./hook.so target/debug/app
        // e.g. write: shop-size a.elf
        "nm" | "objdump" | "readelf" | "readobj" | "size" | "addr2line" | "dwarfdump" => |run, args| {
            let options = Spec::gnu("plugin= out-file=").parse(args);
            reads(run, Access::Load, &options.operands);
            if options.has("plugin|out-file") || options.has("o") && run.name().contains("dwarfdump") {
                run.act(Act::RunUnknown);
            }
        },
        // e.g. write: objcopy -O binary target/debug/app app.bin
        // e.g. destructive: patchelf --set-rpath /opt/lib /usr/local/bin/tool
        "objcopy" | "patchelf" | "install_name_tool" => |run, args| {
            let only_prints = args.iter().any(|arg| arg.starts_with("--print-"));
            run.act(Act::Build);
            writes(run, args.last().copied().filter(|last| !only_prints && !last.starts_with("-")));
        },
        _ => return None,
    })
}

fn without_toolchain(name: &str) -> &str {
    match name.split_once('-') {
        Some((toolchain, rest)) if Arg::new(toolchain).is(TOOLCHAINS) => {
            rest.rsplit('-').find(|word| !Arg::new(word).is_number()).unwrap_or(name)
        }
        _ => name,
    }
}
