//! What every format of capture does.

use crate::Result;
use crate::scene::Image;

/// Where pictures go. One that is dropped unfinished leaves what was at its path as it was.
pub trait Sink {
    /// The picture shows until `until` real seconds after the first began to.
    fn add(&mut self, picture: Image, until: f64) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}
