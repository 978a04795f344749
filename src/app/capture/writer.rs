//! Reads a capture's pictures back and writes them, while the next ones are drawn.

use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use super::sink::Sink;
use crate::render::CanvasCopy;
use crate::scene::Image;
use crate::{Error, ErrorKind, Result};

/// A sink on a thread of its own. Dropping this still writes every picture that it was given.
pub struct Writer {
    /// The picture that the GPU may still be drawing, and the film time until which it is shown.
    in_flight: Option<(CanvasCopy, f64)>,
    /// The channel holds one picture, so a slow encoder holds up the drawing and takes no more memory.
    pictures: Option<SyncSender<(Image, f64)>>,
    thread: Option<JoinHandle<Result<Box<dyn Sink>>>>,
}

impl Writer {
    pub fn start(mut sink: Box<dyn Sink>) -> Result<Self> {
        let (pictures, received) = mpsc::sync_channel(1);
        let write =
            move || received.into_iter().try_for_each(|(picture, until)| sink.add(picture, until)).map(|()| sink);
        let thread = std::thread::Builder::new().name("writer".to_owned()).spawn(write);
        let thread = thread.map_err(|error| Error::caused_by(ErrorKind::File, error))?;
        Ok(Self { in_flight: None, pictures: Some(pictures), thread: Some(thread) })
    }

    /// Takes a picture that has just been submitted, and sends the one before it to the sink.
    pub fn add(&mut self, picture: CanvasCopy, until: f64) -> Result<()> {
        self.flush()?;
        self.in_flight = Some((picture, until));
        Ok(())
    }

    /// Waits for the picture that is in flight, and sends it to the sink.
    pub fn flush(&mut self) -> Result<()> {
        let (Some((picture, until)), Some(pictures)) = (self.in_flight.take(), &self.pictures) else { return Ok(()) };
        // The thread hangs up only when the sink has failed, and joining it gives the cause.
        pictures.send((picture.image()?, until)).or_else(|_| self.join().map(drop))
    }

    /// Waits until every picture is written, and returns the sink.
    pub fn finish(mut self) -> Result<Box<dyn Sink>> {
        self.flush()?;
        self.join()
    }

    fn join(&mut self) -> Result<Box<dyn Sink>> {
        self.pictures = None;
        let ended = self.thread.take().and_then(|thread| thread.join().ok());
        ended.unwrap_or_else(|| Err(Error::new(ErrorKind::File, "the thread that writes the pictures has stopped")))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // The capture has already failed if any of this is left to do, and that failure is the one to report.
        _ = self.flush();
        _ = self.join();
    }
}
