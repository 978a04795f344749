//! Reads WAV, Ogg Vorbis, FLAC and MP3 files. A short sound is decoded at once. A long one stays in its compressed
//! packets, which are decoded as they are played.

mod packets;
mod stream;
#[cfg(test)]
pub mod tests;

use std::sync::Arc;

use glam::Vec2;

use self::packets::Packets;
use self::stream::Stream;
use crate::scene::{SampleReader, Samples, SoundClip};
use crate::{Error, ErrorKind, Result};

/// A sound of up to this many frames is decoded whole, which takes 8 MiB. It is 22 s at 48 kHz.
const MOST_DECODED_FRAMES: usize = 1 << 20;

pub fn read(bytes: Vec<u8>) -> Result<SoundClip> {
    let packets = Arc::new(Packets::read(bytes)?);
    let rate = packets.rate;
    let length = packets.length;
    let mut stream = Stream::new(Arc::clone(&packets));
    let mut ends = [Vec2::ZERO; 3];
    for (end, index) in ends.iter_mut().zip([0, length.saturating_sub(2), length - 1]) {
        stream.try_read(index, std::slice::from_mut(end))?;
    }
    if length > MOST_DECODED_FRAMES {
        return Ok(SoundClip { rate, length, samples: packets, ends });
    }
    let mut frames = vec![Vec2::ZERO; length];
    stream.try_read(0, &mut frames)?;
    Ok(SoundClip { rate, length, samples: Arc::new(Decoded(frames)), ends })
}

/// All the frames of a short sound.
struct Decoded(Vec<Vec2>);

impl Samples for Decoded {
    fn reader(self: Arc<Self>) -> Box<dyn SampleReader> {
        Box::new(self)
    }

    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

impl SampleReader for Arc<Decoded> {
    fn read(&mut self, start: usize, frames: &mut [Vec2]) {
        frames.copy_from_slice(&self.0[start..][..frames.len()]);
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::File, format!("the sound is damaged: {cause}"))
}
