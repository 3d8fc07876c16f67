//! Internal to askfirst: hooks and installers for existing agents.
//!
//! All that is particular to one host lies in its module under `hosts`. The rest works from its [`Host`] record.

mod command_line;
pub mod doctor;
pub mod hook;
mod host;
mod hosts;
pub mod install;
mod payload;
mod servers;
mod settings;
pub mod wrapper;

pub use host::Host;
pub use settings::SettingsError;
