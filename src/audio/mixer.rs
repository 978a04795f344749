//! Adds up the voices, a block at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::Vec2;

use super::hearing::{Heard, Hearing};
use super::voice::Voice;
use crate::id::AssetId;

/// The frames in a block, which is 5 ms at 48 kHz. A sound that stops, and all sound at a pause or a seek, fades out over
/// one block.
pub const BLOCK_FRAMES: usize = 240;
/// Time that passes faster than this is silent.
const FASTEST: f64 = 4.0;
/// A sound that is first heard of within this many seconds of its start is played from that start.
const LONGEST_DELAY: f64 = 1.0;
/// A voice that is within this many seconds of where its sound now says goes on from where it is.
const LONGEST_SLIP: f64 = 0.05;
/// Samples above this level are compressed, so that a loud mix never clips.
const KNEE: f32 = 0.9;

/// Returns whether anything is heard while world time passes at this speed.
pub fn is_audible(speed: f64) -> bool {
    // The margin is for a speed that has been worked out from rounded times.
    speed > 0.0 && speed <= FASTEST * 1.001
}

/// Turns hearings into samples. What it remembers only smooths the step from one block to the next, so after its first
/// block the samples depend on the world time alone.
#[derive(Default)]
pub struct Mixer {
    voices: BTreeMap<AssetId, Voice>,
    /// The world time at the end of the last block, unless that was silent.
    time: Option<f64>,
    /// Whether each sound starts when it is first heard of, whatever its own start.
    starts_at_once: bool,
    source: Vec<Vec2>,
}

impl Mixer {
    /// Makes a mixer for a clock that is not the world's.
    pub fn starting_sounds_at_once() -> Self {
        Self { starts_at_once: true, ..Self::default() }
    }

    /// Adds the sound of a span of world time to a block. The hearing is that of the span's end, or of a little later.
    pub fn mix(&mut self, block: &mut [Vec2], span: Range<f64>, hearing: &Hearing) {
        let goes_on = self.time == Some(span.start);
        if !goes_on {
            self.fade_out(block, |_| true);
        }
        self.time = Some(span.end);
        let heard_now = BTreeSet::from_iter(hearing.sounds.iter().map(|heard| heard.sound.voice));
        self.fade_out(block, |id| !heard_now.contains(id));

        let share = ((span.end - span.start) / (hearing.time.max(span.end) - span.start)) as f32;
        for heard in &hearing.sounds {
            let new_voice = || new_voice(heard, span.start, goes_on, self.starts_at_once);
            let voice = self.voices.entry(heard.sound.voice).or_insert_with(new_voice);
            voice.sound.clone_from(&heard.sound);
            let [start, end] = [span.start, span.end].map(|time| heard.sound.played_by(time - voice.delay));
            let start = if (voice.played.end - start).abs() < LONGEST_SLIP { voice.played.end } else { start };
            let gains = voice.gains.lerp(heard.gains, share);
            voice.add_to(block, start..end.max(start), gains, &mut self.source);
        }
    }

    /// Adds the end of whatever was playing to a block in which nothing is heard.
    pub fn mix_silence(&mut self, block: &mut [Vec2]) {
        self.time = None;
        self.fade_out(block, |_| true);
    }

    /// Plays some voices on for one block while they fade to nothing, and then drops them.
    fn fade_out(&mut self, block: &mut [Vec2], has_stopped: impl Fn(&AssetId) -> bool) {
        for (_, mut voice) in self.voices.extract_if(.., |id, _| has_stopped(id)) {
            let Range { start, end } = voice.played;
            voice.add_to(block, end..end + (end - start), Vec2::ZERO, &mut self.source);
        }
    }

    /// Bends the loudest samples of a finished block, so that none passes 1.
    pub fn limit(block: &mut [Vec2]) {
        let limited =
            |sample: f32| (KNEE + (1.0 - KNEE) * ((sample.abs() - KNEE) / (1.0 - KNEE)).tanh()).copysign(sample);
        for frame in block {
            *frame = frame.map(|sample| if sample.abs() > KNEE { limited(sample) } else { sample });
        }
    }
}

/// Makes the voice of a sound that is first heard of at `time`. `goes_on` says that the last block ended there.
fn new_voice(heard: &Heard, time: f64, goes_on: bool, starts_at_once: bool) -> Voice {
    let lateness = time - heard.sound.start;
    if starts_at_once || (goes_on && lateness > 0.0 && lateness < LONGEST_DELAY) {
        return Voice::new(&heard.sound, heard.gains, lateness);
    }
    // A sound that is joined after its start fades in.
    Voice::new(&heard.sound, if lateness > 0.0 { Vec2::ZERO } else { heard.gains }, 0.0)
}
