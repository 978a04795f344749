//! Writes a view that the user has found with the mouse, as a shot or as flags.

use std::time::Duration;

use glam::{DVec3, Vec3};

use super::TimeMap;
use super::legs::shortened_ease;
use super::rig::Rig;
use crate::scene::{CameraPose, Lens};

/// A shot in which no world time passes lasts this many seconds.
const STILL_SECONDS: f64 = 2.0;
/// A shot that plays lasts at least this many seconds.
const LEAST_SECONDS: f64 = 1.0;
/// The camera's move into a shot takes this many seconds, or all of a shorter one.
const EASE_SECONDS: f64 = 2.0;

/// What a window shows.
pub struct PointedView<'a> {
    pub pose: &'a CameraPose,
    /// The offset that has been taken off the world's positions.
    pub origin: Vec3,
    pub time: Duration,
    /// The name of the node that the camera keeps in the middle.
    pub followed: Option<&'a str>,
}

/// Writes a number with no more decimals than it takes to be right to `precision`.
fn rounded(number: f64, precision: f64) -> String {
    let decimals = (-precision.log10()).ceil().clamp(0.0, 12.0) as usize;
    let text = format!("{number:.decimals$}");
    (text.parse().unwrap_or(number) + 0.0).to_string()
}

impl PointedView<'_> {
    fn point(&self, point: DVec3, rig: &Rig, separator: &str) -> String {
        (point + self.origin.as_dvec3())
            .to_array()
            .map(|metres| rounded(metres, 1e-4 * rig.picture_height()))
            .join(separator)
    }

    /// Returns the flags that show the same.
    pub fn flags(&self) -> String {
        let rig = Rig::of(self.pose);
        // An orthographic view has no flag, so it is given as a distant one with a narrow lens.
        let is_perspective = matches!(self.pose.lens, Lens::Perspective { .. });
        let eye = if is_perspective { self.pose.position } else { rig.pose(self.pose).position };
        let [eye, target] = [eye.as_dvec3(), rig.target].map(|point| self.point(point, &rig, ","));
        format!("--at {} --eye={eye} --target={target} --fov {}", self.time.as_secs_f64(), rig.fov)
    }
}

/// Returns the TOML of a shot that follows the film's last, and ends with this view. It plays there at `speed`.
pub fn next_shot(view: &PointedView<'_>, time_map: &TimeMap, speed: f64) -> String {
    // The time is rounded down, so that it stays inside a table.
    let time = view.time.as_micros() as f64 / 1e6;
    let last =
        time_map.shot_ends().last().map(|(end, world_end)| (time_map.leg_at(end).1.speed, world_end.as_secs_f64()));
    let pace = match last {
        Some((last_speed, start)) if time > start + 1e-6 && speed > 0.0 => {
            let ease = shortened_ease(EASE_SECONDS, last_speed, time - start);
            let seconds = (time - start + (speed - last_speed) * ease / 2.0) / speed;
            let seconds = rounded(seconds.max(LEAST_SECONDS), 0.1);
            format!("seconds = {seconds}\nto = {time}\nease = {EASE_SECONDS}")
        }
        Some((_, start)) if time >= start - 1e-6 => {
            format!("seconds = {STILL_SECONDS}\nto = {time}\nease = {EASE_SECONDS}")
        }
        Some(_) => format!("seconds = {LEAST_SECONDS}\nfrom = {time}\nspeed = 0\nease = 0"),
        None => format!("seconds = {LEAST_SECONDS}\nfrom = {time}\nspeed = 0"),
    };
    let rig = Rig::of(view.pose);
    let target = match view.followed {
        Some(name) => toml::Value::from(name).to_string(),
        None => format!("[{}]", view.point(rig.target, &rig, ", ")),
    };
    let distance = rounded(rig.distance, 1e-4 * rig.distance);
    let [heading, pitch] = [rig.heading, rig.pitch].map(|angle| rounded(angle.to_degrees(), 0.01));
    let camera =
        format!("target = {target}\ndistance = {distance}\nheading = {heading}\npitch = {pitch}\nfov = {}", rig.fov);
    format!("[[shot]]\n{pace}\n{camera}\n")
}
