//! Writes files without losing any. Every file that the program writes goes through a `Draft`, which a `Guard` checks.

mod draft;
mod guard;
mod hidden;
mod streams;

pub use draft::{Draft, cannot_write};
pub use guard::Guard;
pub use hidden::{Hidden, free_name, remove_all_hidden};
pub use streams::{is_piped, is_stream};
