//! Decides which moment each frame shows, and from where.

use std::time::Duration;

use super::{CameraControl, TimeMap};
use crate::keys::words;
use crate::playback::Playback;
use crate::render::{Frame, Vantage};
use crate::scene::{CameraOverride, Settings};

/// Whether a frame shows the moment between ticks, or the last tick reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    On,
    Off,
    /// The left half of the picture has it off, and the right half on.
    Compare,
}

words!(Interpolation { On = "on", Off = "off", Compare = "compare" });

/// A time of the film, and the world time that is wanted for it.
#[derive(Clone, Copy, Debug)]
pub struct FilmMoment {
    /// The seconds since the first frame.
    pub film_time: f64,
    /// The world time to show. It may differ from what the time map gives: a sample falls earlier, while the shutter is
    /// open, and in a window the user can move the clock.
    pub world_time: Duration,
}

/// The time map and the camera of a window or a capture.
///
/// The caller moves the playback to the world time that the map gives, and then asks for the frame.
pub struct Director {
    pub time_map: TimeMap,
    pub camera: CameraControl,
}

impl Director {
    pub fn new(time_map: TimeMap, overrides: CameraOverride) -> Self {
        Self { time_map, camera: CameraControl::new(overrides) }
    }

    /// Makes the frame that shows the playback's moment, at this time of the film.
    pub fn frame(
        &mut self,
        playback: &Playback,
        at: FilmMoment,
        interpolation: Interpolation,
        size: [u32; 2],
        settings: Settings,
    ) -> Frame {
        let turns = self.time_map.turns(at.world_time, at.film_time);
        let mut vantage_of =
            |moment| Vantage { moment, viewpoint: self.camera.viewpoint(playback, moment, size, turns) };
        let moment = if interpolation == Interpolation::Off { playback.reached() } else { playback.moment() };
        let mut frame = Frame::new(size, vantage_of(moment), settings);
        if interpolation == Interpolation::Compare {
            frame.left = Some(vantage_of(playback.reached()));
        }
        frame.followed = self.camera.followed().or(playback.summary.camera.followed.map(|followed| followed.node));
        frame
    }
}
