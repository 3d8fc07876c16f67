//! The approvers that come with the gate.

#[doc(hidden)]
pub mod tickets;

use crate::{Answer, Approver, Gate, Request};

/// Asks at the terminal that controls this process.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Terminal;

/// Asks at the desk, if one is running.
#[derive(Debug)]
pub struct Desk;

impl Terminal {
    /// An approver for this process's terminal.
    pub fn new() -> Terminal {
        Terminal
    }
}

impl Desk {
    /// An approver for the desk of `gate`'s user.
    pub fn of(_gate: &Gate) -> Desk {
        Desk
    }
}

impl Approver for Terminal {
    fn ask(&self, _request: &Request) -> Answer {
        Answer::Nobody
    }
}

impl Approver for Desk {
    fn ask(&self, _request: &Request) -> Answer {
        Answer::Nobody
    }
}
