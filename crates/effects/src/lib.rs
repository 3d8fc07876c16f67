//! What tools and programs do. This crate gives effects, never verdicts, and sees the disk only through a trait.

mod analysis;
mod call;
mod connector;
mod effect;
mod extra;
mod filesystem;
mod guess;
mod host;
mod options;
mod patch;
mod path_glob;
mod places;
mod programs;
mod properties;
mod reader;
mod secret_name;
mod target;
mod tools;
mod value;
mod variables;
mod world;

pub use analysis::{Analysis, Command, InScript, Part, ScriptText, Subject, quote};
pub use call::{Call, ToolDefinition};
pub use connector::{Connector, Shape};
pub use effect::{Access, Act, Effect, GitLoss, Intent, Level};
pub use extra::{Extra, PathUse};
pub use host::Host;
pub use path_glob::{PathGlob, Roots};
pub use places::{HOME_CREDENTIALS, HOST_SETTINGS, SYSTEM_SETTINGS};
pub use places::{is_sample_name, is_secret_file_name};
pub use secret_name::is_secret_name;
pub use target::{Extent, MAX_NAMED_FILES, Place, Target};
pub use tools::{BadCall, analyze};
pub use value::{Arg, Value};
pub use variables::Variables;
pub use world::{Disk, Entry, World};
