//! Mixes for a device that has its own clock, and follows the moments that a window displays.

use std::collections::VecDeque;

use glam::Vec2;

use super::hearing::{Heard, Hearing};
use super::mixer::{BLOCK_FRAMES, Mixer, is_audible};

/// The sound lags the picture by this many real seconds, so that a frame tells of each start before it is due.
const LAG: f64 = 0.04;
/// Within this many real seconds of its place, the sound plays at exactly the picture's speed.
const DEAD_ZONE: f64 = 0.02;
/// Further off, it plays this much faster or slower, which is too little to hear.
const NUDGE: f64 = 0.002;
/// More than this many real seconds off, it jumps.
const TOLERANCE: f64 = 0.12;
/// With no cue for this many seconds, the window is taken to have stopped.
const LONGEST_WAIT: f64 = 1.0;

/// What a window tells the device's thread, once a frame.
#[derive(Debug, Default)]
pub struct Cue {
    pub hearing: Hearing,
    /// The world seconds that pass in a real second. It is zero in a pause.
    pub speed: f64,
    /// Whether the picture is waiting for a late tick.
    pub is_stalled: bool,
    /// The sounds that logic has started in a pause. They play in real time, since the world's stands still.
    pub of_pause: Vec<Heard>,
}

pub struct LiveMix {
    /// The real seconds in a block.
    block_seconds: f64,
    world: Mixer,
    /// The hearings that the sound has not yet passed, oldest first, or else the newest alone.
    hearings: VecDeque<Hearing>,
    speed: f64,
    is_stalled: bool,
    /// The real seconds from the newest cue to the next block.
    age: f64,
    /// The world time at which the next block starts, unless the last was silent.
    cursor: Option<f64>,
    pause: Mixer,
    of_pause: Hearing,
    /// The real seconds that have been mixed, which is the clock of `pause`.
    real_time: f64,
    /// The frames of the last block that the device has yet to take.
    unplayed: VecDeque<Vec2>,
}

impl LiveMix {
    /// Makes a mix of this many frames a second.
    pub fn new(rate: u32) -> Self {
        Self {
            block_seconds: BLOCK_FRAMES as f64 / f64::from(rate),
            world: Mixer::default(),
            hearings: VecDeque::new(),
            speed: 0.0,
            is_stalled: false,
            age: 0.0,
            cursor: None,
            pause: Mixer::starting_sounds_at_once(),
            of_pause: Hearing::default(),
            real_time: 0.0,
            unplayed: VecDeque::new(),
        }
    }

    /// Takes a cue that was sent this many seconds ago.
    pub fn cue(&mut self, cue: Cue, age: f64) {
        self.hearings.retain(|earlier| earlier.time < cue.hearing.time && self.cursor.is_some());
        self.hearings.push_back(cue.hearing);
        self.speed = cue.speed;
        self.is_stalled = cue.is_stalled;
        self.of_pause.sounds = cue.of_pause;
        self.age = age;
    }

    pub fn next_frame(&mut self) -> Vec2 {
        if self.unplayed.is_empty() {
            self.mix_block();
        }
        self.unplayed.pop_front().unwrap_or_default()
    }

    fn mix_block(&mut self) {
        let mut block = [Vec2::ZERO; BLOCK_FRAMES];
        let span = self.next_span();
        self.cursor = span.as_ref().map(|span| span.end);
        match span {
            Some(span) => {
                while self.hearings.len() > 1 && self.hearings[0].time < span.end {
                    self.hearings.pop_front();
                }
                self.world.mix(&mut block, span, &self.hearings[0]);
            }
            None => self.world.mix_silence(&mut block),
        }
        let real_span = self.real_time..self.real_time + self.block_seconds;
        self.real_time = real_span.end;
        self.pause.mix(&mut block, real_span, &self.of_pause);
        self.age += self.block_seconds;
        Mixer::limit(&mut block);
        self.unplayed.extend(block);
    }

    /// Returns the world times that the next block goes from and to, or `None` if it is silent.
    fn next_span(&self) -> Option<std::ops::Range<f64>> {
        let shown = self.hearings.back().filter(|_| is_audible(self.speed))?.time;
        let has_stopped = self.is_stalled || self.age > LONGEST_WAIT;
        let ahead = if self.is_stalled { 0.0 } else { self.age.min(LONGEST_WAIT) };
        let due = shown + (ahead - LAG) * self.speed;
        // The sound plays on through a short stall, since a gap would be heard more than a small lead.
        let start = match self.cursor {
            Some(cursor) if (due - cursor).abs() < TOLERANCE * self.speed => cursor,
            _ if has_stopped => return None,
            _ => due,
        };
        let behind = (due - start) / self.speed;
        let nudge = if behind.abs() > DEAD_ZONE { NUDGE.copysign(behind) } else { 0.0 };
        Some(start..start + self.block_seconds * self.speed * (1.0 + nudge))
    }
}
