//! The tools of the user's MCP servers.

use std::collections::BTreeMap;
use std::time::Duration;

use askfirst_gate::Step;
use askfirst_mcp::{McpClient, McpServer};
use futures_util::future::join_all;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;

use super::{ToolFault, schema};
use crate::Run;
use crate::keeper::Keeper;

const TIME_LIMIT: Duration = Duration::from_secs(600);
const MAX_NAME_LENGTH: usize = 64;

pub(super) struct Servers {
    connections: Vec<Connection>,
    /// By the name that the model knows.
    tools: BTreeMap<String, OfferedTool>,
}

struct Connection {
    name: String,
    client: McpClient,
    tools: Vec<askfirst_mcp::Tool>,
}

struct OfferedTool {
    connection: usize,
    tool: askfirst_mcp::Tool,
    is_blocked: bool,
}

impl Servers {
    /// The run goes on without a server that cannot be opened.
    pub(super) fn open(listed: Vec<McpServer>, run: &Run<'_>, runtime: &Runtime) -> Servers {
        let opening = listed.into_iter().map(|server| async {
            let name = server.name().to_owned();
            let opened = async {
                let mut client = McpClient::connect(server, run.gate, run.cwd).await?;
                client.tools().await.map(|tools| Connection { name: name.clone(), client, tools })
            };
            opened.await.inspect_err(|error| run.notice(format!("the MCP server {name} is left out: {error}"))).ok()
        });
        let opened = runtime.block_on(run.stop.unless_set(join_all(opening))).unwrap_or_default();
        let mut servers = Servers { connections: opened.into_iter().flatten().collect(), tools: BTreeMap::new() };
        servers.name_tools(run);
        servers
    }

    /// Lists again where a server's tools have changed, so that trust in a tool as it was does not cover it as it is.
    pub(super) fn refresh(&mut self, run: &Run<'_>, runtime: &Runtime) {
        let listing = self.connections.iter_mut().map(|Connection { name, client, tools }| async move {
            let has_changed = client.has_other_tools().await;
            if has_changed {
                let left_out = |error: &_| run.notice(format!("the MCP server {name} is left out: {error}"));
                *tools = client.tools().await.inspect_err(left_out).unwrap_or_default();
            }
            has_changed
        });
        if runtime.block_on(run.stop.unless_set(join_all(listing))).unwrap_or_default().contains(&true) {
            self.name_tools(run);
        }
    }

    fn name_tools(&mut self, run: &Run<'_>) {
        self.tools.clear();
        for (connection, Connection { tools, .. }) in self.connections.iter().enumerate() {
            for tool in tools {
                let is_blocked = run.gate.check(&tool.call(json!({}))).step == Step::Blocked;
                self.tools
                    .insert(self.name_for(&tool.name), OfferedTool { connection, tool: tool.clone(), is_blocked });
            }
        }
    }

    /// Providers take fewer names than MCP does. The gate always gets the real one.
    fn name_for(&self, real: &str) -> String {
        let mut name = real.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
        if name.len() > MAX_NAME_LENGTH || self.has(&name) {
            name.truncate(MAX_NAME_LENGTH - 8);
            name.push_str(&format!("_{:.7}", hex::encode(Sha256::digest(real))));
        }
        name
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    pub(super) fn offered(&self) -> impl Iterator<Item = genai::chat::Tool> {
        self.tools.iter().filter(|(_, listed)| !listed.is_blocked).map(|(name, OfferedTool { tool, .. })| {
            let (schema, note) = schema::plain(&tool.input_schema);
            genai::chat::Tool::new(name.as_str()).with_description(tool.description.clone() + &note).with_schema(schema)
        })
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        args: &Json,
        keeper: &mut Keeper<'_>,
        runtime: &Runtime,
    ) -> Result<String, ToolFault> {
        self.refresh(keeper.run, runtime);
        let found = self.tools.get(name).and_then(|it| Some((&it.tool, self.connections.get_mut(it.connection)?)));
        let (tool, Connection { client, .. }) =
            found.ok_or_else(|| ToolFault::Invalid(format!("there is no tool `{name}`.")))?;
        let permit = keeper.permit(tool.call(args.clone()).in_session(keeper.run.session))?;
        let calling = async { tokio::time::timeout(TIME_LIMIT, client.call(permit)).await };
        match runtime.block_on(keeper.run.stop.unless_set(calling)).ok_or(ToolFault::Stopped)? {
            Ok(Ok(outcome)) if outcome.is_error => Err(ToolFault::Failed(outcome.text)),
            Ok(Ok(outcome)) => Ok(outcome.text),
            Ok(Err(error)) => Err(ToolFault::Failed(error.to_string())),
            Err(_) => {
                Err(ToolFault::Failed(format!("No answer came in {} s. The call may have run.", TIME_LIMIT.as_secs())))
            }
        }
    }

    pub(super) fn close(self, runtime: &Runtime) {
        runtime.block_on(join_all(self.connections.into_iter().map(|it| it.client.shut_down())));
    }
}
