//! An agent with tools of its own puts each call through the gate: `cargo run -p askfirst-gate --example embed`.

use askfirst_gate::{Answer, Call, Gate, Level, Request};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A real agent leaves out `home`, and so shares the user's rules, log and undo store.
    let home = tempfile::tempdir()?;
    let gate = Gate::builder()
        .home(home.path())
        .surface("shop-agent")
        .tool("find_order", Level::Read)
        .tool("refund_order", Level::Destructive)
        .build()?;

    // This stands for the agent's own dialog. `ask::Terminal` and `ask::Desk` are ready-made ones.
    let dialog = |request: &Request| match request.call.args.get("cents").and_then(|cents| cents.as_u64()) {
        Some(..=500) => Answer::Once,
        _ => Answer::No("offer a voucher".into()),
    };

    let cwd = std::env::current_dir()?;
    for call in [
        Call::new("find_order", json!({ "id": 7 }), &cwd),
        Call::new("refund_order", json!({ "id": 7, "cents": 300 }), &cwd),
        Call::new("refund_order", json!({ "id": 8, "cents": 90_000 }), &cwd),
        Call::shell("cargo test && git push", &cwd),
    ] {
        match gate.authorize(call, &[&dialog]) {
            Ok(permit) => println!("run {} {}", permit.call().tool, permit.call().args),
            Err(refusal) => println!("{refusal}"),
        }
    }
    Ok(())
}
