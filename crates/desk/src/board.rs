//! The calls that wait for an answer.

use std::collections::BTreeMap;
use std::time::Duration;

use askfirst_gate::Answer;
use askfirst_gate::ask::view::View;
use serde::Serialize;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

#[derive(Default)]
pub(crate) struct Board(watch::Sender<Cards>);

#[derive(Default)]
struct Cards {
    /// Counts changes. A card's id is the revision that added it.
    revision: u64,
    waiting: BTreeMap<u64, Card>,
}

struct Card {
    view: View,
    asked: Instant,
    timeout: Duration,
    reply: oneshot::Sender<Answer>,
}

/// The board as a page is told it.
#[derive(Serialize)]
pub(crate) struct Snapshot {
    revision: u64,
    cards: Vec<Shown>,
}

#[derive(Serialize)]
struct Shown {
    id: u64,
    timeout_ms: u128,
    left_ms: u128,
    /// Left out if the page has it already.
    view: Option<View>,
}

#[derive(Debug)]
pub(crate) enum Rejected {
    Gone,
    NotOffered,
}

impl Board {
    /// Shows a card until it is answered, or `gone` says that its asker has left, or its time runs out.
    pub(crate) async fn ask(&self, view: View, asked: Instant, timeout: Duration, gone: impl Future) -> Answer {
        let ((reply, answer), mut id) = (oneshot::channel(), 0);
        self.0.send_modify(|cards| {
            cards.revision += 1;
            id = cards.revision;
            cards.waiting.insert(id, Card { view, asked, timeout, reply });
        });
        let answer = tokio::select! {
            answer = answer => answer.ok(),
            _ = gone => None,
            () = tokio::time::sleep(timeout.saturating_sub(asked.elapsed())) => None,
        };
        self.take(id);
        answer.unwrap_or(Answer::Silence)
    }

    pub(crate) fn answer(&self, id: u64, answer: Answer) -> Result<(), Rejected> {
        if self.0.borrow().waiting.get(&id).is_some_and(|card| !card.view.accepts(&answer)) {
            return Err(Rejected::NotOffered);
        }
        let card = self.take(id).filter(|card| card.asked.elapsed() < card.timeout).ok_or(Rejected::Gone)?;
        card.reply.send(answer).map_err(|_| Rejected::Gone)
    }

    /// The board once it differs from the revision `seen`, or after `patience` as it is.
    pub(crate) async fn after(&self, seen: Option<u64>, patience: Duration) -> Snapshot {
        let mut changes = self.0.subscribe();
        let _ = tokio::time::timeout(patience, changes.wait_for(|cards| Some(cards.revision) != seen)).await;
        let cards = self.0.borrow();
        let shown = |(&id, card): (&u64, &Card)| Shown {
            id,
            timeout_ms: card.timeout.as_millis(),
            left_ms: card.timeout.saturating_sub(card.asked.elapsed()).as_millis(),
            view: (Some(id) > seen).then(|| card.view.clone()),
        };
        Snapshot { revision: cards.revision, cards: cards.waiting.iter().map(shown).collect() }
    }

    fn take(&self, id: u64) -> Option<Card> {
        let mut taken = None;
        self.0.send_if_modified(|cards| {
            taken = cards.waiting.remove(&id);
            cards.revision += u64::from(taken.is_some());
            taken.is_some()
        });
        taken
    }
}
