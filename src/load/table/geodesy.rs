//! Latitude and longitude as metres on a level map.

use glam::{DVec2, DVec3};

/// WGS 84.
const RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// The plane that touches the ellipsoid at an origin. Each point keeps its bearing and its distance over the ground from there.
pub struct Projection {
    center: DVec3,
    east: DVec3,
    north: DVec3,
    up: DVec3,
}

impl Projection {
    pub fn about(latitude: f64, longitude: f64) -> Self {
        let (up, (sin, cos)) = (vertical(latitude, longitude), longitude.to_radians().sin_cos());
        let east = DVec3::new(-sin, cos, 0.0);
        Self { center: surface(up), east, north: up.cross(east), up }
    }

    /// Metres east and north.
    pub fn place(&self, latitude: f64, longitude: f64) -> DVec2 {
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
