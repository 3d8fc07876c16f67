//! The calls that are under way, and which of them made a change.

use std::path::Path;

use askfirst_effects::Call;
use jiff::{SignedDuration, Timestamp};
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};

use super::Ended;
use super::plan::{Fate, Named, naming};
use crate::delta::{Delta, Standing};
use crate::disk::Node;
use crate::journal::{About, Author, Doubt, Record, Turn};
use crate::snapshot::Root;

/// After this, what changes is no longer put down to a call that has not ended.
const LONGEST_RUN: SignedDuration = SignedDuration::from_hours(1);
/// A host's question may stay open overnight.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(24);
/// Hosts stop a command after this. What changes later is not the doing of a call whose end went unreported.
const LONGEST_UNSEEN_RUN: SignedDuration = SignedDuration::from_mins(10);
/// During a longer call the user may well save a file.
const SHORT_RUN: SignedDuration = SignedDuration::from_secs(10);
/// A host may run the hooks of several calls before it runs any of them.
const BATCH: SignedDuration = SignedDuration::from_secs(2);

/// How much is known about whether a call runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sight {
    /// The process with this id runs it, and will report its end.
    Run(u32),
    /// It is allowed, and somebody else runs it.
    Allowed,
    /// A host asks about it, and may never run it.
    Asked,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OpenCall {
    pub(crate) about: About,
    pub(crate) sight: Sight,
    pub(crate) began: Timestamp,
    pub(crate) roots: Vec<Root>,
    pub(super) named: Vec<Named>,
    /// What another process knows it by: the host's id, and a digest of the tool and its arguments.
    pub(super) host_id: Option<String>,
    pub(super) digest: String,
    /// It changes nothing but its named paths.
    pub(super) is_exhaustive: bool,
    /// A hook began it before its wrapper did, so a host will report its end too.
    pub(super) is_hooked: bool,
    /// Word will come if it runs: a wrapper will begin it anew, or it is over at once and its host reports that.
    pub(super) awaits_word: bool,
    pub(super) has_changes: bool,
    /// It had some before the latest snapshot.
    pub(super) has_earlier_parts: bool,
    /// It has ended, and its step could not be written then.
    pub(super) has_ended: bool,
}

/// What a wrapper found at the end of a call, kept for the host's event, which alone reaches the user.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(super) call: OpenCall,
    pub(super) ended: Ended,
}

/// A session whose host reports the ends of its calls.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reporter {
    pub(super) session: String,
    pub(super) turn: Option<Turn>,
}

/// Where an open call stands at one snapshot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// No word of its end will come, so it is over once it has changed something.
    Silent,
    /// It is over, though nobody has said so.
    Lapsed,
    Running,
    Ending,
}

impl OpenCall {
    /// One that is known to run now, and may change anything in its `roots`.
    pub(crate) fn new(about: About, roots: Vec<Root>) -> OpenCall {
        let (named, host_id, digest, is_exhaustive, is_hooked, has_changes, has_earlier_parts, has_ended) =
            Default::default();
        let (sight, began) = (Sight::Run(std::process::id()), Timestamp::now());
        OpenCall {
            about,
            sight,
            began,
            roots,
            named,
            host_id,
            digest,
            is_exhaustive,
            is_hooked,
            awaits_word: false,
            has_changes,
            has_earlier_parts,
            has_ended,
        }
    }

    pub(crate) fn ended(self) -> OpenCall {
        OpenCall { has_ended: true, ..self }
    }

    /// As far as the call itself tells. `next` is a call that now begins.
    pub(super) fn phase(&self, reporters: &[Reporter], next: Option<&OpenCall>) -> Phase {
        let age = Timestamp::now().duration_since(self.began);
        let is_reported = reporters.iter().any(|reporter| Some(&reporter.session) == self.about.session.as_ref());
        let is_followed = next.is_some_and(|next| next.about.session == self.about.session) && age > BATCH;
        match self.sight {
            _ if self.has_ended => Phase::Lapsed,
            _ if age > if self.sight == Sight::Asked { LONGEST_WAIT } else { LONGEST_RUN } => Phase::Lapsed,
            Sight::Run(id) if is_gone(id) => Phase::Lapsed,
            Sight::Run(_) => Phase::Running,
            Sight::Allowed | Sight::Asked if is_reported => Phase::Running,
            Sight::Allowed | Sight::Asked if is_followed => Phase::Lapsed,
            Sight::Allowed | Sight::Asked => Phase::Silent,
        }
    }

    /// Whether it is the `call` that a host reports, which has that `digest`.
    pub(super) fn is(&self, call: &Call, digest: &str) -> bool {
        let ids = self.host_id.as_ref().zip(call.id.as_ref());
        self.about.session == call.session && ids.map_or(self.digest == digest, |(own, reported)| own == reported)
    }

    pub(super) fn is_seen_running(&self) -> bool {
        matches!(self.sight, Sight::Run(id) if !is_gone(id))
    }

    fn reaches(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.roots.binary_search_by(|root| (*root.path).cmp(above)).is_ok())
            // A file tool makes the folders above its file.
            || self.roots.get(self.roots.partition_point(|root| *root.path < *path)).is_some_and(|it| it.path.starts_with(path))
    }

    /// Whether it had surely ended when the file at `path` last changed.
    fn was_over(&self, phase: Phase, path: &Path) -> bool {
        let end = self.began + LONGEST_UNSEEN_RUN;
        let changed = || Node::at(path).ok().flatten().filter(|node| !node.is_folder());
        self.sight == Sight::Allowed
            && phase < Phase::Running
            && end < Timestamp::now()
            && changed().is_some_and(|node| i128::from(node.changed) > end.as_nanosecond())
    }

    /// A host may ask about any call, and sends no word when the answer is no.
    fn seems_to_have_run(&self, phase: Phase, deltas: &[Delta]) -> bool {
        let may_be_midway = self.is_exhaustive && phase == Phase::Running;
        if self.awaits_word && !may_be_midway {
            return phase == Phase::Ending || self.has_ended || self.has_changes;
        }
        let bears_out = |delta: &Delta| {
            naming(&self.named, &delta.path).any(|named| match named.fate {
                Fate::Removed | Fate::Moved => delta.after.is_none(),
                Fate::Discarded => delta.git.is_some() || delta.after.is_none() || delta.standing.1 == Standing::Clean,
                Fate::Created | Fate::ModeChanged | Fate::Overwritten => true,
            })
        };
        self.sight != Sight::Asked
            || phase == Phase::Ending
            || self.has_changes
            || (self.named.is_empty() && phase != Phase::Running)
            || deltas.iter().any(bears_out)
    }
}

/// Shares `deltas` out among `calls`, which are in the order in which they began. Gives a record for each call, and
/// what is left over.
pub(super) fn attribute(calls: &[(OpenCall, Phase)], deltas: Vec<Delta>) -> (Vec<Record>, Vec<Delta>) {
    let mut records: Vec<_> = calls.iter().map(|(call, _)| Record::new(call.about.clone(), Vec::new())).collect();
    let runs = |(_, (call, phase)): &(usize, &(OpenCall, Phase))| call.seems_to_have_run(*phase, &deltas);
    let running: Vec<_> = calls.iter().enumerate().filter(runs).collect();
    let (mut rest, now) = (Vec::new(), Timestamp::now());
    for delta in deltas {
        let possible = || {
            running.iter().filter(|(_, (call, phase))| call.reaches(&delta.path) && !call.was_over(*phase, &delta.path))
        };
        // An undo is the likeliest, since it holds the lock. Next come a call that names the path, the one that ends now,
        // and the one that began last.
        let likeliest = possible().max_by_key(|(_, (call, phase))| {
            let names = naming(&call.named, &delta.path).any(|named| named.fate != Fate::Discarded);
            (call.about.author != Author::Call, names && *phase >= Phase::Running, *phase == Phase::Ending)
        });
        let Some(((owner, (call, phase)), record)) = likeliest.and_then(|it| Some((it, records.get_mut(it.0)?))) else {
            rest.push(delta);
            continue;
        };
        let has_rival =
            !call.is_exhaustive && possible().any(|(other, (_, phase))| other != owner && *phase >= Phase::Running);
        record.doubt = record.doubt.max(match phase {
            _ if has_rival => Some(Doubt::Overlapped),
            Phase::Silent | Phase::Lapsed => Some(Doubt::EndUnseen),
            _ if call.sight == Sight::Asked => Some(Doubt::Waited),
            _ if call.about.author != Author::Call || now < call.began + SHORT_RUN => None,
            // A file tool takes that long only at its host's prompt.
            _ => Some(if call.is_exhaustive { Doubt::Waited } else { Doubt::Lasted }),
        });
        record.deltas.push(delta);
    }
    (records, rest)
}

fn is_gone(process: u32) -> bool {
    Pid::from_raw(process.cast_signed()).is_none_or(|id| test_kill_process(id) == Err(rustix::io::Errno::SRCH))
}
