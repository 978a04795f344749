//! The projection that lays the Earth flat about a table's origin.

use glam::{DVec2, DVec3};

/// The equatorial radius of the WGS 84 ellipsoid, in metres.
pub const EARTH_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// An azimuthal equidistant projection onto the plane that touches the ellipsoid at an origin. Each point keeps its
/// bearing and its distance over the ground from the origin. A *place* is a latitude and a longitude, in degrees.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    center: DVec3,
    east: DVec3,
    north: DVec3,
    up: DVec3,
}

impl Projection {
    pub fn about(origin: DVec2) -> Self {
        let up = vertical(origin);
        let (sin, cos) = origin.y.to_radians().sin_cos();
        let east = DVec3::new(-sin, cos, 0.0);
        Self { center: surface(up), east, north: up.cross(east), up }
    }

    /// Returns a place's metres east and north of the origin.
    pub fn project(&self, place: DVec2) -> DVec2 {
        let chord = surface(vertical(place)) - self.center;
        let level = DVec2::new(chord.dot(self.east), chord.dot(self.north));
        let arc = EARTH_RADIUS * level.length().atan2(EARTH_RADIUS + chord.dot(self.up));
        level.normalize_or(DVec2::X) * arc
    }

    /// Returns the place that lies these metres east and north of the origin.
    pub fn place_of(&self, metres: DVec2) -> DVec2 {
        // `project` measures its arc about this point, so the place is where a ray from there meets the ellipsoid.
        let start = self.center - EARTH_RADIUS * self.up;
        let (sin, cos) = (metres.length() / EARTH_RADIUS).sin_cos();
        let level = metres.normalize_or(DVec2::X) * sin;
        let ray = self.east * level.x + self.north * level.y + self.up * cos;
        let to_sphere = DVec3::new(1.0, 1.0, 1.0 / (1.0 - FLATTENING));
        let [from, along] = [start, ray].map(|vector| vector * to_sphere);
        let nearest = -from.dot(along) / along.length_squared();
        let beyond = (EARTH_RADIUS * EARTH_RADIUS - (from + along * nearest).length_squared()).sqrt() / along.length();
        let point = start + ray * (nearest + beyond);
        let latitude = point.z.atan2(point.truncate().length() * (1.0 - ECCENTRICITY_SQUARED));
        DVec2::new(latitude.to_degrees(), point.y.atan2(point.x).to_degrees())
    }

    /// Returns the angle from the map's north to true north at a point of the map, in radians anticlockwise.
    pub fn convergence(&self, metres: DVec2) -> f64 {
        const STEP: DVec2 = DVec2::new(1e-4, 0.0);
        let place = self.place_of(metres);
        DVec2::Y.angle_to(self.project(place + STEP) - self.project(place - STEP))
    }
}

/// Returns the ellipsoid's unit normal at a place, in Earth-centred axes.
fn vertical(place: DVec2) -> DVec3 {
    let (sin_latitude, cos_latitude) = place.x.to_radians().sin_cos();
    let (sin, cos) = place.y.to_radians().sin_cos();
    DVec3::new(cos_latitude * cos, cos_latitude * sin, sin_latitude)
}

/// Returns the point of the ellipsoid that has this normal, relative to the Earth's centre.
fn surface(up: DVec3) -> DVec3 {
    let normal_radius = EARTH_RADIUS / (1.0 - ECCENTRICITY_SQUARED * up.z * up.z).sqrt();
    up * DVec3::new(1.0, 1.0, 1.0 - ECCENTRICITY_SQUARED) * normal_radius
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projected_place_comes_back_in_every_hemisphere() {
        for origin in [[0.0, 0.0], [47.0, 8.0], [-41.0, 179.5], [78.0, -120.0]].map(DVec2::from) {
            let map = Projection::about(origin);
            for place in [[1.0, 2.0], [46.0, 7.0], [-40.0, -179.0], [-70.0, 100.0]].map(DVec2::from) {
                assert!(map.place_of(map.project(place)).abs_diff_eq(place, 1e-8), "{place} about {origin}");
            }
        }
    }
}
