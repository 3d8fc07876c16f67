//! A running `askfirst desk`, and what its page would say to it, without a browser.

#![allow(dead_code, reason = "the benchmark uses a part of this")]
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test fails by panicking")]

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::{BINARY, Home};

pub(crate) struct Page {
    pub(crate) desk: Child,
    pub(crate) host: String,
    pub(crate) link: String,
    pub(crate) secret: String,
    printed: Lines<BufReader<ChildStdout>>,
}

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Page {
    /// Starts a desk, and signs in with the link that it prints.
    pub(crate) fn open(home: &Home) -> Page {
        let mut page = Page::start(home.command(BINARY).args(["desk", "--no-open"]));
        page.sign_in();
        page
    }

    pub(crate) fn start(command: &mut Command) -> Page {
        let mut desk = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(desk.stdout.take().unwrap()).lines();
        Page { desk, host: String::new(), link: String::new(), secret: String::new(), printed }
    }

    /// With the next link that the desk prints.
    pub(crate) fn sign_in(&mut self) {
        let line = self.printed.find_map(|line| line.ok().filter(|line| line.contains("http://")));
        self.sign_in_with(&line.unwrap());
    }

    pub(crate) fn sign_in_with(&mut self, address: &str) {
        let (host, link) = address.split_once("http://").unwrap().1.split_once("/#").unwrap();
        (self.host, self.link) = (host.to_owned(), link.to_owned());
        self.secret = serde_json::from_str(&self.exchange(link).body).unwrap();
    }

    pub(crate) fn exchange(&self, link: &str) -> Response {
        self.send("POST /key/exchange", &[], &json!(link))
    }

    /// Sends the page's own headers, but for `changes`. An empty value leaves a header out.
    pub(crate) fn send(&self, request: &str, changes: &[(&str, &str)], body: &Value) -> Response {
        let body = body.to_string();
        let own = [
            ("Host", self.host.clone()),
            ("Origin", format!("http://{}", self.host)),
            ("Authorization", format!("Bearer {}", self.secret)),
            ("Content-Type", "application/json".into()),
            ("Content-Length", body.len().to_string()),
            ("Connection", "close".into()),
        ];
        let kept = own.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let headers = kept.map(|(name, value)| (*name, value.as_str())).chain(changes.iter().copied());
        let headers: String = headers
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();

        let (mut stream, mut text) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Response { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub(crate) fn post(&self, route: &str, body: &Value) -> Response {
        self.send(&format!("POST /api/{route}"), &[], body)
    }

    pub(crate) fn get(&self, route: &str) -> Value {
        let response = self.send(&format!("GET /api/{route}"), &[], &Value::Null);
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    /// The cards, once there are `count` of them.
    pub(crate) fn cards(&self, count: usize) -> Vec<Value> {
        loop {
            let board = self.get("waiting");
            let cards = board["cards"].as_array().unwrap();
            if cards.len() == count {
                return cards.clone();
            }
            let next = self.get(&format!("waiting?seen={}", board["revision"]));
            assert_ne!(next["revision"], board["revision"], "{} cards, and not {count}", cards.len());
        }
    }

    /// The status that the desk gives to `answer`.
    pub(crate) fn answer(&self, card: &Value, answer: Value) -> u16 {
        self.post("answer", &json!({ "id": card["id"], "drawn": card["drawn"], "answer": answer })).status
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let _ = self.desk.kill();
        let _ = self.desk.wait();
    }
}
