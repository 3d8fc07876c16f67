//! The calls that wait for an answer, and what became of the latest.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use askfirst_gate::ask::view::View;
use askfirst_gate::{Answer, Gate, Request};
use serde::Serialize;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

const MAX_ENDED: usize = 200;

#[derive(Default)]
pub(crate) struct Board(watch::Sender<Cards>);

#[derive(Default)]
struct Cards {
    /// Counts changes. A card's id is the revision that added it.
    revision: u64,
    waiting: BTreeMap<u64, Card>,
    /// Oldest first.
    ended: VecDeque<Ended>,
}

struct Card {
    request: Arc<Request>,
    view: View,
    /// The revision that gave it this view.
    drawn: u64,
    prompt: Option<String>,
    asked: Instant,
    reply: oneshot::Sender<Answer>,
}

#[derive(Clone, Serialize)]
struct Ended {
    id: u64,
    #[serde(skip)]
    revision: u64,
    outcome: Outcome,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Expired,
    Withdrawn,
    #[serde(untagged)]
    Answered(Answer),
}

/// The board as a page is told it.
#[derive(Serialize)]
pub(crate) struct Snapshot {
    revision: u64,
    cards: Vec<Shown>,
    /// Since the revision that the page has seen.
    ended: Vec<Ended>,
}

#[derive(Serialize)]
struct Shown {
    id: u64,
    drawn: u64,
    timeout_ms: u128,
    left_ms: u128,
    prompt: Option<String>,
    /// Left out if the page has it already.
    view: Option<View>,
}

#[derive(Debug)]
pub(crate) enum Rejected {
    Gone,
    NotOffered,
    /// The yes was given to an earlier view.
    Stale,
}

impl Board {
    /// Shows a card, with the `prompt` that the user last gave its session. Gives its id, and where its answer arrives.
    pub(crate) fn add(
        &self,
        request: Request,
        view: View,
        prompt: Option<String>,
        asked: Instant,
    ) -> (u64, oneshot::Receiver<Answer>) {
        let ((reply, answer), mut id) = (oneshot::channel(), 0);
        self.0.send_modify(|cards| {
            cards.revision += 1;
            id = cards.revision;
            cards.waiting.insert(id, Card { request: Arc::new(request), view, drawn: id, prompt, asked, reply });
        });
        (id, answer)
    }

    /// Looks at the disk again, so that the card says what its call would lose and change now.
    pub(crate) async fn redraw(&self, id: u64, gate: &Gate) -> Result<(), Rejected> {
        let request = self.0.borrow().waiting.get(&id).map(|card| Arc::clone(&card.request)).ok_or(Rejected::Gone)?;
        let gate = gate.clone();
        let view = tokio::task::spawn_blocking(move || View::of(&gate.recounted(&request), &gate));
        let view = view.await.map_err(|_| Rejected::Stale)?;
        self.0.send_if_modified(|cards| {
            let Some(card) = cards.waiting.get_mut(&id).filter(|card| card.view != view) else { return false };
            cards.revision += 1;
            (card.view, card.drawn) = (view, cards.revision);
            true
        });
        Ok(())
    }

    /// `drawn` names the view that the user answers. A yes counts only if that is still true.
    pub(crate) async fn answer(&self, id: u64, drawn: u64, answer: Answer, gate: &Gate) -> Result<(), Rejected> {
        if answer.is_yes() {
            self.redraw(id, gate).await?;
        }
        match self.0.borrow().waiting.get(&id).filter(|card| card.asked.elapsed() < card.request.timeout) {
            None => return Err(Rejected::Gone),
            Some(card) if !card.view.accepts(&answer) => return Err(Rejected::NotOffered),
            Some(card) if answer.is_yes() && card.drawn != drawn => return Err(Rejected::Stale),
            Some(_) => {}
        }
        let reply = self.end(id, Outcome::Answered(answer.clone())).ok_or(Rejected::Gone)?;
        reply.send(answer).map_err(|_| Rejected::Gone)
    }

    /// Takes a card down, unless it has ended already.
    pub(crate) fn end(&self, id: u64, outcome: Outcome) -> Option<oneshot::Sender<Answer>> {
        let mut taken = None;
        self.0.send_if_modified(|cards| {
            taken = cards.waiting.remove(&id);
            if taken.is_some() {
                cards.revision += 1;
                cards.ended.push_back(Ended { id, revision: cards.revision, outcome });
                cards.ended.drain(..cards.ended.len().saturating_sub(MAX_ENDED));
            }
            taken.is_some()
        });
        Some(taken?.reply)
    }

    /// The board once it differs from the revision `seen`, or after `patience` as it is.
    pub(crate) async fn after(&self, seen: Option<u64>, patience: Duration) -> Snapshot {
        let mut changes = self.0.subscribe();
        let _ = tokio::time::timeout(patience, changes.wait_for(|cards| Some(cards.revision) != seen)).await;
        let cards = self.0.borrow();
        let shown = |(&id, card): (&u64, &Card)| Shown {
            id,
            drawn: card.drawn,
            timeout_ms: card.request.timeout.as_millis(),
            left_ms: card.request.timeout.saturating_sub(card.asked.elapsed()).as_millis(),
            prompt: card.prompt.clone(),
            view: (Some(card.drawn) > seen).then(|| card.view.clone()),
        };
        let ended = cards.ended.iter().filter(|ended| seen.is_some_and(|seen| ended.revision > seen));
        let (ended, waiting) = (ended.cloned().collect(), cards.waiting.iter().map(shown).collect());
        Snapshot { revision: cards.revision, cards: waiting, ended }
    }
}
