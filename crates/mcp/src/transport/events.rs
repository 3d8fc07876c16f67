//! Server-sent events.

use std::collections::VecDeque;
use std::time::Duration;

use crate::message::{Fault, MAX_BYTES};

const USUAL_PAUSE: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, Default, PartialEq)]
pub(super) struct StreamEvent {
    pub(super) name: String,
    pub(super) data: Vec<u8>,
}

impl StreamEvent {
    /// A stream may open with an event that has an id and no data.
    pub(super) fn is_message(&self) -> bool {
        matches!(self.name.as_str(), "" | "message") && !self.data.trim_ascii().is_empty()
    }
}

/// Where a stream can be taken up again, and how soon.
#[derive(Debug, Clone, Default)]
pub(super) struct StreamPosition {
    pub(super) last_id: Option<String>,
    retry: Option<Duration>,
}

impl StreamPosition {
    /// How long to wait before connecting again.
    pub(super) fn pause(&self) -> Duration {
        self.retry.unwrap_or(USUAL_PAUSE).max(SHORTEST_PAUSE)
    }
}

pub(super) struct Events {
    response: reqwest::Response,
    parser: Parser,
}

impl Events {
    pub(super) fn new(response: reqwest::Response, place: StreamPosition) -> Events {
        Events { response, parser: Parser { place, ..Parser::default() } }
    }

    /// The next event, or `None` once the stream has ended or broken.
    pub(super) async fn next(&mut self) -> Result<Option<StreamEvent>, Fault> {
        while self.parser.complete.is_empty() {
            let Ok(Some(chunk)) = self.response.chunk().await else { break };
            self.parser.feed(&chunk)?;
        }
        Ok(self.parser.complete.pop_front())
    }

    pub(super) fn into_place(self) -> StreamPosition {
        self.parser.place
    }
}

#[derive(Default)]
struct Parser {
    line: Vec<u8>,
    after_carriage_return: bool,
    event: StreamEvent,
    event_id: Option<String>,
    complete: VecDeque<StreamEvent>,
    place: StreamPosition,
}

impl Parser {
    fn feed(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        for piece in chunk.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            match piece {
                b"\n" if self.after_carriage_return => {}
                [text @ .., b'\r' | b'\n'] => {
                    self.line.extend(text);
                    self.end_line();
                }
                text => self.line.extend(text),
            }
            self.after_carriage_return = piece.ends_with(b"\r");
        }
        if self.line.len() + self.event.data.len() > MAX_BYTES { Err(Fault::too_long()) } else { Ok(()) }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let mut halves = line.splitn(2, |byte| *byte == b':');
        let (field, value) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match field {
            b"" if line.is_empty() => {
                self.place.last_id = self.event_id.take().or(self.place.last_id.take());
                self.complete.extend(Some(std::mem::take(&mut self.event)).filter(|event| !event.data.is_empty()));
            }
            b"data" => self.event.data.extend(value.iter().chain(b"\n")),
            b"event" => self.event.name = text(),
            b"id" => self.event_id = Some(text()),
            b"retry" => self.place.retry = text().parse().ok().map(Duration::from_millis).or(self.place.retry),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_chunk_boundaries_change_nothing() {
        let stream =
            "\u{feff}event: endpoint\ndata:/a\n\n: alive\n\nid: 7\nretry: 20\ndata: {\ndata: }\n\nid: 8\ndata: cut";
        for end in ["\n", "\r\n", "\r"] {
            for size in 1..20 {
                let mut parser = Parser::default();
                stream.replace('\n', end).as_bytes().chunks(size).for_each(|chunk| parser.feed(chunk).unwrap());
                let event = |name: &str, data: &str| StreamEvent { name: name.into(), data: data.into() };
                assert_eq!(parser.complete, [event("endpoint", "/a\n"), event("", "{\n}\n")]);
                assert_eq!(parser.place.last_id.as_deref(), Some("7"));
                assert_eq!(parser.place.retry, Some(Duration::from_millis(20)));
            }
        }
    }
}
