//! A hook is a fresh process for every tool call, and most of its time goes to loading the binary. Link options live
//! here, and not in `.cargo/config.toml`, so that they hold for `cargo install` too.

use std::env;
use std::io;
use std::path::PathBuf;
use std::process::Command;

const HOOK_ORDER: &str = "link/hook.ld";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={HOOK_ORDER}");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("CARGO_CFG_TARGET_OS") != "linux" || variable("CARGO_CFG_TARGET_ENV") != "gnu" || is_static {
        return Ok(());
    }
    // At a fixed address, the tables of the agent and the proxy need no relocating. Libraries, stack and heap are
    // still placed at random.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // The unwinder, linked in, saves loading libgcc_s.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    // Side by side, the functions that a hook runs take far fewer page faults.
    if variable("PROFILE") == "release" && links_with_lld()? {
        println!("cargo::rustc-link-arg-bins=-T{}", std::path::absolute(HOOK_ORDER)?.display());
    }
    Ok(())
}

/// gold and mold cannot insert a section, and GNU ld takes many minutes to match the names.
fn links_with_lld() -> io::Result<bool> {
    let folder = PathBuf::from(variable("OUT_DIR"));
    std::fs::write(folder.join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(&folder).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    // lld signs what it links.
    Ok(rustc.output()?.status.success()
        && String::from_utf8_lossy(&std::fs::read(folder.join("probe"))?).contains("Linker: LLD"))
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
