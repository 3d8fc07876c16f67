//! Internal to askfirst: records what calls change, and takes it back.
//!
//! A *snapshot* compares the disk with the stat index, stores the contents that are new, and gives the differences.
//! One is taken before and after each call. The differences go into a journal as a *step*, under the call that made
//! them or as changes between calls. Listing, diffing, undoing and redoing are views of that journal, and an undo is a
//! step itself.

mod delta;
mod disk;
mod git;
mod history;
mod journal;
mod objects;
mod prune;
mod record;
mod snapshot;
mod store;
mod undo;

pub use git::{Git, enclosing_work_tree, paths_listed_by_git};
pub use history::{Changed, Checkpoint, Chosen, Diff, FileDiff, How, Hunk, Pick, Selection};
pub use journal::{Author, Doubt, Turn};
pub use record::{Ended, Ending, Intent, Loss, Plan, Recovery, Saved, Sight, Stakes, Tally};
pub use snapshot::is_ignored_output;
pub use store::Store;
pub use undo::{Action, Change, Preview, Progress, Restored};
