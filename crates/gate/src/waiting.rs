//! Questions that found nobody to ask. Answering one later leaves a pass for the next time that its call is made.

use std::borrow::Cow;
use std::io;
use std::time::Duration;

use askfirst_state::{Claim, Pass, Shelf, Shelved};
use serde::{Deserialize, Serialize};

use crate::{Gate, Request};

const VERSION: u32 = 1;
const ID_LENGTH: usize = 10;
const CAPACITY: usize = 100;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    version: u32,
    request: Cow<'a, Request>,
}

/// A refused call that waits for `askfirst approve`.
#[derive(Debug)]
pub struct Ticket {
    /// The question as it would have been put.
    pub request: Request,
    stored: Shelved,
}

impl Ticket {
    /// How long a ticket waits, and how long its approval then does.
    pub const LIFETIME: Duration = Duration::from_hours(1);

    /// The id in the refusal. The same call gets the same one.
    pub fn id(&self) -> &str {
        &self.stored.name
    }

    /// How long ago the call was last refused.
    pub fn age(&self) -> Duration {
        self.stored.age
    }
}

impl Gate {
    /// The tickets that wait, oldest first.
    pub fn tickets(&self) -> Vec<Ticket> {
        self.ticket_shelf().list().into_iter().rev().filter_map(open).collect()
    }

    /// The ticket with this id, as a person typed it.
    pub fn ticket(&self, id: &str) -> Option<Ticket> {
        self.ticket_shelf().list().into_iter().find(|it| it.name.eq_ignore_ascii_case(id.trim())).and_then(open)
    }

    /// Lets the call that `ticket` holds through once. Only a person's yes may lead here.
    pub fn approve(&self, Ticket { request, stored }: Ticket) -> io::Result<()> {
        // Of two who approve one ticket, only the first gets past this.
        stored.take::<Stored<'_>>()?;
        let (grant, fingerprint) = match request.grant {
            Some(grant) => (grant, request.fingerprint),
            // Version 0.1 stored no grant.
            None => {
                let examined = self.examine(&request.call).map_err(io::Error::other)?;
                (examined.decide().grant, examined.fingerprint(&request.call))
            }
        };
        let mut pass = Pass::new(&request.surface, request.workspace.as_deref(), request.call, grant)?;
        pass.expires = jiff::Timestamp::now() + Ticket::LIFETIME;
        pass.store(&self.environment, Claim::Approval(&fingerprint))
    }

    /// Keeps `request` for a person to answer later, and gives its id.
    pub fn issue_ticket(&self, request: &Request) -> io::Result<String> {
        let id = format!("{:.ID_LENGTH$}", request.fingerprint);
        self.ticket_shelf().put(&id, &Stored { version: VERSION, request: Cow::Borrowed(request) })?;
        Ok(id)
    }

    fn ticket_shelf(&self) -> Shelf {
        Shelf { folder: self.environment.state.join("tickets"), lifetime: Ticket::LIFETIME, capacity: CAPACITY }
    }
}

fn open(stored: Shelved) -> Option<Ticket> {
    let Stored { version: VERSION, request } = stored.read().ok()? else { return None };
    Some(Ticket { request: request.into_owned(), stored })
}
