//! The keys of a shot, which is a part of a film with its own pace, camera and caption.

use glam::DVec3;
use serde::de::{Deserialize, Deserializer, Error as _};

use super::{DEFAULT_FOV, Form, Text, Value, key_set};
use crate::Result;
use crate::limits::{FOV, MAGNITUDE, SECONDS, SPEED};

key_set! {
    /// A part of a film. A camera key that it leaves out stays as the shot before had it.
    pub struct Shot {
        /// Its length in the film.
        seconds: f64 => 1e-3..=SECONDS,
        /// The world time at its start, which makes a cut in time. By default it is where the last shot ended.
        from: WrittenTime,
        /// The world time at its end.
        to: WrittenTime,
        /// World seconds a film second, in place of `to`. It may be 0 or negative. By default it is the last speed.
        speed: f64 => -SPEED..=SPEED,
        /// A point to look at, or the name of a node to follow. By default it is the middle of the scene.
        target: ShotTarget,
        /// Metres from the target. By default it is enough to see the whole scene.
        distance: f32 => 1e-6..=MAGNITUDE,
        /// The way that the camera looks, in degrees clockwise from −Z.
        heading: f32 => -1e6..=1e6,
        /// The degrees that the camera looks down.
        pitch: f32 => -90.0..=90.0,
        /// Measures `heading` from the way that the target faces.
        chase: bool = false,
        /// The vertical field of view, in degrees.
        fov: f32 = DEFAULT_FOV => FOV,
        /// The seconds at its start over which the camera and the speed pass from the last shot's. 0 is a cut.
        ease: f64 = 1.0 => 0.0..=SECONDS,
        /// A text at the bottom, which fades in and out.
        caption: Text,
    }
    either to or speed;
}

impl Shot {
    /// Returns only the keys that place the camera.
    pub(crate) fn camera_keys(&self) -> Self {
        let Self { target, distance, heading, pitch, chase, fov, .. } = self.clone();
        Self { target, distance, heading, pitch, chase, fov, ..Self::new() }
    }

    /// Returns its seconds, which a list of shots has checked that it has.
    pub(crate) fn length(&self) -> f64 {
        self.seconds.or(0.0)
    }

    /// Returns its `ease`, or all of a shorter shot.
    pub(crate) fn ease_seconds(&self) -> f64 {
        self.or_default().ease().min(self.length())
    }
}

/// A world time as `--at` takes it: seconds, or a table's own time.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenTime(pub(crate) String);

impl Value for WrittenTime {
    fn form() -> Form {
        Form::Number.or(Form::Text)
    }
}

impl<'de> Deserialize<'de> for WrittenTime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => Ok(Self(text)),
            toml::Value::Datetime(time) => Ok(Self(time.to_string())),
            number @ (toml::Value::Integer(_) | toml::Value::Float(_)) => Ok(Self(number.to_string())),
            _ => Err(D::Error::custom("expected seconds, or a table's own time such as \"14:00\"")),
        }
    }
}

/// What a shot looks at.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(untagged, expecting = "expected a node's name, or a point of three numbers")]
pub enum ShotTarget {
    Node(String),
    Point(DVec3),
}

impl Value for ShotTarget {
    fn form() -> Form {
        Form::Text.or(DVec3::form())
    }

    fn check(&self) -> Result<()> {
        if let Self::Point(point) = self { point.check() } else { Ok(()) }
    }
}
