//! Streamable HTTP, with a session or stateless: a POST for each message. A server that turns the handshake away is
//! tried with HTTP+SSE.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Response, StatusCode};
use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::events::{Events, StreamPosition};
use super::headers::{PROTOCOL_VERSION, Routing};
use super::web::{self, Web};
use super::{Ends, FromServer, sse};
use crate::message::{INTERNAL_ERROR, Id, Message, NO_SUCH_METHOD};

const SESSION_ID: &str = "mcp-session-id";
const CUT_SHORT: &str = "the server closed its stream before it answered";
const RECONNECT: Duration = Duration::from_secs(5);
/// At the end, how long what is still queued may take, and then how long ending the session may.
const FAREWELL: Duration = Duration::from_secs(1);

struct Http {
    web: Web,
    incoming: mpsc::Sender<FromServer>,
    session: Mutex<HttpSession>,
    /// The client's `initialize`. It is locked while an expired session is replaced.
    handshake: tokio::sync::Mutex<Option<Message>>,
}

#[derive(Default)]
struct HttpSession {
    /// Its id and its revision, as they go with every request.
    headers: HeaderMap,
    routing: Routing,
    listener: JoinSet<()>,
}

pub(super) async fn carry(web: Web, Ends { mut outgoing, incoming, stop }: Ends) {
    let http = Arc::new(Http { web, incoming, session: Mutex::default(), handshake: tokio::sync::Mutex::default() });
    let stopped = async {
        _ = stop.await;
        sleep(FAREWELL).await;
    };
    tokio::select! {
        reason = http.dispatch(&mut outgoing) => drop(http.incoming.send(FromServer::Closed(reason)).await),
        () = stopped => {}
    }
    let HttpSession { headers, .. } = std::mem::take(&mut *http.session());
    if headers.contains_key(SESSION_ID) {
        _ = timeout(FAREWELL, http.web.delete().headers(headers).send()).await;
    }
}

impl Http {
    fn session(&self) -> MutexGuard<'_, HttpSession> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Requests run side by side. The rest is sent in order, since later messages may depend on it.
    async fn dispatch(self: &Arc<Self>, outgoing: &mut mpsc::Receiver<Message>) -> String {
        let mut exchanges = JoinSet::new();
        let mut open: HashMap<Id, (AbortHandle, bool)> = HashMap::new();
        while let Some(message) = outgoing.recv().await {
            while exchanges.try_join_next().is_some() {}
            open.retain(|_, (exchange, _)| !exchange.is_finished());
            match message.request_id().cloned() {
                Some(id) if message.is("initialize") => match web::promptly(self.initialize(&message)).await {
                    Ok(Begun::Answered(answer)) => self.deliver(answer).await,
                    Ok(Begun::Older(stream)) => {
                        return stream.carry(&self.web, message, outgoing, &self.incoming).await;
                    }
                    Err(reason) => self.deliver(Message::failure(id, INTERNAL_ERROR, reason)).await,
                },
                Some(id) => {
                    let is_stateless = message.stateless_version().is_some();
                    open.insert(id.clone(), (exchanges.spawn(Arc::clone(self).exchange(id, message)), is_stateless));
                }
                None => {
                    let cancelled = message.cancelled_id().and_then(|id| open.remove(id));
                    // With no session, closing the stream is the cancel.
                    if !matches!(cancelled, Some((_, true))) {
                        self.notify(&message).await;
                    }
                    cancelled.inspect(|(exchange, _)| exchange.abort());
                }
            }
        }
        "the connection was closed".to_owned()
    }

    async fn deliver(&self, message: Message) {
        _ = self.incoming.send(FromServer::Message(message)).await;
    }

    async fn post(&self, message: &Message) -> Result<Response, String> {
        let headers = match message.stateless_version() {
            Some(version) => self.session().routing.headers(message, version),
            None if message.is("initialize") => HeaderMap::new(),
            None => self.session().headers.clone(),
        };
        web::send(self.web.post(&self.web.url, message).headers(headers)).await
    }

    async fn notify(self: &Arc<Self>, message: &Message) {
        match web::promptly(self.post(message)).await {
            Ok(_) if message.is("notifications/initialized") => {
                let mut listener = JoinSet::new();
                listener.spawn(Arc::clone(self).listen());
                self.session().listener = listener;
            }
            Ok(_) => {}
            Err(reason) => crate::warn(reason),
        }
    }

    async fn initialize(&self, request: &Message) -> Result<Begun, String> {
        let response = self.post(request).await?;
        if is_unknown_here(response.status())
            && let Some(stream) = sse::SseStream::open(&self.web).await?
        {
            return Ok(Begun::Older(Box::new(stream)));
        }
        *self.handshake.lock().await = Some(request.clone());
        self.begin_session(request, response).await.map(Begun::Answered)
    }

    async fn begin_session(&self, request: &Message, response: Response) -> Result<Message, String> {
        let id = response.headers().get(SESSION_ID).cloned();
        let answer = self.answer(request, response).await?;
        if let Ok(result) = answer.outcome() {
            let version = result.get("protocolVersion").and_then(Json::as_str).and_then(|it| it.parse().ok());
            let mut headers = HeaderMap::new();
            id.map(|id| headers.insert(SESSION_ID, id));
            version.map(|version| headers.insert(PROTOCOL_VERSION, version));
            self.session().headers = headers;
        }
        Ok(answer)
    }

    /// A client on stdio cannot know that a session expired, so its handshake is made again for it.
    async fn renew(self: &Arc<Self>, expired: &HeaderValue) -> Result<(), String> {
        let handshake = self.handshake.lock().await;
        let is_current = self.session().headers.get(SESSION_ID) == Some(expired);
        if let Some(request) = handshake.as_ref().filter(|_| is_current) {
            let answer = self.begin_session(request, self.post(request).await?).await?;
            answer.outcome().map_err(|_| "the session expired, and the server gave no new one")?;
            self.notify(&Message::notification("notifications/initialized", json!({}))).await;
            self.deliver(Message::notification("notifications/tools/list_changed", json!({}))).await;
        }
        Ok(())
    }

    async fn exchange(self: Arc<Self>, id: Id, request: Message) {
        let answer = async {
            let session = self.session().headers.get(SESSION_ID).cloned();
            let mut response = self.post(&request).await?;
            let was_in_session = request.stateless_version().is_none();
            if let Some(expired) = session.filter(|_| was_in_session && response.status() == StatusCode::NOT_FOUND) {
                web::promptly(self.renew(&expired)).await?;
                response = self.post(&request).await?;
            }
            self.answer(&request, response).await
        };
        let answer = answer.await.unwrap_or_else(|reason| Message::failure(id, INTERNAL_ERROR, reason));
        if request.is("tools/list") && request.stateless_version().is_some() {
            self.session().routing.learn(&answer.outcome().unwrap_or_default());
        }
        self.deliver(answer).await;
    }

    /// The response to `request`. What the server says before it is delivered on the way.
    async fn answer(&self, request: &Message, response: Response) -> Result<Message, String> {
        let status = response.status();
        if !status.is_success() {
            return Ok(rejection(request, status, &web::body(response).await?));
        }
        if !web::is_event_stream(&response) {
            let answer =
                Message::parse(&web::body(response).await?).map_err(|it| format!("the server's reply: {it}"))?;
            let is_answer = answer.response_id() == request.request_id();
            return if is_answer { Ok(answer) } else { Err("the server's reply answers another request".to_owned()) };
        }
        let mut events = Events::new(response, StreamPosition::default());
        loop {
            if let Some(answer) = self.relay(&mut events, request.request_id()).await? {
                return Ok(answer);
            }
            let place = events.into_place();
            if place.last_id.is_none() || request.stateless_version().is_some() {
                return Err(CUT_SHORT.to_owned());
            }
            sleep(place.pause()).await;
            events = self.stream(place).await?.ok_or(CUT_SHORT)?;
        }
    }

    /// Delivers `events` until they end, or the response to `awaited` comes.
    async fn relay(&self, events: &mut Events, awaited: Option<&Id>) -> Result<Option<Message>, String> {
        while let Some(event) = events.next().await.map_err(|fault| fault.reason)? {
            match event.is_message().then(|| Message::parse(&event.data)) {
                Some(Ok(message)) if awaited.is_some() && message.response_id() == awaited => return Ok(Some(message)),
                Some(other) => drop(self.incoming.send(other.into()).await),
                None => {}
            }
        }
        Ok(None)
    }

    /// `None` if the server offers no stream.
    async fn stream(&self, place: StreamPosition) -> Result<Option<Events>, String> {
        let mut request = self.web.get().headers(self.session().headers.clone());
        if let Some(id) = &place.last_id {
            request = request.header("last-event-id", id);
        }
        Ok(Some(web::send(request).await?).filter(web::is_event_stream).map(|response| Events::new(response, place)))
    }

    /// Relays what the server says outside any request, for as long as it offers a stream for that.
    async fn listen(self: Arc<Self>) {
        let mut place = StreamPosition::default();
        loop {
            match self.stream(place.clone()).await {
                Ok(Some(mut events)) => {
                    if let Err(reason) = self.relay(&mut events, None).await {
                        return crate::warn(reason);
                    }
                    place = events.into_place();
                    sleep(place.pause()).await;
                }
                Ok(None) => return,
                Err(_) => sleep(RECONNECT).await,
            }
        }
    }
}

enum Begun {
    Answered(Message),
    Older(Box<sse::SseStream>),
}

fn is_unknown_here(status: StatusCode) -> bool {
    matches!(status, StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED)
}

/// An HTTP error as the response that a client on stdio would have had.
fn rejection(request: &Message, status: StatusCode, body: &[u8]) -> Message {
    let id = request.id.clone().unwrap_or_default();
    let error = Message::parse(body).ok().and_then(|body| body.outcome().err()).filter(Json::is_object);
    let is_stateless_error = error.as_ref().is_some_and(|it| matches!(it["code"].as_i64(), Some(-32022..=-32020)));
    match error {
        // This is the code after which clients fall back to the handshake.
        _ if request.is("server/discover") && is_unknown_here(status) && !is_stateless_error => {
            Message::failure(id, NO_SUCH_METHOD, web::complaint(status))
        }
        Some(error) => Message::response(id, "error", error),
        None => Message::failure(id, INTERNAL_ERROR, web::complaint(status)),
    }
}
