//! Projects latitude and longitude to metres on a flat map.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::log::Log;
use super::roles::Plan;
use super::rows::{Object, Space};
use crate::keys::Tracks;
use crate::{Error, Result};

/// The equatorial radius of the WGS 84 ellipsoid, in metres.
const RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// Converts a log's degrees to metres east and north of an origin, and returns that origin's latitude and longitude. A
/// log in metres is left alone.
pub fn project(log: &mut Log, plan: &Plan, keys: &Tracks) -> Result<Option<DVec2>> {
    if plan.space == Space::Metres {
        return Ok(None);
    }
    let origin = match keys.origin.get().map(Vec::as_slice) {
        Some(&[latitude, longitude]) if latitude.abs() <= 90.0 && longitude.abs() <= 360.0 => {
            DVec2::new(latitude, longitude)
        }
        Some(_) => return Err(Error::bad_value("it is a latitude and a longitude, in degrees").in_key("origin")),
        None => middle(&log.objects),
    };
    let map = Projection::about(origin.x, origin.y);
    let rows = log.objects.par_iter_mut().flat_map(|object| &mut object.rows);
    rows.for_each(|row| row.position = map.project(row.position.y, row.position.x).extend(row.position.z));
    Ok(Some(origin))
}

/// Returns the latitude and longitude of the middle of all rows. Longitudes are measured both from −180° and from 0°,
/// and the narrower range is used, since it does not straddle its own seam.
fn middle(objects: &[Object]) -> DVec2 {
    let signed = |longitude: f64| (longitude + 180.0).rem_euclid(360.0) - 180.0;
    let positions = objects.iter().flat_map(|object| &object.rows).map(|row| row.position);
    let both_ranges =
        positions.map(|position| DVec3::new(signed(position.x), position.x.rem_euclid(360.0), position.y));
    let [low, high] =
        both_ranges.fold([DVec3::MAX, DVec3::MIN], |[low, high], position| [low.min(position), high.max(position)]);
    let middle = low.midpoint(high);
    let extent = high - low;
    DVec2::new(middle.z, if extent.x <= extent.y + 1e-9 { middle.x } else { signed(middle.y) })
}

/// An azimuthal equidistant projection onto the plane that touches the ellipsoid at an origin. Each point keeps its
/// bearing and its distance over the ground from the origin.
struct Projection {
    center: DVec3,
    east: DVec3,
    north: DVec3,
    up: DVec3,
}

impl Projection {
    fn about(latitude: f64, longitude: f64) -> Self {
        let up = vertical(latitude, longitude);
        let (sin, cos) = longitude.to_radians().sin_cos();
        let east = DVec3::new(-sin, cos, 0.0);
        Self { center: surface(up), east, north: up.cross(east), up }
    }

    /// Returns a point's metres east and north of the origin.
    fn project(&self, latitude: f64, longitude: f64) -> DVec2 {
        let chord = surface(vertical(latitude, longitude)) - self.center;
        let level = DVec2::new(chord.dot(self.east), chord.dot(self.north));
        let arc = RADIUS * level.length().atan2(RADIUS + chord.dot(self.up));
        level.normalize_or(DVec2::X) * arc
    }
}

/// Returns the ellipsoid's unit normal, in Earth-centred axes.
fn vertical(latitude: f64, longitude: f64) -> DVec3 {
    let [(sin_latitude, cos_latitude), (sin, cos)] =
        [latitude, longitude].map(|degrees| degrees.to_radians().sin_cos());
    DVec3::new(cos_latitude * cos, cos_latitude * sin, sin_latitude)
}

/// Returns the point of the ellipsoid that has this normal, relative to the Earth's centre.
fn surface(up: DVec3) -> DVec3 {
    up * DVec3::new(1.0, 1.0, 1.0 - ECCENTRICITY_SQUARED) * RADIUS / (1.0 - ECCENTRICITY_SQUARED * up.z * up.z).sqrt()
}
