//! `install --mcp`.

use serde_json::json;

use crate::common::{BINARY, Home};

const CODEX: &str = "# mine\r\n[mcp_servers.files]\r\ncommand = 'npx' # why\r\nargs = [\r\n  '-y',\r\n  'files',\r\n]\r\n\r\n\
    [mcp_servers.web]\r\nurl = \"https://a.example/mcp\"\r\nhttp_headers = { Authorization = \"Bearer hush\" }\r\n";

#[test]
fn servers_are_wrapped_and_come_back_exactly() {
    let remote = r#""url": "https://a.example/mcp", "headers": {"Authorization": "Bearer hush"}"#;
    let servers = format!(r#"{{"files": {{"command": "npx", "args": []}}, "web": {{"type": "http", {remote}}}}}"#);
    let opencode = format!(
        r#"{{"mcp": {{"files": {{"type": "local", "command": ["npx"]}}, "web": {{"type": "remote", {remote}}}}}}}"#
    );
    let plain = format!("{{\"mcpServers\": {servers}}}\n");
    let files = [
        ("claude", "../.claude.json", format!(r#"{{"projects": {{"/p": {plain}}}}}"#)),
        ("claude --project", ".mcp.json", plain.clone()),
        ("codex", "../.codex/config.toml", CODEX.into()),
        ("gemini", "../.gemini/settings.json", plain.replace(r#""type": "http", "url""#, r#""httpUrl""#)),
        ("copilot", "../.copilot/mcp-config.json", plain.clone()),
        ("cursor", "../.cursor/mcp.json", plain.clone()),
        ("opencode", "../.config/opencode/opencode.jsonc", opencode),
    ];
    for (host, path, original) in files {
        let home = Home::empty();
        home.write(path, &original);
        let said = home.alone_ok(&format!("install {host} --mcp --yes"));
        assert!(said.matches("+ MCP server").count() == 2 && !said.contains("hush"), "{said}");
        assert!(home.alone_ok(&format!("install {host} --mcp")).contains("Already installed"));
        assert_eq!(home.alone_ok("doctor").matches("behind the proxy").count(), 2);
        home.alone_ok(&format!("uninstall {host} --yes"));
        assert_eq!(home.read(path).unwrap(), original);
    }
}

#[test]
fn secrets_stay_off_the_command_line_and_the_entry_alone_can_be_unwrapped() {
    let (home, path) = (Home::empty(), "../.claude.json");
    let web = json!({"type": "sse", "url": "https://a.example/sse", "headers": {"X-Key": "${KEY}"}});
    home.write(path, json!({"mcpServers": {"web": web}}).to_string());
    home.alone_ok("install claude --mcp --yes");
    let mut settings = home.json(path);
    let args = ["mcp", "--name", "web", "--url", "https://a.example/sse", "--header-env", "X-Key=ASKFIRST_HEADER_1"];
    let env = json!({"ASKFIRST_WRAPPED": "url sse", "ASKFIRST_HEADER_1": "${KEY}"});
    assert_eq!(settings["mcpServers"]["web"], json!({"type": "stdio", "command": BINARY, "args": args, "env": env}));
    settings["starts"] = 2.into();
    home.write(path, settings.to_string());
    home.alone_ok("uninstall --yes");
    assert_eq!(home.json(path), json!({"mcpServers": {"web": web}, "starts": 2}));
}

#[test]
fn servers_that_the_proxy_would_break_or_expose_are_left_and_named() {
    let (home, path) = (Home::empty(), "../.cursor/mcp.json");
    let original = json!({"mcpServers": {
        "signs-in": {"url": "https://a.example/mcp", "oauth": {}, "headers": {"A": "b"}},
        "bare": {"url": "https://localhost.example/mcp"},
        "keyed": {"url": "http://localhost:1/mcp?key=hush"},
        "a__b": {"command": "x"},
        "a_": {"command": "x"},
    }});
    home.write(path, original.to_string());
    let said = home.alone_ok("install --mcp --yes");
    assert!(said.matches("is left alone").count() == 5 && said.contains("OAuth"), "{said}");
    assert_eq!(home.json(path), original);
}
