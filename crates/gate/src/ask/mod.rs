//! The approvers that come with the gate: [`Terminal`] and [`Desk`].

mod desk;
mod diff;
#[doc(hidden)]
pub mod handled;
mod prompt;
#[doc(hidden)]
pub mod socket;
mod terminal;
#[doc(hidden)]
pub mod tickets;
#[doc(hidden)]
pub mod view;
mod wait;

pub use desk::Desk;
pub use terminal::Terminal;
