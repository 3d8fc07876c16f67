//! A hook is a fresh process for every tool call, and most of its time goes to the dynamic loader. Link options live
//! here, and not in `.cargo/config.toml`, so that they hold for `cargo install` too.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|actual| actual == value);
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the tables of the agent and the proxy need no relocating. Libraries, stack and heap
        // are still placed at random.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder, linked in, saves loading libgcc_s.
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
}
