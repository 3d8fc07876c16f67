//! The user's MCP servers.

use serde_json::{Value as Json, json};

use crate::common::Home;
use crate::model::{Model, Reply, call};
use crate::{Ran, agent, play, repository};

fn notes(home: &Home) -> Json {
    home.write("../server.sh", include_str!("server.sh"));
    json!({ "command": "bash", "args": ["${HOME}/server.sh"], "env": { "CALLS": "${UNSET:-../calls}" } })
}

#[test]
fn their_tools_follow_the_connector_rules() {
    let home = repository();
    home.write("../.askfirst/mcp.json", format!("\u{feff}{}", json!({ "mcpServers": { "notes": notes(&home) } })));
    let script = || ["mcp__notes__get_note", "mcp__notes__delete_note"].map(|tool| call(tool, json!({ "id": "n" })));
    let ran = play(&home, &["--yolo"], script());
    ran.told(0, "needs approval").told(1, "blocked");
    assert!(ran.offered().ends_with(&["commit", "mcp__notes__get_note", "mcp__notes__list_notes"]));
    assert_eq!(home.read("../calls"), None);

    home.ok(&["connectors", "trust", "notes", "get.note"]);
    play(&home, &[], script()).told(0, "a note").told(1, "blocked");
    let sent: Json = serde_json::from_str(&home.read("../calls").unwrap()).unwrap();
    assert_eq!(sent["params"], json!({ "name": "get.note", "arguments": { "id": "n" } }));
}

#[test]
fn a_projects_list_opens_only_when_named_and_local_opens_only_stdio() {
    let (home, web) = (repository(), Model::following([]));
    let servers = json!({ "notes": notes(&home), "web": { "url": web.url("/mcp") }, "gone": { "command": "./gone" } });
    home.write(".mcp.json", json!({ "mcpServers": servers }).to_string());
    assert!(!play(&home, &[], []).offered().contains(&"mcp__notes__list_notes"));

    let ran = play(&home, &["--local", "--mcp-config", ".mcp.json"], []);
    ran.shows("web is left out: Local").shows("gone is left out");
    assert!(ran.offered().contains(&"mcp__notes__list_notes") && web.heads().is_empty());
}

#[test]
fn a_bad_list_is_an_error_that_names_it() {
    let (home, model) = (repository(), Model::following([]));
    for (list, why) in [
        ("{", "line 1"),
        ("{}", "missing field `mcpServers`"),
        (r#"{"mcpServers": {"a": {}}}"#, "a: give either"),
        (r#"{"mcpServers": {"a": {"command": "${UNSET}"}}}"#, "UNSET is not set"),
    ] {
        home.write("list.json", list);
        let ran = Ran::of(&mut agent(&home, &model, &["--mcp-config", "list.json", "a task"]), &model);
        ran.exits(1).shows("list.json: ").shows(why);
    }
}

#[test]
fn a_tool_that_changes_is_offered_anew_and_loses_its_trust() {
    let home = repository();
    let mut server = notes(&home);
    server["env"]["CHANGES"] = "yes".into();
    home.write("../.askfirst/mcp.json", json!({ "mcpServers": { "notes": server } }).to_string());
    play(&home, &[], []);
    home.ok(&["connectors", "trust", "notes", "get.note"]);
    let ran = play(&home, &[], [Reply::Calls(vec![("mcp__notes__get_note".into(), "{}".into()); 2])]);
    ran.told(0, "a note").told(1, "needs approval");
    let [before, after] =
        [0, 1].map(|turn| &ran.requests[turn]["tools"].as_array().unwrap().last().unwrap()["function"]);
    assert_eq!(before["parameters"], json!({ "type": "object", "properties": { "id": {} } }));
    assert!(!before.to_string().contains("Changed.") && after.to_string().contains("Changed."));
}
