//! The approvers that come with the gate: [`Terminal`] and [`Desk`].

mod body;
mod desk;
mod diff;
mod lines;
mod prompt;
pub mod socket;
mod terminal;
pub mod view;
mod wait;

pub use desk::Desk;
pub use terminal::Terminal;
