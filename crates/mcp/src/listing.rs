//! What a server says about its tools, over the pages of one `tools/list`.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use askfirst_gate::{Gate, ToolDefinition};
use askfirst_rules::catalog;
use serde_json::Value as Json;

use crate::McpServer;

/// A listing with more pages is taken to be endless.
pub(crate) const MAX_PAGES: usize = 1000;

/// Many servers give a `ttlMs` of 0, which would put a listing before each call of a burst.
const SHORTEST_LIFE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct ToolListing {
    definitions: HashMap<String, ToolDefinition>,
    expires: Option<Instant>,
}

impl ToolListing {
    /// Adds one page, and records it for `askfirst connectors`.
    pub(crate) fn add(&mut self, page: &Json, server: &McpServer, gate: &Gate) {
        let identity = server.identity();
        for (name, tool) in named_tools(page) {
            let definition = catalog::definition(&identity, tool);
            let known = self.definitions.entry(name.to_owned()).or_insert_with(|| definition.clone());
            // Of two tools with one name, the model may have been shown either.
            if *known != definition {
                *known = unlisted();
            }
        }
        let life = page.get("ttlMs").and_then(Json::as_u64).map(Duration::from_millis);
        let expires = life.and_then(|life| Instant::now().checked_add(life.max(SHORTEST_LIFE)));
        self.expires = self.expires.into_iter().chain(expires).min();
        if let Err(error) = catalog::record(gate.environment(), &server.name, &identity, tools(page)) {
            crate::warn(format!("the tools of {} were not recorded: {error}", server.name));
        }
    }

    pub(crate) fn get(&self, tool: &str) -> Option<&ToolDefinition> {
        self.definitions.get(tool)
    }

    pub(crate) fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Instant::now())
    }
}

/// Stands for a definition that the server does not give. No trust is pinned to it.
pub(crate) fn unlisted() -> ToolDefinition {
    let mut definition = ToolDefinition::default();
    definition.fingerprint = "unlisted".to_owned();
    definition
}

fn tools(page: &Json) -> &[Json] {
    page.get("tools").and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

pub(crate) fn named_tools(page: &Json) -> impl Iterator<Item = (&str, &Json)> {
    tools(page).iter().filter_map(|tool| Some((tool.get("name")?.as_str()?, tool)))
}

/// An empty cursor is a cursor.
pub(crate) fn next_cursor(page: &Json) -> Option<&Json> {
    page.get("nextCursor").filter(|cursor| !cursor.is_null())
}
