//! What the client sends: relayed as it came, unless it needs a permit or is meant for us.

use std::sync::atomic::Ordering;

use serde_json::Value as Json;
use tokio::sync::mpsc;

use super::judging::Held;
use super::ledger::{RequestKind, RequestStage, Withdrawn};
use super::streams::ClientInput;
use super::subject::{Requested, refusal};
use super::waiting::WaitEvent;
use super::{Relay, elicitation};
use crate::message::{About, Fault, INVALID_PARAMS, INVALID_REQUEST, Id, Message};
use crate::transport::lines;

const EXPIRED: &str = "askfirst refused this call, and it did not run: its question had expired or was answered \
    already. Make the call again to be asked anew.";

impl Relay {
    /// Returns when the client closes our input.
    pub(super) async fn read_client(&self, input: ClientInput, to_judge: &mpsc::Sender<Held>) {
        let mut reader = lines::LineReader::new(input);
        while let Some(line) = reader.next().await {
            match line.and_then(|line| Message::parse(&line)) {
                Ok(message) if message.method.is_none() => self.client_response(message).await,
                Ok(message) => match (Requested::of(&message), message.id.clone()) {
                    (Err(reason), id) => {
                        let code = if id.is_some() { INVALID_PARAMS } else { INVALID_REQUEST };
                        self.tell_client(Message::failure(id.unwrap_or_default(), code, reason)).await;
                    }
                    (Ok(_), None) => self.client_notification(message).await,
                    (Ok(subject), Some(id)) => self.client_request(id, message, subject, to_judge).await,
                },
                Err(fault) => self.client_fault(fault).await,
            }
        }
    }

    async fn client_request(
        &self,
        id: Id,
        request: Message,
        subject: Option<Requested>,
        to_judge: &mpsc::Sender<Held>,
    ) {
        if self.ledger.borrow().is_open(&id) {
            // Under the same id, the error would pass for the answer to the first request.
            let reason = format!("the id {id} belongs to a request that is still open");
            return self.tell_client(Message::failure(Id::Null, INVALID_REQUEST, reason)).await;
        }
        if let Some(state) = request.param("requestState").filter(|state| self.is_our_token(state)).cloned() {
            return self.retry(id, request, &state).await;
        }
        let Some(subject) = subject else { return self.pass_on(id, request).await };
        let withdrawn = Withdrawn::default();
        self.ledger.borrow_mut().hold(id.clone(), &withdrawn);
        _ = to_judge.send(Held { id, request, subject, withdrawn, own_reports: 0 }).await;
    }

    async fn pass_on(&self, id: Id, request: Message) {
        if request.is("initialize") {
            self.ledger.borrow_mut().client_has_forms = elicitation::has_forms(request.param("capabilities"));
        }
        let kind = match request.method.as_deref() {
            Some("tools/list") if request.param("cursor").is_some() => RequestKind::LaterPage,
            Some("tools/list") => RequestKind::FirstPage,
            Some("subscriptions/listen") => RequestKind::Subscription,
            _ => RequestKind::Other,
        };
        self.ledger.borrow_mut().forward(id, &request, kind, 0);
        self.tell_server(request).await;
    }

    /// A stateless client answers our question by making its request again. Each state serves once.
    async fn retry(&self, id: Id, request: Message, state: &Json) {
        let question = self.ledger.borrow_mut().questions.remove(state);
        let Some(question) = question else { return self.tell_client(refusal(id, &request, EXPIRED)).await };
        self.ledger.borrow_mut().hold(id, &question.withdrawn);
        _ = question.events.send(WaitEvent::Reply(request));
    }

    async fn client_notification(&self, notification: Message) {
        if let Some(id) = notification.cancelled_id() {
            let stage = self.ledger.borrow_mut().close(id);
            match stage {
                Some(RequestStage::Forwarded(_)) => {}
                Some(RequestStage::Held(withdrawn)) => return withdrawn.store(true, Ordering::SeqCst),
                None => return,
            }
        }
        self.tell_server(notification).await;
    }

    async fn client_response(&self, response: Message) {
        let Some(id) = response.response_id().filter(|id| self.is_our_token(id)) else {
            return self.tell_server(response).await;
        };
        if let Some(question) = self.ledger.borrow_mut().questions.remove(id) {
            _ = question.events.send(WaitEvent::Reply(response));
        }
    }

    async fn client_fault(&self, Fault { code, reason, about }: Fault) {
        let id = match about {
            About::Request(id) => id,
            About::Response(id) => {
                self.client_response(Message::failure(id, code, format!("the client's answer: {reason}"))).await;
                Id::Null
            }
            About::Unread | About::Nothing => Id::Null,
        };
        self.tell_client(Message::failure(id, code, reason)).await;
    }
}
