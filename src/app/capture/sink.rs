//! The interface that every format of capture implements.

use std::fs::File;

use crate::Result;
use crate::scene::Image;

/// A file or folder that pictures are written to.
///
/// A GIF, a video, or a whole recording over old frames leaves its path as it was until it is finished. The other sinks
/// put each picture in place as it is added.
pub trait Sink: Send {
    /// Adds a picture, which is shown until the film time `until`, in seconds.
    fn add(&mut self, picture: Image, until: f64) -> Result<()>;
    /// Takes the samples of a `Soundtrack`, if the format can hold sound.
    fn add_sound(&mut self, _samples: File) {}
    /// Completes the output, and puts it at its path.
    fn finish(self: Box<Self>) -> Result<()>;
}
