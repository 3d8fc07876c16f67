//! From a held request to a call, through the gate, and on to the server or back to the client.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use askfirst_gate::{Call, Permit, Refusal, ToolDefinition, Verdict};
use serde_json::{Map, Value as Json, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinError, spawn_blocking, spawn_local};
use tokio::time::timeout;

use super::approvers::Approvers;
use super::ledger::{RequestKind, Withdrawn};
use super::subject::{Requested, refusal};
use super::waiting::{WaitEvent, WaitingRequest};
use super::{Relay, elicitation};
use crate::listing::{self, MAX_PAGES, ToolListing};
use crate::message::{CAPABILITIES, CLIENT_INFO, Id, Message, VERSION};

/// Each takes a thread. Past this many, a call is refused as if nobody could be asked.
const MAX_WAITING: usize = 64;
const LISTING_PATIENCE: Duration = Duration::from_secs(20);

/// Where hosts put the id that their hook saw: Claude Code, then Codex.
const CALL_IDS: [&str; 2] = ["claudecode/toolUseId", "callId"];

const GATE_FAILED: &str = "askfirst refused this call, and it did not run: the gate failed while judging it.";

/// A request that goes no further without a permit.
pub(super) struct Held {
    pub(super) id: Id,
    pub(super) request: Message,
    pub(super) subject: Requested,
    pub(super) withdrawn: Withdrawn,
    /// How many progress reports we have sent for it.
    pub(super) own_reports: u32,
}

pub(super) type Judgement = Result<Result<Permit, Refusal>, JoinError>;

impl Relay {
    /// One at a time, so that calls which need nobody reach the server in the order in which they came.
    pub(super) async fn judge_in_order(self: Rc<Self>, mut queue: mpsc::Receiver<Held>) {
        while let Some(held) = queue.recv().await {
            let call = self.call_of(&held).await;
            if !self.ledger.borrow().holds(&held.id, &held.withdrawn) {
                continue;
            }
            let (sender, mut events) = mpsc::unbounded_channel();
            let approvers = self.approvers(&held, &call, sender.clone());
            let mut judging = spawn_blocking(move || approvers.authorize(call));
            tokio::select! {
                biased;
                _asking = events.recv() => {
                    self.ledger.borrow_mut().waiting += 1;
                    spawn_local(WaitingRequest::new(Rc::clone(&self), held, sender).run(judging, events));
                }
                judgement = &mut judging => self.settle(held, judgement).await,
            }
        }
    }

    fn approvers(&self, held: &Held, call: &Call, events: mpsc::UnboundedSender<WaitEvent>) -> Approvers {
        let mut ledger = self.ledger.borrow_mut();
        Approvers {
            gate: self.proxy.gate.clone(),
            is_resumed: ledger.resume(call, &held.request),
            call_id: CALL_IDS.iter().find_map(|key| held.request.meta(key)?.as_str()).map(str::to_owned),
            may_prompt: self.proxy.may_prompt && ledger.waiting < MAX_WAITING,
            client_has_forms: match held.request.stateless_version() {
                Some(_) => elicitation::has_forms(held.request.meta(CAPABILITIES)),
                None => ledger.client_has_forms,
            },
            withdrawn: Arc::clone(&held.withdrawn),
            events,
        }
    }

    pub(super) async fn settle(&self, held: Held, judgement: Judgement) {
        if !self.ledger.borrow().holds(&held.id, &held.withdrawn) {
            return;
        }
        match judgement {
            Ok(Ok(permit)) => self.forward(held, permit).await,
            Ok(Err(refused)) => self.refuse(held, refused).await,
            Err(_) => self.refuse(held, GATE_FAILED).await,
        }
    }

    /// The only way by which a held request reaches the server. It goes as the text that the call was read from.
    async fn forward(&self, Held { id, request, own_reports, .. }: Held, permit: Permit) {
        let may_pause = permit.decision().verdict == Verdict::Ask && request.stateless_version().is_some();
        let kind = if may_pause { RequestKind::Approved(Box::new(permit.call().clone())) } else { RequestKind::Other };
        self.ledger.borrow_mut().forward(id.clone(), &request, kind, own_reports);
        if permit.pass().grant.secret_files().next().is_some() {
            let secrets = self.proxy.server.with_own(self.proxy.gate.secrets(permit.pass()));
            self.ledger.borrow_mut().mask_response_with(&id, secrets);
        }
        if permit.checkpoint().is_some() {
            self.ledger.borrow_mut().keep_permit(&id, permit);
        }
        self.tell_server(request).await;
    }

    pub(super) async fn refuse(&self, Held { id, request, .. }: Held, words: impl std::fmt::Display) {
        self.ledger.borrow_mut().close(&id);
        self.tell_client(refusal(id, &request, words)).await;
    }

    async fn call_of(&self, held: &Held) -> Call {
        let directory = &self.proxy.directory;
        match &held.subject {
            Requested::File(path) => Call::new("read", json!({ "path": path }), directory),
            Requested::Url(url) => Call::new("fetch", json!({ "url": url }), directory),
            Requested::Tool { name, arguments } => {
                let mut call = Call::new(self.proxy.server.qualified(name), arguments.clone(), directory);
                call.definition = Some(self.definition(name, &held.request).await.unwrap_or_else(listing::unlisted));
                call
            }
        }
    }

    /// A client need not list before it calls, nor again after a change, so the server is asked where we do not know.
    async fn definition(&self, tool: &str, request: &Message) -> Option<ToolDefinition> {
        let changes_before = {
            let ledger = self.ledger.borrow();
            if let Some(known) = ledger.listing.get(tool).filter(|_| !ledger.listing.has_expired()) {
                return Some(known.clone());
            }
            ledger.list_changes
        };
        let fetched = timeout(LISTING_PATIENCE, self.fetch_listing(request)).await;
        let mut ledger = self.ledger.borrow_mut();
        ledger.own_requests.clear();
        let listing = fetched.ok()??;
        let definition = listing.get(tool).cloned();
        if ledger.list_changes == changes_before {
            ledger.listing = listing;
        }
        definition
    }

    async fn fetch_listing(&self, like: &Message) -> Option<ToolListing> {
        let mut params = Map::new();
        if like.stateless_version().is_some() {
            let copied = |key: &str| Some((key.to_owned(), like.meta(key)?.clone()));
            params.insert(
                "_meta".to_owned(),
                [VERSION, CAPABILITIES, CLIENT_INFO].into_iter().filter_map(copied).collect(),
            );
        }
        let mut listing = ToolListing::default();
        for _ in 0..MAX_PAGES {
            let page = self.ask_server("tools/list", params.clone().into()).await?;
            listing.add(&page, &self.proxy.server, &self.proxy.gate);
            let Some(cursor) = listing::next_cursor(&page) else { break };
            params.insert("cursor".to_owned(), cursor.clone());
        }
        Some(listing)
    }

    async fn ask_server(&self, method: &str, params: Json) -> Option<Json> {
        let (id, (asker, response)) = (self.new_token().ok()?, oneshot::channel());
        self.ledger.borrow_mut().own_requests.insert(id.clone(), asker);
        self.tell_server(Message::request(id, method, params)).await;
        response.await.ok()?.outcome().ok()
    }
}
