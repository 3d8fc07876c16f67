//! A real host in a scratch home, with its own approvals off, driven one call at a time.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::interactive::Tmux;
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
    /// How much of the history the model had seen at its last call.
    known: usize,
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
                    "autoupdate": false, "share": "disabled", "model": "mock/m", "permission": {"*": "allow", "bash": {"*": "allow", "mkdir *": "deny"}},
                    "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}},
                        "options": {"baseURL": format!("{}/v1", model.address), "apiKey": "dummy"}}},
                    "mcp": {"my-srv": {"type": "local", "command": ["node", SERVER, marks], "timeout": 120_000}},
                })
                .to_string(),
            ),
        };
        home.write(format!("../{path}"), settings);
        Agent { host, home, model, process: None, turn: None, known: 0 }
    }

    /// The file that holds the hook, from home.
    pub(super) fn hook_file(&self) -> &'static str {
        match self.host {
            "claude" => ".claude/settings.json",
            "codex" => ".codex/hooks.json",
            "gemini" => ".gemini/settings.json",
            "copilot" => ".copilot/hooks/askfirst.json",
            _ => ".config/opencode/plugins/askfirst.js",
        }
    }

    /// Has the host's own rules refuse `mkdir`. Copilot's is a flag, and OpenCode's is in its settings already.
    pub(super) fn ban_mkdir(&self) {
        let (path, rule) = match self.host {
            "claude" => (".claude/settings.json", r#"{"permissions": {"deny": ["Bash(mkdir *)"]}}"#),
            "codex" => (".codex/rules/own.rules", "prefix_rule(pattern=['mkdir'], decision='forbidden')"),
            "gemini" => (
                ".gemini/policies/own.toml",
                "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'mkdir'\ndecision = 'deny'\npriority = 1",
            ),
            _ => return,
        };
        self.home.write(format!("../{path}"), rule);
    }

    /// Its variables, and the arguments for a run with nobody there.
    fn recipe(&self) -> (Vec<(&'static str, String)>, &'static str) {
        let (variables, args) = match self.host {
            "claude" => (
                "ANTHROPIC_BASE_URL=BASE ANTHROPIC_API_KEY=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
                 DISABLE_AUTOUPDATER=1 DISABLE_TELEMETRY=1 ENABLE_TOOL_SEARCH=false",
                "-p go --allowedTools Grep --permission-mode bypassPermissions",
            ),
            "codex" => ("MOCK_KEY=dummy", "exec go -s danger-full-access"),
            "gemini" => (
                "GOOGLE_GEMINI_BASE_URL=BASE GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true",
                "-m gemini-2.5-pro -p go --approval-mode yolo",
            ),
            "copilot" => (
                "COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_PROVIDER_BASE_URL=BASE/v1 \
                 COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=mock",
                "-p go --allow-all-tools --allow-all-paths --deny-tool shell(mkdir)",
            ),
            _ => (
                "OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 \
                 OPENCODE_DISABLE_LSP_DOWNLOAD=1 npm_config_offline=true",
                "run go",
            ),
        };
        let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
        (variables.map(|(name, value)| (name, value.replace("BASE", &self.model.address))).collect(), args)
    }

    pub(super) fn start_in_terminal(&mut self) -> Tmux<'a> {
        let terminal = Tmux(self.home);
        let mut tmux = terminal.command();
        tmux.envs(self.recipe().0).env("SHELL", "/bin/bash").args(["new-session", "-d", "-x", "200", "-y", "60"]);
        assert!(
            tmux.arg(self.command().get_program())
                .args(["go", "--permission-mode", "default"])
                .status()
                .unwrap()
                .success()
        );
        self.told();
        terminal
    }

    /// With its own approvals off.
    pub(super) fn start(&mut self, more_args: &[&str]) {
        self.start_with(&[&self.recipe().1.split(' ').collect::<Vec<_>>(), more_args].concat());
    }

    pub(super) fn start_with(&mut self, args: &[&str]) {
        let (variables, output) = (self.recipe().0, File::create(self.output()).unwrap());
        let mut command = self.command();
        command.envs(variables);
        command.args(args);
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
            let has_ended = self.process.as_mut().is_some_and(|it| it.try_wait().unwrap().is_some());
            assert!(!has_ended && began.elapsed() < PATIENCE, "no request came: {:?}", self.home.read(self.output()));
        }
    }

    pub(super) fn offered_tools(&self) -> Vec<String> {
        self.turn.as_ref().unwrap().tools()
    }

    /// Has the model make a call, and gives what it is told next.
    pub(super) fn call(&mut self, tool: &str, args: Value) -> String {
        self.begin_call(tool, &args);
        self.told()
    }

    pub(super) fn begin_call(&mut self, tool: &str, args: &Value) {
        let turn = self.turn.take().unwrap();
        self.known = turn.history().len();
        turn.reply(Some((tool, args)));
    }

    /// Waits for the next request, and gives what is new in it.
    pub(super) fn told(&mut self) -> String {
        let turn = self.next_turn();
        let told = json!(turn.history().get(self.known..)).to_string();
        self.turn = Some(turn);
        told
    }

    /// Every request that the model has had.
    pub(super) fn heard(&self) -> String {
        self.model.heard.lock().unwrap().clone()
    }

    pub(super) fn end_turn(&mut self) {
        self.turn.take().unwrap().reply(None);
    }

    /// Has the model end its turn, and waits for the host to exit.
    pub(super) fn finish(&mut self) {
        self.end_turn();
        super::confined::eventually("the host exits", || self.process.as_mut().unwrap().try_wait().unwrap().is_some());
    }

    pub(super) fn shell_in(&mut self, folder: &str, command: &str) -> String {
        match self.host {
            "codex" => self.call("exec_command", json!({"cmd": command, "workdir": folder, "yield_time_ms": 30_000})),
            "gemini" => self.call("run_shell_command", json!({"command": command, "dir_path": folder})),
            "opencode" => self.call("bash", json!({"command": command, "workdir": folder, "description": "x"})),
            _ => self.shell(&format!("cd {folder} && {command}")),
        }
    }

    pub(super) fn in_background(&mut self, command: &str) -> String {
        match self.host {
            "claude" => self.call("Bash", json!({"command": command, "run_in_background": true})),
            "codex" => self.call("exec_command", json!({"cmd": command, "yield_time_ms": 250})),
            "gemini" => self.call("run_shell_command", json!({"command": command, "is_background": true})),
            "copilot" => {
                self.call("bash", json!({"command": command, "description": "x", "mode": "async", "initial_wait": 1}))
            }
            _ => self.shell(&format!("({command}) >/dev/null 2>&1 &")),
        }
    }

    pub(super) fn read(&mut self, name: &str) -> String {
        let path = self.home.project.join(name);
        match self.host {
            "claude" => self.call("Read", json!({"file_path": path})),
            "codex" => self.shell(&format!("cat {name}")),
            "gemini" => self.call("read_file", json!({"file_path": path})),
            "copilot" => self.call("view", json!({"path": path})),
            _ => self.call("read", json!({"filePath": path})),
        }
    }

    /// In the files that end in `.log`.
    pub(super) fn search(&mut self, pattern: &str) -> String {
        match self.host {
            "claude" => self.call("Grep", json!({"pattern": pattern, "glob": "*.log", "output_mode": "content"})),
            "gemini" => self.call("grep_search", json!({"pattern": pattern, "include_pattern": "*.log"})),
            "copilot" => self.call("grep", json!({"pattern": pattern, "glob": "*.log", "output_mode": "content"})),
            // OpenCode's own search would have to download ripgrep.
            _ => self.shell(&format!("grep '{pattern}' *.log")),
        }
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
