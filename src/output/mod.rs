//! Writes files without losing any. A file that could replace another is written as a `Draft`, or into a `Hidden`
//! folder, and is then renamed into place. A `Guard` decides what may be replaced.

mod draft;
mod guard;
mod hidden;
mod streams;

pub use draft::{Draft, cannot_write};
pub use guard::Guard;
pub use hidden::{Hidden, free_name, remove_all_hidden};
pub use streams::{is_piped, is_stream};
