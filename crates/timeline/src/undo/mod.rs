//! Takes steps back: works out how things should be, compares that with the disk, and makes the difference.

mod databases;
mod goal;
mod preview;
mod repair;
mod restore;
mod revert;
pub(crate) mod version1;

pub use preview::{Action, Change, Preview};
pub use restore::{Progress, Restored};
