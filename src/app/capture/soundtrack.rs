//! Mixes a recording's sound as the playback passes through it, with no device.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use glam::Vec2;

use crate::audio::{BLOCK_FRAMES, Hearing, Mixer};
use crate::view::TimeMap;

/// The frames in a second of a recording's sound.
pub const SAMPLE_RATE: u32 = 48_000;
/// This many blocks are mixed before the film's start and dropped, so that a sound that is already playing does not fade in.
const PREROLL_BLOCKS: i64 = 2;
const FRAME_BYTES: u64 = size_of::<Vec2>() as u64;

/// The sound of a film so far, as pairs of 32-bit floats in a temporary file.
pub struct Soundtrack {
    mixer: Mixer,
    /// The first frame of the next block, counted from the film's start.
    next: i64,
    /// The file is made at the first sound, so a silent scene needs none.
    file: Option<File>,
}

impl Soundtrack {
    pub fn new(time_map: &TimeMap) -> Self {
        // Blocks fall at the same world times as in a film that starts at zero, so both films have the same samples.
        let start = time_map.start().as_secs_f64() / time_map.speed() * f64::from(SAMPLE_RATE);
        let phase = (start.round() as i64).rem_euclid(BLOCK_FRAMES as i64);
        Self { mixer: Mixer::default(), next: -phase - PREROLL_BLOCKS * BLOCK_FRAMES as i64, file: None }
    }

    /// Returns the film times that the next block goes from and to.
    pub fn next_block(&self) -> [f64; 2] {
        [self.next, self.next + BLOCK_FRAMES as i64].map(|frame| frame as f64 / f64::from(SAMPLE_RATE))
    }

    /// Adds the next block, from its span of world time and what is heard at the end of that. With `None` it is silent.
    pub fn add_block(&mut self, heard: Option<(Range<f64>, Hearing)>) -> io::Result<()> {
        let mut block = [Vec2::ZERO; BLOCK_FRAMES];
        match heard {
            Some((span, hearing)) => self.mixer.mix(&mut block, span, &hearing),
            None => self.mixer.mix_silence(&mut block),
        }
        Mixer::limit(&mut block);
        let first = self.next;
        self.next += BLOCK_FRAMES as i64;
        let in_film = block.get(first.min(0).unsigned_abs() as usize..).unwrap_or_default();
        if in_film.iter().all(|&frame| frame == Vec2::ZERO) {
            return Ok(());
        }
        let file = self.file()?;
        file.seek(SeekFrom::Start(first.max(0) as u64 * FRAME_BYTES))?;
        file.write_all(bytemuck::cast_slice(in_film))
    }

    fn file(&mut self) -> io::Result<&mut File> {
        Ok(match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        })
    }

    /// Returns the samples of a film that lasts this many seconds, ready to be read from their start.
    pub fn finish(mut self, seconds: f64) -> io::Result<File> {
        let file = self.file()?;
        file.set_len((seconds * f64::from(SAMPLE_RATE)).round() as u64 * FRAME_BYTES)?;
        file.rewind()?;
        file.try_clone()
    }
}
