//! The approvers that come with the gate: [`Terminal`] and [`Desk`].

mod desk;
mod diff;
mod prompt;
pub mod socket;
mod terminal;
pub mod view;
mod wait;

pub use desk::Desk;
pub use terminal::Terminal;
