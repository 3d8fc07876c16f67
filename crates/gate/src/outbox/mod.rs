//! The outbox: calls that wait for the user, who runs, approves or discards them later.
//!
//! Two kinds are held, each as a [`Ticket`]: a question that nobody was there to answer, and a call that was refused
//! only because it publishes. A ticket grants nothing. Its call is judged anew when it is shown, and again when it
//! is run.

mod away;
mod held;
mod particulars;
mod presence;
mod publishing;
mod push;
mod tickets;

pub use held::{Held, NotRun};
pub use particulars::SentFile;
pub use presence::NotTheUser;
pub use push::{Commit, Outgoing};
pub use tickets::Ticket;

pub(crate) use push::commits;
