//! Which server is meant, and how it is reached.

use std::ffi::OsString;

use askfirst_effects::Connector;
use askfirst_gate::Secrets;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::McpError;

/// An MCP server under the name that rulings use for it.
#[derive(Debug, Clone)]
pub struct McpServer {
    pub(crate) name: String,
    pub(crate) address: Address,
}

#[derive(Debug, Clone)]
pub(crate) enum Address {
    Command { words: Vec<OsString>, env: Vec<(String, String)> },
    Url { url: Url, headers: HeaderMap },
}

impl McpServer {
    /// A server that is started as `words` and speaks stdio. It gets our environment, with `env` added.
    pub fn command(name: &str, words: Vec<OsString>, env: Vec<(String, String)>) -> Result<McpServer, McpError> {
        McpServer::new(name, Address::Command { words, env })
    }

    /// A server that speaks Streamable HTTP or HTTP+SSE at `url`.
    pub fn url(name: &str, url: &str, headers: &[(String, String)]) -> Result<McpServer, McpError> {
        let url = crate::http::web_address(url).ok_or(McpError::Url)?;
        let headers = headers.iter().map(|(name, value)| header(name, value)).collect::<Result<_, _>>()?;
        McpServer::new(name, Address::Url { url, headers })
    }

    fn new(name: &str, address: Address) -> Result<McpServer, McpError> {
        if !Connector::can_be_server(name) {
            return Err(McpError::Name(name.to_owned()));
        }
        Ok(McpServer { name: name.to_owned(), address })
    }

    /// The name that rulings use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name under which the gate knows `tool`.
    pub(crate) fn qualified(&self, tool: &str) -> String {
        format!("mcp__{}__{tool}", self.name)
    }

    /// `secrets`, and those that this server is given.
    pub(crate) fn with_own(&self, mut secrets: Secrets) -> Secrets {
        match &self.address {
            Address::Command { words, env } => {
                let line: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
                secrets.add(&self.name, &format!("server {}", line.join(" ")));
                env.iter().for_each(|(name, value)| secrets.add(name, value));
            }
            Address::Url { url, headers } => {
                secrets.add(&self.name, url.as_str());
                for (name, value) in headers {
                    // The token of `Bearer TOKEN` is repeated without that word too.
                    secrets
                        .add(name.as_str(), value.to_str().unwrap_or_default().rsplit(' ').next().unwrap_or_default());
                }
            }
        }
        secrets
    }

    /// What trust is pinned to, beside a tool's definition. Variables and headers are left out: they hold tokens.
    pub(crate) fn identity(&self) -> String {
        match &self.address {
            Address::Command { words, .. } => {
                let quoted = words.iter().map(|word| askfirst_effects::quote(&word.to_string_lossy()).to_string());
                quoted.collect::<Vec<_>>().join(" ")
            }
            Address::Url { url, .. } => url.to_string(),
        }
    }
}

fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), McpError> {
    let parsed = HeaderName::try_from(name.trim()).ok().zip(HeaderValue::try_from(value.trim()).ok());
    let (name, mut value) = parsed.ok_or_else(|| McpError::Header(name.to_owned()))?;
    value.set_sensitive(true);
    Ok((name, value))
}
