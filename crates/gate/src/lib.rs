//! The askfirst permission gate as a library.

mod files;
mod text;
pub mod undo;

pub use text::escaped;
