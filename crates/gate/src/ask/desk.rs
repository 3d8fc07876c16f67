//! The desk's client. It blocks and starts no runtime, because a hook uses it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::socket;
use super::wait::{TICK, Wait};
use crate::{Answer, Approver, Gate, Request};
use askfirst_state::Environment;

const MAX_ANSWER_BYTES: u64 = 64 << 10;

/// Asks at the desk, if one is running. A desk that goes away before it answers leaves [`Answer::Silence`].
#[derive(Debug, Clone)]
pub struct Desk {
    environment: Arc<Environment>,
    withdrawn: Arc<AtomicBool>,
}

impl Desk {
    /// An approver for the desk of `gate`'s user.
    pub fn of(gate: &Gate) -> Desk {
        Desk { environment: Arc::clone(&gate.environment), withdrawn: Arc::default() }
    }

    /// Withdraws a waiting question, with [`Answer::Silence`], when another thread or a signal handler sets `flag`.
    #[must_use]
    pub fn withdrawn_by(self, flag: Arc<AtomicBool>) -> Desk {
        Desk { withdrawn: flag, ..self }
    }

    /// Whether a desk is there to be asked.
    pub fn is_running(&self) -> bool {
        socket::connect(&self.environment).is_ok()
    }
}

impl Approver for Desk {
    fn ask(&self, request: &Request) -> Answer {
        let wait = Wait::begin(request.timeout, &self.withdrawn);
        match socket::connect(&self.environment) {
            Ok(stream) => exchange(&stream, request, &wait).unwrap_or(Answer::Silence),
            Err(_) => Answer::Nobody,
        }
    }

    fn name(&self) -> &str {
        "desk"
    }
}

fn exchange(mut stream: &UnixStream, request: &Request, wait: &Wait) -> io::Result<Answer> {
    stream.set_write_timeout(Some(TICK))?;
    stream.set_read_timeout(Some(TICK))?;
    let question = socket::question_line(request)?;
    let mut unsent = question.as_slice();
    while !unsent.is_empty() {
        let sent = wait.until(|| stream.write(unsent))?;
        unsent = unsent.get(sent..).unwrap_or_default();
    }
    let (mut reader, mut line) = (BufReader::new(stream.take(MAX_ANSWER_BYTES)), Vec::new());
    wait.until(|| reader.read_until(b'\n', &mut line))?;
    Ok(serde_json::from_slice(&line)?)
}
