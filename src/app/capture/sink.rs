//! The interface that every format of capture implements.

use crate::Result;
use crate::scene::Image;

/// A file or folder that pictures are written to. A sink that is dropped unfinished leaves its path as it was.
pub trait Sink {
    /// Adds a picture, which is shown until the film time `until`, in seconds.
    fn add(&mut self, picture: Image, until: f64) -> Result<()>;
    /// Completes the output, and puts it at its path.
    fn finish(self: Box<Self>) -> Result<()>;
}
