//! What the proxy remembers. An entry leaves with its request, so memory does not grow with the number of calls.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use askfirst_gate::{Call, Permit, Secrets};
use serde_json::Value as Json;
use tokio::sync::{mpsc, oneshot};

use super::waiting::WaitEvent;
use crate::listing::ToolListing;
use crate::message::{Id, Message};

/// How long, and for how many calls, an approval waits for the client to bring the input that the server asked for.
const PAUSE: Duration = Duration::from_secs(600);
const MAX_PAUSED: usize = 64;

/// Set when the client no longer wants a held request. From then on no yes can run it.
pub(super) type Withdrawn = Arc<AtomicBool>;

#[derive(Default)]
pub(super) struct Ledger {
    /// The client's requests that have had no response.
    open: HashMap<Id, RequestStage>,
    /// For each progress token, how many reports were ours.
    progress_offsets: HashMap<Json, u32>,
    paused: VecDeque<Paused>,
    /// Our requests to the server.
    pub(super) own_requests: HashMap<Id, oneshot::Sender<Message>>,
    /// Our questions to the client, by their id or, in the stateless revision, their `requestState`.
    pub(super) questions: HashMap<Id, OpenQuestion>,
    pub(super) listing: ToolListing,
    /// When they were gathered, and the secrets.
    pub(super) in_sight: Option<(Instant, Rc<Secrets>)>,
    pub(super) list_changes: u64,
    pub(super) client_has_forms: bool,
    /// How many requests wait for a person.
    pub(super) waiting: usize,
}

pub(super) enum RequestStage {
    Held(Withdrawn),
    Forwarded(Box<Forwarded>),
}

pub(super) struct Forwarded {
    pub(super) kind: RequestKind,
    /// What to mask in its response, if its grant makes that other than what is in sight.
    pub(super) secrets: Option<Rc<Secrets>>,
    /// For a call that was judged. Its step ends with the response.
    permit: Option<Permit>,
    progress_token: Option<Json>,
}

pub(super) enum RequestKind {
    FirstPage,
    LaterPage,
    /// It stays open by design.
    Subscription,
    /// A person said yes to it.
    Approved(Box<Call>),
    Other,
}

pub(super) struct OpenQuestion {
    pub(super) events: mpsc::UnboundedSender<WaitEvent>,
    pub(super) withdrawn: Withdrawn,
}

/// An approved call that the server answered with `input_required`.
struct Paused {
    call: Call,
    state: Option<Json>,
    since: Instant,
}

impl Ledger {
    pub(super) fn is_open(&self, id: &Id) -> bool {
        self.open.contains_key(id)
    }

    pub(super) fn hold(&mut self, id: Id, withdrawn: &Withdrawn) {
        self.open.insert(id, RequestStage::Held(Arc::clone(withdrawn)));
    }

    /// Whether this very request is still held. After a cancel, its id may be another's.
    pub(super) fn holds(&self, id: &Id, withdrawn: &Withdrawn) -> bool {
        matches!(self.open.get(id), Some(RequestStage::Held(flag)) if Arc::ptr_eq(flag, withdrawn))
    }

    pub(super) fn forward(&mut self, id: Id, request: &Message, kind: RequestKind, own_reports: u32) {
        let progress_token = request.meta("progressToken").filter(|_| own_reports > 0).cloned();
        self.progress_offsets.extend(progress_token.clone().map(|token| (token, own_reports)));
        self.open.insert(
            id,
            RequestStage::Forwarded(Box::new(Forwarded { kind, secrets: None, permit: None, progress_token })),
        );
    }

    pub(super) fn mask_response_with(&mut self, id: &Id, secrets: Secrets) {
        if let Some(RequestStage::Forwarded(forwarded)) = self.open.get_mut(id) {
            forwarded.secrets = Some(Rc::new(secrets));
        }
    }

    pub(super) fn keep_permit(&mut self, id: &Id, permit: Permit) {
        if let Some(RequestStage::Forwarded(forwarded)) = self.open.get_mut(id) {
            forwarded.permit = Some(permit);
        }
    }

    pub(super) fn take_permit(&mut self, id: &Id) -> Option<Permit> {
        let RequestStage::Forwarded(forwarded) = self.open.get_mut(id)? else { return None };
        forwarded.permit.take()
    }

    pub(super) fn close(&mut self, id: &Id) -> Option<RequestStage> {
        let stage = self.open.remove(id)?;
        if let RequestStage::Forwarded(forwarded) = &stage
            && let Some(token) = &forwarded.progress_token
        {
            self.progress_offsets.remove(token);
        }
        Some(stage)
    }

    /// Closes a request only if the server was sent it, so that it cannot answer one that is held.
    pub(super) fn close_forwarded(&mut self, id: &Id) -> Option<Forwarded> {
        let RequestStage::Forwarded(_) = self.open.get(id)? else { return None };
        let RequestStage::Forwarded(forwarded) = self.close(id)? else { return None };
        Some(*forwarded)
    }

    /// Closes all that the server should be about to answer.
    pub(super) fn close_all_forwarded(&mut self) -> Vec<Id> {
        self.own_requests.clear();
        let mut ids: Vec<_> = self.awaited().cloned().collect();
        ids.retain(|id| self.close_forwarded(id).is_some());
        ids
    }

    pub(super) fn close_all(&mut self) -> Vec<Id> {
        self.withdraw_all();
        self.open.drain().map(|(id, _)| id).collect()
    }

    pub(super) fn awaits_answers(&self) -> bool {
        self.awaited().next().is_some()
    }

    fn awaited(&self) -> impl Iterator<Item = &Id> {
        let is_endless = |stage: &RequestStage| matches!(stage, RequestStage::Forwarded(it) if matches!(it.kind, RequestKind::Subscription));
        self.open.iter().filter(move |(_, stage)| !is_endless(stage)).map(|(id, _)| id)
    }

    pub(super) fn withdraw_all(&self) {
        let held = self.open.values().filter_map(|stage| match stage {
            RequestStage::Held(withdrawn) => Some(withdrawn),
            RequestStage::Forwarded(_) => None,
        });
        let asked = self.questions.values().map(|question| &question.withdrawn);
        held.chain(asked).for_each(|withdrawn| withdrawn.store(true, Ordering::SeqCst));
    }

    pub(super) fn progress_offset(&self, token: &Json) -> Option<u32> {
        self.progress_offsets.get(token).copied()
    }

    pub(super) fn pause(&mut self, call: Call, state: Option<Json>) {
        if self.paused.len() == MAX_PAUSED {
            self.paused.pop_front();
        }
        self.paused.push_back(Paused { call, state, since: Instant::now() });
    }

    /// Whether `request` goes on with a call that was approved already. That holds once for each pause.
    pub(super) fn resume(&mut self, call: &Call, request: &Message) -> bool {
        let state = request.param("requestState");
        let is_retry = state.is_some() || request.param("inputResponses").is_some();
        self.paused.retain(|paused| paused.since.elapsed() < PAUSE);
        let found = self.paused.iter().position(|it| is_retry && it.state.as_ref() == state && it.call == *call);
        found.and_then(|index| self.paused.remove(index)).is_some()
    }
}
