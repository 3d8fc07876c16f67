//! Internal to askfirst: hooks and installers for existing agents.

mod adapters;
pub mod doctor;
pub mod hook;
mod host;
pub mod install;
mod servers;
mod settings;

pub use host::Host;
pub use settings::Error;
