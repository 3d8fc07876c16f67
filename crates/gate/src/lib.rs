//! A permission gate for an AI agent's tool calls, with no model in the decision.
//!
//! [`Gate::check`] says what would happen to a [`Call`]. [`Gate::authorize`] also asks where it must, saves what
//! would be lost, records the outcome and gives a [`Permit`] for that exact call.
//!
//! ```
//! use askfirst_gate::{Call, Gate, Verdict};
//!
//! # let home = tempfile::tempdir()?;
//! let gate = Gate::builder()
//! #   .home(home.path())
//!     .build()?;
//! let decision = gate.check(&Call::shell("cargo test && git push", std::env::current_dir()?));
//! assert_eq!(decision.verdict, Verdict::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Items that these pages do not show serve askfirst's own surfaces, and may change in any release.

#![warn(missing_docs)]

mod approval;
pub mod ask;
mod authorize;
mod builder;
mod disk;
mod examine;
pub mod execute;
mod files;
mod folders;
#[doc(hidden)]
pub mod log;
mod permit;
#[doc(hidden)]
pub mod rules;
mod saving;
mod text;
pub mod undo;

pub use approval::{Answer, Approver, Request};
pub use askfirst_effects::{Call, Level, ToolDefinition};
pub use askfirst_policy::{Decision, Mode, PartDecision, Reach, Step, UnknownMode, Verdict};
pub use builder::{Gate, GateBuilder, Sandbox};
pub use examine::Settings;
pub use folders::NoHome;
pub use permit::{Permit, Refusal};
pub use text::escaped;
#[doc(hidden)]
pub use {askfirst_effects as effects, askfirst_policy as policy, askfirst_sandbox as sandbox};
#[doc(hidden)]
pub use {authorize::Handover, folders::Folders, folders::workspace_of, text::escaped_json};

/// The most that one call may take as JSON. Refuse a longer one before parsing it.
pub const MAX_CALL_BYTES: usize = 64 << 20;
