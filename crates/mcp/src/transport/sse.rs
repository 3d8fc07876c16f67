//! HTTP+SSE, the transport of 2024-11-05: one stream for all that the server says, and an endpoint for what we say.

use reqwest::Url;
use tokio::sync::mpsc;

use super::FromServer;
use super::events::{Events, StreamPosition};
use super::web::{self, Web};
use crate::message::{Fault, INTERNAL_ERROR, Message};

pub(super) struct SseStream {
    endpoint: Url,
    events: Events,
}

impl SseStream {
    /// `None` if the server does not speak this transport.
    pub(super) async fn open(web: &Web) -> Result<Option<SseStream>, String> {
        let Some(response) = Some(web::send(web.get()).await?).filter(web::is_event_stream) else { return Ok(None) };
        let base = response.url().clone();
        let mut events = Events::new(response, StreamPosition::default());
        let Some(first) = events.next().await.ok().flatten().filter(|it| it.name == "endpoint") else {
            return Ok(None);
        };
        let endpoint = base.join(&String::from_utf8_lossy(&first.data)).ok();
        let endpoint = endpoint.filter(|endpoint| endpoint.origin() == web.url.origin());
        let endpoint = endpoint.ok_or("the server names an endpoint on another origin, which is not followed")?;
        Ok(Some(SseStream { endpoint, events }))
    }

    /// Carries `first` and all that follows it, and says why that ended.
    pub(super) async fn carry(
        self,
        web: &Web,
        first: Message,
        outgoing: &mut mpsc::Receiver<Message>,
        incoming: &mpsc::Sender<FromServer>,
    ) -> String {
        let SseStream { endpoint, mut events } = self;
        let write = async {
            let mut next = Some(first);
            while let Some(message) = next {
                if let Some((reason, id)) = post(web, &endpoint, &message).await.err().zip(message.request_id()) {
                    _ = incoming.send(FromServer::Message(Message::failure(id.clone(), INTERNAL_ERROR, reason))).await;
                }
                next = outgoing.recv().await;
            }
        };
        let read = async {
            while let Some(event) = events.next().await? {
                if event.is_message() {
                    _ = incoming.send(Message::parse(&event.data).into()).await;
                }
            }
            Ok::<_, Fault>(())
        };
        tokio::select! {
            () = write => "the connection was closed".to_owned(),
            ended = read => ended.map_or_else(|fault| fault.reason, |()| "the server closed its stream".to_owned()),
        }
    }
}

async fn post(web: &Web, endpoint: &Url, message: &Message) -> Result<(), String> {
    let status = web::promptly(web::send(web.post(endpoint, message))).await?.status();
    if status.is_success() { Ok(()) } else { Err(web::complaint(status)) }
}
