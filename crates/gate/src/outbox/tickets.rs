//! Held calls as they are stored.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askfirst_state::{Claim, Pass, Shelf, Shelved, files, main_work_tree};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{NotTheUser, push};
use crate::{Answer, Call, Gate, Grant, Request, Verdict};

const VERSION: u32 = 1;
const ID_LENGTH: usize = 10;
const CAPACITY: usize = 200;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    request: Request,
    /// Version 0.1 stored none of what follows.
    since: Option<Timestamp>,
    branch: Option<String>,
    main_work_tree: Option<PathBuf>,
}

/// A call that waits for the user.
#[derive(Debug)]
pub struct Ticket {
    /// The question as it would have been put. Its verdict is `Deny` if the call publishes.
    pub request: Request,
    /// When the call was first held.
    pub since: Timestamp,
    /// The branch that was checked out, if what the call sends may depend on that.
    pub(super) branch: Option<String>,
    /// The call's own work tree may be gone by the time of the review.
    main_work_tree: Option<PathBuf>,
    stored: Shelved,
}

impl Ticket {
    /// How long a ticket waits after its call was last made.
    pub const LIFETIME: Duration = Duration::from_hours(7 * 24);
    /// How long an approval waits for its call.
    pub const APPROVAL_LIFETIME: Duration = Duration::from_hours(1);

    /// The id in the refusal. The same call gets the same one.
    pub fn id(&self) -> &str {
        &self.stored.name
    }

    /// How long ago the call was last refused.
    pub fn age(&self) -> Duration {
        self.stored.age
    }

    /// Whether its call publishes, which no approval lets an agent do.
    pub fn publishes(&self) -> bool {
        self.request.decision.verdict == Verdict::Deny
    }

    /// Of all who try, one succeeds.
    pub(super) fn take(&self) -> io::Result<()> {
        self.stored.take::<Stored>().map(drop)
    }
}

impl Gate {
    /// The tickets that wait, in the order in which their calls were first held.
    pub fn tickets(&self) -> Vec<Ticket> {
        let mut tickets: Vec<_> = self.ticket_shelf().list().into_iter().filter_map(open).collect();
        tickets.sort_by_key(|ticket| ticket.since);
        tickets
    }

    /// Those of one workspace and its repository's other work trees, or with `None` of the sessions that had none.
    pub fn tickets_in(&self, workspace: Option<&Path>) -> Vec<Ticket> {
        let mut tickets = self.tickets();
        let main = workspace.map(|top| main_work_tree(top, &self.environment.home));
        tickets.retain(|ticket| ticket.main_work_tree == main || ticket.request.workspace.as_deref() == workspace);
        tickets
    }

    /// The ticket with this id, as a person typed it.
    pub fn ticket(&self, id: &str) -> Option<Ticket> {
        self.ticket_shelf().list().into_iter().find(|it| it.name.eq_ignore_ascii_case(id.trim())).and_then(open)
    }

    /// Lets the call that `ticket` holds through once. Only a person's yes may lead here.
    pub fn approve(&self, ticket: Ticket) -> io::Result<()> {
        self.approve_as(ticket, &Answer::Once)
    }

    /// As [`approve`](Gate::approve), and stores what `answer` stands for, such as the rules of [`Answer::Always`].
    pub fn approve_as(&self, ticket: Ticket, answer: &Answer) -> io::Result<()> {
        if ticket.publishes() {
            return Err(io::Error::other("this call publishes, so only the user can run it: `askfirst review`"));
        }
        ticket.take()?;
        let request = ticket.request;
        self.remember(answer, &request);
        // The rules let the call through, so an approval would be left over for some other call.
        if matches!(answer, Answer::Session | Answer::Always) && !request.grants.is_empty() {
            return Ok(());
        }
        let (grant, fingerprint) = match request.grant {
            Some(grant) => (grant, request.fingerprint),
            // Version 0.1 stored no grant.
            None => {
                let examined = self.examine(&request.call).map_err(io::Error::other)?;
                (examined.decide().grant, examined.fingerprint(&request.call))
            }
        };
        let mut pass = Pass::new(&request.surface, request.workspace.as_deref(), request.call, grant)?;
        pass.expires = Timestamp::now() + Ticket::APPROVAL_LIFETIME;
        pass.store(&self.environment, Claim::Approval(&fingerprint))
    }

    /// Drops a held call without running it. One that is gone already is no error.
    pub fn discard(&self, id: &str) -> Result<(), NotTheUser> {
        self.require_user()?;
        _ = self.ticket(id).map(|ticket| ticket.take());
        Ok(())
    }

    /// Holds `request` for a person, and gives its id. A repeat keeps its place in the order.
    pub fn issue_ticket(&self, request: &Request) -> io::Result<String> {
        let (id, branch) = identity(&request.call, request.grant.as_ref(), &request.fingerprint);
        let main_work_tree = request.workspace.as_ref().map(|top| main_work_tree(top, &self.environment.home));
        let earlier = self.ticket_shelf().starting_with(&id).pop().and_then(open);
        let since = Some(earlier.map_or_else(Timestamp::now, |ticket| ticket.since));
        self.ticket_shelf()
            .put(&id, &Stored { version: VERSION, request: request.clone(), since, branch, main_work_tree })?;
        Ok(id)
    }

    /// For a call that now runs or reaches the user, and must not run a second time from the outbox.
    pub(crate) fn void_ticket(&self, pass: &Pass, fingerprint: &str) {
        let (id, _) = identity(&pass.call, Some(&pass.grant), fingerprint);
        _ = self.ticket_shelf().starting_with(&id).pop().map(|stored| stored.take::<Stored>());
    }

    /// Puts back a ticket that was taken.
    pub(super) fn reissue(&self, Ticket { request, since, branch, main_work_tree, stored }: Ticket) -> io::Result<()> {
        self.ticket_shelf()
            .put(&stored.name, &Stored { version: VERSION, request, since: Some(since), branch, main_work_tree })
    }

    fn ticket_shelf(&self) -> Shelf {
        Shelf { folder: self.environment.state.join("tickets"), lifetime: Ticket::LIFETIME, capacity: CAPACITY }
    }
}

/// The ticket's id, and the branch in it: `git push` on another branch is no repeat.
fn identity(call: &Call, grant: Option<&Grant>, fingerprint: &str) -> (String, Option<String>) {
    let branch = grant.and_then(|grant| push::deciding_branch(call, grant));
    let digest = match &branch {
        Some(branch) => files::digest(format!("{fingerprint} {branch}").as_bytes()),
        None => fingerprint.to_owned(),
    };
    (format!("{digest:.ID_LENGTH$}"), branch)
}

fn open(stored: Shelved) -> Option<Ticket> {
    let Stored { version: VERSION, request, since, branch, main_work_tree } = stored.read().ok()? else { return None };
    let (since, main_work_tree) =
        (since.unwrap_or_else(|| Timestamp::now() - stored.age), main_work_tree.or_else(|| request.workspace.clone()));
    Some(Ticket { request, since, branch, main_work_tree, stored })
}
