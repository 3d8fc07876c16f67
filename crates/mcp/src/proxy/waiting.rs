//! A request while a person is asked about it: progress for the client, and the client's part in the asking.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use askfirst_gate::{Answer, Permit, Refusal};
use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::judging::Held;
use super::ledger::OpenQuestion;
use super::subject::{Requested, refusal};
use super::{Relay, elicitation};
use crate::message::{Id, Message};

/// Some clients cut a silent call at 60 seconds.
const REPORT_EVERY: Duration = Duration::from_secs(2);

const WITHDRAWN: &str =
    "askfirst refused this call, and it did not run: it was withdrawn while it waited for approval.";
const ANOTHER_CALL: &str = "askfirst refused this call, and it did not run: it is not the call that was asked about.";

type Answerer = std::sync::mpsc::Sender<Answer>;

pub(super) enum WaitEvent {
    /// The gate has turned to a person.
    Asking,
    /// Put this form to the client.
    Elicit(Json, Answerer),
    /// The client's response or, if it is stateless, its request made again.
    Reply(Message),
}

pub(super) struct WaitingRequest {
    relay: Rc<Relay>,
    held: Held,
    events: mpsc::UnboundedSender<WaitEvent>,
    /// The id or state of the question that the client has.
    token: Option<Id>,
    answerer: Option<Answerer>,
}

impl WaitingRequest {
    pub(super) fn new(relay: Rc<Relay>, held: Held, events: mpsc::UnboundedSender<WaitEvent>) -> WaitingRequest {
        WaitingRequest { relay, held, events, token: None, answerer: None }
    }

    pub(super) async fn run(
        mut self,
        mut judging: JoinHandle<Result<Permit, Refusal>>,
        mut events: mpsc::UnboundedReceiver<WaitEvent>,
    ) {
        let mut reports = interval_at(Instant::now() + REPORT_EVERY, REPORT_EVERY);
        reports.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let judgement = loop {
            tokio::select! {
                // A retry that is already here must get its response, even if time has just run out.
                biased;
                Some(event) = events.recv() => self.handle(event).await,
                judgement = &mut judging => break judgement,
                _ = reports.tick() => self.report_progress().await,
            }
        };
        self.relay.ledger.borrow_mut().waiting -= 1;
        self.close_question().await;
        let WaitingRequest { relay, held, .. } = self;
        let is_held = relay.ledger.borrow().holds(&held.id, &held.withdrawn);
        match judgement {
            Ok(Ok(_)) if is_held && held.withdrawn.load(Ordering::SeqCst) => relay.refuse(held, WITHDRAWN).await,
            judgement => relay.settle(held, judgement).await,
        }
    }

    fn is_held(&self) -> bool {
        self.relay.ledger.borrow().holds(&self.held.id, &self.held.withdrawn)
    }

    async fn handle(&mut self, event: WaitEvent) {
        let answer = match event {
            WaitEvent::Asking => return,
            WaitEvent::Elicit(form, answerer) => return self.elicit(form, answerer).await,
            WaitEvent::Reply(reply) => match reply.request_id().cloned() {
                Some(id) => self.go_on_as(id, &reply).await,
                None => elicitation::answer(reply.outcome().ok().as_ref()),
            },
        };
        _ = self.answerer.take().map(|answerer| answerer.send(answer));
    }

    async fn elicit(&mut self, form: Json, answerer: Answerer) {
        let Held { id, request, withdrawn, .. } = &self.held;
        let Some(token) = self.relay.new_token().ok().filter(|_| !withdrawn.load(Ordering::SeqCst)) else { return };
        let question = OpenQuestion { events: self.events.clone(), withdrawn: Arc::clone(withdrawn) };
        self.relay.ledger.borrow_mut().questions.insert(token.clone(), question);
        let message = if request.stateless_version().is_some() {
            self.relay.ledger.borrow_mut().close(id);
            Message::success(id.clone(), elicitation::input_required(form, &token))
        } else {
            Message::request(token.clone(), elicitation::METHOD, form)
        };
        (self.token, self.answerer) = (Some(token), Some(answerer));
        self.relay.tell_client(message).await;
    }

    /// What goes to the server is still the request that was judged, with any state of the server's own. It takes
    /// only the retry's id and `_meta`.
    async fn go_on_as(&mut self, id: Id, retry: &Message) -> Answer {
        let is_same = Requested::of(retry).is_ok_and(|subject| subject.as_ref() == Some(&self.held.subject));
        let meta = retry.param("_meta").map(|meta| ("_meta", meta.clone()));
        let Some(request) = self.held.request.amended(Some(&id), meta).filter(|_| is_same) else {
            self.relay.ledger.borrow_mut().close(&id);
            self.relay.tell_client(refusal(id, retry, ANOTHER_CALL)).await;
            return Answer::Silence;
        };
        (self.held.id, self.held.request) = (id, request);
        elicitation::answer_among(retry.param("inputResponses"))
    }

    /// Takes down a form that is still showing.
    async fn close_question(&self) {
        let Some(token) = &self.token else { return };
        let is_unanswered = self.relay.ledger.borrow_mut().questions.remove(token).is_some();
        if is_unanswered && self.held.request.stateless_version().is_none() {
            self.relay.tell_client(Message::cancellation(token)).await;
        }
    }

    async fn report_progress(&mut self) {
        let Some(token) = self.held.request.meta("progressToken").filter(|_| self.is_held()) else { return };
        let words = "askfirst is waiting for the user's approval";
        let report = json!({ "progressToken": token, "progress": self.held.own_reports, "message": words });
        self.held.own_reports += 1;
        self.relay.tell_client(Message::notification("notifications/progress", report)).await;
    }
}
