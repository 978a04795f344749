//! What the mouse has done to a camera.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::keys::{Form, Key, KeySetForm, Value, check_range};
use crate::scene::Blend;

/// The most times that the mouse can double or halve the distance to the pivot.
pub const MOST_ZOOM: f32 = 20.0;

/// A turn, a zoom and a pan about a camera's pivot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Orbit {
    /// The turn about the vertical, in radians.
    pub yaw: f32,
    /// The turn upwards, in radians.
    pub pitch: f32,
    /// How many times the distance to the pivot has doubled.
    pub zoom: f32,
    /// How far the pivot has moved, in metres.
    pub pan: Vec3,
}

impl Blend for Orbit {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self {
            yaw: self.yaw.blend(&to.yaw, amount),
            pitch: self.pitch.blend(&to.pitch, amount),
            zoom: self.zoom.blend(&to.zoom, amount),
            pan: self.pan.blend(&to.pan, amount),
        }
    }
}

impl Value for Orbit {
    fn form() -> Form {
        Form::KeySet(|| KeySetForm {
            name: "Orbit",
            comment: &["What the mouse has done to a camera."],
            keys: vec![
                Key::new("yaw", &["Radians about the vertical."], f32::form()),
                Key::new("pitch", &["Radians up or down."], f32::form()),
                Key::new("zoom", &["Doublings of the distance."], f32::form()).with_range(-MOST_ZOOM..=MOST_ZOOM),
                Key::new("pan", &["Metres that the pivot has moved."], Vec3::form()),
            ],
            rivals: &[],
        })
    }

    fn check(&self) -> Result<()> {
        Vec3::new(self.yaw, self.pitch, 0.0).check()?;
        check_range(self.zoom, -MOST_ZOOM..=MOST_ZOOM)?;
        self.pan.check()
    }
}
