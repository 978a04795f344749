//! Latitude and longitude as metres on a level map.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::log::Log;
use super::roles::Plan;
use super::rows::{Object, Space};
use crate::keys::Tracks;
use crate::{Error, Result};

/// WGS 84.
const RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// Turns a log's degrees into metres east and north of an origin, and gives that origin's latitude and longitude.
pub fn lay_flat(log: &mut Log, plan: &Plan, keys: &Tracks) -> Result<Option<DVec2>> {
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
    rows.for_each(|row| row.place = map.place(row.place.y, row.place.x).extend(row.place.z));
    Ok(Some(origin))
}

/// Longitudes are counted both ways round, and the narrower range does not straddle its own seam.
fn middle(objects: &[Object]) -> DVec2 {
    let signed = |longitude: f64| (longitude + 180.0).rem_euclid(360.0) - 180.0;
    let places = objects.iter().flat_map(|object| &object.rows).map(|row| row.place);
    let both_ways = places.map(|place| DVec3::new(signed(place.x), place.x.rem_euclid(360.0), place.y));
    let [low, high] = both_ways.fold([DVec3::MAX, DVec3::MIN], |[low, high], place| [low.min(place), high.max(place)]);
    let middle = low.midpoint(high);
    let extent = high - low;
    DVec2::new(middle.z, if extent.x <= extent.y + 1e-9 { middle.x } else { signed(middle.y) })
}

/// The plane that touches the ellipsoid at an origin. Each point keeps its bearing and its distance over the ground from there.
struct Projection {
    center: DVec3,
    east: DVec3,
    north: DVec3,
    up: DVec3,
}

impl Projection {
    fn about(latitude: f64, longitude: f64) -> Self {
        let (up, (sin, cos)) = (vertical(latitude, longitude), longitude.to_radians().sin_cos());
        let east = DVec3::new(-sin, cos, 0.0);
        Self { center: surface(up), east, north: up.cross(east), up }
    }

    /// Metres east and north.
    fn place(&self, latitude: f64, longitude: f64) -> DVec2 {
        let chord = surface(vertical(latitude, longitude)) - self.center;
        let level = DVec2::new(chord.dot(self.east), chord.dot(self.north));
        let arc = RADIUS * level.length().atan2(RADIUS + chord.dot(self.up));
        level.normalize_or(DVec2::X) * arc
    }
}

fn vertical(latitude: f64, longitude: f64) -> DVec3 {
    let [(sin_latitude, cos_latitude), (sin, cos)] =
        [latitude, longitude].map(|degrees| degrees.to_radians().sin_cos());
    DVec3::new(cos_latitude * cos, cos_latitude * sin, sin_latitude)
}

/// The point whose vertical this is, from the Earth's centre.
fn surface(up: DVec3) -> DVec3 {
    up * DVec3::new(1.0, 1.0, 1.0 - ECCENTRICITY_SQUARED) * RADIUS / (1.0 - ECCENTRICITY_SQUARED * up.z * up.z).sqrt()
}
