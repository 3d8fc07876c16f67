//! Keeps each timeline within its size and age, at a cost spread over many snapshots.
//!
//! Each workspace has a budget of its own, so no project can push out another's work. Within one, the steps that
//! hold the only copy of lost work go last.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use crate::delta::{Delta, Id, Standing};
use crate::disk;
use crate::git::{Ignores, Pins};
use crate::journal::{self, JOURNAL, Record};
use crate::objects::{Objects, SMALL};
use crate::snapshot::{BLOCK, Holds};
use crate::store::Timeline;

const DAY: Duration = Duration::from_hours(24);
const GROWTH_BETWEEN_PRUNINGS: u64 = 256 << 20;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Retention {
    /// Beyond the copies of the files as they are now.
    pub(crate) bytes: u64,
    pub(crate) steps: usize,
    pub(crate) age: Duration,
}

/// What would be gone for good with a step, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Nothing,
    /// An earlier state of a file that is still there.
    EarlierState,
    RemovedIgnored,
    RemovedWork,
}

struct Candidate<'a> {
    id: &'a str,
    time: Timestamp,
    worth: Worth,
    objects: HashSet<Id>,
}

impl Retention {
    pub(crate) const USUAL: Retention = Retention { bytes: 2 << 30, steps: 10_000, age: DAY.saturating_mul(14) };
}

impl Timeline<'_> {
    pub(crate) fn prune_if_due(&mut self) -> io::Result<()> {
        if self.head.growth < GROWTH_BETWEEN_PRUNINGS && Timestamp::now() < self.head.pruned + DAY {
            return Ok(());
        }
        // First, so that a pruning which fails is not tried again by every call.
        (self.head.growth, self.head.pruned) = (0, Timestamp::now());
        self.commit()?;
        self.prune(Retention::USUAL)?;
        // A snapshot prunes at least daily, so these have had none for as long as a step is kept.
        for (folder, head) in self.store.timelines(Some(&self.folder)) {
            if head.pruned + Retention::USUAL.age + DAY < Timestamp::now() {
                fs::remove_dir_all(folder)?;
            }
        }
        let first_format = self.store.surroundings.state.join("undo");
        let last_saved = first_format.join("checkpoints").metadata().and_then(|found| found.modified());
        if last_saved.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > Retention::USUAL.age)) {
            fs::remove_dir_all(first_format)?;
        }
        Ok(())
    }

    pub(crate) fn prune(&mut self, retention: Retention) -> io::Result<()> {
        let (records, objects) = (journal::read(&self.folder, "")?, Objects::of(&self.folder));
        let entries = self.index().listings().flat_map(|(_, listing)| listing.entries);
        let present: HashSet<_> =
            entries.filter(|it| matches!(it.holds, Holds::Copied(_))).filter_map(|it| it.id()).collect();
        let mut sizes = HashMap::new();
        for path in disk::children(&objects.folder)? {
            match id_of(&path) {
                Some(id) if present.contains(&id) => {}
                Some(id) => drop(sizes.insert(id, path.metadata()?.len().max(BLOCK))),
                // A killed snapshot left it.
                None => fs::remove_file(path)?,
            }
        }
        let (kept, needed) = choose(candidates(&records), &sizes, retention);
        if records.iter().any(|record| !kept.contains(&*record.about.id)) {
            let lines = journal::lines(records.iter().filter(|record| kept.contains(&*record.about.id)))?;
            let mut staged = tempfile::NamedTempFile::new_in(&objects.folder)?;
            io::Write::write_all(&mut staged, &lines)?;
            staged.as_file().sync_all()?;
            staged.persist(self.folder.join(JOURNAL))?;
        }
        sizes.keys().filter(|id| !needed.contains(id)).try_for_each(|id| fs::remove_file(objects.path(*id)))?;
        Pins::of(&self.folder).prune(retention.age + DAY)
    }
}

fn id_of(object: &Path) -> Option<Id> {
    Id::parse(object.file_name()?.to_str()?)
}

/// Oldest first.
fn candidates(records: &[Record]) -> Vec<Candidate<'_>> {
    let (mut steps, mut ignores) = (HashMap::new(), Ignores::default());
    let mut worth = |delta: &Delta| match (&delta.before, &delta.git) {
        (None, _) => Worth::Nothing,
        (Some(_), Some(_)) if delta.after.is_none() => Worth::RemovedWork,
        _ if delta.standing.0 == Standing::Clean => Worth::Nothing,
        _ if !delta.wipes_file() => Worth::EarlierState,
        _ if delta.standing.0 == Standing::Untracked && ignores.has(&delta.path, false) => Worth::RemovedIgnored,
        _ => Worth::RemovedWork,
    };
    for Record { about, time, deltas, .. } in records {
        let new = || Candidate { id: &about.id, time: *time, worth: Worth::Nothing, objects: HashSet::new() };
        let step = steps.entry(&about.id).or_insert_with(new);
        (step.time, step.worth) = (*time, deltas.iter().map(&mut worth).fold(step.worth, Worth::max));
        step.objects.extend(deltas.iter().flat_map(Delta::ids));
    }
    let mut steps: Vec<_> = steps.into_values().collect();
    steps.sort_unstable_by_key(|step| step.time);
    steps
}

/// The steps to keep, and the objects that they need.
fn choose<'a>(
    mut steps: Vec<Candidate<'a>>,
    sizes: &HashMap<Id, u64>,
    retention: Retention,
) -> (HashSet<&'a str>, HashSet<Id>) {
    steps.retain(|step| step.time + retention.age > Timestamp::now());
    let latest = steps.pop();
    // The most precious first, and of those the latest. Dropping a small step frees too little to be worth it.
    steps.reverse();
    steps.sort_by_key(|step| std::cmp::Reverse(step.worth));
    steps.truncate(retention.steps.saturating_sub(1));
    steps.sort_by_cached_key(|step| step.objects.iter().filter_map(|id| sizes.get(id)).sum::<u64>() > SMALL);
    let (mut kept, mut needed, mut bytes) = (HashSet::new(), HashSet::new(), 0);
    for step in latest.into_iter().chain(steps) {
        let more: u64 = step.objects.difference(&needed).filter_map(|id| sizes.get(id)).sum();
        if kept.is_empty() || more <= SMALL || bytes + more <= retention.bytes {
            bytes += more;
            kept.insert(step.id);
            needed.extend(step.objects);
        }
    }
    (kept, needed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is a name, a worth and the size of its one object. Gives the names that are kept.
    fn kept(steps: &[(&'static str, Worth, u64)]) -> HashSet<&'static str> {
        let object = |number: usize| Id::of(&number.to_le_bytes());
        let sizes = steps.iter().enumerate().map(|(number, (.., size))| (object(number), *size)).collect();
        let candidate = |(number, &(id, worth, _)): (usize, &(&'static str, Worth, u64))| Candidate {
            id,
            time: Timestamp::now(),
            worth,
            objects: [object(number)].into(),
        };
        choose(steps.iter().enumerate().map(candidate).collect(), &sizes, Retention::USUAL).0
    }

    #[test]
    fn large_removals_of_ignored_files_do_not_push_out_work() {
        let mut steps = vec![("small", Worth::EarlierState, BLOCK), ("work", Worth::RemovedWork, 200 << 20)];
        steps.push(("oldest output", Worth::RemovedIgnored, 240 << 20));
        steps.extend([("output", Worth::RemovedIgnored, 240 << 20); 10]);
        assert_eq!(kept(&steps), ["small", "work", "output"].into());
    }

    #[test]
    fn many_edits_do_not_push_out_work() {
        let mut steps = vec![("work", Worth::RemovedWork, BLOCK), ("oldest edit", Worth::EarlierState, BLOCK)];
        steps.extend([("edit", Worth::EarlierState, BLOCK)].repeat(12_500));
        assert_eq!(kept(&steps), ["work", "edit"].into());
    }

    #[test]
    fn the_latest_step_stays_whatever_its_size() {
        assert_eq!(
            kept(&[("earlier", Worth::Nothing, 2 << 20), ("latest", Worth::Nothing, 3 << 30)]),
            ["latest"].into()
        );
    }
}
