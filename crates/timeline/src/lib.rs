//! Internal to askfirst: what a call would lose, saving it first, and putting it back.
//!
//! A call's effects give a plan, and a survey of the disk turns the plan into files. One survey feeds both the
//! [`Stakes`] in a prompt and the checkpoint in the [`Store`], so the two agree. Saving changes nothing in the
//! user's repository, and restoring first saves whatever it replaces.

mod baseline;
mod compare;
mod discard;
mod disk;
mod git;
mod goal;
mod manifest;
mod objects;
mod plan;
mod preview;
mod prune;
mod repair;
mod repository;
mod restore;
mod save;
mod stakes;
mod store;
mod survey;
#[cfg(test)]
mod tests;

pub use plan::Plan;
pub use preview::{Action, Change, Preview};
pub use restore::{Progress, Restored};
pub use save::Saved;
pub use stakes::{Recovery, Stakes, Tally};
pub use store::{Checkpoint, Store};
