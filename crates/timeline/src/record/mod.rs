//! Turns snapshots into steps: a call begins, a call ends, a turn or a session ends.

mod calls;
mod loss;
mod plan;
mod stakes;
mod survey;

use std::io;
use std::path::{Path, PathBuf};

use askfirst_effects::{Call, PathGlob};
use jiff::{SignedDuration, Timestamp};

use crate::delta::{Delta, Id, Name};
use crate::journal::{About, Author, Record, Reverts, Turn, new_id};
use crate::snapshot::{self, Holds, Root, Scope};
use crate::store::{Store, Timeline};
use calls::Phase;
pub use calls::Sight;
pub(crate) use calls::{Finding, OpenCall, Reporter};
pub use loss::{Ended, Loss};
pub use plan::Plan;
pub use stakes::{Recovery, Saved, Stakes, Tally};

/// A snapshot that this process took no longer ago than this still counts as just before the call.
const FRESH: SignedDuration = SignedDuration::from_millis(500);
const MOST_SILENT: usize = 4;
const MOST_OPEN: usize = 64;
const MOST_REPORTERS: usize = 16;
const MOST_UNTOLD: usize = 20;

/// A call that is about to run.
#[derive(Debug, Clone, Copy)]
pub struct Intent<'a> {
    /// The id of its step.
    pub id: &'a str,
    pub call: &'a Call,
    /// What to list it as, free of secrets.
    pub label: &'a str,
    pub surface: &'a str,
    pub plan: &'a Plan,
    pub sight: Sight,
    /// Whoever runs it will begin it anew, just before that.
    pub begins_again: bool,
    /// The globs in force. With `None`, those of the last call hold.
    pub disposable: Option<&'a [PathGlob]>,
}

/// What has come to an end.
#[derive(Debug, Clone, Copy)]
pub enum Ending<'a> {
    /// The step with this id, and what the sandbox refused its call.
    Step(&'a str, &'a [String]),
    /// A call, as a host reports it.
    Call(&'a Call),
    /// The present turn of this session.
    Turn(&'a str),
    Session(&'a str),
}

/// Why a snapshot is taken.
#[derive(Default)]
pub(crate) struct Occasion<'a> {
    pub(crate) begins: Option<OpenCall>,
    /// The id of a step whose call has ended.
    pub(crate) ends: Option<&'a str>,
    pub(crate) status: Option<u8>,
    pub(crate) reverts: Option<Reverts>,
    /// A session none of whose calls are still running.
    pub(crate) closes: Option<&'a str>,
    /// Where to look besides.
    pub(crate) roots: Vec<Root>,
}

impl Occasion<'_> {
    pub(crate) fn looking_at(roots: Vec<Root>) -> Self {
        Occasion { roots, ..Occasion::default() }
    }
}

impl Store {
    /// Takes the snapshot before a call. A step that has begun already begins anew, and what has changed meanwhile
    /// is not its own.
    pub fn begin(&self, intent: &Intent<'_>) -> io::Result<Saved> {
        let Intent { id, call, plan, sight, .. } = *intent;
        let mut timeline = self.open(plan.workspace.as_deref())?;
        let is_fresh = |open: &OpenCall| {
            open.about.id == id && open.sight == sight && Timestamp::now().duration_since(open.began) < FRESH
        };
        if let Some(open) = timeline.head.calls.iter_mut().find(|open| is_fresh(open)) {
            open.awaits_word = false;
            return timeline.commit().map(|()| Saved { id: Some(id.into()), complete: true, missed: Vec::new() });
        }
        // A host's hook and the proxy behind it see one call.
        let is_same = |open: &&OpenCall| call.definition.is_some() && call.id.is_some() && open.host_id == call.id;
        if let Some(open) = timeline
            .head
            .calls
            .iter()
            .find(is_same)
            .filter(|open| open.about.surface.as_deref() != Some(intent.surface))
        {
            return Ok(Saved { id: Some(open.about.id.clone()), complete: true, missed: Vec::new() });
        }
        let is_hooked =
            timeline.head.calls.extract_if(.., |open| open.about.id == id).last().is_some_and(|it| it.sight != sight);
        timeline.head.findings.retain(|finding| finding.call.about.session != call.session);
        timeline.adopt(intent.disposable);
        let reporter = timeline.reporter(call.session.as_deref());
        let is_hosts_file_tool = plan.is_exhaustive && call.id.is_some();
        let awaits_word = reporter.is_some() && (intent.begins_again || is_hosts_file_tool);
        let turn = reporter.and_then(|reporter| reporter.turn.clone());
        let (surface, session) = (Some(intent.surface.into()), call.session.clone());
        let about = About { id: id.into(), author: Author::Call, label: intent.label.into(), surface, session, turn };
        let (named, is_exhaustive, host_id) = (plan.named.clone(), plan.is_exhaustive, call.id.clone());
        let open = OpenCall {
            sight,
            named,
            is_exhaustive,
            is_hooked,
            awaits_word,
            host_id,
            digest: digest(call),
            ..OpenCall::new(about, plan.roots())
        };
        timeline.advance(Occasion { begins: Some(open), ..Occasion::default() });
        let saved = timeline.saved(id, plan);
        timeline.conclude().map(|()| saved)
    }

    /// Forgets a step whose call will not run after all.
    pub fn withdraw(&self, workspace: Option<&Path>, id: &str) -> io::Result<()> {
        let mut timeline = self.lock(&self.folder_of(workspace), false)?;
        timeline.head.calls.retain(|open| open.about.id != id);
        timeline.commit()
    }

    /// What `plan` would lose, by a snapshot taken now.
    pub fn stakes(&self, plan: &Plan, disposable: &[PathGlob]) -> io::Result<Stakes> {
        if plan.loses_nothing() {
            return Ok(Stakes::default());
        }
        let mut timeline = self.open(plan.workspace.as_deref())?;
        timeline.adopt(Some(disposable));
        timeline.advance(Occasion::looking_at(plan.roots()));
        let stakes = timeline.stakes(plan);
        Ok(if timeline.conclude().is_ok() { stakes } else { stakes.unsaved() })
    }

    /// Takes the snapshot after a call, or after whatever calls of a turn or session are still open. With no such
    /// call it looks at nothing.
    pub fn end(&self, workspace: Option<&Path>, ending: Ending<'_>, status: Option<u8>) -> io::Result<Ended> {
        let mut timeline = match self.lock(&self.folder_of(workspace), false) {
            Err(error) if askfirst_state::files::is_absence(&error) => return Ok(Ended::default()),
            locked => locked?,
        };
        let (calls, mut outcome) = (&timeline.head.calls, Ended::default());
        let (ended, closes) = match ending {
            Ending::Step(id, _) => (calls.iter().find(|open| open.about.id == id), None),
            // The wrapper reports its own end, which for a run in the background comes later.
            Ending::Call(call) => {
                let digest = digest(call);
                let found = timeline.head.findings.iter().position(|finding| finding.call.is(call, &digest));
                outcome = found.map(|place| timeline.head.findings.remove(place).ended).unwrap_or_default();
                (calls.iter().rfind(|open| open.is(call, &digest) && !open.is_seen_running()), None)
            }
            Ending::Turn(session) | Ending::Session(session) => (None, Some(session)),
        };
        let id = ended.map(|open| open.about.id.clone());
        if id.is_some() || calls.iter().any(|open| closes.is_some() && open.about.session.as_deref() == closes) {
            let closed = timeline.advance(Occasion { ends: id.as_deref(), status, closes, ..Occasion::default() });
            let is_due = |open: &&OpenCall| {
                id.as_ref().map_or(open.about.session.as_deref() == closes, |id| *id == open.about.id)
            };
            outcome = timeline.ended(closed.iter().filter(is_due).collect());
            let refused = if let Ending::Step(_, refused) = ending { refused } else { &[] };
            for open in closed.iter().filter(is_due) {
                let lost = outcome.losses.iter().find(|loss| loss.step == open.about.id).map(Loss::sentence);
                if lost.is_some() || !refused.is_empty() {
                    let record = Record::new(open.about.clone(), Vec::new());
                    timeline.unwritten.records.push(Record { status, lost, refused: refused.to_vec(), ..record });
                }
            }
            let hooked = closed.into_iter().find(|open| open.is_hooked && Some(&open.about.id) == id.as_ref());
            if let Some(call) = hooked.filter(|_| outcome.notice().or(outcome.warning()).is_some()) {
                timeline.head.findings = vec![Finding { call, ended: outcome.clone() }];
            }
        }
        match ending {
            Ending::Call(call) => call.session.iter().for_each(|session| _ = timeline.add_reporter(session)),
            Ending::Session(session) => timeline.head.reporters.retain(|reporter| reporter.session != session),
            Ending::Step(..) | Ending::Turn(_) => {}
        }
        timeline.conclude().map(|()| outcome)
    }

    /// Notes that the host of `session` reports the ends of its calls, and takes the first snapshot if there is none.
    pub fn begin_session(&self, workspace: Option<&Path>, session: &str, disposable: &[PathGlob]) -> io::Result<()> {
        let mut timeline = self.open(workspace)?;
        timeline.adopt(Some(disposable));
        timeline.add_reporter(session);
        timeline.advance(Occasion::looking_at(timeline.whole()));
        timeline.conclude()
    }

    /// Ends the last turn of `session`, and gives the id of the next. `prompt` must be free of secrets.
    pub fn begin_turn(&self, workspace: Option<&Path>, session: &str, prompt: &str) -> io::Result<String> {
        self.end(workspace, Ending::Turn(session), None)?;
        let (mut timeline, id) = (self.open(workspace)?, new_id());
        if let Some(reporter) = timeline.add_reporter(session) {
            reporter.turn = Some(Turn { id: id.clone(), prompt: prompt.into() });
        }
        timeline.commit().map(|()| id)
    }

    /// The turn that `session` is in, if its host reports prompts.
    pub fn turn_of(&self, workspace: Option<&Path>, session: &str) -> Option<Turn> {
        self.lock(&self.folder_of(workspace), false).ok()?.reporter(Some(session))?.turn.clone()
    }

    /// Records what has changed since the last snapshot of `workspace`, if it has had one and the store can be written.
    pub fn catch_up(&self, workspace: &Path) {
        if let Ok(mut timeline) = self.lock(&self.folder_of(Some(workspace)), false) {
            timeline.advance(Occasion::looking_at(timeline.whole()));
            _ = timeline.conclude();
        }
    }

    /// What cannot be recorded in `workspace`, by a snapshot taken now: files that are too large or cannot be read,
    /// folders that cannot be listed, and git's objects if they can be neither linked nor copied.
    pub fn uncovered(&self, workspace: &Path) -> io::Result<Vec<PathBuf>> {
        let mut timeline = self.open(Some(workspace))?;
        timeline.advance(Occasion::looking_at(timeline.whole()));
        let found = timeline.unwritten.snapshots.iter();
        let mut paths: Vec<_> = found.flat_map(|found| found.unread.iter().chain(&found.unpinned)).cloned().collect();
        for (folder, listing) in timeline.index().listings() {
            let unkept = listing.entries.iter().filter(|entry| matches!(entry.holds, Holds::TooLarge | Holds::Pending));
            paths.extend(unkept.map(|entry| folder.join(crate::disk::as_path(&entry.name))));
        }
        paths.sort_unstable();
        timeline.conclude().map(|()| paths)
    }
}

impl Timeline<'_> {
    /// Takes a snapshot and shares its changes out. Gives the calls that it closes. Nothing is committed yet.
    pub(crate) fn advance(&mut self, occasion: Occasion<'_>) -> Vec<OpenCall> {
        let Occasion { begins, ends, status, reverts, closes, roots } = occasion;
        let mut calls = Vec::new();
        for open in std::mem::take(&mut self.head.calls) {
            let phase = match open.phase(&self.head.reporters, begins.as_ref()) {
                _ if ends == Some(&open.about.id) => Phase::Ending,
                _ if closes.is_some() && open.about.session.as_deref() == closes => Phase::Lapsed,
                phase => phase,
            };
            calls.push((open, phase));
        }
        // Calls that no word will end must not pile up, since each is read by every later call.
        let waiting = calls.iter_mut().rev().filter(|(open, _)| !matches!(open.sight, Sight::Run(_)));
        for (later, (_, phase)) in waiting.enumerate() {
            if (*phase == Phase::Silent && later >= MOST_SILENT) || (*phase == Phase::Running && later >= MOST_OPEN) {
                *phase = Phase::Lapsed;
            }
        }
        let due = calls.iter().filter(|(_, phase)| *phase != Phase::Running).map(|(open, _)| open);
        let roots = due.chain(&begins).flat_map(|open| &open.roots).chain(&roots).collect();
        let kept = calls.iter().map(|(open, _)| open).chain(&begins).flat_map(|open| &open.roots);
        let deltas = self.look(roots, kept.filter(|root| root.is_deep).map(|root| &*root.path).collect());

        let (records, mut rest) = calls::attribute(&calls, deltas);
        rest.retain(|delta| self.head.workspace.as_ref().is_some_and(|top| delta.path.starts_with(&**top)));
        if !rest.is_empty() {
            self.unwritten.records.push(Record::new(About::new(Author::Between, "between calls"), rest));
        }
        // Calls run in order, so a silent one is over once a later one of its session has changed something.
        let (mut closed, mut moved_on, mut kept_records) = (Vec::new(), Vec::new(), Vec::new());
        for ((mut open, phase), mut record) in calls.into_iter().zip(records).rev() {
            open.has_earlier_parts = open.has_changes;
            open.has_changes |= !record.deltas.is_empty();
            moved_on.extend((!record.deltas.is_empty()).then(|| open.about.session.clone()));
            if phase == Phase::Ending {
                (record.status, record.reverts) = (status, reverts.clone());
            }
            if !record.deltas.is_empty() || record.reverts.is_some() || (open.has_changes && phase == Phase::Ending) {
                kept_records.push(record);
            }
            let stays = phase == Phase::Running || (phase == Phase::Silent && !moved_on.contains(&open.about.session));
            if stays { self.head.calls.insert(0, open) } else { closed.insert(0, open) }
        }
        self.unwritten.records.extend(kept_records.into_iter().rev());
        self.unwritten.closed.extend_from_slice(&closed);
        self.head.calls.extend(begins.map(|open| OpenCall { began: Timestamp::now(), ..open }));
        closed
    }

    fn look(&mut self, roots: Vec<&Root>, kept: Vec<&Path>) -> Vec<Delta> {
        let surroundings = &self.store.surroundings;
        let (index, head, folder) = self.parts();
        let (workspace, disposable) = (head.workspace.as_deref(), &head.disposable);
        let revises = head.revises && roots.iter().any(|root| Some(&*root.path) == workspace);
        let mut found =
            snapshot::take(folder, index, surroundings, &Scope { workspace, roots, kept, disposable, revises });
        self.head.revises &= !revises;
        self.head.growth += found.stored;
        let room = MOST_UNTOLD.saturating_sub(self.head.untold.len());
        self.head.untold.extend(found.too_large.iter().take(room).cloned().map(Name));
        let deltas = std::mem::take(&mut found.deltas);
        self.unwritten.snapshots.push(found);
        deltas
    }

    /// Commits, and then tidies up, which cannot change the outcome.
    pub(crate) fn conclude(&mut self) -> io::Result<()> {
        if self.head.calls.is_empty() && !self.unwritten.snapshots.is_empty() {
            let (index, head, _) = self.parts();
            index.forget_outside(head.workspace.as_deref());
        }
        self.commit()?;
        _ = self.prune_if_due();
        Ok(())
    }

    pub(crate) fn whole(&self) -> Vec<Root> {
        self.head.workspace.iter().map(|top| Root { path: top.clone(), is_deep: true }).collect()
    }

    fn adopt(&mut self, disposable: Option<&[PathGlob]>) {
        if let Some(globs) = disposable.filter(|globs| *globs != self.head.disposable) {
            (self.head.disposable, self.head.revises) = (globs.to_vec(), true);
        }
    }

    fn reporter(&mut self, session: Option<&str>) -> Option<&mut Reporter> {
        self.head.reporters.iter_mut().find(|reporter| Some(&*reporter.session) == session)
    }

    fn add_reporter(&mut self, session: &str) -> Option<&mut Reporter> {
        if self.reporter(Some(session)).is_none() {
            self.head.reporters.insert(0, Reporter { session: session.into(), turn: None });
            self.head.reporters.truncate(MOST_REPORTERS);
        }
        self.reporter(Some(session))
    }
}

/// Hosts may reorder a call's arguments when they report its end.
fn digest(call: &Call) -> String {
    let mut identity = serde_json::json!([call.tool, call.command().map_or_else(|| call.args.clone(), Into::into)]);
    identity.sort_all_objects();
    format!("{:.16}", Id::of(identity.to_string().as_bytes()))
}
