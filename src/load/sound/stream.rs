//! Decodes a sound's packets as they are needed.

use std::sync::Arc;

use glam::Vec2;
use symphonia::core::codecs::audio::AudioDecoder;

use super::packets::{Packets, error_of};
use crate::Result;
use crate::scene::SampleReader;

/// After a jump, decoding starts this many packets early, and those are dropped. A Vorbis packet overlaps the one before
/// it, and an MP3 packet may keep its data in the ten before it.
const PREROLL: usize = 16;

/// A place in a compressed sound, and the frames that have been decoded around it.
pub struct Stream {
    packets: Arc<Packets>,
    /// The decoder, once anything has been read.
    decoder: Option<Box<dyn AudioDecoder>>,
    /// The index of the packet to decode next.
    next: usize,
    frames: Vec<Vec2>,
    /// The position of `frames[0]` in the whole sound, counted in frames.
    first: usize,
    /// The samples of the last packet, with those of one frame together.
    interleaved: Vec<f32>,
}

impl Stream {
    pub fn new(packets: Arc<Packets>) -> Self {
        Self { packets, decoder: None, next: 0, frames: Vec::new(), first: 0, interleaved: Vec::new() }
    }

    /// Fills `frames` from the frame `start` on. A packet that cannot be decoded gives silence, and then an error.
    pub fn try_read(&mut self, start: usize, frames: &mut [Vec2]) -> Result<()> {
        let packet = self.packets.list.partition_point(|(first, _)| *first <= start) - 1;
        if start < self.first || packet > self.next + PREROLL {
            self.jump_to(packet);
        }
        let mut outcome = Ok(());
        while self.first + self.frames.len() < start + frames.len() {
            let passed = (start - self.first).min(self.frames.len());
            self.frames.drain(..passed);
            self.first += passed;
            outcome = outcome.and(self.decode_next());
        }
        frames.copy_from_slice(&self.frames[start - self.first..][..frames.len()]);
        outcome
    }

    fn jump_to(&mut self, packet: usize) {
        self.decoder.iter_mut().for_each(|decoder| decoder.reset());
        self.next = packet.saturating_sub(PREROLL);
        while self.next < packet {
            // These may well fail, since the packets that they lean on have not been decoded.
            _ = self.decode_next();
        }
        self.frames.clear();
        self.first = self.packets.list[packet].0;
    }

    /// Adds exactly as many frames as the next packet states, so that no fault can shift the rest of the sound.
    fn decode_next(&mut self) -> Result<()> {
        let packets = Arc::clone(&self.packets);
        let (_, packet) = &packets.list[self.next];
        self.next += 1;
        let start = self.frames.len();
        self.frames.resize(start + packet.dur.get() as usize, Vec2::ZERO);
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(packets.decoder()?),
        };
        let decoded = decoder.decode(packet).map_err(error_of)?;
        decoded.copy_to_vec_interleaved(&mut self.interleaved);
        let channels = self.interleaved.chunks_exact(decoded.num_planes().max(1));
        self.frames[start..].iter_mut().zip(channels).for_each(|(frame, samples)| *frame = stereo(samples));
        Ok(())
    }
}

impl SampleReader for Stream {
    fn read(&mut self, start: usize, frames: &mut [Vec2]) {
        // The file was checked when it was loaded. A fault that only decoding finds is heard as a moment of silence.
        _ = self.try_read(start, frames);
    }
}

/// Mixes one frame's channels to two. Any after the first two go to both sides, at half their strength.
fn stereo(samples: &[f32]) -> Vec2 {
    let frame = match *samples {
        [left, right, ref others @ ..] => Vec2::new(left, right) + others.iter().sum::<f32>() / 2.0,
        _ => Vec2::splat(samples[0]),
    };
    // A WAV of floats can hold anything.
    if frame.is_finite() { frame.clamp(Vec2::splat(-16.0), Vec2::splat(16.0)) } else { Vec2::ZERO }
}
