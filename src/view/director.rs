//! Decides which moment each frame shows, and from where.

use std::time::Duration;

use super::camera_control::Directions;
use super::film::Stage;
use super::{CameraControl, Film, Scout, TimeMap, annotate};
use crate::Result;
use crate::keys::words;
use crate::playback::Playback;
use crate::render::{Annotations, Frame, Vantage};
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

/// A place in the film, and the world time that is wanted for it.
#[derive(Clone, Copy, Debug)]
pub struct FilmMoment {
    /// It is `None` while a window's user moves through world time, and no shot plays.
    pub playhead: Option<f64>,
    /// The world time to show. In a window it may differ from what the time map gives, since ticks may be late.
    pub world_time: Duration,
}

/// The time map, the shots and the camera of a window or a capture.
///
/// The caller moves the playback to the world time that the map gives, and then asks for the frame.
pub struct Director {
    pub time_map: TimeMap,
    pub film: Film,
    pub camera: CameraControl,
    /// Whether a frame may wait for a map's tiles, as a capture's does.
    pub waits: bool,
}

impl Director {
    /// Makes a director that has no shots.
    pub fn new(time_map: TimeMap, overrides: CameraOverride) -> Self {
        Self { time_map, film: Film::default(), camera: CameraControl::new(overrides), waits: false }
    }

    /// Makes the frame that shows the playback's moment, at this place in the film.
    pub fn frame(
        &mut self,
        playback: &Playback,
        scout: &Scout,
        at: FilmMoment,
        interpolation: Interpolation,
        size: [u32; 2],
        settings: Settings,
    ) -> Frame {
        let Self { time_map, film, camera, waits } = self;
        let stage = at.playhead.map(|playhead| Stage { playback, scout, time_map, playhead });
        let directions = Directions {
            turns: time_map.turns(at.world_time, at.playhead),
            shots: stage.map(|stage| (&*film, stage)),
            waits: *waits,
        };
        let mut vantage_of =
            |moment| Vantage { moment, viewpoint: camera.viewpoint(playback, moment, size, directions) };
        let moment = if interpolation == Interpolation::Off { playback.reached() } else { playback.moment() };
        let mut frame = Frame::new(size, vantage_of(moment), settings);
        if interpolation == Interpolation::Compare {
            frame.left = Some(vantage_of(playback.reached()));
        }
        let of_shot = stage.and_then(|stage| film.followed_node(stage));
        frame.followed =
            of_shot.or(camera.followed()).or(playback.summary.camera.followed.map(|followed| followed.node));
        frame
    }

    /// Returns all that is written on a frame: the figures' text and charts, and the caption.
    pub fn annotate(&self, playback: &Playback, frame: &Frame, playhead: Option<f64>) -> Result<Annotations> {
        annotate(playback, frame, playhead.and_then(|playhead| self.film.caption(&self.time_map, playhead)))
    }
}
