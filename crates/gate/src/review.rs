//! What agents did in a workspace since the user last looked, and what waits there.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use askfirst_state::log::{self, ContactedHosts, Entry};
use askfirst_state::{files, main_work_tree};
use askfirst_timeline::{Author, Checkpoint, Chosen, FileDiff, Git, Pick, Selection};
use jiff::Timestamp;
use serde::Serialize;

use crate::outbox::{self, Commit, Held, Ticket};
use crate::{Gate, Secrets};

/// It covers every work tree of the workspace's repository. Escape its texts before showing them.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// The end of the last review, or a week ago if that is later.
    pub since: Timestamp,
    /// When this one was made. [`Gate::mark_reviewed`] takes it.
    pub until: Timestamp,
    /// The commits that calls made, the latest first.
    pub commits: Vec<Commit>,
    /// The calls that changed something or were refused something by the sandbox, the latest first. Each says what it
    /// lost and what it was refused.
    pub steps: Vec<Checkpoint>,
    /// What those did to files, with no secret in it.
    pub files: Vec<FileDiff>,
    /// Why the commits, steps and files above are not all, as inside the sandbox, where the record cannot be opened.
    pub gap: Option<String>,
    /// The other machines that calls reached, and those that the sandbox kept from them.
    pub hosts: ContactedHosts,
    /// The calls that wait, however old, in the order in which they were held.
    pub held: Vec<Held>,
}

impl Gate {
    /// The review of `workspace`, or with `None` of the sessions that had none.
    pub fn review(&self, workspace: Option<&Path>) -> io::Result<Review> {
        let until = Timestamp::now();
        let last = std::fs::read_to_string(self.review_file(workspace)).ok().and_then(|text| text.parse().ok());
        let since = last.unwrap_or(Timestamp::MIN).max(until - Ticket::LIFETIME);
        let held = self.tickets_in(workspace).iter().map(|ticket| self.held(ticket)).collect();
        let tops = workspace.map(|top| self.undo_store().work_trees(top)).unwrap_or_default();
        let hosts = self.hosts_since(&tops, since)?;
        let mut review =
            Review { since, until, commits: Vec::new(), steps: Vec::new(), files: Vec::new(), gap: None, hosts, held };
        review.gap =
            self.add_steps(&mut review, tops).err().map(|why| format!("the record of changes cannot be read: {why}"));
        Ok(review)
    }

    /// With no `tops`, those of the sessions that had no workspace.
    fn add_steps(&self, review: &mut Review, tops: Vec<PathBuf>) -> io::Result<()> {
        let since = review.since;
        let store = self.undo_store();
        let tops = if tops.is_empty() { vec![None] } else { tops.into_iter().map(Some).collect() };
        for workspace in tops {
            let selection = Selection { pick: Pick::Since(since), workspace, ..Selection::default() };
            let is_new =
                |it: &Checkpoint| it.author == Author::Call && it.time > since && it.workspace == selection.workspace;
            review.steps.extend(store.steps(Some(&selection))?.into_iter().filter(is_new));
            let chosen = match store.choose(selection) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                chosen => chosen?,
            };
            let mut diff = chosen.diff()?;
            self.hide_secrets(&mut diff);
            review.files.extend(diff.files);
            review.commits.extend(self.commits_of(&chosen, since));
        }
        review.steps.sort_by_key(|step| std::cmp::Reverse(step.time));
        Ok(())
    }

    /// Makes the next review begin at `until`. An agent cannot, so nothing that it does goes unshown.
    pub fn mark_reviewed(&self, workspace: Option<&Path>, until: Timestamp) -> io::Result<()> {
        self.require_user().map_err(io::Error::other)?;
        files::replace_privately(&self.review_file(workspace), until.to_string().as_bytes())
    }

    fn hosts_since(&self, tops: &[PathBuf], since: Timestamp) -> io::Result<ContactedHosts> {
        let tops: Vec<_> = tops.iter().map(|top| log::short_path(top)).collect();
        let is_here = |entry: &Entry| entry.workspace.as_ref().map_or(tops.is_empty(), |own| tops.contains(own));
        let is_wanted = |entry: &Entry| entry.hosts.is_some() && entry.time > since && is_here(entry);
        let (mut reached, mut refused) = (BTreeSet::new(), BTreeSet::new());
        for hosts in
            log::Reader::open(&self.environment)?.read(usize::MAX, is_wanted)?.into_iter().filter_map(|it| it.hosts)
        {
            reached.extend(hosts.reached);
            refused.extend(hosts.refused);
        }
        Ok(ContactedHosts { reached: Vec::from_iter(reached), refused: Vec::from_iter(refused) })
    }

    /// What a pull brought is left out, as far as its dates tell. A repository that is gone has none to show.
    fn commits_of(&self, chosen: &Chosen<'_>, since: Timestamp) -> Vec<Commit> {
        let began = chosen.steps().last().map_or(since, |first| since.max(first.time - LONGEST_CALL));
        let date = format!("--since=@{}", began.as_second());
        let of_repository = |(folder, [before, after]): (PathBuf, [Vec<String>; 2])| {
            let workspace = chosen.checkpoint().workspace.as_deref();
            let secrets = Secrets::nearby(&self.environment.variables, workspace, workspace.unwrap_or(&folder));
            let [before, after] = [&before, &after].map(|ids| ids.iter().map(String::as_str));
            let range: Vec<_> =
                [&date, "--ignore-missing"].into_iter().chain(after).chain(["--not"]).chain(before).collect();
            outbox::commits(&Git::watched(&folder), &range, &secrets).unwrap_or_default()
        };
        let moved = chosen.moved_branches().into_iter().filter(|(_, [_, after])| !after.is_empty());
        moved.flat_map(of_repository).collect()
    }

    fn review_file(&self, workspace: Option<&Path>) -> PathBuf {
        let top = workspace.map(|top| main_work_tree(top, &self.environment.home)).unwrap_or_default();
        self.environment.state.join(format!("reviews/{:.32}", files::digest(top.as_os_str().as_encoded_bytes())))
    }
}

const LONGEST_CALL: std::time::Duration = std::time::Duration::from_hours(1);
