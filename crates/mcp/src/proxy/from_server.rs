//! What the server sends: relayed as it came but for secrets, with note taken of its tools.

use std::rc::Rc;
use std::time::{Duration, Instant};

use askfirst_gate::Secrets;
use serde_json::Value as Json;
use tokio::sync::mpsc;

use super::ledger::{Forwarded, RequestKind};
use super::{Proxy, Relay};
use crate::listing::ToolListing;
use crate::message::{About, Fault, INTERNAL_ERROR, Id, Message};
use crate::transport::FromServer;

/// A burst of messages shares one search for secrets.
const SECRETS_LIFE: Duration = Duration::from_millis(250);

impl Relay {
    /// Returns the reason when the server is gone, after failing all that was open.
    pub(super) async fn read_server(&self, mut incoming: mpsc::Receiver<FromServer>) -> String {
        let reason = loop {
            match incoming.recv().await {
                Some(FromServer::Message(message)) => match message.response_id().cloned() {
                    Some(id) => self.server_response(&id, message).await,
                    None => self.tell_client(self.noted(message).masked(&self.secrets_in_sight())).await,
                },
                Some(FromServer::Fault(fault)) => self.server_fault(fault).await,
                Some(FromServer::Closed(reason)) => break reason,
                None => break "the server ended".to_owned(),
            }
        };
        let open = self.ledger.borrow_mut().close_all();
        self.fail_open_requests(open, &reason).await;
        reason
    }

    async fn server_response(&self, id: &Id, response: Message) {
        if let Some(asker) = self.ledger.borrow_mut().own_requests.remove(id) {
            return drop(asker.send(response));
        }
        let permit = self.ledger.borrow_mut().take_permit(id);
        let mut response = response;
        // Before the request is closed, or the proxy could end with its response unsent.
        if let Some(permit) = permit
            && let Ok(ended) = tokio::task::spawn_blocking(|| permit.finish(None)).await
        {
            ended.notice().iter().chain(&ended.warning()).for_each(crate::warn);
            response = ended.notice().and_then(|notice| response.with_text(&notice)).unwrap_or(response);
        }
        let Some(Forwarded { kind, secrets, .. }) = self.ledger.borrow_mut().close_forwarded(id) else { return };
        self.learn(kind, &response);
        self.tell_client(response.masked(&secrets.unwrap_or_else(|| self.secrets_in_sight()))).await;
    }

    fn secrets_in_sight(&self) -> Rc<Secrets> {
        let mut ledger = self.ledger.borrow_mut();
        ledger.in_sight.take_if(|(since, _)| since.elapsed() > SECRETS_LIFE);
        let gather = || {
            let Proxy { server, gate, directory, .. } = &self.proxy;
            let workspace = gate.settings(directory, None).ok().and_then(|settings| settings.workspace);
            let secrets = Secrets::in_sight(&gate.environment().variables, workspace.as_deref(), directory);
            (Instant::now(), Rc::new(server.with_own(secrets)))
        };
        Rc::clone(&ledger.in_sight.get_or_insert_with(gather).1)
    }

    fn learn(&self, kind: RequestKind, response: &Message) {
        let mut ledger = self.ledger.borrow_mut();
        match kind {
            RequestKind::FirstPage | RequestKind::LaterPage => {
                if matches!(kind, RequestKind::FirstPage) {
                    ledger.listing = ToolListing::default();
                }
                if let Ok(page) = response.outcome() {
                    ledger.listing.add(&page, &self.proxy.server, &self.proxy.gate);
                }
            }
            RequestKind::Approved(call) => {
                let result = response.outcome().unwrap_or_default();
                if result.get("resultType").is_some_and(|kind| kind == "input_required") {
                    ledger.pause(*call, result.get("requestState").filter(|state| !state.is_null()).cloned());
                }
            }
            RequestKind::Subscription | RequestKind::Other => {}
        }
    }

    fn noted(&self, message: Message) -> Message {
        if message.is("notifications/tools/list_changed") {
            let mut ledger = self.ledger.borrow_mut();
            ledger.listing = ToolListing::default();
            ledger.list_changes += 1;
        }
        self.progress_after_ours(&message).unwrap_or(message)
    }

    /// Progress must keep rising, so the server's is counted on from the reports that we sent while the call waited.
    fn progress_after_ours(&self, report: &Message) -> Option<Message> {
        let token = report.param("progressToken").filter(|_| report.is("notifications/progress"))?;
        let offset = self.ledger.borrow().progress_offset(token)?;
        let raised = |name| {
            let value = report.param(name)?;
            let whole = value.as_u64().and_then(|value| value.checked_add(offset.into())).map(Json::from);
            Some((name, whole.or_else(|| Some((value.as_f64()? + f64::from(offset)).into()))?))
        };
        report.amended(None, ["progress", "total"].into_iter().filter_map(raised))
    }

    async fn server_fault(&self, Fault { code, reason, about }: Fault) {
        let complaint = format!("a message from the server was not passed on: {reason}");
        crate::warn(&complaint);
        match about {
            About::Response(id) => {
                self.server_response(&id.clone(), Message::failure(id, INTERNAL_ERROR, complaint)).await
            }
            // A server that is not reading must not stop us from reading it.
            About::Request(id) => drop(self.to_server.try_send(Message::failure(id, code, reason))),
            About::Unread => {
                let lost = self.ledger.borrow_mut().close_all_forwarded();
                self.fail_open_requests(lost, &complaint).await;
            }
            About::Nothing => {}
        }
    }
}
