//! Internal to askfirst: the explicit environment, and what is kept in the user's state folder.

mod environment;
pub mod files;
mod lock;
pub mod log;
mod pass;
mod paths;
pub mod process;
mod repository;
pub mod session;
mod shelf;
mod text;

pub use askfirst_secrets::redact;
pub use environment::{Environment, NoHome};
pub use lock::Lock;
pub use pass::{Claim, Pass};
pub use paths::{is_unambiguous, resolved, workspace_of};
pub use repository::{Repository, main_work_tree, work_trees};
pub use shelf::{Shelf, Shelved};
pub use text::{escaped, escaped_json, escaped_lines, is_hazardous};
