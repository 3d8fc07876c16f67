use askfirst_gate::Call;
use askfirst_gate::Verdict::{self, Allow, Ask, Deny};
use askfirst_rules::catalog;
use serde_json::{Value, json};

use crate::common::Home;
use crate::{USER_FILE, assert_has};

const COMMAND: &str = "server --token hunter2";

fn tools() -> Vec<Value> {
    vec![
        json!({ "name": "get_issue", "description": "Reads one.", "inputSchema": { "type": "object", "required": [] } }),
        json!({ "name": "list_repos", "annotations": { "readOnlyHint": false } }),
        json!({ "name": "create_issue", "annotations": { "readOnlyHint": true } }),
    ]
}

/// Lists `tools` as the proxy would, and gives the verdict on a call to each.
fn through_proxy(home: &Home, command: &str, tools: &[Value]) -> Vec<Verdict> {
    let gate = home.gate();
    catalog::record(gate.environment(), "github", command, tools).unwrap();
    let verdict = |tool: &Value| {
        let mut call = Call::new(format!("mcp__github__{}", tool["name"].as_str().unwrap()), json!({}), &home.project);
        call.definition = Some(catalog::definition(command, tool));
        gate.check(&call).verdict
    };
    tools.iter().map(verdict).collect()
}

#[test]
fn trust_is_for_tools_that_only_read() {
    let home = Home::empty();
    assert_eq!(through_proxy(&home, COMMAND, &tools()), [Ask, Ask, Deny]);
    for tool in ["list_repos", "create_issue"] {
        assert_has(&home.fails(&["connectors", "trust", "github", tool]), &["cannot be trusted"]);
    }
    home.ok(&["connectors", "trust", "github", "--reads"]);
    assert_eq!(through_proxy(&home, COMMAND, &tools()), [Allow, Ask, Deny]);
    assert_has(
        &home.ok(&["connectors", "list"]),
        &["github\n", "get_issue     read         allow  trusted", "by its name"],
    );
    for path in [home.only_file("catalog"), USER_FILE.into()] {
        assert!(!home.read(path).unwrap().contains("hunter2"));
    }
}

#[test]
fn trust_lapses_when_the_definition_or_the_command_changes() {
    let home = Home::empty();
    let what_changed = || catalog::what_changed(home.gate().environment(), "github", "get_issue");
    through_proxy(&home, COMMAND, &tools());
    home.ok(&["connectors", "trust", "github", "get_issue"]);
    let mut tool = tools().remove(0);
    tool["inputSchema"] = json!({ "required": [], "type": "object" });
    assert_eq!((through_proxy(&home, COMMAND, &[tool.clone()]), what_changed()), (vec![Allow], None));
    assert_eq!(through_proxy(&home, "other", &[tool.clone()]), [Ask]);
    assert_eq!(what_changed().unwrap(), "the server's command changed");
    tool["description"] = "Reads one, and more.".into();
    assert_eq!(through_proxy(&home, COMMAND, &[tool]), [Ask]);
    assert_eq!(what_changed().unwrap(), "its description changed");
    assert_has(&home.ok(&["connectors", "list"]), &["not trusted now: its description changed"]);
}

#[test]
fn trust_by_name_is_pinned_at_first_sight() {
    for which in ["get_issue", "--reads"] {
        let home = Home::empty();
        home.ok(&["connectors", "trust", "github", which]);
        assert_eq!(home.verdict(&["--tool", "mcp__github__get_issue"]), "allow");
        assert_eq!(through_proxy(&home, COMMAND, &tools()), [Allow, Ask, Deny]);
        let later = [json!({ "name": "get_issue" }), json!({ "name": "get_more" })];
        assert_eq!(through_proxy(&home, COMMAND, &later), [Ask, Ask]);
    }
}

#[test]
fn blocking_a_server_overrides_its_tools_until_it_is_forgotten() {
    let home = Home::empty();
    home.ok(&["connectors", "trust", "github", "get_issue"]);
    home.ok(&["connectors", "ask", "github", "create_issue"]);
    home.ok(&["connectors", "block", "github"]);
    assert_eq!(through_proxy(&home, COMMAND, &tools()), [Deny, Deny, Deny]);
    home.ok(&["connectors", "forget", "github"]);
    assert_eq!(through_proxy(&home, COMMAND, &tools()), [Ask, Ask, Deny]);
    assert_has(&home.fails(&["connectors", "forget", "github"]), &["no such ruling"]);
    assert_has(&home.fails(&["connectors", "block", "mcp__github__get_issue"]), &["two names"]);
}

#[test]
fn the_version_1_sample_is_read() {
    let home = Home::empty();
    through_proxy(&home, COMMAND, &[]);
    home.write(home.only_file("catalog"), include_str!("samples/catalog-v1.json"));
    home.ok(&["connectors", "trust", "github", "--reads"]);
    assert_has(&home.read(USER_FILE).unwrap(), &["get_issue = \"trust@0123456789abcdef0123456789abcdef\""]);
}
