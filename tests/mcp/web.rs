//! An HTTP server on loopback whose every reply the test writes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::Value;

use crate::rig::{PATIENCE, eventually};

pub(crate) struct Web {
    listener: TcpListener,
    pub(crate) origin: String,
}

pub(crate) struct Visit {
    /// As in `POST /mcp`.
    pub(crate) target: String,
    headers: HashMap<String, String>,
    pub(crate) body: Value,
    stream: TcpStream,
}

impl Web {
    pub(crate) fn new() -> Web {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Web { origin: format!("http://{}", listener.local_addr().unwrap()), listener }
    }

    pub(crate) fn was_visited(&self) -> bool {
        self.listener.accept().is_ok()
    }

    pub(crate) fn try_visit(&self) -> Option<Visit> {
        let (stream, _) = self.listener.accept().ok()?;
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut reader = BufReader::new(&stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let target = head.next()?.rsplit_once(' ')?.0.to_owned();
        let headers: HashMap<_, _> = head
            .filter_map(|line| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned())))
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        Some(Visit { target, headers, body: serde_json::from_slice(&body).unwrap_or_default(), stream })
    }

    #[track_caller]
    pub(crate) fn visit(&self, target: &str) -> Visit {
        let visit = eventually(|| self.try_visit());
        assert_eq!(visit.target, target, "{}", visit.body);
        visit
    }
}

impl Visit {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// `head` is a status, and any header lines after it.
    pub(crate) fn respond(mut self, head: &str, body: impl ToString) {
        let body = body.to_string();
        let rest = format!("content-type: application/json\r\nconnection: close\r\ncontent-length: {}", body.len());
        self.stream.write_all(format!("HTTP/1.1 {head}\r\n{rest}\r\n\r\n{body}").as_bytes()).unwrap();
    }

    pub(crate) fn stream(mut self) -> Visit {
        self.write("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n");
        self
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.stream.write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn event(&mut self, message: &Value) {
        self.write(&format!("event: message\ndata: {message}\n\n"));
    }

    pub(crate) fn is_closed(&mut self) -> bool {
        self.stream.read(&mut [0]).is_ok_and(|count| count == 0)
    }
}
