//! Plays one sound: it reads the clip, smooths its ends and resamples it.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use crate::scene::{SampleReader, SoundState};

/// The step at a clip's start, end or seam is spread over this many seconds.
const SMOOTHING_SECONDS: f64 = 0.002;

/// A sound that is being mixed.
pub struct Voice {
    pub sound: Arc<SoundState>,
    reader: Box<dyn SampleReader>,
    /// The gains at the end of the last block.
    pub gains: Vec2,
    /// The seconds of the clip that the last block went from and to.
    pub played: Range<f64>,
    /// The world seconds by which it lags, because it was first heard of after its start.
    pub delay: f64,
}

impl Voice {
    pub fn new(sound: &Arc<SoundState>, gains: Vec2, delay: f64) -> Self {
        let reader = Arc::clone(&sound.clip.samples).reader();
        Self { sound: Arc::clone(sound), reader, gains, played: f64::NAN..f64::NAN, delay }
    }

    /// Adds the stretch of the clip between two of its times to a block, while the gains go evenly to new ones. `source` is
    /// scratch memory.
    pub fn add_to(&mut self, block: &mut [Vec2], played: Range<f64>, gains: Vec2, source: &mut Vec<Vec2>) {
        let first_gains = std::mem::replace(&mut self.gains, gains);
        self.played = played.clone();
        let is_over = !self.sound.is_looped && played.start > self.sound.clip.seconds() + SMOOTHING_SECONDS;
        if is_over || played.end <= 0.0 || first_gains.max(gains) == Vec2::ZERO {
            return;
        }
        let rate = f64::from(self.sound.clip.rate);
        // The spline needs one frame before each position, and two after it.
        let first = (played.start * rate).floor() - 1.0;
        let offset = played.start * rate - first;
        let step = (played.end - played.start) * rate / block.len() as f64;
        source.resize((offset + step * block.len() as f64) as usize + 3, Vec2::ZERO);
        self.read(first as i64, source);

        let gain_step = (gains - first_gains) / block.len() as f32;
        for (index, frame) in block.iter_mut().enumerate() {
            let position = offset + step * index as f64;
            let whole = position as usize;
            let sample = catmull_rom(&source[whole - 1..whole + 3], (position - whole as f64) as f32);
            *frame += sample * (first_gains + gain_step * index as f32);
        }
    }

    /// Fills `frames` with the sound from the frame `first` on. The sound is silent before its start, and after its end
    /// unless it loops.
    fn read(&mut self, first: i64, frames: &mut [Vec2]) {
        let length = self.sound.clip.length;
        let silent = (first.min(0).unsigned_abs() as usize).min(frames.len());
        frames.fill(Vec2::ZERO);
        let mut index = first.max(0) as usize;
        let mut rest = &mut frames[silent..];
        while !rest.is_empty() {
            let round = if self.sound.is_looped { index / length } else { usize::from(index >= length) };
            let within = index - round * length;
            let is_past_end = round > 0 && !self.sound.is_looped;
            let count = if is_past_end { rest.len() } else { rest.len().min(length - within) };
            let (piece, later) = rest.split_at_mut(count);
            if !is_past_end {
                self.reader.read(within, piece);
            }
            self.smooth_step(piece, round, within);
            index += count;
            rest = later;
        }
        // A sound with a place comes from one point, so both ears get the same samples.
        if self.sound.range.is_some() {
            frames.iter_mut().for_each(|frame| *frame = Vec2::splat(frame.element_sum() / 2.0));
        }
    }

    /// Cancels the step at the start of a round of the clip, with an offset that dies away. Unlike a fade, this leaves a
    /// sharp attack or a seamless loop as it is. The round after the last is silence. `piece` starts `within` the round.
    fn smooth_step(&self, piece: &mut [Vec2], round: usize, within: usize) {
        let clip = &self.sound.clip;
        let [first, before_last, last] = clip.ends;
        let length = clip.length.min((SMOOTHING_SECONDS * f64::from(clip.rate)) as usize);
        let step = match (round, self.sound.is_looped) {
            (0, _) => -first,
            (_, true) => 2.0 * last - before_last - first,
            (_, false) => last,
        };
        for (frame, index) in piece.iter_mut().zip(within..length) {
            *frame += step * (1.0 - index as f32 / length as f32);
        }
    }
}

/// Interpolates between the middle two of four frames.
fn catmull_rom(frames: &[Vec2], t: f32) -> Vec2 {
    let [a, b, c, d] = [frames[0], frames[1], frames[2], frames[3]];
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
