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

#![warn(missing_docs)]

mod approval;
pub mod ask;
mod authorize;
mod builder;
mod disk;
mod examine;
pub mod execute;
mod folders;
mod masking;
pub mod outbox;
mod permit;
mod recording;
mod review;
mod sweeps;

/// What calls have changed, and taking it back.
pub mod undo {
    pub use askfirst_timeline::{
        Action, Author, Change, Changed, Checkpoint, Chosen, Diff, Doubt, Ended, FileDiff, How, Hunk, Loss, Pick,
        Preview, Progress, Recovery, Restored, Saved, Selection, Stakes, Store, Tally, Turn,
    };
}

pub use approval::{Answer, Approver, Request};
pub use askfirst_effects::{Call, Level, ToolDefinition, Variables};
pub use askfirst_policy::{Decision, Grant, Mode, PartDecision, Reach, Step, UnknownMode, Verdict};
pub use askfirst_secrets::Secrets;
pub use askfirst_state::{Claim, Environment, NoHome, Pass, escaped};
pub use authorize::Handover;
pub use builder::{Gate, GateBuilder, Sandbox};
pub use examine::Settings;
pub use outbox::Ticket;
pub use permit::{Permit, Refusal};
pub use review::Review;

/// The most that one call may take as JSON. Refuse a longer one before parsing it.
pub const MAX_CALL_BYTES: usize = 64 << 20;
