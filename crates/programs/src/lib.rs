//! What programs do: a record a program in `records/`, and a function here where operands matter.
//!
//! A record's `examples`, and each comment of the form `// e.g. KIND: COMMAND`, are tests. KIND is `read`, `write`,
//! `destructive`, `escalated`, `every-time` or `refused`, and `⏎` stands for a newline. The policy crate judges them.

mod code;
mod described;
mod development;
mod format;
mod listing;
mod naming;
mod output;
mod program;
mod registry;
mod services;
mod tables;
mod unix;
mod wrapped;

/// The built-in tables, and a constant for each name in them, by which functions reach a record's options and entries.
#[allow(dead_code, reason = "most records are only looked up by name")]
mod records {
    use std::borrow::Cow::Borrowed;

    use askfirst_effects::{Act, Fact};

    use crate::program::{Deed, Program};
    use crate::tables::{Record, Stretch, Subcommand, Syntax, Tables};

    include!(concat!(env!("OUT_DIR"), "/records.rs"));
}

pub use described::Descriptions;
pub use format::BadRecord;
pub use registry::{BUILT_IN, Programs};
