//! A small MCP client for the built-in agent. It makes one request at a time and offers the server nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_gate::{Call, Gate, Permit, ToolDefinition};
use serde_json::{Map, Value as Json, json};
use tokio::time::timeout;

use crate::listing::{self, MAX_PAGES, ToolListing};
use crate::message::{About, CAPABILITIES, CLIENT_INFO, Fault, Id, Message, NO_SUCH_METHOD, VERSION};
use crate::transport::{FromServer, ServerLink};
use crate::{McpError, McpServer};

const WITH_HANDSHAKE: &str = "2025-11-25";
const STATELESS: &str = "2026-07-28";

/// For a handshake or a listing. A server that `npx` starts may have to be downloaded first.
const PATIENCE: Duration = Duration::from_secs(60);
/// The transport shares our thread, and reads what has arrived only while we wait.
const GLANCE: Duration = Duration::from_millis(1);

/// A connection to one server. It needs a tokio runtime with I/O and time enabled.
pub struct McpClient {
    server: McpServer,
    gate: Gate,
    directory: PathBuf,
    link: ServerLink,
    listing: ToolListing,
    /// The server has said that `listing` no longer holds.
    has_changed: bool,
    is_stateless: bool,
    requests_made: u64,
    /// A request whose future was dropped is cancelled before the next is made.
    unanswered: Option<Id>,
}

/// A tool as a model is offered it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tool {
    /// `mcp__SERVER__TOOL`.
    pub name: String,
    pub description: String,
    pub input_schema: Json,
    pub definition: ToolDefinition,
    directory: PathBuf,
}

/// What a tool gave back.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolOutput {
    /// Its text, with a note in place of each image or other block that has none.
    pub text: String,
    pub is_error: bool,
}

impl Tool {
    /// The call to put to the gate.
    pub fn call(&self, arguments: Json) -> Call {
        let mut call = Call::new(&self.name, arguments, &self.directory);
        call.definition = Some(self.definition.clone());
        call
    }
}

impl McpClient {
    /// Starts `server` in `directory`, or connects to it. Under Local a URL is [`McpError::Local`], with nothing sent.
    pub async fn connect(server: McpServer, gate: &Gate, directory: &Path) -> Result<McpClient, McpError> {
        let mut client = McpClient {
            link: ServerLink::open(&server, gate, directory)?,
            server,
            gate: gate.clone(),
            directory: directory.to_owned(),
            listing: ToolListing::default(),
            has_changed: false,
            is_stateless: false,
            requests_made: 0,
            unanswered: None,
        };
        match promptly(client.begin()).await {
            Ok(()) => Ok(client),
            Err(error) => {
                client.shut_down().await;
                Err(error)
            }
        }
    }

    /// The server's tools that this client can call. All are recorded for `askfirst connectors`.
    pub async fn tools(&mut self) -> Result<Vec<Tool>, McpError> {
        (self.listing, self.has_changed) = Default::default();
        let (mut listing, mut pages, mut params) = (ToolListing::default(), Vec::new(), Some(Map::new()));
        while let Some(next) = params.take().filter(|_| pages.len() < MAX_PAGES) {
            let page = promptly(self.request("tools/list", next)).await?;
            listing.add(&page, &self.server, &self.gate);
            params = listing::next_cursor(&page).map(|cursor| fields([("cursor", cursor.clone())]));
            pages.push(page);
        }
        self.listing = listing;
        let offered = |(name, tool): (&str, &Json)| Tool {
            name: self.server.qualified(name),
            description: tool.get("description").and_then(Json::as_str).unwrap_or_default().to_owned(),
            input_schema: tool.get("inputSchema").cloned().unwrap_or_else(|| json!({ "type": "object" })),
            definition: self.listing.get(name).cloned().unwrap_or_else(listing::unlisted),
            directory: self.directory.clone(),
        };
        let needs_task = |tool: &Json| tool.pointer("/execution/taskSupport").is_some_and(|it| it == "required");
        Ok(pages.iter().flat_map(listing::named_tools).filter(|(_, tool)| !needs_task(tool)).map(offered).collect())
    }

    /// Whether what [`Self::tools`] last gave is out of date, by all that the server has said so far.
    pub async fn has_other_tools(&mut self) -> bool {
        while let Ok(Some(incoming)) = timeout(GLANCE, self.link.incoming.recv()).await {
            if let FromServer::Message(message) = incoming {
                self.take_unasked(&message).await;
            }
            if self.has_changed || self.link.incoming.is_empty() {
                break;
            }
        }
        self.has_changed || self.listing.has_expired()
    }

    /// Makes the call that `permit` holds, which came from [`Tool::call`]. It waits as long as the tool takes.
    pub async fn call(&mut self, permit: Permit) -> Result<ToolOutput, McpError> {
        let Call { tool, args, definition, .. } = permit.call();
        let name = tool.strip_prefix(&self.server.qualified(""));
        let name = name.filter(|name| definition.is_some() && definition.as_ref() == self.listing.get(name));
        let name = name.ok_or_else(|| McpError::OtherTool(tool.clone()))?;
        let result = self.request("tools/call", fields([("name", name.into()), ("arguments", args.clone())])).await;
        let secrets = self.server.with_own(self.gate.secrets(permit.pass()));
        let mut result = result.map_err(|error| match error {
            McpError::Answer(words) => McpError::Answer(secrets.mask(&words).into_owned()),
            error => error,
        })?;
        secrets.mask_json(&mut result);
        Ok(ToolOutput::of(&result))
    }

    /// Returns when no process of the server is left. Dropping the client also ends them, a moment later.
    pub async fn shut_down(self) {
        drop((self.link.outgoing, self.link.incoming));
        self.link.closer.close().await;
    }

    /// The handshake comes first, because some older servers never answer a method that they do not know.
    async fn begin(&mut self) -> Result<(), McpError> {
        let hello = [("protocolVersion", WITH_HANDSHAKE.into()), ("capabilities", json!({})), ("clientInfo", us())];
        match self.request("initialize", fields(hello)).await {
            Ok(_) => self.send(Message::notification("notifications/initialized", json!({}))).await,
            Err(refused @ McpError::Answer(_)) => {
                self.is_stateless = true;
                self.request("server/discover", Map::new()).await.map_err(|_| refused)?;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// A failure shows as the end of what comes in, which has the reason.
    async fn send(&self, message: Message) {
        _ = self.link.outgoing.send(message).await;
    }

    async fn request(&mut self, method: &str, mut params: Map<String, Json>) -> Result<Json, McpError> {
        self.requests_made += 1;
        let id = Id::from(self.requests_made);
        if let Some(abandoned) = self.unanswered.replace(id.clone()) {
            self.send(Message::cancellation(&abandoned)).await;
        }
        if self.is_stateless {
            params.insert("_meta".to_owned(), json!({ VERSION: STATELESS, CAPABILITIES: {}, CLIENT_INFO: us() }));
        }
        self.send(Message::request(id.clone(), method, params.into())).await;
        let response = self.response(&id).await;
        self.unanswered = None;
        let words = |error: Json| error.get("message").and_then(Json::as_str).map_or(error.to_string(), str::to_owned);
        response?.outcome().map_err(|error| McpError::Answer(words(error)))
    }

    async fn take_unasked(&mut self, message: &Message) {
        match message.request_id().cloned() {
            Some(id) if message.is("ping") => self.send(Message::success(id, json!({}))).await,
            Some(id) => self.send(Message::failure(id, NO_SUCH_METHOD, "this client offers only ping")).await,
            None => self.has_changed |= message.is("notifications/tools/list_changed"),
        }
    }

    async fn response(&mut self, id: &Id) -> Result<Message, McpError> {
        let is_lost = |fault: &Fault| match &fault.about {
            About::Response(answered) => answered == id,
            about => matches!(about, About::Unread),
        };
        loop {
            match self.link.incoming.recv().await {
                Some(FromServer::Message(message)) if message.response_id() == Some(id) => return Ok(message),
                Some(FromServer::Message(message)) => self.take_unasked(&message).await,
                Some(FromServer::Fault(fault)) if is_lost(&fault) => return Err(McpError::Connection(fault.reason)),
                Some(FromServer::Fault(_)) => {}
                Some(FromServer::Closed(reason)) => return Err(McpError::Connection(reason)),
                None => return Err(McpError::Connection("the server has ended".to_owned())),
            }
        }
    }
}

impl ToolOutput {
    fn of(result: &Json) -> ToolOutput {
        if result["resultType"] == "input_required" {
            return ToolOutput {
                text: "The tool needs input that this client cannot give.".to_owned(),
                is_error: true,
            };
        }
        let text = |block: &Json| match block.get("resource").unwrap_or(block).get("text").and_then(Json::as_str) {
            Some(text) => text.to_owned(),
            None => format!("[{}]", block["uri"].as_str().or(block["type"].as_str()).unwrap_or("content")),
        };
        let mut blocks: Vec<_> = result["content"].as_array().into_iter().flatten().map(text).collect();
        if blocks.is_empty() {
            blocks.extend(result.get("structuredContent").map(Json::to_string));
        }
        ToolOutput { text: blocks.join("\n"), is_error: result["isError"] == true }
    }
}

async fn promptly<T>(work: impl Future<Output = Result<T, McpError>>) -> Result<T, McpError> {
    let late = |_| McpError::Connection(format!("the server did not answer within {} seconds", PATIENCE.as_secs()));
    timeout(PATIENCE, work).await.map_err(late)?
}

fn fields<const N: usize>(pairs: [(&str, Json); N]) -> Map<String, Json> {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn us() -> Json {
    json!({ "name": "askfirst", "version": env!("CARGO_PKG_VERSION") })
}
