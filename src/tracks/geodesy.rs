//! Projects latitude and longitude to metres on a flat map.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::log::Log;
use super::roles::Plan;
use super::rows::{Object, Space};
use crate::keys::Tracks;
use crate::scene::Projection;
use crate::{Error, Result};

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
    let map = Projection::about(origin);
    let rows = log.objects.par_iter_mut().flat_map(|object| &mut object.rows);
    rows.for_each(|row| row.position = map.project(row.position.yx()).extend(row.position.z));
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
