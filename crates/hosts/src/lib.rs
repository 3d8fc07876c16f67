//! Internal to askfirst: hooks and installers for existing agents.

mod adapters;
pub mod hook;
mod host;
mod servers;

pub use host::Host;
