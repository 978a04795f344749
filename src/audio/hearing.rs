//! The sounds of one moment, and how loud each is in the listener's ears.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_4, SQRT_2};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::limits::VOICES;
use crate::playback::Playback;
use crate::scene::{Posed, SoundState, Viewpoint};

/// A sound that is straight to one side is panned this far, so that the other ear still hears it a little.
const WIDEST_PAN: f32 = 0.8;
/// Within this share of its range a sound moves to the middle, so that it does not flip sides as it passes the listener.
const NEAR_SHARE: f32 = 0.02;

/// All that can be heard at one moment.
#[derive(Clone, Debug, Default)]
pub struct Hearing {
    /// The world time, in seconds.
    pub time: f64,
    pub sounds: Vec<Heard>,
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub sound: Arc<SoundState>,
    /// The factors on the left and the right channel.
    pub gains: Vec2,
}

impl Hearing {
    /// Listens to the playback's moment. `listener` is called only if a sound has a place.
    pub fn of(playback: &Playback, listener: impl FnOnce() -> Viewpoint) -> Self {
        let listener = std::cell::LazyCell::new(listener);
        let time = playback.time().as_secs_f64();
        let scene = playback.at(playback.moment(), None);
        let mut sounds = Vec::from_iter(playback.sounds().map(|(node, sound, volume)| {
            let placing = sound.range.map_or(Vec2::ONE, |range| placed(scene.origin(node), range, &listener));
            Heard { sound: Arc::clone(sound), gains: volume * placing }
        }));
        if sounds.len() > VOICES {
            let loudness = |heard: &Heard| if heard.sound.has_ended_by(time) { 0.0 } else { heard.gains.max_element() };
            sounds.sort_by(|a, b| loudness(b).total_cmp(&loudness(a)));
            sounds[VOICES..].iter_mut().for_each(|heard| heard.gains = Vec2::ZERO);
        }
        Self { time, sounds }
    }

    /// Keeps only the last of the sounds that were started in one pause, apart from loops. A pause takes no world time, so
    /// by that time they would all sound at once.
    pub fn without_pile_ups(mut self) -> Self {
        let piles_up = |sound: &SoundState| sound.is_of_pause && !sound.is_looped;
        let mut last_at = HashMap::new();
        for Heard { sound, .. } in self.sounds.iter().filter(|heard| piles_up(&heard.sound)) {
            let last = last_at.entry(sound.start.to_bits()).or_insert(sound.voice);
            *last = sound.voice.max(*last);
        }
        self.sounds.retain(|Heard { sound, .. }| !piles_up(sound) || last_at[&sound.start.to_bits()] == sound.voice);
        self
    }
}

/// Returns the gains of a sound at a position. It falls with the square of the distance left to its range, and is panned
/// at constant power.
fn placed(position: Vec3, range: f32, listener: &Viewpoint) -> Vec2 {
    let offset = position - listener.position;
    let distance = offset.length();
    if distance.is_nan() || distance >= range {
        return Vec2::ZERO;
    }
    let rightwards = offset.dot(listener.rotation * Vec3::X) / distance.max(NEAR_SHARE * range);
    let angle = FRAC_PI_4 * (1.0 + WIDEST_PAN * rightwards);
    SQRT_2 * Vec2::from_angle(angle) * (1.0 - distance / range).powi(2)
}
