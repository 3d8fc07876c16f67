//! What tools and programs do. This crate gives effects, never verdicts, and sees the disk only through a trait.

mod analysis;
mod call;
mod connector;
mod effect;
mod host;
mod target;
mod value;

pub use analysis::{Analysis, Command, InScript, Part, ScriptText, Subject, quote};
pub use call::{Call, ToolDefinition};
pub use connector::{Connector, Shape};
pub use effect::{Access, Act, Effect, GitLoss, Intent, Level};
pub use host::Host;
pub use target::{Extent, Place, Target};
pub use value::{Arg, Value};
