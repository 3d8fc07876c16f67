//! Files that list MCP servers, in the `mcpServers` shape that most clients share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use askfirst_effects::Variables;
use askfirst_mcp::McpServer;
use serde::Deserialize;

use crate::AgentError;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ServerList {
    mcp_servers: BTreeMap<String, ServerSpec>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct ServerSpec {
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    disabled: bool,
}

/// A later file's server replaces an earlier one's of the same name.
pub(crate) fn listed_servers(files: &[PathBuf], variables: &Variables) -> Result<Vec<McpServer>, AgentError> {
    let mut servers = BTreeMap::new();
    for path in files {
        servers.extend(read(path, variables).map_err(|why| AgentError::File { path: path.clone(), why })?);
    }
    Ok(servers.into_values().flatten().collect())
}

/// A disabled server is `None`.
fn read(path: &Path, variables: &Variables) -> Result<Vec<(String, Option<McpServer>)>, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let list: ServerList =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    let named = |(name, entry): (String, ServerSpec)| {
        let server = (!entry.disabled).then(|| entry.server(&name, variables)).transpose();
        server.map_err(|why| format!("{name}: {why}")).map(|server| (name, server))
    };
    list.mcp_servers.into_iter().map(named).collect()
}

impl ServerSpec {
    fn server(&self, name: &str, variables: &Variables) -> Result<McpServer, String> {
        let expanded = |text: &String| expanded(text, variables);
        let pairs = |map: &BTreeMap<String, String>| -> Result<Vec<_>, String> {
            map.iter().map(|(key, value)| Ok((key.clone(), expanded(value)?))).collect()
        };
        match (&self.command, &self.url) {
            (Some(command), None) => {
                let words = [command].into_iter().chain(&self.args).map(|word| expanded(word).map(Into::into));
                McpServer::command(name, words.collect::<Result<_, _>>()?, pairs(&self.env)?)
            }
            (None, Some(url)) => McpServer::url(name, &expanded(url)?, &pairs(&self.headers)?),
            _ => return Err("give either `command` or `url`".into()),
        }
        .map_err(|error| error.to_string())
    }
}

/// Fills in `${NAME}` and `${NAME:-default}`, so that a token need not be in the file.
fn expanded(mut text: &str, variables: &Variables) -> Result<String, String> {
    let mut filled = String::new();
    while let Some((before, (reference, after))) =
        text.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let (name, default) = reference.split_once(":-").map_or((reference, None), |(name, it)| (name, Some(it)));
        let empty = variables.iter().find(|(set, _)| *set == name).map(|(_, value)| value);
        let value =
            variables.get(name).or(default).or(empty).ok_or_else(|| format!("the variable {name} is not set"))?;
        filled.extend([before, value]);
        text = after;
    }
    Ok(filled + text)
}
