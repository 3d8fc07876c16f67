//! A real host in a scratch home, with its own approvals off, driven one call at a time.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::model::{Model, Turn};
use crate::common::Home;

pub(super) const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/real/server.mjs");
const PATIENCE: Duration = Duration::from_secs(240);

pub(super) struct Agent<'a> {
    host: &'static str,
    home: &'a Home,
    model: Model,
    process: Option<Child>,
    turn: Option<Turn>,
}

impl<'a> Agent<'a> {
    /// Writes the host's settings, with the MCP server `my-srv`.
    pub(super) fn set_up(host: &'static str, home: &'a Home) -> Agent<'a> {
        let routes = std::fs::read_to_string("/proc/net/route").unwrap();
        assert!(routes.lines().count() <= 1, "this has a route to the network; run it by .ci/e2e/hosts.sh");
        let model = Model::start();
        let marks = home.project.to_str().unwrap();
        let servers = json!({"my-srv": {"command": "node", "args": [SERVER, marks]}});
        let (path, settings) = match host {
            "claude" => (".claude.json", json!({"mcpServers": servers}).to_string()),
            "codex" => (
                ".codex/config.toml",
                format!(
                    "model = 'gpt-5.5'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n\
                 analytics.enabled = false\nfeatures = {{ plugins = false, apps = false }}\n\
                 [model_providers.mock]\nname = 'mock'\nbase_url = '{}/v1'\nenv_key = 'MOCK_KEY'\nwire_api = 'responses'\n\
                 [mcp_servers.my-srv]\ncommand = 'node'\nargs = ['{SERVER}', '{marks}']\nrequired = true\n\
                 startup_timeout_sec = 120\ndefault_tools_approval_mode = 'approve'\n",
                    model.address
                ),
            ),
            "gemini" => (
                ".gemini/settings.json",
                json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                    "mcpServers": servers,
                })
                .to_string(),
            ),
            "copilot" => (".copilot/mcp-config.json", json!({"mcpServers": servers}).to_string()),
            _ => (
                ".config/opencode/opencode.json",
                json!({
                    "autoupdate": false, "share": "disabled", "model": "mock/m", "permission": "allow",
                    "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}},
                        "options": {"baseURL": format!("{}/v1", model.address), "apiKey": "dummy"}}},
                    "mcp": {"my-srv": {"type": "local", "command": ["node", SERVER, marks], "timeout": 120_000}},
                })
                .to_string(),
            ),
        };
        home.write(format!("../{path}"), settings);
        Agent { host, home, model, process: None, turn: None }
    }

    pub(super) fn start(&mut self, more_args: &[&str]) {
        let (variables, args) = match self.host {
            "claude" => (
                "ANTHROPIC_BASE_URL=BASE ANTHROPIC_API_KEY=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
                 DISABLE_AUTOUPDATER=1 DISABLE_TELEMETRY=1 ENABLE_TOOL_SEARCH=false",
                "-p go --permission-mode bypassPermissions",
            ),
            "codex" => ("MOCK_KEY=dummy", "exec go -s danger-full-access"),
            "gemini" => (
                "GOOGLE_GEMINI_BASE_URL=BASE GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true",
                "-m gemini-2.5-pro -p go --approval-mode yolo",
            ),
            "copilot" => (
                "COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_PROVIDER_BASE_URL=BASE/v1 \
                 COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=mock",
                "-p go --allow-all-tools --allow-all-paths",
            ),
            _ => (
                "OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 \
                 OPENCODE_DISABLE_LSP_DOWNLOAD=1 npm_config_offline=true",
                "run go",
            ),
        };
        let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
        let output = File::create(self.output()).unwrap();
        let mut command = self.command();
        command.envs(variables.map(|(name, value)| (name, value.replace("BASE", &self.model.address))));
        command.args(args.split(' ')).args(more_args);
        command.stdout(output.try_clone().unwrap()).stderr(output).process_group(0);
        self.process = Some(command.spawn().unwrap());
        self.turn = Some(self.next_turn());
    }

    /// By its full path, so that it can only be the copy that the script installed.
    fn command(&self) -> Command {
        let folder = PathBuf::from(std::env::var_os("E2E_DIR").unwrap());
        let mut command = self.home.command(folder.join(self.host).join("node_modules/.bin").join(self.host));
        command.env("SHELL", "/bin/bash").env("PWD", &self.home.project);
        command
    }

    fn output(&self) -> PathBuf {
        self.home.home.join("output")
    }

    fn next_turn(&mut self) -> Turn {
        let began = Instant::now();
        loop {
            if let Some(turn) = self.model.next_turn(Duration::from_millis(200)) {
                return turn;
            }
            let has_ended = self.process.as_mut().unwrap().try_wait().unwrap().is_some();
            assert!(!has_ended && began.elapsed() < PATIENCE, "no request came: {:?}", self.home.read(self.output()));
        }
    }

    pub(super) fn offered_tools(&self) -> Vec<String> {
        self.turn.as_ref().unwrap().tools()
    }

    /// Has the model make a call, and gives what it is told next.
    pub(super) fn call(&mut self, tool: &str, args: Value) -> String {
        let turn = self.turn.take().unwrap();
        let known = turn.history().len();
        turn.reply(Some((tool, &args)));
        let turn = self.next_turn();
        let told = json!(turn.history()[known..]).to_string();
        self.turn = Some(turn);
        told
    }

    pub(super) fn shell(&mut self, command: &str) -> String {
        match self.host {
            "codex" => self.call("exec_command", json!({"cmd": command, "yield_time_ms": 30_000})),
            host => self.call(crate::support::shell_tool(host), json!({"command": command, "description": "x"})),
        }
    }

    pub(super) fn write(&mut self, name: &str) -> String {
        let path = self.home.project.join(name);
        match self.host {
            "claude" => self.call("Write", json!({"file_path": path, "content": "hi\n"})),
            "codex" => {
                self.call("apply_patch", format!("*** Begin Patch\n*** Add File: {name}\n+hi\n*** End Patch\n").into())
            }
            "gemini" => self.call("write_file", json!({"file_path": path, "content": "hi\n"})),
            "copilot" => self.call("create", json!({"path": path, "file_text": "hi\n"})),
            _ => self.call("write", json!({"filePath": path, "content": "hi\n"})),
        }
    }

    pub(super) fn connector(&mut self, tool: &str) -> String {
        let prefix = match self.host {
            "claude" => "mcp__my-srv__",
            "codex" => "mcp__my_srv/",
            "gemini" => "mcp_my-srv_",
            "copilot" => "my-srv-",
            _ => "my-srv_",
        };
        self.call(&format!("{prefix}{tool}"), json!({"text": "hi"}))
    }
}

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&process),
                rustix::process::Signal::KILL,
            );
            let _ = process.wait();
        }
    }
}
