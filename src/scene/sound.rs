//! A sound is a clip and a start time, so its place in the clip is a function of the world time.

use std::fmt;
use std::sync::Arc;

use glam::Vec2;

use crate::id::AssetId;
use crate::weight::{Weigh, Weigher, weigh_fields};

/// The contents of a sound's file. A *frame* is one sample for the left ear and one for the right.
pub struct SoundClip {
    /// The frames in a second.
    pub rate: u32,
    /// The number of frames, which is at least one.
    pub length: usize,
    pub samples: Arc<dyn Samples>,
    /// The first frame, the last but one and the last. They tell how large a step the clip's ends would make.
    pub ends: [Vec2; 3],
}

/// A clip's frames, which may still be compressed.
pub trait Samples: Send + Sync {
    /// Returns a reader with a place of its own in the clip.
    fn reader(self: Arc<Self>) -> Box<dyn SampleReader>;
    fn bytes(&self) -> usize;
}

/// Reads a clip in any order. It is quickest if each read starts near the end of the last.
pub trait SampleReader: Send {
    /// Fills `frames` from the frame `start` on. They must all lie within the clip.
    fn read(&mut self, start: usize, frames: &mut [Vec2]);
}

impl SoundClip {
    pub fn seconds(&self) -> f64 {
        self.length as f64 / f64::from(self.rate)
    }
}

impl Weigh for SoundClip {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add(self.samples.bytes());
    }
}

impl fmt::Debug for SoundClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SoundClip").field("seconds", &self.seconds()).finish_non_exhaustive()
    }
}

/// A node's sound. Its times are world times, in seconds.
#[derive(Clone, Debug)]
pub struct SoundState {
    /// The identity of this playing of the clip. It is new each time that the sound starts again.
    pub voice: AssetId,
    pub clip: Arc<SoundClip>,
    pub start: f64,
    pub volume: f32,
    pub is_looped: bool,
    pub range: Option<f32>,
    /// Whether logic had paused the world when it started the sound.
    pub is_of_pause: bool,
    speed: f64,
    /// The time when the speed last changed.
    changed_at: f64,
    /// The seconds of the clip that had played by then, and the speed up to then.
    played: f64,
    speed_before: f64,
}

weigh_fields!(SoundState {
    heap: [clip],
    inline: [voice, start, volume, is_looped, range, is_of_pause, speed, changed_at, played, speed_before]
});

impl SoundState {
    /// Starts a clip at a time.
    pub fn new(clip: Arc<SoundClip>, start: f64, speed: f64) -> Self {
        Self {
            voice: AssetId::unique(),
            clip,
            start,
            volume: 1.0,
            is_looped: false,
            range: None,
            is_of_pause: false,
            speed,
            changed_at: start,
            played: 0.0,
            speed_before: speed,
        }
    }

    /// Changes the speed and the looping from a time on, with no jump in the clip.
    pub fn change(&mut self, time: f64, speed: f64, is_looped: bool) {
        let leaves_loop = self.is_looped && !is_looped;
        self.is_looped = is_looped;
        if speed == self.speed && !leaves_loop {
            return;
        }
        let time = time.max(self.changed_at);
        self.played = self.played_by(time);
        self.changed_at = time;
        self.speed_before = std::mem::replace(&mut self.speed, speed);
        // A sound that stops looping plays on to the end of the round that it is in.
        if leaves_loop {
            self.played %= self.clip.seconds();
        }
    }

    /// Returns the seconds of the clip that have played by a time. It is negative before the start, and goes on past the
    /// clip's end.
    pub fn played_by(&self, time: f64) -> f64 {
        let speed = if time < self.changed_at { self.speed_before } else { self.speed };
        self.played + (time - self.changed_at) * speed
    }

    /// Returns whether the sound has played to its end by a time.
    pub fn has_ended_by(&self, time: f64) -> bool {
        !self.is_looped && self.played_by(time) > self.clip.seconds()
    }
}
