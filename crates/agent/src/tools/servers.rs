//! The tools of the user's MCP servers.

use std::collections::BTreeMap;
use std::time::Duration;

use askfirst_gate::Step;
use askfirst_mcp::{Client, Server};
use futures_util::future::join_all;
use serde_json::{Value as Json, json};
use tokio::runtime::Runtime;

use super::Fault;
use crate::Run;
use crate::keeper::Keeper;

const TIME_LIMIT: Duration = Duration::from_secs(600);
const MAX_NAME_LENGTH: usize = 64;

#[derive(Default)]
pub(super) struct Servers {
    clients: Vec<Client>,
    /// By the name that the model knows.
    tools: BTreeMap<String, Listed>,
}

struct Listed {
    client: usize,
    tool: askfirst_mcp::Tool,
    is_blocked: bool,
}

impl Servers {
    /// The run goes on without a server that cannot be opened.
    pub(super) fn open(listed: Vec<Server>, run: &Run<'_>, runtime: &Runtime) -> Servers {
        let opening = listed.into_iter().map(|server| async {
            let name = server.name().to_owned();
            let opened = async {
                let mut client = Client::connect(server, run.gate, run.cwd).await?;
                client.tools().await.map(|tools| (client, tools))
            };
            opened.await.inspect_err(|error| run.notice(format!("the MCP server {name} is left out: {error}"))).ok()
        });
        let opened = runtime.block_on(run.stop.unless_set(join_all(opening))).unwrap_or_default();
        let mut servers = Servers::default();
        for (client, tools) in opened.into_iter().flatten() {
            for tool in tools {
                let is_blocked = run.gate.check(&tool.call(json!({}))).step == Step::Blocked;
                servers
                    .tools
                    .insert(servers.name_for(&tool.name), Listed { client: servers.clients.len(), tool, is_blocked });
            }
            servers.clients.push(client);
        }
        servers
    }

    /// Providers take fewer names than MCP does. The gate always gets the real one.
    fn name_for(&self, real: &str) -> String {
        let mut name = real.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
        if name.len() > MAX_NAME_LENGTH || self.has(&name) {
            name.truncate(MAX_NAME_LENGTH - 8);
            name.push_str(&format!("_{}", self.tools.len()));
        }
        name
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    pub(super) fn offered(&self) -> impl Iterator<Item = genai::chat::Tool> {
        self.tools.iter().filter(|(_, listed)| !listed.is_blocked).map(|(name, Listed { tool, .. })| {
            genai::chat::Tool::new(name.as_str())
                .with_description(&tool.description)
                .with_schema(tool.input_schema.clone())
        })
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        args: &Json,
        keeper: &mut Keeper<'_>,
        runtime: &Runtime,
    ) -> Result<String, Fault> {
        let found = self.tools.get(name).and_then(|it| Some((&it.tool, self.clients.get_mut(it.client)?)));
        let (tool, client) = found.ok_or_else(|| Fault::Invalid(format!("there is no tool `{name}`.")))?;
        let permit = keeper.permit(tool.call(args.clone()).in_session(keeper.run.session))?;
        let calling = async { tokio::time::timeout(TIME_LIMIT, client.call(permit)).await };
        match runtime.block_on(keeper.run.stop.unless_set(calling)).ok_or(Fault::Stopped)? {
            Ok(Ok(outcome)) if outcome.is_error => Err(Fault::Failed(outcome.text)),
            Ok(Ok(outcome)) => Ok(outcome.text),
            Ok(Err(error)) => Err(Fault::Failed(error.to_string())),
            Err(_) => {
                Err(Fault::Failed(format!("No answer came in {} s. The call may have run.", TIME_LIMIT.as_secs())))
            }
        }
    }

    pub(super) fn close(self, runtime: &Runtime) {
        runtime.block_on(join_all(self.clients.into_iter().map(Client::shut_down)));
    }
}
