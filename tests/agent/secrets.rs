//! No value reaches the model by accident, or is stored. The value here is made up.

use serde_json::json;

use crate::model::{call, shell, write};
use crate::{play, repository};

const VALUE: &str = "Zq8x7Lm2Vb9Kd4Tp";

#[test]
fn each_tool_masks_before_it_cuts() {
    let home = repository();
    home.write(".env", format!("SHOP_TOKEN={VALUE}\n"));
    home.write("AGENTS.md", format!("Log in with {VALUE}."));
    home.write("debug.log", format!("{}{VALUE}\n", "x".repeat(290)));
    home.write("long.log", format!("{}{VALUE}{VALUE}\n", "x".repeat((32 << 10) - 10)));
    let ran = play(
        &home,
        &[],
        [
            shell("grep -r SHOP_TOKEN ."),
            call("read", json!({ "path": "debug.log" })),
            call("read", json!({ "path": "long.log" })),
            call("grep", json!({ "pattern": "^x{290}[^x]" })),
            write("copy.txt", "SHOP_TOKEN=[secret: SHOP_TOKEN]\n"),
        ],
    );
    ran.told(0, "SHOP_TOKEN=[secret: SHOP_TOKEN]")
        .told(1, "x[secret: SHOP_TOKEN]")
        .told(2, "x[secret")
        .told(3, "x[secret");
    ran.told(4, "marker of the secret SHOP_TOKEN");
    assert!(
        ran.requests.iter().all(|request| !request.to_string().contains("Zq8x")) && home.read("copy.txt").is_none()
    );
}

#[test]
fn what_the_user_let_the_model_see_is_still_not_stored() {
    let home = repository();
    home.write(".env", format!("SHOP_TOKEN={VALUE}\n"));
    let read = || [call("read", json!({ "path": ".env" })), shell(&format!("echo {VALUE} > /dev/null"))];
    home.ok(&["approvals", "allow", "read:.env"]);
    play(&home, &[], read()).told(0, VALUE);
    let found = home
        .command("grep")
        .args(["-rl", "--exclude-dir=objects", VALUE])
        .arg(home.home.join(".askfirst"))
        .output()
        .unwrap();
    assert_eq!((found.status.code(), crate::common::text(&found.stdout)), (Some(1), String::new()));
}
